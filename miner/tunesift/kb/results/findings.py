"""Findings and the runs that made them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tunesift.kb.collection.labels import DimensionStore
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.terms import PROV, TS, all_of
from tunesift.kb.results.comparisons import Subjects, settings_values, stored_settings, subset_stem
from tunesift.kb.results.figures import (
    confounded_node,
    read_confounded,
    read_finding,
    write_figures,
)
from tunesift.kb.results.kinds import kind_named
from tunesift.kb.results.motifs import Motif, add_motif, define, motif_stem, stored_motifs
from tunesift.kb.results.records import read_values, reporting_damage, runs_of
from tunesift.kb.results.subsets import subset_conditions
from tunesift.model.labels.subset import in_subset
from tunesift.model.melody.viewpoint import A_TONIC
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.results.analysis import BY, DECIDED_FAMILIES, FINDINGS, PHRASES, TONIC
from tunesift.model.results.finding import (
    ANTIPATTERN,
    PATTERN,
    Finding,
    Run,
    Settings,
    strongest_first,
)
from tunesift.prose.findings import headline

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
    kinds, view = run.settings.kinds, viewpoint_named(run.viewpoint)
    return {
        **settings_values(run.settings),
        **{name: getattr(run, name) for name in _COUNTS},
        "viewpoint": run.viewpoint,
        "viewpoint_stem": motif_stem(run.viewpoint, ()),
        "kind": "both" if len(kinds) > 1 else kinds[0],
        "scope": list(map(BY.join, run.scope)),
        "readings": [PHRASES] * view.reads_phrases
        + [TONIC] * (A_TONIC in view.needs)
        + [DECIDED_FAMILIES] * run.settings.uses_families,
    }


def write_findings(kb: KnowledgeBase, store: DimensionStore, run: Run, iri: str) -> Run:
    """`iri` is the run's. Returns the run with its findings' concepts."""
    graph, subjects = kb.graph, Subjects(kb, store, iri)
    graph.set(iri, TS.confounded, map(confounded_node, run.confounded))
    motifs = stored_motifs(graph)[run.viewpoint]
    written = []
    for finding in run.findings:
        if finding.pattern not in motifs:
            motifs[finding.pattern] = add_motif(kb, run.viewpoint, finding.pattern)
        written.append(_write_finding(kb, finding, motifs[finding.pattern], subjects, run.settings))
    return replace(run, findings=tuple(written))


def concept_name(finding: Finding) -> str:
    name = f"{finding.class_label} with {finding.viewpoint} {finding.notation}"
    return in_subset(name, finding.subset)


def _write_finding(
    kb: KnowledgeBase, finding: Finding, motif: Motif, subjects: Subjects, settings: Settings
) -> Finding:
    graph, words, subject = kb.graph, _VOCABULARY[finding.kind], subjects[finding.class_iri]
    stem = f"{subject.stem}_{motif_stem(finding.viewpoint, finding.pattern)}{subset_stem(settings)}"
    iri, concept = (kb.base + x + stem for x in (words.finding_prefix, words.concept_prefix))
    definition = all_of(motif.tune_class, finding.class_iri, *subset_conditions(settings.subset))
    define(graph, concept, concept_name(finding), definition, motif)
    subjects.begin(iri, words.finding_class, headline(finding), finding, concept)
    graph.add(iri, TS.pattern, motif.individual)
    graph.add(iri, words.link, *subject.label)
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
            key=lambda run: (
                run.settings.subset.key,
                run.dimension,
                " at " in run.viewpoint,
                run.viewpoint != "interval",
                run.viewpoint,
            ),
        )


def read_run(kb: KnowledgeBase, iri: str, results: Iterable[str]) -> Run:
    graph = kb.graph
    values = read_values(graph, iri, kind_named(FINDINGS).settings)
    settings = replace(
        stored_settings(values),
        kinds=(ANTIPATTERN, PATTERN) if values["kind"] == "both" else (values["kind"],),
        max_length=int(values["max_length"]),
    )
    findings = [read_finding(graph, r) for r in results if graph.objects(r, TS.pattern)]
    searches = (text.rpartition(BY) for text in values["scope"])
    return Run(
        dimension=graph.text(iri, TS.dimension),
        viewpoint=values["viewpoint"],
        settings=settings,
        findings=tuple(strongest_first(findings)),
        **{name: values[name] or 0 for name in _COUNTS},
        scope=tuple(sorted((dimension, viewpoint) for dimension, _, viewpoint in searches)),
        confounded=read_confounded(graph, iri),
        needs_new_run=bool(graph.objects(iri, TS.needsNewRun)),
        is_excerpted=bool(graph.objects(iri, TS.excerpted)),
    )
