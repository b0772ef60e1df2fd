"""Which notes the `w:` lines give their syllables to."""

import re
from collections.abc import Sequence

from tunesift.readers.abc.fields import plain_text
from tunesift.readers.score import Bar
from tunesift.readers.underlay import sung, syllable

# A bar line, a sign that passes a note, or a syllable with the hyphen that ends it.
_PIECE = re.compile(r"_-?|[|*-]|(?:\\-|[^\s|*_-])+(?:-|(?=_* *-)())?")


class Verses:
    """The notes that some `w:` lines stand under. They begin `skipped` events into the first
    bar."""

    def __init__(self, bars: Sequence[Bar], skipped: int) -> None:
        self.notes = [
            (bar, place)
            for index, bar in enumerate(bars)
            for place in range(0 if index else skipped, len(bar.events))
            if bar.events[place][0] is not None
        ]
        self._verse = self._at = 0
        self._goes_on = False

    def add(self, text: str, *, is_continued: bool) -> None:
        """Take the next verse, or more of the last."""
        notes = self.notes
        if not (is_continued or self._goes_on):
            self._verse, self._at = self._verse + 1, 0
        self._goes_on = text.endswith("\\")
        for piece in _PIECE.finditer(text.removesuffix("\\")):
            if self._at == len(notes):
                return
            if piece[0] == "|":
                while 0 < self._at < len(notes) and notes[self._at][0] is notes[self._at - 1][0]:
                    self._at += 1
            else:
                bar, place = notes[self._at]
                own = syllable(plain_text(piece[0].replace("\\-", "-")), goes_on=piece[1] == "")
                bar.events[place] = sung(bar.events[place], [(self._verse, own)])
                self._at += 1
