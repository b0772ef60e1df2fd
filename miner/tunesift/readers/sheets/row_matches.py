"""Which tunes each row of a sheet is about."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tunesift.errors import Message, Notice
from tunesift.model.labels.fields import fold
from tunesift.model.origin import Fields
from tunesift.model.recording import Item, Recording
from tunesift.model.titles import are_alike, title_words
from tunesift.model.transcription import MACHINE
from tunesift.model.tune import Tune
from tunesift.readers.sheets.sheet import Row, Sheet
from tunesift.readers.sheets.tabs import settled

_FEW_TUNES = 20


@dataclass(slots=True)
class SheetMatch:
    """What a sheet says of the tunes. `fields` has, by tune id, every column of the sheet; one that
    is blank has no texts. `disputed` are the ids of the tunes that rows with contradictory keys
    name."""

    fields: dict[str, Fields] = field(default_factory=dict)
    rows: dict[str, list[Row]] = field(default_factory=dict)
    unmatched: list[Notice] = field(default_factory=list)
    doubts: list[Notice] = field(default_factory=list)
    disputed: set[str] = field(default_factory=set)


class Dispute(NamedTuple):
    """Why a row is left out, and the tunes that its keys name."""

    message: str
    places: set[int]


def _steps(path: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFC", path).casefold()
    return tuple(step for step in re.split(r"[\\/]", plain) if step not in ("", "."))


def _number(text: str) -> str:
    """An id without the leading zeros that spreadsheets drop, or the point and commas they add."""
    if re.fullmatch(r"[1-9]\d{0,2}([,. ]\d{3})+", text):
        return re.sub(r"\D", "", text)
    match = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text.strip())
    return match[1] if match else fold(text)


def _title(text: str) -> str:
    return fold(re.sub(r"(?i)^(.*), *(the|an?)$", r"\2 \1", text.strip()))


class Lookup:
    """Finds the tunes that rows name, by their copies too. Their paths are relative to `folder`."""

    def __init__(self, tunes: Sequence[Item], folder: Path, sheet_folder: Path) -> None:
        self._tunes, self._sheet_folder = tunes, sheet_folder
        self._in_file: dict[str, set[int]] = defaultdict(set)
        self._by_id = {tune.id.casefold(): {place} for place, tune in enumerate(tunes)}
        self._by_number: dict[str, set[int]] = defaultdict(set)
        self._by_title: dict[str, set[int]] = defaultdict(set)
        self._by_other_title: dict[str, set[int]] = defaultdict(set)
        self._by_words: dict[str, set[int]] = defaultdict(set)
        recorded = {item.file for item in tunes if isinstance(item, Recording)}
        for place, tune in enumerate(tunes):
            if isinstance(tune, Tune) and tune.source == MACHINE and tune.file in recorded:
                continue  # It gets what the row of its recording says.
            for file, number, _ in ((tune.file, tune.number, ""), *tune.copies):
                self._in_file[file].add(place)
                self._by_number[_number(number)].add(place)
            self._by_title[_title(tune.title)].add(place)
            for title in tune.header.get("title", ()):
                self._by_other_title[_title(title)].add(place)
            for title in _own_titles(tune):
                self._by_words["".join(title_words(title))].add(place)
        self._by_path = {os.path.realpath(folder / file): file for file in self._in_file}
        self._by_ending: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_stem: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._numbered_files: dict[str, set[str]] = defaultdict(set)
        for path, file in self._by_path.items():
            steps = _steps(path)
            if (stem := steps[-1].rpartition(".")[0]).isdecimal():
                self._numbered_files[_number(stem)].add(file)
            for start in range(len(steps)):
                self._by_ending[steps[start:]].add(file)
                self._by_stem[(*steps[start:-1], steps[-1].rpartition(".")[0])].add(file)

    def __len__(self) -> int:
        return len(self._tunes)

    def _files(self, text: str) -> set[str]:
        beside_sheet = os.path.realpath(self._sheet_folder / text.replace("\\", "/"))
        if beside_sheet in self._by_path:
            return {self._by_path[beside_sheet]}
        steps = _steps(text)
        if found := self._by_ending.get(steps) or self._by_stem.get(steps):
            return found
        # A path from another computer shares only its end with ours.
        if re.match(r"[A-Za-z]:|[\\/~]|\.\.", text) and not os.access(beside_sheet, os.F_OK):
            endings = (self._by_ending.get(steps[start:]) for start in range(1, len(steps)))
            return next(filter(None, endings), set())
        return self._numbered_files.get(_number(text), set())

    def tunes_for(self, row: Row, *, names_first: bool = False) -> tuple[set[int], bool]:
        """The tunes that a row names, and whether it means them all, as a file's name does.

        An `id` is first taken for tunesift's own, unless `names_first`.
        """
        keys, clues = row.keys, []
        files = self._files(keys["file"]) if "file" in keys else set()
        if "id" in keys:
            own = self._by_id.get(keys["id"].casefold(), set())
            in_files = self._in_files(self._files(keys["id"]))
            numbered = self._by_number.get(_number(keys["id"]), set())
            clues = [numbered or in_files, own] if names_first else [own, numbered or in_files]
            clues.append(in_files)
        if "title" in keys:
            by_id = next(filter(None, clues), set())
            if files:
                by_id = self._with_id(row) & self._in_files(files)
            clues.insert(0, self._meant_by_title(row, by_id))
        found = self._in_files(files) if "file" in keys else None
        # A score and its recording often differ only in their endings.
        is_one_file = len({file.rpartition(".")[0] for file in files}) == 1
        if found is not None and (not clues or len(found) <= 1):
            return found, is_one_file
        narrowed = False
        for clue in clues:
            if both := clue if found is None else found & clue:
                found, narrowed = both, True
        return (found if found and narrowed else set()), False

    def _meant_by_title(self, row: Row, by_id: set[int]) -> set[int]:
        """The tunes with a row's title. One spelt a little otherwise chooses among the id's few."""
        title = _title(row.keys["title"])
        exact = self._by_title.get(title) or self._by_other_title.get(title, set())
        if by_id & exact:
            return exact
        if loose := by_id & self._titled(row):
            return loose
        few = by_id if len(by_id) <= _FEW_TUNES else ()
        alike = {place for place in few if self._has_title(place, row)}
        return alike or exact or (self._titled(row) if "file" in row.keys else set())

    def _in_files(self, files: set[str]) -> set[int]:
        return set().union(*(self._in_file[file] for file in files))

    def _with_id(self, row: Row) -> set[int]:
        """All that the row's id may mean."""
        if not (text := row.keys.get("id")):
            return set()
        numbered = self._by_number.get(_number(text), ())
        return self._in_files(self._files(text)).union(
            numbered, self._by_id.get(text.casefold(), ())
        )

    def _titled(self, row: Row) -> set[int]:
        words = "".join(title_words(row.keys.get("title", "")))
        return self._by_words.get(words, set()) if words else set()

    def _has_title(self, place: int, row: Row) -> bool:
        """Whether the row's title is much like one of the tune's."""
        return any(are_alike(row.keys["title"], own) for own in _own_titles(self._tunes[place]))

    def disputes(self, rows: Sequence[Row]) -> dict[str, Dispute]:
        """The rows whose keys name different tunes, by their names.

        A key that names no tune contradicts nothing. Nor do numbers that are the catalogue's own,
        which is taken to be so if most of them name no tune, or none in the row's file. But where
        most rows are contradictory, a title that is unlike its tune's is out of place too.
        """
        named = [
            (row, self._in_files(self._files(row.keys["file"])) if "file" in row.keys else set())
            for row in rows
            if len(row.keys) > 1
        ]
        fitting = [
            bool(self._with_id(row) & filed if filed else self._with_id(row))
            for row, filed in named
            if "id" in row.keys and (filed or self._titled(row))
        ]
        found, unconfirmed, are_numbers_ours = {}, {}, 2 * sum(fitting) > len(fitting)
        for row, filed in named:
            if "file" in row.keys and not filed:
                continue
            is_ours = are_numbers_ours or not row.keys.get("id", "").isdecimal()
            with_id = self._with_id(row) if is_ours else set()
            if sides := self._sides(row, filed, with_id):
                first, second = (
                    f"its {key} {row.keys[key]!r} names {self._listed(places)}"
                    for key, places in sides.items()
                )
                message = Message("the row is left out, since {} but {}", first, second)
                found[row.name] = Dispute(message, set().union(*sides.values()))
            elif "title" in row.keys and len(meant := (filed & with_id) or filed or with_id) == 1:
                unconfirmed[row.name] = row, min(meant)
        if len(found) > len(unconfirmed):
            for row, place in unconfirmed.values():
                if _own_titles(self._tunes[place]) and not self._has_title(place, row):
                    message = Message(
                        "the row is left out, since its title {!r} is not that of {}, and most "
                        "rows' columns are out of step",
                        row.keys["title"],
                        self._tunes[place].id,
                    )
                    found[row.name] = Dispute(message, {place})
        return found

    def _sides(self, row: Row, filed: set[int], with_id: set[int]) -> dict[str, set[int]]:
        """Two keys that contradict each other, each with its tunes; or none."""
        if filed and len(with_id) == 1 and not with_id & filed:
            return {"file": filed, "id": with_id}
        meant, titled = (filed & with_id) or filed or with_id, self._titled(row)
        if not (meant and titled) or meant & titled:
            return {}
        for place in meant:
            # A tune with no title of its own may be another setting of the one that has it.
            is_untitled = bool(filed) and len(meant) == 1 and not _own_titles(self._tunes[place])
            if is_untitled or self._has_title(place, row):
                return {}
        return {"file" if meant == filed else "id": meant, "title": titled}

    def _listed(self, places: set[int]) -> str:
        ids = sorted(self._tunes[place].id for place in places)
        return ", ".join(ids[:2]) + (f" and {len(ids) - 2:,} more" if ids[2:] else "")


