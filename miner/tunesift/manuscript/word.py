"""A paper as a Word file. All its looks are in named styles, so that a journal's can be put on."""

import io
import zipfile
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from tunesift.manuscript.images import Images, stem_of
from tunesift.manuscript.parts import (
    TEXT_WIDTH,
    Figure,
    Heading,
    Manuscript,
    Paragraph,
    Picture,
    Reference,
    Table,
)
from tunesift.support.seals import BLANK_SEAL, sealed

_PAGE, _MARGIN = (210, 297), (210 - TEXT_WIDTH) / 2
_FONT, _TABLE = "Times New Roman", "Findings Table"
_ROWS_KEPT_TOGETHER = 12
# Each style's size, the space before and after it, in points, and whether it stays with the next.
_STYLES = {
    "Normal": (11, 0, 6, False),
    "Title": (18, 0, 8, True),
    "Author": (12, 0, 12, False),
    "Heading 1": (14, 18, 6, True),
    "Heading 2": (12, 14, 4, True),
    "Heading 3": (11, 12, 3, True),
    "Caption": (9.5, 4, 10, False),
    "Table Caption": (9.5, 8, 4, True),
    "Figure": (11, 10, 0, True),
    "Table Heading": (9.5, 2, 2, True),
    "Table Text": (9.5, 2, 2, False),
    "Table Remark": (8, 0, 2, False),
    "Bibliography": (10, 0, 4, False),
}
_RULES = "".join(
    f'<w:{side} w:val="single" w:sz="{size}" w:space="0" w:color="{colour}"/>'
    for side, size, colour in (
        ("top", 8, "000000"),
        ("bottom", 8, "000000"),
        ("insideH", 2, "999999"),
    )
)
_PADDING = '<w:left w:w="57" w:type="dxa"/><w:right w:w="57" w:type="dxa"/>'


def _element(tag: str, inside: str = "", attributes: str = "") -> Any:
    return parse_xml(f"<w:{tag} {nsdecls('w')} {attributes}>{inside}</w:{tag}>")


def word_of(manuscript: Manuscript, images: Images) -> bytes:
    document = _blank(manuscript)
    document.add_paragraph(manuscript.title, "Title")
    if manuscript.authors:
        document.add_paragraph(manuscript.authors, "Author")
    for part in manuscript.parts:
        match part:
            case Heading(text, level):
                document.add_heading(text, level)
            case Paragraph(text):
                document.add_paragraph(text)
            case Reference(before, work, after):
                entry = document.add_paragraph(before, "Bibliography")
                entry.add_run(work, "Emphasis")
                entry.add_run(after)
            case Figure(number, picture, caption):
                _draw(document.add_paragraph(style="Figure"), picture, images)
                _caption(document.add_paragraph(style="Caption"), "Figure", number, caption)
            case Table(number, caption):
                _caption(document.add_paragraph(style="Table Caption"), "Table", number, caption)
                _table(document, part, images)
    document.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved, "a") as archive:
        archive.comment = BLANK_SEAL
    return sealed(saved.getvalue())


def _blank(manuscript: Manuscript) -> Any:
    document: Any = docx.Document()
    about, page, styles = document.core_properties, document.sections[0], document.styles
    about.title, about.author, about.comments = manuscript.title[:255], manuscript.authors[:255], ""
    about.created = about.modified = datetime.now(UTC)
    page.page_width, page.page_height = map(Mm, _PAGE)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN)
    for name, (size, before, after, stays) in _STYLES.items():
        if name not in styles:
            parent = "Caption" if name.endswith("Caption") else "Normal"
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles[parent]
        style = styles[name]
        for unwanted in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
            unwanted.getparent().remove(unwanted)
        font, layout = style.font, style.paragraph_format
        font.name, font.size, font.color.rgb = _FONT, Pt(size), RGBColor(0, 0, 0)
        font.bold = "Heading" in name or name == "Title"
        layout.space_before, layout.space_after = Pt(before), Pt(after)
        layout.keep_with_next, layout.line_spacing = stays, 1.1 if name == "Normal" else 1.0
    styles["Figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    styles["Caption"].paragraph_format.keep_together = True
    hanging = styles["Bibliography"].paragraph_format
    hanging.left_indent, hanging.first_line_indent = Mm(8), Mm(-8)
    looks = f"<w:tblBorders>{_RULES}</w:tblBorders><w:tblCellMar>{_PADDING}</w:tblCellMar>"
    styles.add_style(_TABLE, WD_STYLE_TYPE.TABLE).element.append(_element("tblPr", looks))
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _field(footer, "PAGE", 1)
    return document


def _field(paragraph: Any, instruction: str, value: int, style: str = "") -> None:
    looks = style and f'<w:rPr><w:rStyle w:val="{style}"/></w:rPr>'
    run = f"<w:r>{looks}<w:t>{value}</w:t></w:r>"
    paragraph._p.append(_element("fldSimple", run, f'w:instr="{instruction}"'))


def _caption(paragraph: Any, kind: str, number: int, text: str) -> None:
    """Word counts such captions itself, and can list them and refer to them."""
    paragraph.add_run(f"{kind} ", "Strong")
    _field(paragraph, f"SEQ {kind} \\* ARABIC", number, "Strong")
    paragraph.add_run(". ", "Strong")
    paragraph.add_run(text)


def _draw(paragraph: Any, picture: Picture, images: Images) -> None:
    data = io.BytesIO(images.files[f"{stem_of(picture)}.png"])
    shape = paragraph.add_run().add_picture(data, width=Mm(picture.width))
    shape._inline.docPr.set("descr", picture.words)


def _table(document: Any, table: Table, images: Images) -> None:
    made = document.add_table(0, len(table.columns), _TABLE)
    made.autofit = False
    for column, width in zip(made.columns, table.widths, strict=True):
        column.width = Mm(width)

    def add_row(texts: Any, style: str, *marks: str) -> Any:
        row = made.add_row()
        row._tr.get_or_add_trPr().extend(map(_element, ("cantSplit", *marks)))
        for cell, text in zip(cells := row.cells, texts, strict=True):
            cell.text = text
            cell.paragraphs[0].style = style
        return cells

    add_row(table.columns, "Table Heading", "tblHeader")
    for number, row in enumerate(table.rows, 1):
        cells = add_row(row.cells, "Table Text")
        if row.picture:
            _draw(cells[0].add_paragraph(style="Table Text"), row.picture, images)
        if row.remark:
            cells[0].add_paragraph(row.remark, "Table Remark")
        if number < len(table.rows) <= _ROWS_KEPT_TOGETHER and not row.remark:
            cells[0].paragraphs[0].paragraph_format.keep_with_next = True
