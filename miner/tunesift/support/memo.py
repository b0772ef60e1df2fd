"""The results of slow functions, by their arguments, to carry from one run to the next."""

import io
import pickle
from collections.abc import Callable, Mapping
from hashlib import sha256
from itertools import islice
from typing import TypeVar

from tunesift.support.plain_values import value_from

Result = TypeVar("Result")
Results = Mapping[bytes, bytes]


class Memo:
    """Keeps results that are plain values. A result of None stands for a failure, and is not kept.

    It starts from `earlier` results, or from an empty mapping; given no mapping, it only makes the
    calls. `basis` is a digest of the data that `derived` work reads.
    """

    def __init__(self, earlier: Results | None = None, basis: str = "") -> None:
        self._earlier, self._basis, self._used = earlier, basis, dict[bytes, bytes]()

    def __call__(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Calls a function that depends on its arguments alone."""
        return self._kept((function, arguments), lambda: function(*arguments))

    def derived(self, name: object, work: Callable[[], Result]) -> Result:
        """The result of work that depends on the basis, and on nothing else that its name lacks."""
        return self._kept((self._basis, name), work)

    def _kept(self, name: object, work: Callable[[], Result]) -> Result:
        if self._earlier is None:
            return work()
        pickler = pickle.Pickler(call := io.BytesIO())
        pickler.fast = True  # Else equal names would differ by the objects that they share.
        pickler.dump(name)
        key = sha256(call.getvalue()).digest()[:16]
        data = self._used.get(key) or self._earlier.get(key)
        found: Result | None = value_from(io.BytesIO(data)) if data else None
        if found is None or not data:
            data = pickle.dumps(found := work())
        if found is not None:
            self._used[key] = data
        return found

    @property
    def has_news(self) -> bool:
        return not self._used.keys() <= (self._earlier or {}).keys()

    def results(self) -> Results:
        """Those that were used, and up to as many earlier ones."""
        unused = (pair for pair in (self._earlier or {}).items() if pair[0] not in self._used)
        return self._used | dict(islice(unused, len(self._used)))
