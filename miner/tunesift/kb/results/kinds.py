"""The kinds of result. Writing, reading, renaming, withdrawing and rerunning follow from a row."""

from collections.abc import Mapping
from typing import NamedTuple

from tunesift.kb.rdf.terms import TS
from tunesift.kb.results import forms
from tunesift.kb.results.forms import Form
from tunesift.model.questions.question import Question
from tunesift.model.questions.recordings import (
    EvaluationQuestion,
    OutlierQuestion,
    TrainingQuestion,
)
from tunesift.model.questions.tunes import (
    FamilyQuestion,
    MotifQuestion,
    PortraitQuestion,
    SuspectQuestion,
    TraitQuestion,
)


class Field(NamedTuple):
    property: str
    form: Form


class Naming(NamedTuple):
    """A class, and templates for an individual's IRI and name. In the `stem`, `{dimension}` and
    each item or label stand for their ids; in the `title`, for their names."""

    owl_class: str
    stem: str
    title: str


class ResultKind(NamedTuple):
    """How one kind of analysis is stored. A run depends on its dimension and on any that its
    `settings` name, and on their tunes or, if `of_recordings`, their recordings, with any
    `readings` of them. With no dimension it depends on all tunes. When those change its results are
    withdrawn, unless it `is_kept` and only marked as outdated.

    A run answers a `question`. `settings` are the values of a run that queries see, and
    `fields` those of each result. `rerun` lists the
    results if the kind `is_listed`, but not those that lack the field `shown_if`. `item_classes`
    are given to a result's recording where it has those flags.
    """

    name: str
    question: type[Question]
    run: Naming
    result: Naming
    settings: Mapping[str, Field] = {}
    fields: Mapping[str, Field] = {}
    of_recordings: bool = False
    is_kept: bool = False
    is_listed: bool = True
    shown_if: str = ""
    item_classes: Mapping[str, str] = {}


_DIMENSION = Field(TS.dimension, forms.TEXT)
_SCORE = Field(TS.score, forms.NUMBER)
_READINGS = Field(TS.dependsOn, forms.TEXTS)
_RIVALS = Field(TS.rival, forms.DIMENSIONS)
_TEST_SETTINGS = {
    "correction": Field(TS.correction, forms.TEXT),
    "alpha": Field(TS.alpha, forms.NUMBER),
    "permutations": Field(TS.permutations, forms.INTEGER),
    "seed": Field(TS.seed, forms.INTEGER),
    "threshold": Field(TS.threshold, forms.NUMBER),
    "control": Field(TS.control, forms.DIMENSIONS),
    "family": Field(TS.familiesFrom, forms.DIMENSIONS),
    "ignore": Field(TS.ignored, forms.TEXTS),
    "rivals": _RIVALS,
    "subset_by": Field(TS.subsetBy, forms.DIMENSIONS),
    "readings": _READINGS,
    "scope": Field(TS.search, forms.TEXTS),
    "units": Field(TS.units, forms.INTEGER),
    "strata": Field(TS.strata, forms.INTEGER),
    "unlisted": Field(TS.unlisted, forms.INTEGER),
    "population": Field(TS.population, forms.INTEGER),
}

