"""Which tunes have much the same words."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Set

_COMMONPLACE = 40  # Tunes. A run in more is a formula, such as a doxology.
_LEAST_SHARE, _MOST_SHARERS = 0.5, 10


def sharers(runs: Mapping[str, Set[Hashable]]) -> dict[str, list[tuple[str, float]]]:
    """For each tune, the others that have at least half of the shorter text's runs of words, with
    that share. The closest come first."""
    having = defaultdict(list)
    for tune, own in runs.items():
        for run in own:
            having[run].append(tune)
    found, places = {}, {tune: place for place, tune in enumerate(runs)}
    for tune, own in runs.items():
        lists = (having[run] for run in own if len(having[run]) <= _COMMONPLACE)
        counts = Counter(other for tunes in lists for other in tunes if other != tune)
        shares = ((other, n / min(len(own), len(runs[other]))) for other, n in counts.items())
        close = sorted(
            (p for p in shares if p[1] >= _LEAST_SHARE), key=lambda p: (-p[1], places[p[0]])
        )
        found[tune] = close[:_MOST_SHARERS]
    return found
