"""music21 and verovio as independent readings of kern, MusicXML and MEI."""

import base64
import io
import warnings
from fractions import Fraction
from importlib.resources import files

import mido


def by_music21(path):
    """(pitch, quarters) for the top note of each chord in the first part."""
    from music21 import converter, harmony

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        part = converter.parse(path, forceSource=True).parts[0]
        part = part.expandRepeats().stripTies()
    return [
        (max(pitch.midi for pitch in note.pitches), Fraction(note.quarterLength))
        for note in part.flatten().notes
        if note.quarterLength and not isinstance(note, harmony.Harmony)
    ]


def pitches_by_verovio(text):
    """The top note at each onset."""
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    # The default holds only in the thread that first imported verovio.
    verovio.setDefaultResourcePath(str(files("verovio") / "data"))
    toolkit = verovio.toolkit()
    assert toolkit.loadData(text)
    top = {}
    for track in mido.MidiFile(file=io.BytesIO(base64.b64decode(toolkit.renderToMIDI()))).tracks:
        now = 0
        for message in track:
            now += message.time
            if message.type == "note_on" and message.velocity:
                top[now] = max(top.get(now, 0), message.note)
    return [top[time] for time in sorted(top)]
