"""Writing a site or figures into a folder, in place of earlier ones and of nothing else."""

import json
import shutil
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path

from tunesift.errors import InputError
from tunesift.model.melody.melody import Melody
from tunesift.pages import packs
from tunesift.pages.scores import whole_score
from tunesift.pages.site import Site
from tunesift.support.atomic import HELD_OPEN, name_for_edited
from tunesift.support.parallel import map_on_threads
from tunesift.support.progress import Progress, log

_MANIFEST, _DRAFT = ".tunesift-report.json", ".tunesift-draft"
_FILES_IN_A_JOB = 24
_PLAINEST_TUNE = Melody((60, 62, 64, 65), (0, 1, 2, 3), (1, 1, 1, 1), 1)


def write_site(site: Site, folder: Path, progress: Progress) -> None:
    is_large = len(site.collection.tunes) > packs.MOST_UNPACKED
    write_folder(folder, made_files(site, progress, is_packed=is_large))


def made_files(
    site: Site, progress: Progress, *, is_packed: bool = False
) -> Iterator[tuple[str, bytes]]:
    """Each file of a site, by its name."""
    if site.collection.tunes:
        require_engraver()
    site.prepare()
    files = site.all_files()
    if not is_packed:
        del files[packs.SCRIPT]
    in_packs = packs.packs_of(files if is_packed else ())
    loose = sorted(files.keys() - chain.from_iterable(in_packs.values()))
    count = len(loose) // _FILES_IN_A_JOB + 1

    def made(job: tuple[str, list[str]]) -> list[tuple[str, bytes]]:
        texts = {name: files[name]() for name in job[1]}
        own = packs.packed(job[0], texts) if job[0] else texts.items()
        return [(name, encoded(name, text)) for name, text in own]

    jobs = [*(("", loose[first::count]) for first in range(count)), *in_packs.items()]
    # Each thread keeps an engraver at work.
    for done, file in enumerate(chain.from_iterable(map_on_threads(made, jobs)), 1):
        yield file
        progress("Writing the report", done, len(files) + len(in_packs))


def require_engraver() -> None:
    if not whole_score(_PLAINEST_TUNE, ()).svg:
        raise InputError(
            "verovio engraves no music here, so no report was written; "
            "run `pip install --upgrade verovio`, which must be 5.3 or later"
        )


def write_folder(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Write files into a folder. Those that were written before stay whole until the new are,
    and untouched if they are the same."""
    draft, digests, drafted = folder / _DRAFT, {}, list[Path]()
    made = cache(lambda parent: parent.mkdir(parents=True, exist_ok=True))
    try:
        earlier = _earlier_files(folder)
        for name, data in files:
            if name not in earlier and (folder / name).exists():
                raise InputError(
                    "is not part of an earlier report; choose another --out", folder / name
                )
            digests[name] = _digest(data)
            if earlier.get(name) == digests[name] and _holds(folder / name, data):
                del earlier[name]
                continue
            made(draft)
            (draft / str(len(drafted))).write_bytes(data)
            drafted.append(folder / name)
        made(draft)
        _clear_away({folder / name: digest for name, digest in earlier.items()}, draft)
        (folder / _MANIFEST).write_text(json.dumps(digests), "utf-8")
        for number, file in enumerate(drafted):
            made(file.parent)
            (draft / str(number)).replace(file)
    except OSError as error:
        raise InputError(
            f"cannot be written: {error.strerror}", error.filename or folder
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _holds(file: Path, data: bytes) -> bool:
    return file.is_file() and file.read_bytes() == data


def holds_report(folder: Path) -> bool:
    return (folder / _MANIFEST).is_file()


def encoded(name: str, text: str) -> bytes:
    """A file's text as UTF-8. Excel needs a byte order mark to take a CSV file for that."""
    return text.encode("utf-8-sig" if name.endswith(".csv") else "utf-8")


def _digest(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def _earlier_files(folder: Path) -> dict[str, str]:
    """The files of the report that is in a folder, each with its digest if that was recorded."""
    try:
        listed = json.loads((folder / _MANIFEST).read_bytes())
        digests = listed if isinstance(listed, dict) else dict.fromkeys(map(str, listed), "")
    except (FileNotFoundError, TypeError, ValueError):
        return {}
    return {n: d for n, d in digests.items() if not (Path(n).anchor or ".." in Path(n).parts)}


def _clear_away(digests: dict[Path, str], draft: Path) -> None:
    """Move all of these files away, or none: Windows lets none go that another program has open.
    One that has been edited is kept: a sheet of decisions under another name, and a page outside
    the report, since it may show what is no longer to be published."""
    moved: dict[Path, Path] = {}
    try:
        for file in filter(Path.is_file, digests):
            is_edited = digests[file] and _digest(file.read_bytes()) != digests[file]
            place = (
                _place_for_edited(file, draft.parent)
                if is_edited
                else draft / f"earlier-{len(moved)}"
            )
            moved[file] = file.replace(place)
    except OSError as error:
        for own, place in moved.items():
            place.replace(own)
        if isinstance(error, PermissionError):
            raise InputError(HELD_OPEN, file) from error
        raise
    for file, place in moved.items():
        if place.parent != draft:
            log.warning("%s had been edited, and is kept as %s.", file, place)


def _place_for_edited(file: Path, report: Path) -> Path:
    if file.suffix != ".csv":
        whole = report.resolve()
        (beside := whole.with_name(f"{whole.name}-edited")).mkdir(exist_ok=True)
        file = beside / file.name
    return name_for_edited(file)
