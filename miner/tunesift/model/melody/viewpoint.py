"""A viewpoint: a way to turn a melody into a sequence of features.

A feature is a short text with no comma or space, such as `+2`. The sequence has one for each
phrase, or one for each note. It may lack the first note's (an interval needs a note before it), so
sequences line up at their ends.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tunesift.errors import Message, UsageError
from tunesift.model.melody.melody import Melody

FeatureRun = tuple[str, ...]
Features = Callable[[Melody], Sequence[str] | None]

POSITIONS = ("start", "end", "phrase-start", "phrase-end", "word-start", "word-end")
START, END, PHRASE_START, PHRASE_END, WORD_START, WORD_END = POSITIONS
ANYWHERE, FINAL = "anywhere", "final"
MIXED = "mixed"  # Stands for the viewpoint of a pattern whose steps name their own.
GAP = ""  # Parts one phrase's or word's features from the next's, so that no pattern spans both.
A_TONIC, WORDS_UNDER = "a key or a tonic", "words under its notes"


def stretches(melody: Melody, at: str) -> list[range]:
    """The notes of each phrase or word that a position is in, or else of the whole melody."""
    if at in (WORD_START, WORD_END):
        return melody.word_notes()
    return melody.phrase_notes() if at in (PHRASE_START, PHRASE_END) else [range(len(melody))]


def name_and_position(name: str) -> tuple[str, str]:
    """Parts a viewpoint's name, as it is typed or stored, from the position in it, if any."""
    anywhere, _, at = name.partition(" at ")
    return (anywhere, at) if at in POSITIONS else (name, "")


@dataclass(frozen=True, slots=True)
class Viewpoint:
    """A way to see a melody as a sequence of features.

    `features` gives None for a melody that lacks what the viewpoint `needs`. `form` is a
    regular expression for one feature, and `parts` are the viewpoints that a linked one joins.

    Its patterns count only `at` that position, if it has one. Its `name` says so, and says if its
    `tonic` is the final: `scale-degree from final at phrase-end`.
    """

    name: str
    features: Features
    form: str
    example: Callable[[FeatureRun], str]
    notes_before: int = 0
    needs: tuple[str, ...] = ()
    parts: tuple["Viewpoint", ...] = ()
    is_per_phrase: bool = False
    needs_phrases: bool = False
    at: str = ""
    tonic: str = ""
    meaning: str = ""

    @property
    def bare_name(self) -> str:
        return self.name.partition(" ")[0]

    @property
    def name_anywhere(self) -> str:
        return self.name.removesuffix(f" at {self.at}")

    @property
    def stem(self) -> str:
        """Its name as a part of IRIs."""
        return self.name.replace("+", "-and-").replace(" ", "-")

    @property
    def anchor(self) -> str:
        """Which end of a tune, phrase or word its patterns touch, if any."""
        return self.at.rpartition("-")[2]

    @property
    def reads_phrases(self) -> bool:
        return self.is_per_phrase or self.needs_phrases or self.at.startswith("phrase")

    @property
    def reads_words(self) -> bool:
        return WORDS_UNDER in self.needs

    @property
    def is_mixed(self) -> bool:
        return self.bare_name == MIXED

    @property
    def reads_tonic(self) -> bool:
        return A_TONIC in self.needs or (self.is_mixed and not self.tonic)

    def from_final(self) -> "Viewpoint":
        """This viewpoint with each tune's last note for its tonic, if it needs a tonic."""
        if not self.reads_tonic:
            return self
        return replace(
            self,
            name=f"{self.name} from {FINAL}",
            features=lambda m: self.features(replace(m, given_tonic=7 * m.pitches[-1] % 12)),
            needs=tuple(need for need in self.needs if need != A_TONIC),
            tonic=FINAL,
        )

    def anchored(self, at: str) -> "Viewpoint":
        """This viewpoint with patterns that count only at a position."""

        def in_stretches(melody: Melody) -> list[str] | None:
            if (features := self.features(melody)) is None:
                return None
            parted: list[str] = []
            for notes in stretches(melody, at):
                parted += [*features[notes.start : notes.stop - self.notes_before], GAP]
            return parted[:-1] if parted else None

        if at in (START, END):
            return replace(self, name=f"{self.name} at {at}", at=at)
        if self.is_per_phrase:
            raise UsageError(
                Message(
                    "{} has one feature for a whole phrase, so it has no {}; "
                    "leave out {--at}, or give {--at:{}}",
                    self.name,
                    at,
                    at.rpartition("-")[2],
                )
            )
        needs = dict.fromkeys([*self.needs, *([WORDS_UNDER] if at.startswith("word") else [])])
        name = f"{self.name} at {at}"
        return replace(self, name=name, features=in_stretches, needs=tuple(needs), at=at)
