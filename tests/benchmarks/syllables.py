"""How many notes have the syllable that music21 gives them. Takes the data folder.

The notes are those of the part with the most words, as they are first played.
"""

import sys
import warnings
from difflib import SequenceMatcher
from pathlib import Path

from music21 import converter

import tunesift
from tunesift.model.melody.lyrics import plain_words
from tunesift.patterns.alignment.texts import unrepeated_notes


def letters(text):
    return "".join(filter(str.isalpha, "".join(plain_words(text or ""))))


def theirs(file):
    parts = converter.parse(file, forceSource=True).toSoundingPitch().parts
    part = max(parts, key=lambda own: sum(bool(note.lyric) for note in own.recurse().notes))
    for measure in part.getElementsByClass("Measure"):
        for note in (measure.voices.first() or measure).notes:
            if note.quarterLength and note.pitches and not (note.tie and note.tie.type != "start"):
                text = next((own.text for own in note.lyrics if own.number == 1), "")
                yield max(pitch.midi for pitch in note.pitches), letters(text)


def agreement(file):
    melody, other = tunesift.notes(file).tunes[0].melody, list(theirs(file))
    notes, verse = unrepeated_notes(melody), (*melody.verses, [""] * len(melody))[0]
    pitches = [melody.pitches[note] for note in notes], [pitch for pitch, _ in other]
    blocks = SequenceMatcher(None, *pitches, autojunk=False).get_matching_blocks()
    return [
        letters(verse[notes[a + n]]) == other[b + n][1]
        for a, b, size in blocks
        for n in range(size)
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name, pattern in (("lieder", "*.mxl"), ("meertens", "*.krn")):
        files = sorted(Path(sys.argv[1], "tunes", name).rglob(pattern))
        notes = [is_equal for file in files for is_equal in agreement(file)]
        print(
            f"{name}: {sum(notes) / len(notes):.1%} of {len(notes):,} notes in {len(files)} files"
        )