def _own_titles(item: Item) -> list[str]:
    """An item's titles, but not its file's name standing in for one, nor one from a sheet."""
    titles = list(item.header.get("title", ()))
    if "title" not in item.sheet and item.title != Path(item.file).stem:
        titles.append(item.title)
    return titles


def without_tune(sheet: Sheet, row: Row) -> Notice:
    return sheet.notice(Message("no tune has {}", row.name), row)


def match_rows(
    sheet: Sheet,
    tunes: Sequence[Item],
    tunes_for: Callable[[Row], tuple[set[int], bool]],
    disputes: Mapping[str, Dispute],
) -> SheetMatch:
    match = SheetMatch(doubts=[*sheet.problems, *sheet.doubts])
    rows_of: dict[tuple[str, frozenset[int]], list[tuple[Row, bool]]] = defaultdict(list)
    for row in sheet.rows:
        if dispute := disputes.get(row.name):
            match.doubts.append(sheet.notice(dispute.message, row))
            match.disputed.update(tunes[place].id for place in dispute.places)
            continue
        places, means_all = tunes_for(row)
        if places:
            rows_of[row.tab, frozenset(places)].append((row, means_all))
        else:
            match.unmatched.append(without_tune(sheet, row))
    for (_, places_named), rows in rows_of.items():
        first, means_all = rows[0]
        ids = sorted(tunes[place].id for place in places_named)
        if len(ids) > 1 and not means_all:
            # Settings of a tune share its title and its row; numbers and file names just recur.
            is_shared = set(first.keys) == {"title"} and all(
                row.fields == first.fields for row, _ in rows
            )
            kind = (
                "{} fits {} tunes ({}), so each gets its labels"
                if is_shared
                else "{} fits {} tunes ({}), so it is left out; "
                "in a column headed id or file, give the tune's id or its file's folder and name"
            )
            message = Message(kind, first.name, len(ids), ", ".join(ids[:3]))
            match.doubts.append(sheet.notice(message, first))
            if not is_shared:
                continue
        for tune_id in ids:
            match.rows.setdefault(tune_id, []).extend(row for row, _ in rows)
    recordings = {tune.id for tune in tunes if isinstance(tune, Recording)}
    for tune_id, own in settled(sheet, match.rows).items():
        texts: dict[str, dict[str, None]] = {name: {} for name in sheet.columns}
        for row in own:
            for name, values in row.fields.items():
                texts[name].update(dict.fromkeys(values))
            if tune_id in recordings and {"title"} < row.keys.keys():
                texts["title"] = {row.keys["title"]: None}
        match.fields[tune_id] = {name: tuple(values) for name, values in texts.items()}
    return match
