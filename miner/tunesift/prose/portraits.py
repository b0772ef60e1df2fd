"""Portraits in words."""

from tunesift.model.labels.subset import in_subset
from tunesift.model.melody.mixed_space import IN_PORTRAITS, PORTRAIT_SHARE, SEARCHED, least_support
from tunesift.model.melody.traits import TRAITS
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.results.claim import UNEVEN
from tunesift.model.results.portrait import OTHER_KIND, USUAL_RATE, Entry, Portrait, PortraitRun
from tunesift.prose.findings import compared_classes, rival_words
from tunesift.prose.methods import further_options, mixed_sentence, shuffle_sentences
from tunesift.prose.questions import viewpoint_title
from tunesift.prose.words import counted, listed, percent

LEGEND = (
    "▲ is commoner in the class, and ▼ rarer. The two shares are of its tunes and of the rest. "
    "“Told apart” is how often such a portrait picks the class's tune out of a new pair; guessing "
    "gives 50 in 100. The metre is left out."
)


def portraits_title(run: PortraitRun) -> str:
    leads = "Leads on what" if run.question.seeks_leads else "What"
    return in_subset(f"{leads} sets {compared_classes(run)} apart", run.question.subset)


def shares(entry: Entry) -> str:
    return f"{percent(entry.class_rate)}, against {percent(entry.background_rate)}"


def entry_remark(entry: Entry) -> str:
    return f"like {entry.inherited_from} as a whole" if entry.inherited_from else ""


def told_apart(portrait: Portrait) -> str:
    return f"told apart {round(100 * (portrait.auc or 0.5))} times in 100"


def confounded_sentence(portrait: Portrait) -> str:
    """A warning if any entry may as well be a rival's habit."""
    rivals = sorted({rival_words(r) for entry in portrait.entries for r in entry.confounded_with})
    text = f"This marks the class or its {' or its '.join(rivals)}; these tunes cannot tell which."
    return text if rivals else ""


def blank_sentence(portrait: Portrait) -> str:
    """What can be said of a class that no single motif or trait sets apart."""
    if OTHER_KIND in portrait.set_aside:
        return "It differs from the rest, but not in the kind of motif that was asked for."
    if portrait.set_aside:
        rivals = [f"the {rival_words(own)}" for own in portrait.set_aside if own != UNEVEN]
        whose = " or ".join([*rivals, *["one other class"] * (UNEVEN in portrait.set_aside)])
        overall = " Over many motifs together, it does differ." if portrait.differs else ""
        return f"What seems to set it apart may be the habit of {whose}, and is set aside.{overall}"
    if portrait.differs is None:
        return "It has too few comparable tunes to tell whether it differs."
    verdict = (
        "It does differ from the rest, over many motifs together, but no single one is clear."
        if portrait.differs
        else "No difference from the rest was found, in single motifs or in many together."
    )
    if portrait.visible_rate is None:
        return f"{verdict} With so few tunes, hardly any single motif could have shown."
    return (
        f"{verdict} To show, a motif in {percent(USUAL_RATE)} of the other tunes would have to be "
        f"in about {percent(portrait.visible_rate)} of its own."
    )


def portrait_method(run: PortraitRun) -> str:
    views = list(map(viewpoint_named, run.viewpoints))
    kinds = {viewpoint_title(view.name_anywhere).lower() for view in views}
    motifs = f"motifs of {listed(sorted(kinds))}"
    places = sorted({f"at the {view.at}" if view.at else "anywhere" for view in views})
    mixed = ""
    if any(view.is_mixed for view in views):
        least = f"at least {least_support(run.units):,}"
        space = (
            (SEARCHED, least) if run.question.viewpoint else (IN_PORTRAITS, percent(PORTRAIT_SHARE))
        )
        mixed = f" {mixed_sentence(run.question.max_length, *space)}"
    metre = "" if run.question.viewpoint else " The metre itself was left out."
    traits = f", and {counted(len(run.traits), 'trait')}" if run.traits else ""
    phrases = [view.reads_phrases for view in views] + [TRAITS[t].reads_phrases for t in run.traits]
    test = shuffle_sentences(
        run,
        covered=f"motif, trait and class of {listed(run.question.by)}",
        sizes="Shares are of all tunes.",
        reads_phrases=any(phrases),
    )
    return (
        f"With tunesift, {run.population:,} tunes classed by "
        f"{in_subset(run.dimension, run.question.subset)} were compared in {motifs} "
        f"({listed(places)}){traits}.{metre}{mixed} {test} Of those that passed, up to five "
        "were chosen "
        "for each class, each for adding most to a logistic model of the class. How well they tell "
        "it apart is the area under the ROC curve in five folds, with that choice made again in "
        "each."
        f"{further_options(run.question)}"
    )
