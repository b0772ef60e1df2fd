"""Labels that say nothing about the melodies, beyond what the default test allows for."""

from collections import defaultdict
from dataclasses import replace

from support.experiments import with_pitches
from tunesift.kb import Snapshot
from tunesift.model.labels.dimension import Dimension, TuneClass
from tunesift.model.melody.viewpoints import DEFAULT_VIEWPOINTS, viewpoint_named
from tunesift.model.questions.tunes import MotifQuestion, PortraitQuestion, TraitQuestion
from tunesift.patterns.mining.runs import mine_together
from tunesift.patterns.mining.searches import searches_of
from tunesift.patterns.mining.trait_comparison import compare_traits
from tunesift.patterns.portraits.painter import paint
from tunesift.patterns.portraits.palette import portrait_traits, portrait_viewpoints


class Relabelled:
    """A stored collection, mined as `mine` does it but under labels that are given afresh."""

    def __init__(self, kb):
        self.workspace = Snapshot(kb).workspace

    def searches(self, dimensions, **settings):
        viewpoints = list(map(viewpoint_named, DEFAULT_VIEWPOINTS))
        return searches_of(self.workspace, dimensions, viewpoints, MotifQuestion(**settings))

    def shown(self, dimensions, **settings):
        runs = mine_together(self.searches(dimensions, **settings))
        return [finding for run in runs for finding in run.findings if not finding.caveats]

    def anchored(self, dimensions, **settings):
        names = "interval at start", "scale-degree at phrase-end", "phrase-degree", "phrase-form"
        viewpoints = list(map(viewpoint_named, names))
        runs = mine_together(
            searches_of(self.workspace, dimensions, viewpoints, MotifQuestion(**settings))
        )
        return [finding for run in runs for finding in run.findings if not finding.caveats]

    def mixed(self, dimensions, **settings):
        view, question = viewpoint_named("mixed"), MotifQuestion(**settings)
        runs = mine_together(searches_of(self.workspace, dimensions, [view], question))
        return [finding for run in runs for finding in run.findings if not finding.caveats]

    def portraits(self, dimensions, **settings):
        question = PortraitQuestion(**settings)
        drawn_on = (own(self.workspace, question) for own in (portrait_viewpoints, portrait_traits))
        runs = paint(self.workspace, dimensions, *drawn_on, question)
        return [portrait for run in runs for portrait in run.portraits]

    def traits(self, dimensions, **settings):
        runs = compare_traits(
            self.workspace, dimensions, self.workspace.traits(), TraitQuestion(**settings)
        )
        return [finding for run in runs for finding in run.findings if not finding.caveats]


def flat(name, labels):
    """A dimension from each tune's label, a small number."""
    classes = tuple(TuneClass(f"{name}{n}", f"{name}{n}") for n in range(max(labels.values()) + 1))
    return Dimension(name, classes, {tune: frozenset([n]) for tune, n in labels.items()})


def shuffled(dimension, rng, within=lambda tune: 0):
    groups, members = defaultdict(list), {}
    for tune in dimension.members:
        groups[within(tune)].append(tune)
    for tunes in groups.values():
        members |= zip(
            tunes, map(dimension.members.get, rng.sample(tunes, len(tunes))), strict=True
        )
    return replace(dimension, members=members)


def by_family(dimension, rng, family):
    """`family` gives each tune's. All its tunes get the labels of one tune picked at random."""
    label_sets, dealt = list(dimension.members.values()), {}
    members = {t: dealt.setdefault(own, rng.choice(label_sets)) for t, own in family.items()}
    return replace(dimension, members=members)


def by_length(name, lengths, rng):
    """Four classes of any sizes from short to long, with sharp or blurred borders."""
    blur = rng.choice([0, 0.1, 0.3])
    order = sorted(
        lengths, key=lambda tune: lengths[tune] * rng.lognormvariate(0, blur) + rng.random() / 2
    )
    cuts = [rng.uniform(0.02, 0.98) * len(order) for _ in range(3)]
    return flat(name, {tune: sum(place > cut for cut in cuts) for place, tune in enumerate(order)})


def by_group(name, groups, rng):
    """Four classes, whose shares differ widely between groups."""
    shares = {
        group: [rng.random() ** 3 for _ in range(4)] for group in sorted(set(groups.values()))
    }
    return flat(
        name, {tune: rng.choices(range(4), shares[group])[0] for tune, group in groups.items()}
    )


def with_near_copies(tunes, rng):
    """One tune in six gets up to eight copies, each with three notes changed. Returns all tunes,
    and the id of each one's original."""
    copies = {}
    for tune in rng.sample(tunes, len(tunes) // 6):
        for number in range(rng.randint(1, 8)):
            pitches = tune.melody.pitches
            changes = {
                n: pitches[n] + rng.choice([-2, -1, 1, 2])
                for n in rng.sample(range(len(pitches)), 3)
            }
            copies[f"{tune.id}-copy-{number}"] = tune.id, with_pitches(tune, changes)
    everything = [*tunes, *(replace(copy, id=name) for name, (_, copy) in copies.items())]
    return everything, {t.id: t.id for t in tunes} | {name: of for name, (of, _) in copies.items()}
