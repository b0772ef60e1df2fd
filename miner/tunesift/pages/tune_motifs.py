"""A tune's score with its motifs marked."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from tunesift.errors import InputError
from tunesift.model.melody.melody import Melody
from tunesift.model.results.tune_motifs import REPEATED, TuneMotif
from tunesift.pages.notation.drawing import SPACE, Words, svg_file
from tunesift.pages.scores import whole_drawing


def marks_under(tune: str, motifs: Iterable[TuneMotif]) -> dict[int, list[str]]:
    """Two lines under each note: one for repeated motifs, whose first note has the letter in
    capitals, and one for rare ones."""
    lines: dict[int, list[str]] = defaultdict(lambda: ["", ""])
    for motif in motifs:
        for notes in (place.notes for place in motif.places if place.id == tune):
            for note in notes:
                mark, line = (
                    motif.mark.upper() if note == notes.start else motif.mark,
                    motif.kind != REPEATED,
                )
                lines[note][line] += mark if mark not in lines[note][line] else ""
    return dict(lines)


def marked_svg(melody: Melody, tune: str, motifs: Sequence[TuneMotif]) -> str:
    """The marked score, with a key to its marks below it."""
    if not (drawing := whole_drawing(melody, marks_under(tune, motifs))):
        raise InputError(f"{tune} cannot be engraved")
    for line in (tune, *(f"{m.mark}: {m.kind}, {m.words}" for m in motifs if m.mark)):
        drawing.words.append(Words(line, SPACE, drawing.height + SPACE, 3 * SPACE // 2, "start"))
        drawing.height += 2 * SPACE
        drawing.width = max(drawing.width, SPACE * (2 + 3 * len(line) // 4))
    return svg_file(drawing)
