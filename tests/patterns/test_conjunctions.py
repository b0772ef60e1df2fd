"""Mixed motifs and combinations of traits, against their definitions followed to the letter."""

import random
from collections import defaultdict
from functools import cache, partial
from itertools import combinations, product

import numpy as np
import pytest
from scipy import sparse

from support import plain
from tunesift.model.labels.dimension import Dimension, TuneClass
from tunesift.model.melody.corpus import FeatureTable
from tunesift.model.melody.melody import Melody, Metre
from tunesift.model.melody.mixed_space import SEARCHED
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.viewpoints import viewpoint_at, viewpoint_named
from tunesift.model.questions.tunes import MotifQuestion, TraitQuestion
from tunesift.patterns.conjunctions.combinations import Combinations
from tunesift.patterns.mining.mirrors import mirrored_classes
from tunesift.patterns.mining.runs import mine_together
from tunesift.patterns.mining.sample import Circumstances
from tunesift.patterns.mining.search import Search
from tunesift.patterns.mining.shuffles import Shuffles
from tunesift.patterns.mining.thresholds import Thresholds
from tunesift.patterns.mining.trait_statistics import Batch

SHUFFLES = 99
CLASSES = (TuneClass("a", "a"), TuneClass("b", "b"), TuneClass("c", "c", frozenset([0])))
KINDS = {1: "pattern", -1: "antipattern"}


def labelled(count):
    """Class c is half of a. There are two sources, and so two strata."""
    tunes = [f"t{number:03}" for number in range(count)]
    members = {t: frozenset([(0,), (1,), (0, 2), (1,)][n % 4]) for n, t in enumerate(tunes)}
    sources = {tune: number % 7 < 3 for number, tune in enumerate(tunes)}
    known = Circumstances(
        {t: t for t in tunes}, {t: t.encode() for t in tunes}, dict.fromkeys(tunes, (9, 9)), sources
    )
    return Dimension("d", CLASSES, members), known


def deviates_and_threshold(has, sample):
    """For each class, the deviate of each column."""
    moved = Shuffles(sample.strata, SHUFFLES, 0).orders.T.argsort(axis=1)
    masks = [sample.classes.mask(number) for number in range(len(CLASSES))]
    largest = np.max(
        [abs(plain.deviates(has, own[moved], sample.strata)).max(axis=1) for own in masks], axis=0
    )
    return [plain.deviates(has, own[None], sample.strata)[0] for own in masks], np.sort(largest)[
        -5
    ] + 1e-7


def are_sound(has, way, sample, number):
    ways = np.full(has.shape[1], way)
    return (
        mirrored_classes(
            sparse.csr_array(has.T.astype(int)), ways, sample.classes, number, sample.strata
        )
        < 0
    )


def melody_of(rng, classes):
    """Class a often has a fifth up, any note and a longer note, and c ends by falling."""
    steps, lengths = (
        rng.choices([-2, 0, 2, 7, -7], [4, 1, 3, 1, 1], k=9),
        rng.choices([1, 1, 2], k=9),
    )
    if 0 in classes and rng.random() < 0.9:
        at = rng.choice([1, 1, 6])
        steps[at], lengths[at + 1], lengths[at + 2] = 7, 1, 2
    if 2 in classes:
        steps[-1] = steps[3] = -2
    pitches, onsets = 60 + np.cumsum(steps), np.cumsum([0, *lengths[:-1]])
    return Melody(
        *map(tuple, (pitches.tolist(), onsets.tolist(), lengths)),
        1,
        metres=((0, Metre(2, 4)),),
        phrases=(0, 4),
        given_tonic=0,
    )


def mixed_motifs_in(melody, at, span):
    """Each as its set of (place, viewpoint, feature). Places count from the anchor, if any."""
    notes, found = [set() for _ in melody.pitches], set()
    for name, left_out in SEARCHED.items():
        for has, feature in zip(
            notes[::-1], viewpoint_named(name).features(melody)[::-1], strict=False
        ):
            has |= {(name, feature)} if feature not in left_out else set()
    for own in melody.phrase_notes() if "phrase" in at else [range(len(melody))]:
        part = [notes[note] for note in own]
        part[0] = {c for c in part[0] if not viewpoint_named(c[0]).notes_before}
        starts = {"": range(len(part)), "start": [0], "end": [len(part) - span]}[
            at.removeprefix("phrase-")
        ]
        for start in starts:
            items = [
                (n - start, *c)
                for n in range(max(start, 0), min(start + span, len(part)))
                for c in part[n]
            ]
            for chosen in (c for size in (1, 2, 3) for c in combinations(items, size)):
                if not any(wider(a) == b for a, b in product(chosen, chosen)):
                    found.add(placed(chosen, at))
    return found


def placed(items, at):
    first = 0 if at else min(place for place, *_ in items)
    return frozenset((place - first, *rest) for place, *rest in items)


@cache
def wider(item):
    place, name, feature = item
    if name == "interval" and feature != "0":
        return place, "step-leap", feature[0] + ("step" if abs(int(feature)) <= 2 else "leap")
    if name == "duration-ratio" and feature != "1:1":
        return place, "duration-contour", "longer" if feature == "2:1" else "shorter"
    return None


def generalisations(motif, at):
    choices = product(*({item, wider(item), None} for item in motif))
    return {placed([*filter(None, own)], at) for own in choices if any(own)}


