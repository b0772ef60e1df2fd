"""Findings and the runs that made them."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import NamedTuple

from tunesift.kb.collection.labels import DimensionStore
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.terms import PROV, TS, all_of, local_name
from tunesift.kb.results.figures import (
    confounded_node,
    read_confounded,
    read_finding,
    write_figures,
)
from tunesift.kb.results.kinds import kind_named
from tunesift.kb.results.motifs import Motif, add_motif, define, motif_stem, stored_motifs
from tunesift.kb.results.records import begin_result, read_values, reporting_damage, runs_of
from tunesift.model.names import slug
from tunesift.model.results.analysis import FINDINGS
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
_COUNTS = ("population", "left_out", "units", "strata")


class _Vocabulary(NamedTuple):
    finding_class: str
    link: str
    finding_prefix: str
    concept_prefix: str


_VOCABULARY = {
    ANTIPATTERN: _Vocabulary(TS.Antipattern, TS.rareIn, "avoids_", "Exception_"),
    PATTERN: _Vocabulary(TS.PositivePattern, TS.frequentIn, "favours_", "Example_"),
}


def run_settings(run: Run) -> dict[str, object]:
    settings = run.settings
    return {
        **asdict(settings),
        **({} if settings.is_corrected else {"permutations": None, "seed": None}),
        **{name: getattr(run, name) for name in _COUNTS},
        "viewpoint": run.viewpoint,
        "viewpoint_stem": motif_stem(run.viewpoint, ()),
        "kind": "both" if len(settings.kinds) > 1 else settings.kinds[0],
        "threshold": settings.alpha,
        "family": [settings.family] * bool(settings.family),
        "scope": list(map(_BY.join, run.scope)),
    }


def write_findings(kb: KnowledgeBase, store: DimensionStore, run: Run, iri: str) -> Run:
    """`iri` is the run's. Returns the run with its findings' concepts."""
    graph = kb.graph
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
    graph, kind = kb.graph, kind_named(FINDINGS)
    with reporting_damage(kb, kind):
        return sorted(
            (
                read_run(kb, iri, graph.having(PROV.wasGeneratedBy, iri))
                for iri in runs_of(graph, kind)
                if not graph.objects(iri, TS.outdated)
            ),
            key=lambda run: (run.dimension, run.viewpoint != "interval", run.viewpoint),
        )


def read_run(kb: KnowledgeBase, iri: str, results: Iterable[str]) -> Run:
    graph = kb.graph
    values = read_values(graph, iri, kind_named(FINDINGS).settings)
    settings = Settings(
        kinds=(ANTIPATTERN, PATTERN) if values["kind"] == "both" else (values["kind"],),
        correction=values["correction"],
        alpha=float(values["alpha"]),
        max_length=int(values["max_length"]),
        permutations=values["permutations"] or 0,
        seed=values["seed"] or 0,
        controls=tuple(values["controls"]),
        family="".join(values["family"]),
        ignored=tuple(sorted(values["ignored"])),
    )
    findings = [read_finding(graph, r) for r in results if graph.objects(r, TS.pattern)]
    searches = (text.rpartition(_BY) for text in values["scope"])
    return Run(
        dimension=graph.text(iri, TS.dimension),
        viewpoint=values["viewpoint"],
        settings=settings,
        findings=tuple(strongest_first(findings)),
        **{name: values[name] or 0 for name in _COUNTS},
        scope=tuple(sorted((dimension, viewpoint) for dimension, _, viewpoint in searches)),
        confounded=read_confounded(graph, iri),
        needs_new_run=bool(graph.objects(iri, TS.needsNewRun)),
    )
