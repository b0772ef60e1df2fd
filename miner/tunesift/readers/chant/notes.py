"""A chant's notes as they are read, and the melody that they make."""

from dataclasses import dataclass, field

from tunesift.errors import InputError
from tunesift.model.melody.lyrics import GOES_ON, SYLLABLE, WORD, plain_words, verse_text
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import LETTERS, Key, nearest_fifths
from tunesift.readers.score import refuse_if_too_long

DIFFERENTIA = "differentia"


def is_psalm_ending(letters: str) -> bool:
    """Whether some words end in "saeculorum amen" or its vowels."""
    return "".join(plain_words(letters)).endswith(("euoue", "seculorumamen"))


@dataclass(slots=True)
class ChantNotes:
    """`lines` has the kind of each bar line, by the note that follows it, and `syllables` each
    syllable's text by its first note."""

    pitches: list[int] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    boundaries: list[int] = field(default_factory=list)
    syllables: dict[int, str] = field(default_factory=dict)
    lines: dict[int, str] = field(default_factory=dict)

    def cut_differentia(self, first: int) -> str:
        """Take off the notes from this one on, and return their names, with a space between
        syllables."""
        notes = zip(self.steps[first:], self.boundaries[first:], strict=True)
        names = "".join((" " if own >= SYLLABLE else "") + LETTERS[step % 7] for step, own in notes)
        del self.pitches[first:], self.steps[first:], self.boundaries[first:]
        self.syllables = {note: text for note, text in self.syllables.items() if note < first}
        return names.strip()

    def melody(self, text: str = "", final: int = -1) -> Melody:
        """The melody, whose words are `text` or else its syllables. Its tonic is the note
        `final`."""
        if not (count := len(self.pitches)):
            raise InputError("there are no notes")
        refuse_if_too_long(count)
        self.boundaries[0] = WORD
        verse, is_last = [""] * count, True
        for note in reversed([n for n, own in enumerate(self.boundaries) if own >= SYLLABLE]):
            if own := self.syllables.get(note):
                verse[note] = own if is_last else own + GOES_ON
            is_last = self.boundaries[note] == WORD or (is_last and not own)
        starts = sorted({0, *(note for note in self.lines if note < count)})
        signs = (self.lines.get(stop) for stop in (*starts[1:], count))
        tonic = nearest_fifths(self.pitches[final], 0)
        return Melody(
            *(tuple(self.pitches), tuple(range(count)), (1,) * count, 1, tuple(self.steps)),
            bar_starts=tuple(starts),
            bar_numbers=tuple(range(1, len(starts) + 1)),
            keys=((0, Key(0, tonic)),) if self.pitches[final] != self.pitches[-1] else (),
            is_off_beat=True,
            lacks_rhythm=True,
            boundaries=tuple(self.boundaries),
            verses=(tuple(verse),) if any(verse) else (),
            text=text or verse_text(verse),
            phrases=tuple(starts),
            has_marked_phrases=True,
            sections=(0, *(note for note in starts[1:] if self.lines[note] == "double")),
            bar_signs=tuple((bar, (sign,)) for bar, sign in enumerate(signs) if sign),
        )
