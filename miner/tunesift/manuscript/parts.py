"""The parts of a paper. Sizes are in millimetres."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tunesift.model.names import slug

TEXT_WIDTH, COLUMN_WIDTH = 160, 85


def figures_folder(paper: Path) -> Path:
    """LaTeX takes no spaces or signs in a path."""
    return paper.with_name(f"{slug(paper.stem)}-figures")


class Picture(NamedTuple):
    """`name` is that of its files, and `words` stand for it where it cannot be seen."""

    name: str
    svg: str
    width: float
    words: str


class Heading(NamedTuple):
    text: str
    level: int = 1


class Paragraph(NamedTuple):
    text: str


class Reference(NamedTuple):
    """An entry of the bibliography. Its `work` is set in italics."""

    before: str
    work: str
    after: str


class Figure(NamedTuple):
    number: int
    picture: Picture
    caption: str


class Row(NamedTuple):
    """Its `picture` and its small `remark` stand in its first cell, under the text."""

    cells: Sequence[str]
    picture: Picture | None = None
    remark: str = ""


class Table(NamedTuple):
    """`columns` has each heading with its column's share of the width."""

    number: int
    caption: str
    columns: Mapping[str, float]
    rows: Sequence[Row]

    @property
    def widths(self) -> list[float]:
        return [TEXT_WIDTH * own / sum(self.columns.values()) for own in self.columns.values()]


Part = Heading | Paragraph | Reference | Figure | Table


class Manuscript:
    """Its tables and figures are numbered as they are added."""

    def __init__(self, title: str, authors: str) -> None:
        self.title, self.authors = title, authors
        self.parts: list[Part] = []

    def next_number(self, kind: type[Figure | Table]) -> int:
        return 1 + sum(isinstance(part, kind) for part in self.parts)

    def heading(self, text: str, level: int = 1) -> None:
        self.parts.append(Heading(text, level))

    def say(self, *sentences: str) -> None:
        if text := " ".join(filter(None, sentences)):
            self.parts.append(Paragraph(text))

    def table(self, caption: str, columns: Mapping[str, float], rows: Sequence[Row]) -> None:
        self.parts.append(Table(self.next_number(Table), caption, columns, rows))

    def figure(self, picture: Picture, caption: str) -> None:
        number = self.next_number(Figure)
        named = picture._replace(name=f"figure {number} {picture.name}")
        self.parts.append(Figure(number, named, caption))

    def pictures(self) -> Iterator[Picture]:
        for part in self.parts:
            if isinstance(part, Figure):
                yield part.picture
            elif isinstance(part, Table):
                yield from (row.picture for row in part.rows if row.picture)
