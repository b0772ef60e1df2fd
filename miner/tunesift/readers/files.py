"""Finding tune files, and reading them on all cores."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from tunesift.errors import InputError, Message, Notice
from tunesift.readers.bar_lengths import uneven_bar
from tunesift.readers.reading import Reading, ReadOptions
from tunesift.readers.sheets.header import VOLPIANO, header_rank
from tunesift.readers.sheets.workbook import is_workbook, tabs_of
from tunesift.readers.text import Decoder, read_bytes, split_lines
from tunesift.readers.unread import UNREAD
from tunesift.support.arguments import HISTORY_ENDING, SHEET_ENDINGS
from tunesift.support.parallel import map_in_order

# The function for each ending. They are named, so that only those in use are imported.
READERS = {
    ".abc": "abc:read_abc",
    ".gabc": "chant.gabc:read_gabc",
    **dict.fromkeys((".mid", ".midi", ".kar", ".rmi"), "midi:read_midi"),
    **dict.fromkeys((".krn", ".kern"), "kern:read_kern"),
    **dict.fromkeys((".sm", ".esac"), "esac:read_esac"),
    **dict.fromkeys((".musicxml", ".mxl", ".xml", ".mei", ".mscz", ".mscx"), "xml_scores:read_xml"),
}
_SYMBTR, _CHANT_SHEET = "symbtr:read_symbtr", "chant.sheet:read_chant_sheet"
_TABLE_ENDINGS = (*SHEET_ENDINGS, ".txt")
_GLANCE = 65_536  # Bytes.
AUDIO_ENDINGS = (
    *(".wav", ".wave", ".bwf", ".w64", ".aif", ".aiff", ".aifc", ".au", ".caf"),
    *(".flac", ".ape", ".wv"),
    *(".mp3", ".mp2", ".m4a", ".m4b", ".aac", ".ogg", ".oga", ".opus", ".mka", ".wma", ".amr"),
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".mpg", ".mpeg", ".mts"),
)
A_SHEET = Message("a sheet; give a sheet of labels with {--labels}")
# Below this much input, starting worker processes takes longer than the work.
_BYTES_WORTH_SHARING = 400_000


def find_files(paths: Iterable[Path], endings: Collection[str]) -> list[Path]:
    """Each named file, and the files with these endings in and below each named folder, once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError("there is no such file or folder", path)
        files = [path]
        if path.is_dir():
            every = _walk(path, {*endings, *(_TABLE_ENDINGS if ".abc" in endings else ())})
            files = [file for file in every if file.suffix.lower() in endings or table_reader(file)]
        if not files:
            kind = "tune" if ".abc" in endings else "audio"
            others = dict.fromkeys(notice.message for notice in unread_files([path]))
            advice = "".join(f"\n  {message}" for message in others if kind == "tune")
            for sheet in sheets_in([path])[:1]:
                advice = Message("{}\n  {} looks like {}", advice, printable_path(sheet), A_SHEET)
            raise InputError(
                Message("holds no {} files ({}){}", kind, ", ".join(endings), advice), path
            )
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def table_reader(file: Path) -> str:
    """The reader of a table that holds melodies, or an empty text if the file is none."""
    if file.suffix.lower() not in _TABLE_ENDINGS or file.name.startswith("~$"):
        return ""
    with suppress(OSError, InputError), file.open("rb") as stream:
        if is_workbook(data := stream.read(_GLANCE)):
            tabs = tabs_of(read_bytes(file))
            text = "\n".join("\t".join(cells) for tab in tabs for _, cells in tab.rows[:200])
        else:
            text = Decoder()(data)
        if "komaae" in text[:2000].lower() and not is_workbook(data):
            return _SYMBTR
        # A sheet that names files is one of labels, whatever else it holds.
        if not re.search(r"(?i)\b(file|filename|path)\b", text.partition("\n")[0]):
            return _CHANT_SHEET if re.search(rf"(?<![^\s,;|\"]){VOLPIANO.pattern}", text) else ""
    return ""


def has_sound(file: str | Path) -> bool:
    return Path(file).suffix.lower() in AUDIO_ENDINGS


def holds_only_sound(folder: Path) -> bool:
    return any(_walk(folder, AUDIO_ENDINGS)) and not any(_walk(folder, READERS))


def unread_files(paths: Iterable[Path]) -> list[Notice]:
    """A notice for each music file in these folders whose format is not read."""
    files = (file for path in paths if path.is_dir() for file in _walk(path, UNREAD))
    return [
        Notice(UNREAD[file.suffix.lower()], printable_path(file)) for file in dict.fromkeys(files)
    ]


