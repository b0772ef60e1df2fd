"""Phrase marks found in the text of files without the readers, and how many of them were read."""

import re
from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path

from tunesift.model.melody.pitch import LETTERS


def _kern_marks(text):
    """The letter of each written note, and for each brace the note that begins a phrase by it."""
    letters, marks = [], []
    for line in text.splitlines():
        token = line.split("\t")[0]
        if token[:1] not in "!*=":
            marks += [len(letters)] * token.count("{")
            if not re.search(r"[rqQ_\]]", token):
                letters += re.findall("[A-G]", token.upper())[:1]
            marks += [len(letters)] * token.count("}")
    return letters, [note for note in marks if note < len(letters)]


def kern_marks_read(folder, tunes):
    """Marks read, and marks written. Notes are aligned, since repeats add to those played."""
    melodies = {Path(tune.file).name: tune.melody for tune in tunes}
    read = written = 0
    for file in folder.glob("*.krn"):
        letters, marks = _kern_marks(file.read_text("latin-1"))
        written += len(marks)
        if (melody := melodies.get(file.name)) and melody.has_marked_phrases:
            played = [LETTERS[step % 7] for step in melody.steps]
            blocks = SequenceMatcher(None, letters, played, autojunk=False).get_matching_blocks()
            places = {a + n: b + n for a, b, size in blocks for n in range(size)}
            read += sum(places.get(note) in melody.phrases for note in marks)
    return read, written


def esac_marks_read(file, tunes):
    """Lines whose first note begins a phrase, and lines with notes."""
    namesakes = defaultdict(list)
    for tune in reversed(tunes):
        namesakes[tune.number].append(tune.melody)
    read = written = 0
    text = file.read_text("latin-1")
    for number, lines in re.findall(r"KEY\[\s*([^\s.]+).*?MEL\[(.*?)(?://|\])", text, re.S):
        melody = namesakes[number].pop() if namesakes[number] else None
        phrases = melody.phrases if melody and melody.has_marked_phrases else ()
        note = 0
        for line in lines.splitlines():
            if count := len(re.findall("[1-7]", line)):
                read, written, note = read + (note in phrases), written + 1, note + count
    return read, written
