"""Numbers and years as spreadsheets in any country write them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

_SURELY_DECIMAL_COMMA = re.compile(r"\d,(\d{1,2}|\d{4,})\D*$|^\D*0,\d|\.\d{3},\d")
_DECIMAL_POINT = re.compile(r"\d\.\d|,\d{3},\d")
_MOSTLY = 0.8
_UNIT = re.compile(r"(.*\d)\s*([%°]|[^\W\d_]{1,12}\.?)")
NO_VALUE = {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown", "n.d"}
_THREE_PLACES = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)|^(?:1\d|20)\d\d(?=[01]\d[0-3]\d$)")
# Before or after a year, a span of years such as 1914-18, or a decade.
_NOT_IN_THAT_YEAR = re.compile(
    r"\b(?:before|after|by|until|since|pre|post|ante|vor|nach|bis|avant|apr[eè]s|antes|voor|na)\b"
    r"|[<>]|\d{4} ?[-–/] ?(?:1[3-9]|[2-9]\d)(?![\d/-])|\d{3}0'?(?:s|er)\b",
    re.IGNORECASE,
)
_MONTH_AND_YEAR = re.compile(r"(?:0?[1-9]|1[0-2])\.(?:1\d|20)\d\d")
_POSSIBLE_YEARS = range(100, 2100)


class Measure(NamedTuple):
    """A column read as numbers, by tune id. `doubt` says why none of it can be trusted."""

    values: dict[str, float]
    unread: dict[str, str]
    doubt: str

    @property
    def is_of_numbers(self) -> bool:
        is_mostly = len(self.values) >= _MOSTLY * (len(self.values) + len(self.unread))
        return is_mostly and len(set(self.values.values())) > 1

    def unread_notices(self, column: str) -> list[str]:
        return [
            f"Cells of {column} that are no number, and are left out: {len(self.unread)}, such as "
            f"{text!r} for {tune}."
            for tune, text in [*self.unread.items()][:1]
        ]


def decimal_mark(cells: Iterable[str]) -> str:
    """The decimal point or comma of a whole table, since a cell such as 1,234 does not tell."""
    plain = (re.sub(r"[eE][+−-]?\d+$", "0000", cell) for cell in cells)  # No thousands, then.
    numeric = [cell for cell in plain if re.fullmatch(r"[\d\s.,'()+−-]+", cell)]
    commas = sum(bool(_SURELY_DECIMAL_COMMA.search(cell)) for cell in numeric)
    points = sum(
        bool(_SURELY_DECIMAL_COMMA.search(cell.translate({44: 46, 46: 44}))) for cell in numeric
    )
    return "," if commas > points or not any(map(_DECIMAL_POINT.search, numeric)) else "."


def parse_number(text: str, mark: str) -> float | None:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    plain = re.sub(rf"(?<=\d)[ '’{',' if mark == '.' else '.'}](?=\d{{3}}(?![\deE]))", "", plain)
    if negative := re.fullmatch(r"\((.*)\)|(.*\d)-", plain):
        plain = f"-{negative[1] or negative[2]}"
    try:
        number = float(plain.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def measure_of(cells: Mapping[str, str]) -> Measure:
    """Read a column's cells. A unit, as in 120 bpm, is passed over if most of them have it, or if
    it is the only one among bare numbers."""
    united = {tune: found for tune, text in cells.items() if (found := _UNIT.fullmatch(text))}
    units = Counter(found[2].lower() for found in united.values())
    usual = [u for u, n in units.items() if 2 * n >= len(cells) or (len(units) == 1 and u[2:])]
    bare = {**cells, **{t: found[1] for t, found in united.items() if found[2].lower() in usual}}
    mark = decimal_mark(bare.values())
    numbers = {tune: parse_number(text, mark) for tune, text in bare.items()}
    values = {tune: number for tune, number in numbers.items() if number is not None}
    unread = {tune: text for tune, text in cells.items() if tune not in values}
    return Measure(values, unread, _doubt([bare[tune] for tune in values]))


def _doubt(numbers: list[str]) -> str:
    """Why the numbers are ambiguous, as 1,200 is unless beside 1,25 or 1,200,000; or empty."""
    marked = [text for text in numbers if re.search("[.,]", text)]
    are_decimals = len(marked) == len(numbers) and "," not in "".join(marked)
    if marked and not are_decimals and all(map(_THREE_PLACES.fullmatch, marked)):
        return f"{marked[0]} may have a decimal mark or a thousands separator; write it otherwise"
    return ""


def numbers_or_years(cells: Mapping[str, str]) -> Measure:
    """A column's numbers or, if it holds dates in any spelling, their years."""
    measure, years = measure_of(cells), {}
    for tune, text in cells.items():
        if len(found := {*_YEAR.findall(text)}) == 1 and not _NOT_IN_THAT_YEAR.search(text):
            years[tune] = float(found.pop())
    numbers = {t: n for t, n in measure.values.items() if not _MONTH_AND_YEAR.fullmatch(cells[t])}
    least = 0.9 if years.keys() <= numbers.keys() else 0.5
    if len(years) < least * (len(years.keys() | numbers) or 1) or any(
        number % 1 for number in numbers.values()
    ):
        return measure
    # Among dates, 0 or 9999 stands for none.
    values = {t: n for t, n in numbers.items() if int(n) in _POSSIBLE_YEARS} | years
    return Measure(values, {t: text for t, text in cells.items() if t not in values}, measure.doubt)
