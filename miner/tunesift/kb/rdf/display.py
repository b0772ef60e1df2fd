"""Giving each thing a display name of its own. Its true name stays in `skos:prefLabel` or
`ts:title`, and a label that a user wrote is never changed."""

from collections import Counter, defaultdict

from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.ownership import generated
from tunesift.kb.rdf.spellings import qualifiers, spellings
from tunesift.kb.rdf.terms import OWL, PROV, RDF, RDFS, SKOS, TS, Literal, Subject, local_name


def _keeps_others_apart(graph: Graph, subject: Subject) -> bool:
    """Whether a subject's change bears on no other's label: its names are as they were, or it was
    a result that leaves none of its kind behind with its name."""
    old, new = graph.earlier(subject), graph.about(subject)
    if old and new:
        return all(old.get(p) == new.get(p) for p in (RDFS.label, SKOS.prefLabel, TS.title))
    if not isinstance(subject, str) or PROV.wasGeneratedBy not in old:
        return not isinstance(subject, str)
    if old.get(RDFS.label) == (name := old.get(SKOS.prefLabel)):
        return True
    # The longest spelling tells it from others of its own kind, and the shorter from other kinds.
    labels = old.get(RDFS.label, ())
    is_among_its_kind = any(
        own.text.endswith(qualifiers(subject)[1]) for own in labels if isinstance(own, Literal)
    )
    kinds = (
        own for own in old.get(RDF.type, ()) if isinstance(own, str) and own.startswith(TS.iri)
    )
    others = (other for kind in kinds for other in graph.of_type(kind))
    return is_among_its_kind and all(graph.objects(own, SKOS.prefLabel) != name for own in others)


def tell_apart(graph: Graph, *, is_rest_apart: bool = False) -> None:
    """Qualify the labels that coincide. A sole class keeps the plain one, as users type that. If
    that was done before the graph's changes, it `is_rest_apart`."""
    if is_rest_apart and all(_keeps_others_apart(graph, s) for s in graph.changed()):
        return
    sharing: dict[str, list[str]] = defaultdict(list)
    fixed: set[str] = set()
    ours = generated(graph)
    for subject, facts in graph.facts.items():
        if not isinstance(subject, str):
            continue
        if RDFS.label not in facts:
            fixed.add(local_name(subject))
        elif subject in ours and (name := graph.displayed_name(subject)) is not None:
            sharing[name].append(subject)
        else:
            fixed.update(graph.texts(subject, RDFS.label))
    for name, subjects in sharing.items():
        if len(subjects) == 1 and name not in fixed:
            _show(graph, subjects[0], name, Literal(name))
            continue
        classes = [s for s in subjects if OWL.Class in graph.objects(s, RDF.type)]
        keeper = classes[0] if len(classes) == 1 and name not in fixed else None
        forms = {subject: spellings(subject, name) for subject in subjects}
        wishes = Counter(short for _, short, _ in forms.values())
        for subject, (plain, short, full) in forms.items():
            is_free = wishes[short] == 1 and short.text not in fixed and short.text not in sharing
            _show(graph, subject, name, plain if subject == keeper else short if is_free else full)


def _show(graph: Graph, subject: str, name: str, label: Literal) -> None:
    if (labels := graph.objects(subject, RDFS.label)) != (label,):
        ours = spellings(subject, name)
        graph.set(subject, RDFS.label, [label if own in ours else own for own in labels])
