"""A base for the IRIs of a collection that was given none, so that they are its own in public."""

import hashlib

from tunesift.kb.collection.inventory import Inventory
from tunesift.kb.document import DEFAULT_BASE, KnowledgeBase
from tunesift.kb.rdf.terms import TS
from tunesift.kb.workspace import Workspace

_OWN_BASE = "https://w3id.org/tunesift/collection/{}#"


def _collection_id(kb: KnowledgeBase, items: Inventory) -> str:
    """It is drawn from the first items, so that the same input gives the same file."""
    if stored := kb.graph.text(kb.ontology, TS.collectionId):
        return stored
    digest = hashlib.sha256()
    for item in sorted(items.iris):
        digest.update(items.store_of(item).content(item))
    return digest.hexdigest()[:20]


def keep_identity(workspace: Workspace) -> None:
    """Store the collection's id, so that it outlasts a change to the items."""
    kb, items = workspace.document, workspace.items
    if kb.base == DEFAULT_BASE and items.iris:
        kb.graph.set_values(kb.ontology, {TS.collectionId: _collection_id(kb, items)})


def public_base(kb: KnowledgeBase, items: Inventory) -> str:
    return _OWN_BASE.format(_collection_id(kb, items)) if kb.base == DEFAULT_BASE else kb.base
