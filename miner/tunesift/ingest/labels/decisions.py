"""Users' decisions on labels."""

from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

from tunesift.errors import InputError, Message
from tunesift.kb import DimensionStore, Workspace
from tunesift.model.labels.fields import fold
from tunesift.readers.labels import label_paths
from tunesift.support.progress import log

_SLIP = 0.8


@dataclass(frozen=True)
class LabelChange:
    """A decision on a label, whose `outcome` is `corrected`, `confirmed` or `taken back`."""

    id: str
    title: str
    dimension: str
    outcome: str
    before: list[str]
    after: list[str]

    def __str__(self) -> str:
        before, after = ("; ".join(names) or "no label" for names in (self.before, self.after))
        labels = after if before == after else f"{before} → {after}"
        return f"{self.title} ({self.id}), {self.dimension} {self.outcome}: {labels}"


class Decider:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._shown = cache(self._shown_names)

    def _shown_names(self, dimension: str) -> dict[str, str]:
        """A dimension's label keys by their names in tables, which tell namesakes apart."""
        store = self._workspace.store(dimension)
        # A merged class is still there if its user has written about it.
        heirs = store.taxonomy().heirs()
        keys = {iris.tunes: heirs.get(key, key) for key, iris in store.labels.items()}
        return {
            fold(c.label): keys[c.iri] for c in self._workspace.classes(dimension) if c.iri in keys
        }

    def correct(self, item: str, dimension: str, text: str, *, is_new: bool = False) -> LabelChange:
        store = self._workspace.store(dimension)
        return self._decide(item, store, self._keys(store, text, is_new=is_new))

    def confirm(self, item: str, dimension: str) -> LabelChange:
        store = self._workspace.store(dimension)
        if not store.names_of(self._workspace.items.iris[item]):
            raise InputError(
                f"{item} has no {store.name} to confirm; give one as {store.name}=CLASS"
            )
        return self._decide(item, store, None)

    def undo(self, item: str, dimension: str) -> LabelChange:
        store, iri = self._workspace.store(dimension), self._workspace.items.iris[item]
        before = store.names_of(iri)
        if not self._workspace.labels(store).undo(iri):
            raise InputError(f"no decision on the {store.name} of {item} is stored")
        # The search for suspects passed over the tune, or has dropped it since.
        self._workspace.results.withdraw_all("suspects", store.name)
        return self._change(item, store, "taken back", before)

    def _decide(self, item: str, store: DimensionStore, keys: list[str] | None) -> LabelChange:
        iri = self._workspace.items.iris[item]
        before = store.names_of(iri)
        self._workspace.labels(store).decide(iri, keys)
        self._workspace.results.withdraw("suspects", store.name, {"tune": item})
        self._workspace.drop_claims(item, store)
        outcome = "confirmed" if store.names_of(iri) == before else "corrected"
        return self._change(item, store, outcome, before)

    def _change(
        self, item: str, store: DimensionStore, outcome: str, before: list[str]
    ) -> LabelChange:
        items = self._workspace.items
        after = store.names_of(items.iris[item])
        return LabelChange(item, items.title(item), store.name, outcome, before, after)

    def knows(self, dimension: str, text: str) -> bool:
        shown, taxonomy = self._shown(dimension), self._workspace.store(dimension).taxonomy()

        def is_known(name: str) -> bool:
            return fold(name) in shown or bool(taxonomy.named(name))

        paths = label_paths(dimension, text, in_header=False, is_known=is_known)
        return fold(text) == "none" or (bool(paths) and all(is_known(path[-1]) for path in paths))

    def _keys(self, store: DimensionStore, text: str, *, is_new: bool) -> list[str]:
        shown, taxonomy = self._shown(store.name), store.taxonomy()
        keys = []
        for path in label_paths(
            store.name,
            text,
            in_header=False,
            is_known=lambda name: fold(name) in shown or taxonomy.lists(name),
        ):
            if not path[1:] and fold(path[0]) in shown:
                keys.append(shown[fold(path[0])])
                continue
            for name in (name for name in path if not taxonomy.named(name)):
                names = {fold(label.name): label.name for label in taxonomy.labels.values()}
                if (near := get_close_matches(fold(name), names, 1, _SLIP)) and not is_new:
                    doubt = "there is no {} {!r}; did you mean {}? If not, give {--new}"
                    raise InputError(Message(doubt, store.name, name, names[near[0]]))
                log.warning("%r is a new class of %s.", name, store.name)
            keys.append(taxonomy.resolve(Counter([path]))[path])
            if taxonomy.ambiguous:
                raise InputError(
                    f"{min(taxonomy.ambiguous)!r} fits several labels; give its path, as in A > B"
                )
        store.save(taxonomy)
        return keys
