"""Saving streams and DataFrames as files, from which they are read like any others."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tunesift.errors import InputError, Message, Notice
from tunesift.ingest.labels.frames import Table, csv_of, sheet_of, table_of
from tunesift.model.melody.melody import Melody
from tunesift.model.names import slug
from tunesift.model.tune import Tune
from tunesift.readers.files import printable_path
from tunesift.readers.reading import ReadOptions
from tunesift.readers.sheets.row_matches import Lookup
from tunesift.readers.sheets.sheet import Sheet, read_labels
from tunesift.readers.sheets.tabs import joined_rows
from tunesift.readers.text import Decoder
from tunesift.support.arguments import DataFrame, PathLike, Stream
from tunesift.support.atomic import replace_file
from tunesift.support.progress import Progress, warn

if TYPE_CHECKING:
    from tunesift.ingest.streams import Piece

_KEYS = ("file", "id", "title")
_NO_MELODY = Melody((), (), (), 1)


@dataclass
class Saved:
    """The files made of streams and a DataFrame. `origins` has what the user knows each as."""

    files: list[Path] = field(default_factory=list)
    sheet: Path | None = None
    skipped: list[Notice] = field(default_factory=list)
    origins: dict[str, str] = field(default_factory=dict)

    def as_given(self, notice: Notice) -> Notice:
        """The notice, and any that it lists, with origins in place of saved files."""
        if isinstance(message := notice.message, Message):
            fields = (self.as_given(f) if isinstance(f, Notice) else f for f in message.fields)
            notice = replace(notice, message=Message(message.kind, *fields))
        origin = self.origins.get(notice.file or "")
        return replace(notice, file=origin, line=None) if origin else notice


def folder_beside(kb: Path) -> Path:
    real = kb.resolve()
    return real.with_name(f"{real.stem}-from-python")


@contextmanager
def saved_in(
    folder: Path,
    music: Sequence[Path | Stream[Any]],
    labels: PathLike | DataFrame | None,
    options: ReadOptions,
    *,
    strict: bool,
    progress: Progress,
) -> Iterator[Saved]:
    """Save streams and labels in a folder. If the block fails, the new files are deleted."""
    saved = Saved()
    streams: list[str] = []
    with ExitStack() as undoing:
        given = [each for one in music for each in _pieces_or_path(one)]
        pieces = [each for each in given if not isinstance(each, Path)]
        sizes = Counter(piece.file for piece in pieces)
        for each in given:
            if isinstance(each, Path):
                saved.files.append(each)
                continue
            origin = printable_path(Path(each.file)) if each.file else f"stream {len(streams) + 1}"
            try:
                file = _save_piece(each, folder, undoing, is_one_of_many=sizes[each.file] > 1)
            except InputError as error:
                if strict or error.file or len(given) == 1:
                    raise InputError(error.message, error.file or origin) from None
                saved.skipped.append(Notice(error.message, origin))
                streams.append("")
            else:
                saved.files.append(file)
                saved.origins[printable_path(file)] = origin
                streams.append(file.relative_to(folder).as_posix())
            progress("Saving streams", len(streams), len(pieces))
        if music and not saved.files:
            raise InputError(f"no tune could be read: {next(iter(saved.skipped), 'it is empty')}")
        if table := _table(labels, pieces, streams, options):
            saved.sheet = _save_table(table, folder, undoing)
            origin = "the DataFrame" if isinstance(labels, DataFrame) else str(labels)
            saved.origins[str(saved.sheet)] = origin
        elif labels is not None:
            saved.sheet = Path(labels)
        try:
            yield saved
        except InputError as error:
            # The saved files are about to go, so the error must not name them.
            told = saved.as_given(Notice(error.message, str(error.file or ""), error.line))
            raise InputError(told.message, told.file or None, told.line) from None
        undoing.pop_all()


def _pieces_or_path(music: Path | Stream[Any]) -> "Sequence[Path | Piece]":
    if isinstance(music, Path):
        return [music]
    from tunesift.ingest.streams import pieces_of

    return list(pieces_of(music))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _save_piece(piece: "Piece", folder: Path, undoing: ExitStack, *, is_one_of_many: bool) -> Path:
    """Save a stream in a folder named by its digest, as a tune's id comes from its file's name."""
    from tunesift.ingest.streams import musicxml_of

    data, source = musicxml_of(piece), printable_path(Path(Path(piece.file).stem or "stream"))
    digest = _digest(source.encode() + data)
    if not piece.file:
        name = slug(piece.title) if piece.title else f"stream-{digest[:6]}"
    else:
        name = f"{source}-{slug(piece.number)}" if is_one_of_many and piece.number else source
    path = next((folder / digest).glob("*.musicxml"), folder / digest / f"{name}.musicxml")
    return _write(path, data, undoing)


def _save_table(table: Table, folder: Path, undoing: ExitStack) -> Path:
    """Save a sheet. One that comes again after another is new, or it could not overrule that."""
    data = csv_of(table)
    pattern, ending = f"labels-{'[0-9]' * 6}-*.csv", f"-{_digest(data)}.csv"
    latest = max((path.name for path in folder.glob(pattern)), default="labels-0-")
    number = int(latest.split("-")[1]) + (not latest.endswith(ending))
    return _write(folder / f"labels-{number:06}{ending}", data, undoing)


def _write(path: Path, data: bytes, undoing: ExitStack) -> Path:
    for new in (each for each in (*reversed(path.parents), path) if not each.exists()):
        undoing.callback(_delete, new)
    if not path.is_file() or path.read_bytes() != data:
        replace_file(path, data)
    return path


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


def _table(
    labels: PathLike | DataFrame | None,
    pieces: "Sequence[Piece]",
    streams: Sequence[str],
    options: ReadOptions,
) -> Table | None:
    """The sheet to save, if one is needed. `streams` are the pieces' saved files."""
    if isinstance(labels, DataFrame):
        table = table_of(labels, streams)
        return _redirected(sheet_of(table), Path(), pieces, streams) or table
    if labels is None or not pieces:
        return None
    sheet = read_labels(Path(labels), Decoder(options.decode.encoding), options.tabs)
    if redirected := _redirected(sheet, sheet.path.parent, pieces, streams):
        warn(sheet.problems + sheet.doubts)
    return redirected