def as_items(pattern: Pattern, span):
    first = {"": 0, "start": pattern.notes_before, "end": span - len(pattern)}[pattern.view.anchor]
    return frozenset((n, *own) for n, step in enumerate(pattern.steps, first) for own in step)


@pytest.mark.parametrize(("at", "span"), [("", 3), ("start", 5), ("phrase-end", 4)])
def test_mixed_findings_equal_brute_force(at, span):
    rng, (dimension, known) = random.Random(1), labelled(130)
    melodies = {tune: melody_of(rng, classes) for tune, classes in dimension.members.items()}
    question = MotifQuestion(permutations=SHUFFLES, max_length=span, top=10**6)
    features_in = cache(partial(FeatureTable.of_melodies, melodies))
    search = Search(dimension, viewpoint_at("mixed", at), features_in, known, question)
    (run,), sample, having = mine_together([search]), search.sample, defaultdict(list)
    for place, tune in enumerate(sample.units):
        for motif in mixed_motifs_in(melodies[tune], at, span):
            having[motif].append(place)
    motifs = [motif for motif, tunes in having.items() if len(tunes) >= 3]
    has = np.array([np.bincount(having[motif], minlength=130) for motif in motifs], np.bool_).T
    deviates, threshold = deviates_and_threshold(has, sample)
    assert run.level == pytest.approx(threshold, abs=1e-6)
    is_sound = {}
    for (number, own), way in product(enumerate(deviates), KINDS):
        (columns,) = np.nonzero(way * own > threshold)
        for column, sound in zip(
            columns, are_sound(has[:, columns], way, sample, number), strict=True
        ):
            is_sound[motifs[column], number, way] = sound
    expected = {
        (motif, "abc"[number], KINDS[way], sound): len(having[motif])
        for (motif, number, way), sound in is_sound.items()
        if not any(
            is_sound[key] or not sound
            for key in product(
                generalisations(motif, at), {number, *CLASSES[number].ancestors}, [way]
            )
            if key in is_sound and key != (motif, number, way)
        )
    }
    assert 3 < len(expected) < len(is_sound)
    assert expected == {
        (as_items(f.motif, span), f.class_label, f.kind, not f.caveats): f.in_class
        + f.in_background
        for f in run.findings
    }


def traits_of(rng, classes):
    """In class a, x and y are high or low together. In c, a high z goes with the name q."""
    x, z = rng.randrange(4), rng.random()
    y = (x // 2 * 2 + rng.randrange(2)) if 0 in classes else (1 - x // 2) * 2 + rng.randrange(2)
    name = (
        "q" if 2 in classes and z > 0.5 else rng.choice("pr" if 2 in classes or z > 0.5 else "pqr")
    )
    return {"name": name, "w": rng.randrange(3), "x": x, "y": y, "z": z}


@pytest.mark.parametrize("seed", range(2))
def test_combinations_equal_brute_force(seed):
    rng, (dimension, known) = random.Random(seed), labelled(300)
    rows = {tune: traits_of(rng, classes) for tune, classes in dimension.members.items()}
    values = {name: {tune: own[name] for tune, own in rows.items()} for name in rows["t000"]}
    question = TraitQuestion(permutations=SHUFFLES, combine=3, top=10**6)
    sample = known.sample(dimension, sorted(rows), question)
    search = Combinations(Batch(sample, known, question, values), question)
    found, _ = search.findings(Thresholds([search.statistic], question))

    def meeting(marks):
        return np.array([all(m.holds(rows[tune][m.trait]) for m in marks) for tune in sample.units])

    def shape(marks):
        return frozenset((m.trait, m.value if m.trait == "name" else m.is_upwards) for m in marks)

    every = (c for size in (1, 2, 3) for c in combinations(search.marks[1:], size))
    every = [c for c in every if len({m.trait for m in c}) == len(c) and meeting(c).sum() >= 3]
    has = np.array(list(map(meeting, every))).T
    deviates, threshold = deviates_and_threshold(has, sample)
    expected = {}
    for (number, own), way in product(enumerate(deviates), KINDS):
        best, inside = {}, sample.classes.mask(number)
        for column in np.flatnonzero(way * own > threshold):
            if way * own[column] > best.get(shape(every[column]), (0,))[0] + 1e-4:
                best[shape(every[column])] = way * own[column], column
        for key, (size, column) in best.items():
            parts = [meeting({*every[column]} - {mark}) for mark in every[column]]
            each = (
                plain.deviates(has[p][:, [column]], inside[p][None], sample.strata[p])
                for p in parts
            )
            if (
                len(key) > 1
                and all(size > other + 1e-4 for k, (other, _) in best.items() if k < key)
                and all(way * d.item() > threshold for d in each)
            ):
                sound = are_sound(has[:, [column]], way, sample, number)[0]
                expected[key, number, way] = sound, int(has[:, column].sum())
    for key, _, way in [own for own in expected if own[1] == 2 and (own[0], 0, own[2]) in expected]:
        if expected[key, 0, way][0] or not expected[key, 2, way][0]:
            del expected[key, 2, way]
    assert (frozenset([("x", True), ("y", True)]), 0, 1) in expected
    assert expected == {
        (shape(f.conditions), "abc".index(f.class_label), f.way): (
            not f.caveats,
            f.rates.in_class + f.rates.in_background,
        )
        for f in found
    }
