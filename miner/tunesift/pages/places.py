"""A map of the classes that have coordinates."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import count
from math import cos, radians, sqrt
from typing import NamedTuple

import numpy as np

from tunesift.model.arrays import Floats
from tunesift.pages.content import ClassEntry

COASTS = files("tunesift.pages") / "coasts.npz"
STEPS_TO_A_DEGREE = 50
WIDTH, _TALLEST, _LOWEST = 720, 640, 360
_LEAST_DEGREES, _MARGIN = 2.0, 1.35
_LARGEST, _SMALLEST = 22, 4  # Radii.
_LETTER, _LINE = 6.6, 14
_WAYS = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1)])


class Place(NamedTuple):
    tune_class: ClassEntry
    latitude: float
    longitude: float
    tunes: int
    colour: str
    words: str = ""


class Spot(NamedTuple):
    """A place's circle on the map. `label` is where its name stands or, if there is no room for
    that, its `number` in the key."""

    place: Place
    x: int
    y: int
    radius: float
    label: tuple[int, int]
    number: int


@dataclass(frozen=True)
class PlaceMap:
    height: int
    land: str
    spots: list[Spot]


@cache
def _coasts() -> list[Floats]:
    with COASTS.open("rb") as stream, np.load(stream) as stored:
        points = np.cumsum(stored["steps"].T, axis=0) / STEPS_TO_A_DEGREE
        return np.split(points, np.cumsum(stored["sizes"])[:-1])


def _eastwards(longitudes: Floats) -> Floats:
    """Longitudes counted from the end of their widest gap, so that the Pacific stays together."""
    ordered = np.sort(longitudes)
    west = ordered[(np.diff(ordered, append=ordered[0] + 360).argmax() + 1) % len(ordered)]
    return np.where(longitudes < west, longitudes + 360, longitudes)


def place_map(places: Sequence[Place]) -> PlaceMap:
    """A map around these places. It is equirectangular, and true at its middle."""
    places = sorted(places, key=lambda place: -place.tunes)
    east = _eastwards(np.array([place.longitude for place in places]))
    points = np.column_stack([east, [place.latitude for place in places]])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    squeeze = np.array([max(cos(radians(middle[1])), 0.2), -1])
    wide, high = np.maximum(np.abs(np.ptp(points, axis=0) * squeeze), _LEAST_DEGREES) * _MARGIN
    scale = min(WIDTH / wide, _TALLEST / high)
    size = np.array([WIDTH, round(max(high * scale, _LOWEST))])

    def projected(degrees: Floats) -> Floats:
        return np.asarray((degrees - middle) * squeeze * scale + size / 2).round()

    rings = (projected(ring + np.array([turn, 0])) for ring in _coasts() for turn in (-360, 0, 360))
    land = "".join(_outline(ring, size) for ring in rings)
    return PlaceMap(int(size[1]), land, list(_spots(places, projected(points), int(size[1]))))


def _outline(ring: Floats, size: Floats) -> str:
    """A coast as an SVG path. What lies outside the map is pressed against its edge."""
    if (ring.max(axis=0) < 0).any() or (ring.min(axis=0) > size).any():
        return ""
    points = np.clip(ring, -5, size + 5).astype(int)
    points = points[np.diff(points, axis=0, prepend=points[-1:]).any(axis=1)]
    is_outside = ((points < 0) | (points > size)).any(axis=1)
    is_straight = (np.roll(points, 1, axis=0) == points) & (np.roll(points, -1, axis=0) == points)
    points = points[~(is_outside & is_straight.any(axis=1))]
    if len(points) < 3:
        return ""
    moves = " ".join(map(str, np.diff(points, axis=0).ravel().tolist()))
    return "M{} {}l{}z".format(*points[0], moves.replace(" -", "-"))


def _spots(places: Sequence[Place], points: Floats, height: int) -> Iterator[Spot]:
    """A circle for each place, whose area shows its tunes. The largest get their names first, and
    the others a number for the key, as near as there is room."""
    radii = [round(max(_LARGEST * sqrt(p.tunes / places[0].tunes), _SMALLEST), 1) for p in places]
    circles = list(zip(points.astype(int).tolist(), radii, strict=True))
    taken, numbers = np.array([(x - r, y - r, x + r, y + r) for (x, y), r in circles]), count(1)

    def room_for(text: str, x: int, y: int, distances: Iterable[float]) -> tuple[int, int] | None:
        nonlocal taken
        half = np.array([_LETTER * len(f"{text} "), _LINE]) / 2
        for distance in distances:
            middles = (x, y) + _WAYS * (distance + half)
            boxes = np.hstack([middles - half, middles + half])
            apart = (taken[:, :2] > boxes[:, None, 2:]) | (boxes[:, None, :2] > taken[:, 2:])
            is_inside = ((boxes >= 0) & (boxes <= (WIDTH, height) * 2)).all(axis=1)
            for box in boxes[np.all(apart.any(axis=2), axis=1) & is_inside][:1]:
                taken = np.vstack([taken, box])
                return round(box[0] + _LETTER / 2), round(box[3]) - 3
        return None

    for place, ((x, y), r) in zip(places, circles, strict=True):
        label, number = room_for(place.words, x, y, [r + 1]), 0
        if not label:
            number = next(numbers)
            label = room_for(str(number), x, y, np.arange(r + 1, WIDTH, _LINE)) or (x, y)
        yield Spot(place, x, y, r, label, number)
