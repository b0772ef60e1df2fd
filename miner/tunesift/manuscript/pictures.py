"""A paper's pictures: motifs, excerpts, and the grid of rates. All are in black and greys."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from textwrap import shorten, wrap
from typing import NamedTuple

from tunesift.manuscript.marks import Mark
from tunesift.manuscript.parts import COLUMN_WIDTH, TEXT_WIDTH, Picture
from tunesift.manuscript.selection import Comparison
from tunesift.model.melody.matcher import Matcher
from tunesift.pages.content import ClassEntry
from tunesift.pages.motifs import Example
from tunesift.pages.notation.drawing import SPACE, Drawing, svg_file
from tunesift.pages.scores import shaded_excerpt
from tunesift.pages.site import Site
from tunesift.prose.words import percent

_IN_A_TABLE, _IN_AN_EXCERPT = 1.55, 1.7  # Millimetres to a space of the staff.
_GRID_ROWS, _GRID_CLASSES = 12, 12
# The grid is drawn in points.
_GRID_WIDTH, _LETTER, _LINE, _CELL = 241, 3.75, 8.5, 13


def _notation(drawing: Drawing, space: float, room: float) -> float:
    return min(drawing.width / SPACE * space, room)


def motif_picture(example: Example | None, name: str, room: float) -> Picture | None:
    if not (example and (drawing := example.drawing)):
        return None
    return Picture(name, svg_file(drawing), _notation(drawing, _IN_A_TABLE, room), example.words)


def excerpt_picture(example: Example, name: str) -> tuple[Picture, range] | None:
    """A few bars with the motif shaded, and the notes that they show."""
    if not (found := shaded_excerpt(example.melody, example.notes)):
        return None
    drawing, notes = found
    width = _notation(drawing, _IN_AN_EXCERPT, TEXT_WIDTH)
    return Picture(name, svg_file(drawing), width, f"Shaded: {example.words}"), notes


class Cell(NamedTuple):
    text: str
    grey: int
    is_own: bool


def rates_picture(site: Site, comparison: Comparison) -> Picture | None:
    """How many of each class's tunes have each of the leading marks, at a column's width."""
    answers = [own for own in comparison.classes if own.marks][:_GRID_CLASSES]
    run, content = comparison.run, site.content
    subset, named = run.question.subset, content.named(run.dimension, run.question.subset)
    classes = [*dict.fromkeys([*(own.tune_class for own in answers), *named])]
    classes = [*dict.fromkeys([*classes, *(own.tune_class for own in comparison.classes)])]
    # A class alone is shown beside the largest others.
    others = _broadest_classes(site, comparison) if not classes[1:] else []
    classes = [*dict.fromkeys([*classes, *others])][:_GRID_CLASSES]
    in_turn = filter(None, chain.from_iterable(zip_longest(*(own.marks for own in answers))))
    alike: dict[object, list[Mark]] = {}
    for mark in in_turn:
        alike.setdefault(mark.motif or mark.conditions, []).append(mark)
    rows = sorted(islice(alike.values(), _GRID_ROWS), key=lambda m: classes.index(m[0].tune_class))
    if not (rows and classes[1:]):
        return None
    cell = _GRID_WIDTH / len(classes)
    names = [content.name_in(own, subset) for own in classes]
    is_level = max(len(word) for name in names for word in name.split()) * _LETTER * 1.1 < cell
    heads = [
        wrap(name, int(cell / _LETTER / 1.1))[:3]
        if is_level
        else wrap(name, 20, max_lines=2, placeholder="…")
        for name in names
    ]
    longest = max(len(line) for own in heads for line in own)
    top = 4 + (_LINE * max(map(len, heads)) if is_level else _LETTER * 1.15 * longest)
    lines = []
    for marks in rows:
        words = wrap(shorten(marks[0].habit, 190, placeholder=" …"), int(_GRID_WIDTH / _LETTER))
        cells = list(_cells(site, comparison, marks, classes))
        lines.append((words, cells))
    svg = site.render(
        "grid.svg",
        heads=heads,
        is_level=is_level,
        top=top,
        cell=cell,
        rows=lines,
        sizes=(_GRID_WIDTH, _LINE, _CELL),
    )
    told = f"A grid of the share of each {run.dimension}'s tunes that have {len(rows)} features"
    return Picture(f"share of tunes with each feature by {run.dimension}", svg, COLUMN_WIDTH, told)


def _broadest_classes(site: Site, comparison: Comparison) -> list[ClassEntry]:
    run, content = comparison.run, site.content
    roots = sorted(content.roots[run.dimension], key=lambda own: -own.size)[:_GRID_CLASSES]
    return [own for own in roots if not content.is_hollow(own, run.question.subset)]


def _cells(
    site: Site, comparison: Comparison, marks: Sequence[Mark], classes: Sequence[ClassEntry]
) -> Iterator[Cell]:
    members, (mark, *_), music = classes[0].dimension.members, marks, site.music
    tunes = site.collection.among(members, comparison.run.question.subset)
    if mark.motif:
        lacking = music.lacking(mark.motif.views)
        seen = [tune for tune in tunes if tune not in lacking]
        places = Matcher(seen, music.features).having([mark.motif]).tolil().rows[0]
        having = [seen[place] for place in places]
    else:
        values = [(own, music.traits[own.trait]) for own in mark.conditions]
        seen = [tune for tune in tunes if all(tune in known for _, known in values)]
        having = [tune for tune in seen if all(own.holds(known[tune]) for own, known in values)]
    counts, sizes = (Counter(n for tune in own for n in members[tune]) for own in (having, seen))
    for own in classes:
        share = counts[own.number] / max(sizes[own.number], 1)
        text = percent(share).removesuffix("%") if sizes[own.number] else "–"
        yield Cell(text, round(255 - 215 * share), any(m.tune_class is own for m in marks))
