"""A pattern: a sequence of steps, and the position at which it must stand."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from tunesift.model.melody.melody import Melody
from tunesift.model.melody.mixed_words import mixed_habit, mixed_words
from tunesift.model.melody.motif_words import has_simple_rhythm, motif_habit, motif_words
from tunesift.model.melody.steps import Constraint, Step, bare, step_text, stored_step
from tunesift.model.melody.viewpoint import (
    MIXED,
    START,
    FeatureRun,
    Viewpoint,
    name_and_position,
)
from tunesift.model.melody.viewpoints import pattern_text, stored_pattern, viewpoint_named

# What an event of a pattern's OWL expression is in: features, and positions by their names.
Event = tuple[Constraint | str, ...]
# Marks the first event of a mixed opening. That of a plain one may be an interval, of two notes.
OPENING_NOTE = "opening note"
ANY_WORD, AND_WORD = "any", "-and-"  # In IRIs.
SPELT_OUT = {"+": "up", "-": "down", ":": "to", "/": "over", "#": "sharp", " ": "-", ".": "dot"}


def iri_word(feature: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", lambda sign: SPELT_OUT.get(sign[0], ""), feature)


@dataclass(frozen=True)
class Pattern:
    """Steps that are laid on consecutive notes, or on consecutive phrases. It counts only `at`
    that position, if it has one.

    A plain pattern asks each step for one feature of the same viewpoint. Any other has the name
    of a `mixed` viewpoint, and its features are the texts of its steps.
    """

    steps: tuple[Step, ...]
    at: str = ""
    mixed: str = ""

    @classmethod
    def of(cls, viewpoint: str, features: Iterable[str]) -> "Pattern":
        """The pattern of these features, at the position that the viewpoint's name has."""
        name, at = name_and_position(viewpoint)
        if name.startswith(MIXED):
            return cls(tuple([stored_step(text, name) for text in features]), at, name)
        return cls(tuple([((name, feature),) for feature in features]), at)

    @classmethod
    def stored(cls, viewpoint: str, text: str) -> "Pattern":
        """The pattern that has this `viewpoint` and `text`."""
        return cls.of(viewpoint, stored_pattern(text))

    def __reduce__(self) -> tuple[object, ...]:
        """Leaves out what is cached, since a viewpoint cannot be pickled."""
        return Pattern, (self.steps, self.at, self.mixed)

    def __len__(self) -> int:
        return len(self.steps)

    @cached_property
    def views(self) -> tuple[Viewpoint, ...]:
        """The viewpoints in which it asks something, without its position."""
        names = sorted({name for step in self.steps for name, _ in step})
        return tuple(map(viewpoint_named, names))

    @property
    def needs(self) -> tuple[str, ...]:
        """What a tune must have for the pattern to be sought in it."""
        return tuple(sorted({need for view in (*self.views, self.view) for need in view.needs}))

    @property
    def viewpoint(self) -> str:
        """The name of its viewpoint, with the position: `interval at end`."""
        name = self.mixed or self.steps[0][0][0]
        return f"{name} at {self.at}" if self.at else name

    @property
    def view(self) -> Viewpoint:
        return viewpoint_named(self.viewpoint)

    @cached_property
    def features(self) -> FeatureRun:
        return tuple([step_text(step) if self.mixed else step[0][1] for step in self.steps])

    @cached_property
    def is_per_phrase(self) -> bool:
        return any(view.is_per_phrase for view in self.views)

    @cached_property
    def notes_before(self) -> int:
        """How many notes it needs before its first step's, as an interval needs one. A gap at its
        beginning needs as many as the step after it."""
        first = next(filter(None, self.steps))
        return max(viewpoint_named(name).notes_before for name, _ in first)

    def notes(self, melody: Melody, start: int) -> range:
        """The notes of the occurrence that the matcher finds at this `start`."""
        if self.is_per_phrase:
            phrases = melody.phrase_notes()[start : start + len(self.steps)]
            return range(phrases[0].start, phrases[-1].stop)
        return range(start, start + self.notes_before + len(self.steps))

    @property
    def stem(self) -> str:
        """The part that its IRIs share, as in `interval_up2_up1` or
        `mixed_interval-up2_any_contour-down`."""
        if not self.mixed:
            return "_".join([self.view.stem, *map(iri_word, self.features)])
        steps = ([f"{bare(name)}-{iri_word(own)}" for name, own in step] for step in self.steps)
        return "_".join([self.view.stem, *(AND_WORD.join(own) or ANY_WORD for own in steps)])

    @cached_property
    def events(self) -> tuple[Event, ...]:
        """The shape of its OWL expression. A mixed one has an event for each note that it needs,
        unless a step implies that note."""
        events: list[Event] = list(self.steps)
        is_opening = self.at.endswith(START)
        if self.mixed and (is_opening or not events[0]):
            events[:0] = [()] * self.notes_before
        if is_opening:
            events[0] += (self.at, OPENING_NOTE) if self.mixed else (self.at,)
        elif self.at:
            events[-1] += (self.at,)
        return tuple(events)

    @property
    def text(self) -> str:
        """Its features as they are typed and stored: `[+2,+1]`."""
        return pattern_text(self.features)

    @property
    def name(self) -> str:
        return f"{self.viewpoint} {self.text}"

    @property
    def example(self) -> str:
        """Some notes that have it. A mixed pattern has no example but those in tunes."""
        return "" if self.mixed else self.view.example(self.features)

    @property
    def words(self) -> str:
        """A musician's words, such as "up a tone, at the end of the tune"."""
        if self.mixed:
            return mixed_words(self.steps, self.view)
        return motif_words(self.view, self.features)

    def habit(self, note_values: str = "") -> str:
        """What a tune with it does, such as "ends by going up a tone". Its ratios may be given as
        the `note_values` of one occurrence."""
        if self.mixed:
            return mixed_habit(self.steps, self.view)
        return motif_habit(self.view, self.features, note_values)

    @property
    def has_simple_rhythm(self) -> bool:
        """Whether any ratios in it have a name such as "long–short", and need no note values."""
        return bool(self.mixed) or has_simple_rhythm(self.view, self.features)