def sheets_in(paths: Iterable[Path]) -> list[Path]:
    """The sheets in these folders, without the files with which Excel marks one as open."""
    files = (file for path in paths if path.is_dir() for file in _walk(path, _TABLE_ENDINGS))
    sheets = (f for f in dict.fromkeys(files) if not f.name.startswith("~$") and is_sheet(f))
    return [file for file in sheets if not table_reader(file)]


def is_sheet(file: Path) -> bool:
    """Spreadsheets save cells with tabs between them as .txt, but so do many other programs."""
    if file.suffix.lower() in SHEET_ENDINGS:
        return not file.name.startswith("~$")
    with suppress(OSError), file.open("rb") as stream:
        return file.suffix.lower() == ".txt" and any(
            header_rank(split_lines(Decoder()(stream.read(1024)))[0].split("\t"))
        )
    return False


def _walk(top: Path, endings: Collection[str]) -> Iterator[Path]:
    visited = set()
    for folder, folders, names in os.walk(top, followlinks=True):
        real = Path(folder).resolve()
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        folders[:] = [name for name in folders if not name.endswith(HISTORY_ENDING)]
        if "META-INF" in folders and any(name.lower().endswith((".mscx", "xml")) for name in names):
            # An unpacked score: these hold its table of contents and the parts extracted from it.
            folders[:] = [name for name in folders if name not in ("META-INF", "Excerpts")]
        for name in sorted(names):
            file = Path(folder, name)
            if not name.startswith(".") and file.suffix.lower() in endings and file.is_file():
                yield file


def read_file(path: Path, options: ReadOptions) -> Reading:
    """Read one file. Its failure is a notice, not an exception."""
    file = printable_path(path)
    decoder = Decoder(options.decode.encoding)
    try:
        reading = _read(path, replace(options, decode=decoder))
    except InputError as error:
        reading = Reading(skipped=[Notice(error.message, line=error.line)])
    stem = Path(file).stem
    return Reading(
        [
            replace(tune, file=file, title=tune.title or stem, source=reading.source)
            for tune in reading.tunes
        ],
        [replace(notice, file=file) for notice in reading.skipped],
        [replace(notice, file=file) for notice in reading.warnings],
        legacy=decoder.legacy,
    )


def printable_path(path: Path) -> str:
    """A path as text, without the surrogates and control characters that no output accepts."""
    text = os.fsencode(path).decode(errors="backslashreplace")
    return text if text.isprintable() else re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", text)


def _read(path: Path, options: ReadOptions) -> Reading:
    ending = path.suffix.lower()
    if ending in UNREAD:
        raise InputError(UNREAD[ending])
    reader = table_reader(path)
    if ending in SHEET_ENDINGS and not reader:
        raise InputError(Message("is no tune file. It looks like {}", A_SHEET))
    if ending not in (*READERS, *_TABLE_ENDINGS):
        raise InputError(f"has an unknown ending; tune files end in {', '.join(READERS)}")
    data = read_bytes(path)
    if not data.strip():
        raise InputError("is empty")
    if ending == ".txt" and not reader:
        ending = ".krn" if b"**kern" in data else ".sm" if b"MEL[" in data else ".abc"
        ending = ".gabc" if re.search(rb"%%\s*\([cf]b?\d", data) else ending
        if ending == ".abc" and not re.search(rb"[XK]\0?:", data):
            raise InputError(
                Message(
                    "holds no tune. Give a sheet of labels with {--labels}, and a hierarchy of "
                    "classes with {--taxonomy:NAME=FILE}"
                )
            )
    reading: Reading = resolve_name(f"tunesift.readers.{reader or READERS[ending]}")(data, options)
    if "--" in path.stem and any(tune.melody.cents for tune in reading.tunes):
        from tunesift.readers.symbtr import with_named_fields

        reading.tunes = [
            with_named_fields(tune, printable_path(Path(path.stem))) for tune in reading.tunes
        ]
    for tune in reading.tunes:
        if doubt := uneven_bar(tune.melody):
            reading.warnings.append(Notice(doubt, line=tune.line))
    return reading


def _read_with_phrases(path: Path, options: ReadOptions) -> Reading:
    reading = read_file(path, options)
    if not all(tune.melody.has_marked_phrases for tune in reading.tunes):
        # Imported here, since nothing else in reading needs NumPy.
        from tunesift.model.melody.inferred_phrases import with_phrases

        melodies = with_phrases([tune.melody for tune in reading.tunes])
        reading.tunes = [
            replace(tune, melody=melody)
            for tune, melody in zip(reading.tunes, melodies, strict=True)
        ]
    return reading


def read_files(files: Sequence[Path], options: ReadOptions) -> Iterator[Reading]:
    """One reading for each file, in order. Every tune has phrases, marked or inferred."""
    size = sum(file.stat().st_size for file in files)
    read = partial(_read_with_phrases, options=options)
    return map_in_order(read, files, local="processes" if size >= _BYTES_WORTH_SHARING else "none")
