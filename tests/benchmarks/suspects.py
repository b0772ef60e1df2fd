"""Whether `suspects` finds wrong labels that were planted, and whether its chances are true.

suspects.py DATA
"""

import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import tunesift
from support import experiments
from tunesift.tasks.demo import corpus_folder

BANDS = (0.9, 0.5, 0.1)
scratch = tempfile.TemporaryDirectory()
FOLDER = Path(scratch.name)


def ranking(tunes):
    for seed in range(5):
        changed, wrong = experiments.mislabelled(tunes, seed)
        doubtful = experiments.stored(FOLDER / f"ranking{seed}.ttl", changed)
        caught = wrong & {suspect.id for suspect in tunesift.suspects(doubtful, top=30)}
        folds = tunesift.evaluate_classifier(doubtful).folds
        by_baseline = wrong & experiments.baseline_suspects(doubtful, folds, 30)
        print(
            f"seed {seed}: {len(caught)} of 30 wrong labels in the top 30 (baseline {len(by_baseline)})",
            flush=True,
        )


def source_labels(tune):
    """Essen lists several genres for a tune, and closes some lists with a stray bracket."""
    return set(re.split("[,;]", experiments.genre_of(tune).rstrip("]")))


def calibration(name, tunes, seeds):
    """Three tunes in a hundred get the label of another, picked at random."""
    listed, promised, right, accuracy = Counter(), Counter(), Counter(), 0
    for seed in range(seeds):
        rng = random.Random(100 + seed)
        changed = [
            experiments.with_genre(
                tune, experiments.genre_of(rng.choice(tunes) if rng.random() < 0.03 else tune)
            )
            for tune in tunes
        ]
        found = tunesift.suspects(
            experiments.stored(FOLDER / f"{name}{seed}.ttl", changed), top=300
        )
        truth = {tune.id: source_labels(tune) for tune in tunes}
        accuracy += found.accuracy.right / seeds
        for suspect in found:
            band = next((least for least in BANDS if suspect.chance >= least), 0)
            listed[band] += 1
            promised[band] += suspect.chance
            right[band] += suspect.proposed.label in truth[suspect.id]
    figures = (
        f"from {b:.0%}: {listed[b]} listed, {promised[b]:.0f} promised, {right[b]} right"
        for b in BANDS
    )
    print(f"{name}, accuracy {accuracy:.0%};", "; ".join(figures), flush=True)


def commonest(tunes, count):
    genres = dict(Counter(filter(None, map(experiments.genre_of, tunes))).most_common(count))
    return [tune for tune in tunes if experiments.genre_of(tune) in genres]


ryans = tunesift.notes(corpus_folder("ryansMammoth")).tunes
ranking(ryans)
calibration("ryans", commonest(ryans, 6), 5)
calibration(
    "ceol", commonest(tunesift.notes(Path(sys.argv[1], "tunes/ceol-rince/tunes.abc")).tunes, 6), 5
)
calibration("essen", commonest(tunesift.notes(corpus_folder("essenFolksong")).tunes, 30), 5)
