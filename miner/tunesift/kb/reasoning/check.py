"""HermiT derives everything from the file, as a check on what queries see."""

from collections.abc import Mapping
from typing import NamedTuple

from tunesift.kb.reasoning.entailments import entail
from tunesift.kb.reasoning.inferred import memberships
from tunesift.kb.workspace import Workspace


class Memberships(NamedTuple):
    """The classes of each individual, as HermiT derives them and as queries show them."""

    derived: Mapping[str, frozenset[str]]
    shown: Mapping[str, set[str]]
    classes: int


def all_memberships(workspace: Workspace, seconds: float) -> Memberships:
    shown = memberships(workspace.document, workspace.entailments)
    derived = entail(workspace.document, whole=True, seconds=seconds)
    types = {individual: derived.types(individual) for individual in derived.individuals}
    return Memberships(types, shown, len(derived.classes))
