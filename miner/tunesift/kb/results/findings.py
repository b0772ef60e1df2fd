"""Findings and the runs that made them."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tunesift.errors import InputError
from tunesift.kb.collection.labels import DimensionStore
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.terms import PROV, TS, Literal, all_of, local_name
from tunesift.kb.results.figures import (
    confounded_node,
    read_confounded,
    read_finding,
    write_figures,
)
from tunesift.kb.results.motifs import Motif, add_motif, define, motif_stem, stored_motifs
from tunesift.kb.results.runs import begin_result, begin_run
from tunesift.model.names import slug
from tunesift.model.results.finding import (
    ANTIPATTERN,
    PATTERN,
    Finding,
    Run,
    Settings,
    strongest_first,
)
from tunesift.prose.findings import headline

_BY = " by "


class _Vocabulary(NamedTuple):
    finding_class: str
    link: str
    finding_prefix: str
    concept_prefix: str


_VOCABULARY = {
    ANTIPATTERN: _Vocabulary(TS.Antipattern, TS.rareIn, "avoids_", "Exception_"),
    PATTERN: _Vocabulary(TS.PositivePattern, TS.frequentIn, "favours_", "Example_"),
}


def write_run(kb: KnowledgeBase, store: DimensionStore, run: Run, digest: str) -> Run:
    """Replace the findings of this dimension and viewpoint. Returns them with their concepts."""
    graph = kb.graph
    stem = f"mine_{store.id}_{motif_stem(run.viewpoint, ())}"
    iri = begin_run(kb, stem, TS.MiningRun, f"Mining of {run.dimension} by {run.viewpoint}", digest)
    settings = run.settings
    is_corrected = settings.is_corrected
    graph.set_values(
        iri,
        {
            TS.dimension: run.dimension,
            TS.viewpoint: run.viewpoint,
            TS.kind: "both" if len(settings.kinds) > 1 else settings.kinds[0],
            TS.correction: settings.correction,
            TS.alpha: float(settings.alpha),
            TS.maxLength: settings.max_length,
            TS.permutations: settings.permutations if is_corrected else None,
            TS.seed: settings.seed if is_corrected else None,
            TS.threshold: float(settings.alpha),
            TS.familiesFrom: settings.family,
            TS.units: run.units,
            TS.strata: run.strata,
            TS.population: run.population,
            TS.leftOut: run.left_out,
        },
    )
    graph.set(iri, TS.control, map(Literal, settings.controls))
    graph.set(iri, TS.ignored, map(Literal, settings.ignored))
    graph.set(iri, TS.search, (Literal(_BY.join(search)) for search in run.scope))
    graph.set(iri, TS.confounded, map(confounded_node, run.confounded))
    motifs = stored_motifs(graph)[run.viewpoint]
    labels = {iris.tunes: (key, iris.individual) for key, iris in store.labels.items()}
    written = []
    for finding in run.findings:
        if finding.pattern not in motifs:
            motifs[finding.pattern] = add_motif(kb, run.viewpoint, finding.pattern)
        key, label = labels.get(finding.class_iri) or (_own_class_key(finding.class_iri), None)
        motif = motifs[finding.pattern]
        written.append(_write_finding(kb, finding, motif, f"{store.id}_{key}", label, iri))
    return replace(run, findings=tuple(written))


def _own_class_key(iri: str) -> str:
    return f"{slug(local_name(iri))}-{hashlib.sha256(iri.encode()).hexdigest()[:6]}"


def concept_name(finding: Finding) -> str:
    return f"{finding.class_label} with {finding.viewpoint} {finding.notation}"


def _write_finding(
    kb: KnowledgeBase, finding: Finding, motif: Motif, class_stem: str, label: str | None, run: str
) -> Finding:
    graph = kb.graph
    words = _VOCABULARY[finding.kind]
    stem = f"{class_stem}_{motif_stem(finding.viewpoint, finding.pattern)}"
    iri, concept = (kb.base + x + stem for x in (words.finding_prefix, words.concept_prefix))
    definition = all_of(motif.tune_class, finding.class_iri)
    define(graph, concept, concept_name(finding), definition, motif)
    graph.add(concept, TS.class_, finding.class_iri)
    begin_result(kb, iri, words.finding_class, headline(finding), run)
    graph.add(iri, TS.pattern, motif.individual)
    graph.add(iri, words.link, *([label] if label else []))
    graph.add(iri, TS.class_, finding.class_iri)
    graph.add(iri, TS.concept, concept)
    graph.set_values(iri, {TS.dimension: finding.dimension, TS.className: finding.class_label})
    write_figures(graph, iri, finding)
    return replace(finding, concept=concept)


def stored_runs(kb: KnowledgeBase) -> list[Run]:
    """The runs whose findings are in the file."""
    graph = kb.graph
    try:
        return sorted(
            (
                read_run(kb, iri, graph.having(PROV.wasGeneratedBy, iri))
                for iri in graph.of_type(TS.MiningRun)
                if not graph.objects(iri, TS.outdated)
            ),
            key=lambda run: (run.dimension, run.viewpoint != "interval", run.viewpoint),
        )
    except (KeyError, ValueError):
        raise InputError("a finding's figures are damaged; run `tunesift mine`", kb.path) from None


def read_run(kb: KnowledgeBase, iri: str, results: Iterable[str]) -> Run:
    graph = kb.graph
    kind = graph.text(iri, TS.kind)
    settings = Settings(
        kinds=(ANTIPATTERN, PATTERN) if kind == "both" else (kind,),
        correction=graph.text(iri, TS.correction),
        alpha=float(graph.text(iri, TS.alpha)),
        max_length=int(graph.text(iri, TS.maxLength)),
        permutations=int(graph.text(iri, TS.permutations) or 0),
        seed=int(graph.text(iri, TS.seed) or 0),
        controls=tuple(sorted(graph.texts(iri, TS.control))),
        family=graph.text(iri, TS.familiesFrom),
        ignored=tuple(sorted(graph.texts(iri, TS.ignored))),
    )
    findings = [read_finding(graph, r) for r in results if graph.objects(r, TS.pattern)]
    searches = (text.rpartition(_BY) for text in graph.texts(iri, TS.search))
    return Run(
        dimension=graph.text(iri, TS.dimension),
        viewpoint=graph.text(iri, TS.viewpoint),
        settings=settings,
        population=int(graph.text(iri, TS.population)),
        findings=tuple(strongest_first(findings)),
        left_out=int(graph.text(iri, TS.leftOut)),
        units=int(graph.text(iri, TS.units) or 0),
        strata=int(graph.text(iri, TS.strata) or 0),
        scope=tuple(sorted((dimension, viewpoint) for dimension, _, viewpoint in searches)),
        confounded=read_confounded(graph, iri),
        needs_new_run=bool(graph.objects(iri, TS.needsNewRun)),
    )
