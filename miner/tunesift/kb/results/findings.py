"""Findings and the runs that made them."""

from dataclasses import replace
from typing import NamedTuple

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.terms import TS, all_of
from tunesift.kb.results.comparisons import (
    StoredComparison,
    Subject,
    Subjects,
    readings,
    stored_comparisons,
    subset_stem,
    tested_values,
)
from tunesift.kb.results.figures import (
    read_finding,
    write_figures,
)
from tunesift.kb.results.motifs import Motif, add_motif, define, stored_motifs
from tunesift.kb.results.subsets import subset_conditions
from tunesift.model.labels.subset import Subset, in_subset
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.trait_words import TraitRange
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.questions.tunes import (
    ANTIPATTERN,
    PATTERN,
)
from tunesift.model.results.analysis import BY, FINDINGS
from tunesift.model.results.finding import Finding, Run, strongest_first
from tunesift.model.results.trait_finding import TraitFinding
from tunesift.prose.findings import headline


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
    view = viewpoint_named(run.viewpoint)
    return {
        **tested_values(run),
        "left_out": run.left_out,
        "unlisted": run.unlisted or None,
        "strata": run.strata,
        "viewpoint": run.viewpoint,
        "viewpoint_stem": view.stem,
        "scope": list(map(BY.join, run.scope)),
        "readings": readings(run.question, [run.viewpoint], ()),
    }


def write_findings(kb: KnowledgeBase, subjects: Subjects, run: Run) -> Run:
    """Store a run's findings. Returns it with their concepts."""
    motifs, subset = stored_motifs(kb.graph), run.question.subset
    for finding in (finding for finding in run.findings if finding.motif not in motifs):
        motifs[finding.motif] = add_motif(kb, finding.motif)
    written = (_write_finding(kb, f, motifs[f.motif], subjects, subset) for f in run.findings)
    return replace(run, findings=tuple(written))


def concept_name(
    class_label: str, mark: Pattern | TraitRange | TraitFinding, subset: object
) -> str:
    return in_subset(f"{class_label} with {mark.name}", subset)


def define_concept(
    kb: KnowledgeBase, kind: str, motif: Motif, subject: Subject, class_label: str, subset: Subset
) -> str:
    """Define the class's tunes that have a motif, and return that concept's IRI."""
    stem = f"{subject.stem}_{motif.pattern.stem}{subset_stem(subset)}"
    concept = kb.base + _VOCABULARY[kind].concept_prefix + stem
    definition = all_of(motif.tune_class, subject.iri, *subset_conditions(subset))
    define(kb.graph, concept, concept_name(class_label, motif.pattern, subset), definition, motif)
    kb.graph.add(concept, TS.class_, subject.iri)
    return concept


def _write_finding(
    kb: KnowledgeBase, finding: Finding, motif: Motif, subjects: Subjects, subset: Subset
) -> Finding:
    graph, words, subject = kb.graph, _VOCABULARY[finding.kind], subjects[finding.class_iri]
    concept = define_concept(kb, finding.kind, motif, subject, finding.class_label, subset)
    finding = replace(finding, concept=concept)
    stem = concept.removeprefix(kb.base + words.concept_prefix)
    plain = kb.base + words.finding_prefix + stem
    iri = subjects.begin(plain, words.finding_class, headline(finding), finding)
    graph.add(iri, TS.pattern, motif.individual)
    graph.add(iri, words.link, *subject.label)
    write_figures(graph, iri, finding)
    return finding


def stored_runs(kb: KnowledgeBase) -> list[Run]:
    """The mining runs whose findings are in the file."""
    return sorted(
        stored_comparisons(kb, FINDINGS, _read_run),
        key=lambda run: (
            run.question.subset.key,
            run.dimension,
            bool(viewpoint_named(run.viewpoint).at),
            run.viewpoint != "interval",
            run.viewpoint,
            -run.question.rank,
        ),
    )


def _read_run(kb: KnowledgeBase, stored: StoredComparison) -> Run:
    graph, values = kb.graph, stored.values
    searches = (text.rpartition(BY) for text in values["scope"])
    return Run(
        **stored.shared,
        viewpoint=values["viewpoint"],
        findings=tuple(strongest_first(read_finding(graph, iri) for iri in stored.findings)),
        left_out=values["left_out"] or 0,
        unlisted=values["unlisted"] or 0,
        strata=values["strata"] or 0,
        scope=tuple(sorted((dimension, viewpoint) for dimension, _, viewpoint in searches)),
        needs_new_run=bool(graph.objects(stored.iri, TS.needsNewRun)),
    )
