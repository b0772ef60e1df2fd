"""What the browser needs to draw, play and mark a tune."""

import json
from collections.abc import Iterable

from tunesift.model.melody.melody import Melody
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.pages.motifs import sound_of
from tunesift.pages.notation import NotEngravableError, Symbol, written_bars


def _packed(symbol: Symbol) -> list[int]:
    """The order is the one that `assets/score.js` unpacks. Trailing zeros are left off."""
    accidental = 0 if symbol.accidental is None else symbol.accidental + 3
    step = symbol.step if symbol.note >= 0 else -1
    packed = [
        step,
        symbol.value,
        symbol.beam,
        symbol.dots,
        accidental,
        int(symbol.is_tied),
        symbol.tuplet,
        symbol.group,
    ]
    while len(packed) > 2 and not packed[-1]:
        packed.pop()
    return packed


def score_data(melody: Melody, viewpoints: Iterable[str]) -> dict[str, object]:
    """Bars that recur are given once. There are no bars if the tune cannot be engraved."""
    distinct: dict[str, int] = {}
    try:
        bars = [
            [
                bar.number,
                distinct.setdefault(
                    json.dumps([bar.signature, bar.metre, *map(_packed, bar.symbols)]),
                    len(distinct),
                ),
            ]
            for bar in written_bars(melody)
        ]
    except NotEngravableError:
        bars, distinct = [], {}
    # The browser finds a motif's position itself, from the phrases.
    names = dict.fromkeys(viewpoint_named(name).name_anywhere for name in viewpoints)
    views = {view: view.features(melody) for view in map(viewpoint_named, names)}
    return {
        "bars": bars,
        "shapes": list(map(json.loads, distinct)),
        "sound": sound_of(melody),
        "features": {view.name: ",".join(own) for view, own in views.items() if own},
        "phrases": melody.phrases,
        "ofPhrases": [view.name for view in views if view.is_per_phrase],
    }
