"""What was published and what was held back, in sentences."""

from collections.abc import Container, Iterator

from tunesift.errors import Message
from tunesift.model.disclosure import Disclosure
from tunesift.prose.words import counted, listed


class Disclosed(Message):
    """One line of the account of what a report or export holds."""


def disclosure_notices(told: Disclosure, *, has_own_statements: bool) -> Iterator[str]:
    """The account of what was published. Only an export `has_own_statements`, such as comments."""
    counts = {"tune": told.tunes, "recording": told.recordings}
    items = listed([counted(count, noun) for noun, count in counts.items() if count])
    parts = ["ids", "titles", "melodies" if told.tunes else "features", "results", "links"]
    if has_own_statements:
        parts.append("your own comments and classes")
    yield Disclosed("Published: {}, with {}.", items or "no tunes", listed(parts))
    for dimension, names in told.classes.items():
        yield Disclosed("Published by name in {}: {}.", dimension, ", ".join(names))
    if told.fields:
        yield Disclosed("Published columns and header fields: {}.", ", ".join(told.fields))
    if told.with_lyrics:
        yield Disclosed("Published: the words of {}.", counted(told.with_lyrics, "tune"))
    if told.lyrics_left_out:
        yield Disclosed(
            "The words of {} are left out, since they may be in copyright. {--keep:lyrics} "
            "publishes them.",
            counted(told.lyrics_left_out, "tune"),
        )
    if told.bounds:
        yield Disclosed("Published for each tune: whether it has {}.", ", ".join(told.bounds))
    for dimension, count in told.numbered.items():
        classes = counted(count, "class")
        yield Disclosed("Numbered in place of their names: {} of {}.", classes, dimension)
    if told.stand_ins:
        text = "Numbered, so that the analyses can be repeated: {}."
        yield Disclosed(text, "; ".join(told.stand_ins))
    if told.own_base and has_own_statements:
        text = "Its IRIs begin with {}, which is this collection's own. {--base} chooses another."
        yield Disclosed(text, told.own_base)
    if told.renamed:
        yield Disclosed(
            "Words of file names are left out of {}, and of titles that were made from them. "
            "{--keep:ids} publishes those.",
            counted(told.renamed, "id"),
        )
    held_back = {
        "Dimensions left out": told.dimensions_left_out,
        "Header fields left out": told.header_left_out,
        "Sheet columns left out": told.sheet_left_out,
        "Local paths are left out of": told.with_paths,
        "Left out with your notes, since they have left their files": told.absent,
    }
    for what, names in held_back.items():
        if names:
            yield Disclosed("{}: {}.", what, ", ".join(names))
    if told.numbered or told.dimensions_left_out or told.header_left_out or told.sheet_left_out:
        yield Disclosed(
            "{--keep:NAME or --keep all} publishes those. File paths are never published."
        )


def paper_notices(told: Disclosure, dimensions: Container[str]) -> Iterator[str]:
    """What a paper that compares these dimensions holds back."""
    for dimension, count in told.numbered.items():
        if dimension in dimensions:
            text = "Numbered in place of their names: {} of {}. {--keep:{}} names them."
            yield Disclosed(text, counted(count, "class"), dimension, dimension)
    if told.lyrics_left_out:
        yield Disclosed(
            "The tunes' words are left out, since they may be in copyright. "
            "{--keep:lyrics} prints them."
        )
