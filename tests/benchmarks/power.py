"""How often a planted motif is found, and how often a finding holds in tunes that it was not
from."""

import random
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import median

import tunesift
from support import meaningless
from tunesift.model.melody.corpus import FeatureTable
from tunesift.patterns.kinship import families_of
from tunesift.patterns.mining.runs import mine_together

# A class, the motif's rate outside it, and three odds ratios.
PLANTED = (
    ("Jig family", 0.1, (2.2, 2.7, 3.2)),
    ("Reel family", 0.3, (1 / 1.8, 1 / 2.2, 1 / 2.6)),
    ("Clog", 0.03, (8, 13, 20)),
    ("Strathspey family", 0.4, (1 / 4, 1 / 6, 1 / 9)),
)
TRIALS, POWER_TRIALS = 300, 100
SPLITS = 5


def planted(genre, features, rng):
    """Shuffled labels, and one new feature for each class and odds ratio."""
    dimension = meaningless.shuffled(
        replace(genre, members=dict(sorted(genre.members.items()))), rng
    )
    features = {tune: list(features[tune]) for tune in dimension.members}
    numbers, wanted = {c.label: n for n, c in enumerate(genre.classes)}, {}
    for label, rate, ratios in PLANTED:
        for ratio in ratios:
            odds, feature = ratio * rate / (1 - rate), f"{label} {ratio:.2f}"
            for tune, own in features.items():
                if rng.random() < (
                    odds / (1 + odds) if numbers[label] in dimension.members[tune] else rate
                ):
                    own.insert(rng.randrange(len(own)), feature)
            wider = {
                label,
                *(genre.classes[n].label for n in genre.classes[numbers[label]].ancestors),
            }
            wanted |= {
                ("pattern" if ratio > 1 else "antipattern", name, (feature,)): feature
                for name in wider
            }
    return dimension, features, wanted


def power(genre, features, findings_in):
    rng, hits = random.Random(2013), Counter()
    for _ in range(POWER_TRIALS):
        dimension, changed, wanted = planted(genre, features, rng)
        shown = {
            (f.kind, f.class_label, f.pattern)
            for f in findings_in(dimension, changed)
            if not f.caveats
        }
        hits.update({wanted[key] for key in shown & wanted.keys()})
    for feature in dict.fromkeys(wanted.values()):
        print(f"{feature}: {hits[feature] / POWER_TRIALS:.0%}", flush=True)


def replication(stored, names):
    """Whole families go to one half, so that no copy of a tune confirms it."""
    family = families_of(stored.workspace).family
    rng, agreeing, total = random.Random(2013), 0, 0
    for _ in range(SPLITS):
        chosen = {own for own in sorted(set(family.values())) if rng.random() < 0.5}
        dimensions = {name: stored.workspace.dimension(name) for name in names}
        first, second = (
            [
                replace(
                    d,
                    members={
                        t: own for t, own in d.members.items() if (family[t] in chosen) == half
                    },
                )
                for d in dimensions.values()
            ]
            for half in (True, False)
        )
        others = {(s.dimension.name, s.viewpoint): s for s in stored.searches(second)}
        for f in stored.shown(first):
            search = others[f.dimension, f.viewpoint]
            has = search.having([f.motif]).toarray()[0]
            inside = search.sample.tune_classes.mask(
                [c.iri for c in search.dimension.classes].index(f.class_iri)
            )
            lead = has[inside].mean() - has[~inside].mean() if inside.any() else 0
            agreeing, total = agreeing + (lead > 0 if f.kind == "pattern" else lead < 0), total + 1
    print(
        f"{agreeing} of {total} findings point the same way in the other half: {agreeing / total:.1%}",
        flush=True,
    )


def with_motif(features, inside, rate, ratio, rng):
    """The features, with a new one at this rate outside a class and this odds ratio in it."""
    odds = ratio * rate / (1 - rate)
    return FeatureTable.of(
        {
            tune: [
                *own,
                *["+99"] * (rng.random() < (odds / (1 + odds) if tune in inside else rate)),
            ]
            for tune, own in features.items()
        }
    )


def planted_finding(search, label, rate, ratio, rng):
    """What is shown of a motif that is planted in a class, whose labels are already shuffled."""
    dimension = search.dimension
    number = [c.label for c in dimension.classes].index(label)
    inside = {tune for tune, own in dimension.members.items() if number in own}
    features = with_motif(search.features, inside, rate, ratio, rng)
    (run,) = mine_together([replace(search, features_in=lambda _: features)])
    shown = (f for f in run.findings if f.pattern == ("+99",) and not f.caveats)
    return next((f for f in shown if f.class_label == label), None)


def coverage(ryans):
    """How often the interval of a planted motif that is shown holds its odds ratio."""
    rng, genre = random.Random(2013), ryans.workspace.dimension("genre")
    for ratio, label, rate in ((2, "Jig family", 0.3), (4, "Strathspey family", 0.2)):
        found = []
        for _ in range(TRIALS):
            dealt = meaningless.shuffled(genre, rng)
            search = ryans.searches([dealt], max_length=4, ignore=("artist",))[0]
            found += filter(None, [planted_finding(search, label, rate, ratio, rng)])
        holding = sum(f.odds_low <= ratio <= f.odds_high for f in found)
        middle = median(f.odds_ratio for f in found)
        print(
            f"odds ratio {ratio}: {holding} of {len(found)} hold it; median {middle:.2f}",
            flush=True,
        )


def within_places(essen, trials=60):
    """A motif that is planted in one genre, where genres are dealt within places."""
    genre, place = map(essen.workspace.dimension, ("genre", "place"))
    for settings in ({}, {"control": ("place",), "ignore": ("source",)}):
        rng, hits = random.Random(2013), 0
        for _ in range(trials):
            dealt = meaningless.shuffled(genre, rng, place.members.get)
            search = essen.searches([dealt], max_length=6, permutations=250, **settings)[0]
            hits += bool(planted_finding(search, "Religious songs", 0.2, 1.7, rng))
        print(f"within places, with {settings or 'no options'}: {hits} of {trials}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        ryans, essen = (
            meaningless.Relabelled(tunesift.demo(name, out=Path(folder, name), report=False).kb)
            for name in ("ryans", "essen")
        )
    coverage(ryans)
    within_places(essen)
    replication(ryans, ["genre"])
    interval, rhythm = ryans.searches([ryans.workspace.dimension("genre")], ignore=("artist",))

    def findings(dimension, features):
        table = FeatureTable.of(features)
        planted = replace(interval, dimension=dimension, features_in=lambda _: table)
        return mine_together([planted, replace(rhythm, dimension=dimension)])[0].findings

    power(interval.dimension, interval.features, findings)
