"""A portrait's entry, a finding and a trait's finding, each as a row of a paper."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.trait_words import TraitRange
from tunesift.model.questions.tunes import PATTERN
from tunesift.model.results.trait_finding import HIGHER
from tunesift.pages.content import ClassEntry, FindingEntry
from tunesift.pages.motifs import Example
from tunesift.pages.portraits import ShownEntry
from tunesift.pages.site import Site
from tunesift.pages.trait_pages import TraitEntry
from tunesift.prose.cells import EFFECT_COLUMN, figure_cells, rate_cells
from tunesift.prose.findings import caveat_sentence, remarks, verb
from tunesift.prose.paper import trait_row
from tunesift.prose.portraits import entry_remark

ADJUSTED = "adjusted p"


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    """Something that marks a class. `words` say what its tunes do, and `habit` what any tune does
    that has the `motif` or meets the `conditions`. `figures` are by their columns."""

    tune_class: ClassEntry
    words: str
    habit: str
    figures: Mapping[str, str]
    is_commoner: bool
    concept: str
    motif: Pattern | None = None
    conditions: tuple[TraitRange, ...] = ()
    example: Callable[[], Example | None] = lambda: None
    notes: tuple[str, ...] = ()
    is_sound: bool = True
    is_variant: bool = False
    is_superseded: bool = False


def of_entry(shown: ShownEntry) -> Mark:
    entry, mark = shown.entry, shown.entry.mark
    p = "" if entry.p_adjusted is None else f"{entry.p_adjusted:.2g}"
    return Mark(
        tune_class=shown.portrait.tune_class,
        words=entry.words,
        habit=mark.habit(entry.note_values) if isinstance(mark, Pattern) else mark.clause,
        figures=rate_cells(entry) | {ADJUSTED: p},
        is_commoner=entry.kind == PATTERN,
        concept=entry.concept,
        motif=entry.motif,
        conditions=() if isinstance(mark, Pattern) else (mark,),
        example=lambda: shown.example,
        notes=(*entry.notes, *filter(None, [entry_remark(entry)])),
        is_superseded=shown.portrait.run.is_superseded,
    )


def of_finding(site: Site, entry: FindingEntry) -> Mark:
    finding, figures = entry.finding, figure_cells(entry.finding)
    del figures["p" if entry.run.question.is_corrected else ADJUSTED]
    caveats = (caveat_sentence(own, finding.mainly_against) for own in finding.caveats)
    return Mark(
        tune_class=entry.tune_class,
        words=f"{verb(finding.verdict)}: {finding.words}",
        habit=finding.motif.habit(),
        figures=figures,
        is_commoner=finding.kind == PATTERN,
        concept=finding.concept,
        motif=finding.motif,
        example=lambda: site.findings.example(entry, False),
        notes=(*finding.notes, *caveats),
        is_sound=not finding.caveats,
        is_variant=bool(entry.leader),
        is_superseded=finding.is_superseded,
    )


def of_trait(entry: TraitEntry) -> Mark:
    finding, row = entry.finding, trait_row(entry.finding)
    return Mark(
        tune_class=entry.tune_class,
        words=finding.words,
        habit=", and ".join(own.clause for own in finding.conditions),
        figures={name: row[name] for name in ("in class", "elsewhere", EFFECT_COLUMN, ADJUSTED)},
        is_commoner=finding.direction == HIGHER,
        concept=finding.concept,
        conditions=finding.conditions,
        notes=tuple(remarks(finding)),
        is_sound=not finding.caveats,
        is_superseded=finding.is_superseded,
    )
