"""The real collections, and how far independent readings of them agree."""

import tempfile
from collections import Counter
from pathlib import Path

import tunesift
from support import abc2midi
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.readers.abc import read_abc
from tunesift.readers.reading import ReadOptions
from tunesift.tasks.demo import corpus_folder

IN_MUSIC21 = ("ryansMammoth", "oneills1850", "airdsAirs", "essenFolksong")
ABC = (*IN_MUSIC21, "ceol-rince/tunes.abc", "nottingham/abc-original", "nottingham/abc-cleaned")
OTHERS = (
    "ceol-rince/midi",
    "nottingham/midi-melody",
    "nottingham/midi-with-chords",
    "essen-esac",
    "creighton",
    "meertens/kern",
    "meertens/midi",
    "ifolk",
    "openewld",
)


def read(data, name):
    return tunesift.notes(corpus_folder(name) if name in IN_MUSIC21 else data / "tunes" / name)


def abc2midi_verdicts(tunes):
    """Counts of tunes whose pitches are equal, equal but for a da capo that is played, equal once
    neither side plays repeats, or other."""
    verdicts = Counter()
    texts = {file: abc2midi.tune_texts(file) for file in {tune.file for tune in tunes}}
    with tempfile.TemporaryDirectory() as folder:
        for tune in tunes:
            text = texts[tune.file].get(tune.line, "")
            pitches, plain = list(tune.melody.pitches), abc2midi.without_jumps(text)
            if pitches == abc2midi.played_pitches(text, folder):
                verdicts["equal"] += 1
            elif _has_jump(tune) and _pitches(plain) == abc2midi.played_pitches(plain, folder):
                verdicts["da capo"] += 1
            else:
                flat = abc2midi.without_repeats(plain if _has_jump(tune) else text)
                is_same = _pitches(flat) == abc2midi.played_pitches(flat, folder)
                verdicts["repeats" if is_same else "other"] += 1
    return verdicts


def _has_jump(tune):
    signs = {sign for _, own in tune.melody.bar_signs for sign in own}
    return bool(signs & {"dacapo", "dalsegno", "segno", "segno-after"})


def _pitches(text):
    return list(read_abc(text.encode("latin-1"), ReadOptions()).tunes[0].melody.pitches)


def _stem(tune):
    return Path(tune.file).stem


def twins(data, pair):
    """The same tunes in two formats."""
    if pair == "essen":
        first = {
            t.header.get("notes", ("",))[0]: t for t in reversed(read(data, "essenFolksong").tunes)
        }
        second = {tune.number: tune for tune in reversed(read(data, "essen-esac").tunes)}
    elif pair == "ceol-rince":
        first, second = (
            {t.title: t for t in read(data, f"ceol-rince/{f}").tunes} for f in ("tunes.abc", "midi")
        )
    elif pair == "meertens":
        first, second = (
            {_stem(t): t for t in read(data, f"meertens/{f}").tunes} for f in ("kern", "midi")
        )
    else:
        first = {
            _stem(tune) + tune.number: tune for tune in read(data, "nottingham/abc-cleaned").tunes
        }
        second = {_stem(tune): tune for tune in read(data, "nottingham/midi-melody").tunes}
    return [(first[name], second[name]) for name in sorted(first.keys() & second.keys())]


def agreement(pairs, viewpoint):
    features = viewpoint_named(viewpoint).features
    return sum(features(a.melody) == features(b.melody) for a, b in pairs) / len(pairs)