# In an order in which they can be run again.
KINDS = [
    ResultKind(
        "findings",
        question=MotifQuestion,
        run=Naming(
            TS.MiningRun,
            "run_mine_{dimension}_{viewpoint_stem}{subset_stem}",
            "Mining of {dimension} by {viewpoint}{subset_name}",
        ),
        # A finding has a concept and nested figures too, which `findings.py` writes.
        result=Naming(TS.Finding, "", ""),
        settings={
            "viewpoint": Field(TS.viewpoint, forms.TEXT),
            "kind": Field(TS.kind, forms.TEXT),
            "max_length": Field(TS.maxLength, forms.INTEGER),
            "left_out": Field(TS.leftOut, forms.INTEGER),
            **_TEST_SETTINGS,
        },
    ),
    ResultKind(
        "traits",
        question=TraitQuestion,
        run=Naming(
            TS.TraitRun, "run_traits_{dimension}{subset_stem}", "Traits by {dimension}{subset_name}"
        ),
        # As for a finding; see `trait_concepts.py`.
        result=Naming(TS.TraitFinding, "", ""),
        settings={
            "traits": Field(TS.testedTrait, forms.TEXTS),
            "trait": Field(TS.namedTrait, forms.TEXTS),
            "combine": Field(TS.combined, forms.INTEGER),
            **_TEST_SETTINGS,
        },
    ),
    ResultKind(
        "portraits",
        question=PortraitQuestion,
        run=Naming(
            TS.PortraitRun,
            "run_portraits_{dimension}{subset_stem}",
            "Portraits by {dimension}{subset_name}",
        ),
        # As for a finding; see `portraits.py`.
        result=Naming(TS.Portrait, "", ""),
        settings={
            "viewpoints": Field(TS.drawnFromViewpoint, forms.TEXTS),
            "traits": Field(TS.drawnFromTrait, forms.TEXTS),
            **_TEST_SETTINGS,
        },
    ),
    ResultKind(
        "families",
        question=FamilyQuestion,
        run=Naming(TS.FamilySearch, "run_families", "Grouping into tune families"),
        result=Naming(TS.TuneFamily, "family_{members}", "Family of {members}"),
        settings={"readings": _READINGS},
        fields={
            "members": Field(TS.hasMember, forms.ITEMS),
            "near_copies": Field(TS.hasNearCopies, forms.NEAR_COPIES),
        },
    ),
    ResultKind(
        "suspects",
        question=SuspectQuestion,
        run=Naming(
            TS.SuspectSearch, "run_suspects_{dimension}", "Search for doubtful {dimension} labels"
        ),
        result=Naming(
            TS.Suspect, "suspect_{dimension}_{tune}", "Doubt about the {dimension} of {tune}"
        ),
        settings={
            "readings": _READINGS,
            "rivals": _RIVALS,
            "right": Field(TS.modelAccuracy, forms.NUMBER),
            "largest": Field(TS.largestShare, forms.NUMBER),
        },
        fields={
            "tune": Field(TS.tune, forms.ITEM),
            "proposed_label": Field(TS.proposedLabel, forms.LABEL),
            "nearest": Field(TS.nearestTune, forms.ITEM),
            "dimension": _DIMENSION,
            "label": Field(TS.doubtedName, forms.CLASS_NAME),
            "proposed": Field(TS.className, forms.CLASS_NAME),
            "score": _SCORE,
            "chance": Field(TS.chance, forms.NUMBER),
            "evidence": Field(TS.evidence, forms.EVIDENCE),
        },
    ),
    # A later search supersedes any other, since a recording is either in `GenuineOutlier` or not.
    ResultKind(
        "outliers",
        question=OutlierQuestion,
        run=Naming(TS.OutlierSearch, "run_outliers", "Search for outliers by {dimension}"),
        result=Naming(TS.Verdict, "verdict_{recording}_{group_label}", "Verdict on {recording}"),
        settings={"method": Field(TS.method, forms.TEXT)},
        fields={
            "recording": Field(TS.recording, forms.ITEM),
            "group_label": Field(TS.group, forms.LABEL),
            "resembles": Field(TS.resembles, forms.LABEL),
            "group": Field(TS.className, forms.CLASS_NAME),
            "score": _SCORE,
            "category": Field(TS.category, forms.TEXT),
            "reasons": Field(TS.evidence, forms.TEXTS),
        },
        of_recordings=True,
        shown_if="category",
        item_classes={
            "complete": TS.CompleteSong,
            "distinct": TS.Distinct,
            "non_adherent": TS.NonAdherent,
        },
    ),
    # `style update` starts from the outdated model.
    ResultKind(
        "style model",
        question=TrainingQuestion,
        run=Naming(TS.StyleModel, "run_style_{dimension}", "Style model of {dimension}"),
        result=Naming(TS.Prediction, "prediction_{dimension}_{recording}", "{recording}"),
        settings={"model": Field(TS.modelData, forms.JSON)},
        fields={
            "recording": Field(TS.recording, forms.ITEM),
            "predicted": Field(TS.predictedLabel, forms.LABEL),
            "dimension": _DIMENSION,
            "score": _SCORE,
        },
        of_recordings=True,
        is_kept=True,
        is_listed=False,
    ),
    ResultKind(
        "style evaluation",
        question=EvaluationQuestion,
        run=Naming(
            TS.StyleEvaluation,
            "run_evaluation_{dimension}",
            "Evaluation of the style model of {dimension}",
        ),
        result=Naming(TS.Accuracy, "accuracy_{dimension}", "Accuracy by {dimension}"),
        fields={
            "dimension": _DIMENSION,
            "score": _SCORE,
            "confusion": Field(TS.confusion, forms.CONFUSION),
            "members": Field(TS.confusionMembers, forms.CONFUSION),
            "method": Field(TS.evidence, forms.TEXT),
        },
        of_recordings=True,
    ),
]


def kind_named(name: str) -> ResultKind:
    return next(kind for kind in KINDS if kind.name == name)