def _redirected(
    sheet: Sheet, start: Path, pieces: "Sequence[Piece]", streams: Sequence[str]
) -> Table | None:
    """The sheet with the saved files in place of those that music21 parsed, if it names any."""
    parsed = [(piece, file) for piece, file in zip(pieces, streams, strict=True) if piece.file]
    originals = [Tune(p.title, _NO_MELODY, number=p.number, file=p.file) for p, _ in parsed]
    lookup = Lookup(originals, Path(), start)
    columns = list(dict.fromkeys(sheet.columns))
    table, is_needed = [[*_KEYS, *columns]], False
    entries = Counter(file for file, _ in {(row.keys.get("file"), row.name) for row in sheet.rows})
    for row in joined_rows(sheet):
        cells = ["; ".join(row.fields.get(name, ())) for name in columns]
        places, means_all = lookup.tunes_for(row)
        others = {key: text for key, text in row.keys.items() if key != "file"}
        if others and "file" in row.keys and entries[row.keys["file"]] > 1:
            # A book's only stream is not the tune of all its rows.
            places = places & lookup.tunes_for(replace(row, keys=others))[0]
        if row.keys.keys() - {"title"} and places and (means_all or len(places) == 1):
            table += [[parsed[place][1], "", "", *cells] for place in sorted(places)]
            is_needed = True
        else:
            table.append([*(row.keys.get(key, "") for key in _KEYS), *cells])
    return table if is_needed else None
