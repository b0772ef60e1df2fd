"""The pitch at which each MEI note sounds."""

from collections.abc import Container
from xml.etree.ElementTree import Element

from tunesift.errors import InputError
from tunesift.model.melody.pitch import LETTERS, natural_pitch, steps_spanned
from tunesift.readers.mei.document import Document, edited, identifier
from tunesift.readers.mei.layer import Cell, Item, Note
from tunesift.readers.mei.settings import alteration_of
from tunesift.readers.score import CLOSES_SLUR, OPENS_SLUR, TIED, UNMARKED
from tunesift.readers.xml.tree import line_of, number


def sound_notes(cell: Cell, tied: Container[str], document: Document) -> None:
    """Give each item that has notes the event of its top one."""
    items = [(layer, item) for layer, own in cell.layers.items() for item in own]
    if len(cell.layers) > 1:
        items.sort(key=lambda pair: (pair[1].onset, pair[1].ticks > 0))
    signature = cell.settings.alterations
    accidentals: dict[tuple[str, int], float] = {}
    for layer, item in items:
        if item.element.tag == "barLine":
            accidentals = {}
        elif item.element.tag in ("keySig", "staffDef", "scoreDef") and (
            item.settings.alterations != signature
        ):
            signature, accidentals = item.settings.alterations, {}
        # An accidental holds for the whole staff, but a file that gives sounding ones would say so.
        scope = layer if document.has_sounding_accidentals else ""
        for note in item.notes:
            written, sounding = _accidentals(note.element, document)
            if written is not None:
                accidentals[scope, note.step] = written if sounding is None else sounding
            in_key = signature[note.step % 7] if signature else 0
            pitch, step = _pitch(note, item, accidentals.get((scope, note.step), in_key), sounding)
            ties = {*note.element.get("tie", "").split(), *item.element.get("tie", "").split()}
            is_tied = ties & {"i", "m"} or note.name in tied or identifier(item.element) in tied
            slurs = note.element.get("slur", "") + item.element.get("slur", "")
            flags = (TIED if is_tied else 0) | (OPENS_SLUR if "i" in slurs else 0)
            flags |= CLOSES_SLUR if "t" in slurs else 0
            if written is None and sounding is None:
                flags |= UNMARKED
            if pitch is not None and (item.event is None or pitch > (item.event[0] or 0)):
                item.event = pitch, step, item.ticks, flags, ()


def _accidentals(note: Element, document: Document) -> tuple[float | None, float | None]:
    """The written alteration and the sounding one."""
    parts = [note, *(document.original(child) for child in edited(note) if child.tag == "accid")]
    written, sounding = (
        next((alteration_of(sign, note, document) for p in parts if (sign := p.get(name))), None)
        for name in ("accid", "accid.ges")
    )
    return written, sounding


def _pitch(
    note: Note, item: Item, written: float, sounding: float | None
) -> tuple[float | None, int]:
    """A note's sounding pitch and step. Gestural values include octave lines and transposition."""
    element, semitones = note.element, item.settings.semitones
    letter = element.get("pname.ges", "").strip().upper()
    if letter == "NONE":
        return None, 0
    if letter and letter not in list(LETTERS):
        message = f"pname.ges is {letter[:20]!r}, and should be one of a to g"
        raise InputError(message, line=line_of(element))
    if element.get("pnum") and not (letter or element.get("pname")):
        return int(number(element.get("pnum"), element)), note.step
    step = note.step + 7 * item.octaves
    if octave := element.get("oct.ges"):
        step = 7 * (int(number(octave, element)) + 1) + note.step % 7
        if not item.octaves and 12 * (step - note.step) == 7 * semitones:
            semitones = 0
    pitch = natural_pitch(step) + (written if sounding is None else sounding) + semitones
    moved = step + steps_spanned(semitones)
    if not letter or (LETTERS[step % 7] == letter and element.get("pname")):
        return pitch, moved
    if LETTERS[moved % 7] != letter:
        step += LETTERS.index(letter) - step % 7
        return natural_pitch(step) + (sounding or 0), step
    step = step - step % 7 + moved % 7 if octave else moved
    return natural_pitch(step) + (
        pitch - natural_pitch(moved) if sounding is None else sounding
    ), step
