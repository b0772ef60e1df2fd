"""The bars of one MEI staff. A measure gives several if it holds bar lines, or stands for several
by a rest or a repeat sign."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable

from tunesift.errors import InputError
from tunesift.readers.marks import placed
from tunesift.readers.mei.document import Document
from tunesift.readers.mei.layer import PART_REPEATS, TIMED, Cell, Item
from tunesift.readers.mei.settings import Settings
from tunesift.readers.mei.signs import Frame, draw_line
from tunesift.readers.score import (
    OPENS_PHRASE,
    PHRASE_MARKS,
    SLURS,
    Bar,
    Event,
    Layers,
    flagged,
    lasting,
    refuse_if_too_long,
    rest,
    silence,
)
from tunesift.readers.underlay import sung
from tunesift.readers.xml.tree import line_of, number

_BAR_REPEATS = ("mRpt", "mRpt2", "multiRpt")
_SPACES = ("space", "mSpace")
_NOTHING_BEFORE = "a repeat sign is read as a rest, since too little comes before it"


class Staff:
    """A staff's bars. `busy` has the measures in which some staff has notes written out."""

    def __init__(
        self, cells: dict[int, Cell], frames: list[Frame], busy: Container[int], document: Document
    ) -> None:
        self._cells, self._busy, self._document = cells, busy, document
        self.bars: list[Bar] = []
        self.layers: list[Layers] = []
        self._lines: list[tuple[int, str]] = []  # Each form, with the bar that it comes before.
        self._repeats: dict[int, dict[str, Item]] = defaultdict(dict)
        self._counts: dict[int, int] = {}
        self._heard: Layers = defaultdict(list)
        self._opens_phrase: set[str] = set()
        for place, cell in cells.items():
            for layer, items in cell.layers.items():
                self._plan(place, layer, items)
        for place, frame in enumerate(frames):
            self._add_measure(place, frame)
        padded = [Bar(), *self.bars, Bar()]
        for index, form in self._lines:
            draw_line(form, padded[index], padded[index + 1])

    def _plan(self, place: int, layer: str, items: list[Item]) -> None:
        """Note a layer's sign for several bars. It fills blank measures, or stands for them all."""
        sign = next((i for i in items if i.element.tag in (*_BAR_REPEATS, "multiRest")), None)
        if sign is None or layer in self._repeats[place]:
            return
        count = _bars_meant(sign)
        self._document.spend(count)
        if sign.element.tag != "multiRest":
            first, stop = place, place + 1
            while stop - first < count < first and self._is_blank(first - 1, layer, sign):
                first -= 1
            while stop - first < count and self._is_blank(stop, layer, sign):
                stop += 1
            for own in range(first, stop) if stop - first == count else [place]:
                self._repeats[own][layer] = sign
            if stop - first == count:
                return
            if place in self._busy:
                message = "a sign repeats several bars where other voices have only one"
                self._document.warn(message, sign.element)
        self._counts[place] = max(count, self._counts.get(place, 1))

    def _is_blank(self, place: int, layer: str, sign: Item) -> bool:
        if place not in self._cells or layer in self._repeats[place]:
            return False
        # Where other voices fill each measure, no sign can stand for more than its own.
        blanks = (*_SPACES, "mRest", sign.element.tag) if place in self._busy else _SPACES
        items = self._cells[place].layers.get(layer, [])
        self._document.spend(len(items))
        return _holds_only(items, blanks)

    def _add_measure(self, place: int, frame: Frame) -> None:
        first = len(self.bars)
        cell = self._cells.get(place) or Cell(Settings())
        if place in self._counts or self._repeats.get(place):
            length = cell.settings.full_ticks
            starts = [length * index for index in range(self._counts.get(place, 1))]
            for _ in starts:
                self._add_bar(place, cell.settings, self._abbreviated(place, cell))
        else:
            starts = self._add_written(place, cell)
        own = self.bars[first:]
        if frame.number is not None:
            for index, bar in enumerate(own):
                bar.number = frame.number + index if place in self._counts else frame.number
        own[0].opens_section, own[0].endings = frame.opens_section, frame.endings
        own[-1].closes_ending = frame.closes_ending
        self._lines += [(first, frame.left), (len(self.bars), frame.right)]
        self._document.spend(len(frame.signs))
        stops = [*starts[1:], max(cell.ticks, starts[-1])]
        for tick, marks, tempo in frame.signs:
            index = max(bisect_right(starts, tick) - 1, 0)
            bar, into = own[index], tick - starts[index]
            # A sign goes to the nearer bar line.
            is_late = into > 0 and 2 * into >= stops[index] - starts[index]
            bar.marks |= placed(marks, is_after_a_note=is_late)
            bar.tempo = tempo or bar.tempo

    def _add_bar(self, place: int, settings: Settings, layers: Layers) -> None:
        self.bars.append(
            Bar(settings.metre, settings.sounding_key, clef=settings.clef, place=place)
        )
        self.layers.append(layers)
        refuse_if_too_long(len(self.bars))

    def _add_written(self, place: int, cell: Cell) -> list[int]:
        """Add the bars of a measure that is written out. Returns their first ticks."""
        items = [item for own in cell.layers.values() for item in own]
        lines = {
            item.onset: item.element.get("form", item.element.get("rend", ""))
            for item in items
            if item.element.tag == "barLine"
        }
        starts = sorted({0, *(tick for tick in lines if tick < cell.ticks)})
        bars: list[Layers] = [{} for _ in starts]
        settings: dict[int, Settings] = {}
        for layer, own in cell.layers.items():
            for item in own:
                if events := self._events(item, layer):
                    index = bisect_right(starts, item.onset) - 1
                    bars[index].setdefault(layer, []).extend(events)
                    settings.setdefault(index, item.settings)
        for tick, form in lines.items():
            index = bisect_right(starts, tick) - (tick < cell.ticks)
            self._lines.append((len(self.bars) + index, form))
        for index, layers in enumerate(bars):
            self._add_bar(place, settings.get(index, cell.settings), layers)
        return starts

    def _abbreviated(self, place: int, cell: Cell) -> Layers:
        signs, layers = self._repeats[place], {}
        for layer, items in cell.layers.items():
            self._document.spend(1 + len(items))
            if layer not in signs and not _holds_only(items, _SPACES):
                layers[layer] = [event for item in items for event in self._events(item, layer)]
        is_alone = len(signs) == 1 and not layers
        for layer, sign in signs.items():
            back = _bars_meant(sign)
            source = self.layers[-back] if back <= len(self.layers) else {}
            # The only sign on a staff repeats all of its layers.
            names = [name for name in source if is_alone or name == layer]
            for name in names:
                layers[name] = self._again(source[name], name)
            if not names:
                self._document.warn(_NOTHING_BEFORE, sign.element)
                layers[layer] = rest(sign.ticks)
        return layers

    def _again(self, events: list[Event], layer: str) -> list[Event]:
        self._document.spend(1 + len(events))
        copies = [(*event[:3], event[3] & ~(PHRASE_MARKS | SLURS), event[4]) for event in events]
        self._heard[layer] += copies
        return copies

    def _events(self, item: Item, layer: str) -> list[Event]:
        if not item.ticks:
            # Whether a grace note begins a phrase or ends one, the next note begins one.
            if item.flags & PHRASE_MARKS and item.element.tag in TIMED:
                self._opens_phrase.add(layer)
            return []
        if item.element.tag in PART_REPEATS:
            if events := _last(self._heard[layer], item.ticks):
                return self._again(events, layer)
            self._document.spend(len(self._heard[layer]))
            self._document.warn(_NOTHING_BEFORE, item.element)
        flags = item.flags | (OPENS_PHRASE if layer in self._opens_phrase else 0)
        event = flagged(lasting(item.event or silence(0), item.ticks), flags)
        self._opens_phrase.discard(layer)
        self._heard[layer].append(sung(event, item.syllables) if item.syllables else event)
        return self._heard[layer][-1:]


def _holds_only(items: Iterable[Item], tags: Container[str]) -> bool:
    return all(item.element.tag in tags for item in items if item.ticks)


def _bars_meant(sign: Item) -> int:
    element = sign.element
    if element.tag in ("mRpt", "mRpt2"):
        return 1 + (element.tag == "mRpt2")
    count = int(number(element.get("num"), element, 1 if element.tag == "multiRest" else None))
    if count < 1:
        raise InputError(f"<{element.tag}> cannot last {count} bars", line=line_of(element))
    return count


def _last(events: list[Event], ticks: int) -> list[Event]:
    """The events of the last so many ticks; none if there are too few."""
    found: list[Event] = []
    for event in reversed(events):
        found.append(lasting(event, min(event[2], ticks)))
        ticks -= event[2]
        if ticks <= 0:
            return found[::-1]
    return []
