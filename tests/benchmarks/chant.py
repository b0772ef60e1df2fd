"""The chant readers beside gregorio and chant21: chant.py DATA [EVERY]

It needs gregorio on the PATH, and `pip install chant21 music21==6.7.1 "arpeggio<2"`. Of the
Volpiano rows, every EVERY-th is compared. With WHY in the environment, the differences are listed.
"""

import csv
import os
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import chant21
from music21 import converter

from support.gregorio import notes_by_gregorio
from tunesift.model.melody.lyrics import SYLLABLE, plain_words
from tunesift.readers.chant.gabc import read_gabc
from tunesift.readers.chant.latin import syllables
from tunesift.readers.chant.volpiano import volpiano_melody
from tunesift.readers.reading import ReadOptions

TUNES, EVERY = Path(sys.argv[1], "tunes"), int(sys.argv[2]) if sys.argv[2:] else 1


def letters(text):
    return "".join(plain_words(text or ""))


def timed(seconds, name, function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    seconds[name] += time.perf_counter() - start
    return result


def tally(counts, name, **pairs):
    counts["compared"] += 1
    for kind, (ours, theirs) in pairs.items():
        odd = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
        counts[kind] += list(ours) == list(theirs)
        if list(ours) != list(theirs) and "WHY" in os.environ:
            print(f"  {name}: {kind}, {len(ours)} and {len(theirs)}, {odd[:4]}")


def gabc():
    counts, seconds, words = Counter(), Counter(), set()
    for file in sorted(TUNES.glob("gabc/*.gabc")):
        with suppress(Exception):  # chant21 refuses half of them.
            timed(seconds, "theirs", converter.parseData, file.read_text(), None, "gabc")
            timed(seconds, "ours", read_gabc, file.read_bytes(), ReadOptions())
            counts["read by chant21"] += 1
        tune = read_gabc(file.read_bytes(), ReadOptions()).tunes[0]
        melody, theirs = tune.melody, notes_by_gregorio(file)
        theirs = theirs[: len(theirs) - len(letters("".join(tune.header.get("differentia", ()))))]
        tally(
            counts,
            file.name,
            pitches=(melody.pitches, [pitch for pitch, _ in theirs]),
            syllables=([*map(letters, melody.verses[0])], [text for _, text in theirs]),
        )
        words.update(" ".join(filter(None, melody.verses[0])).replace("- ", "-").split())
    parted = {tuple(map(letters, word.split("-"))) for word in words if "-" in word}
    alike = sum(syllables("".join(own), len(own)) == own for own in parted)
    print(f"GABC: {dict(counts)}; {seconds['theirs'] / seconds['ours']:.0f} times as fast")
    print(f"Of its {len(parted)} different words of several syllables, {alike} are parted alike")


def by_chant21(volpiano, text):
    chant = converter.parse(volpiano, format="cantus")
    chant21.cantus.addTextToChant(chant, text)
    return chant


def volpiano(sheet):
    counts, seconds = Counter(), Counter()
    for row in [*csv.DictReader(sheet.open(encoding="utf-8"))][::EVERY]:
        given = row["volpiano"], row["full_text_manuscript"] or row["full_text"]
        melody, differentia = timed(seconds, "ours", volpiano_melody, *given)
        counts["read"] += 1
        with suppress(Exception):
            chant = timed(seconds, "theirs", by_chant21, *given)
            notes = [*chant.recurse().notes]
            notes = notes[: len(notes) - len(letters(differentia))]
            firsts = {
                id(own.flat.notes[0])
                for own in chant.recurse().getElementsByClass("Syllable")
                if own.flat.notes
            }
            ours = [*map(letters, melody.verses[0] if melody.verses else [""] * len(melody))]
            tally(
                counts,
                row["id"],
                pitches=(melody.pitches, [note.pitch.midi for note in notes]),
                syllables=(
                    [own >= SYLLABLE for own in melody.boundaries],
                    [id(note) in firsts for note in notes],
                ),
                letters=(ours, [letters(note.lyric) for note in notes]),
            )
    print(f"{sheet.stem}: {dict(counts)}; {seconds['theirs'] / seconds['ours']:.0f} times as fast")


if __name__ == "__main__":
    gabc()
    for each in sorted(TUNES.glob("cantus/*.csv")):
        volpiano(each)
