"""Mixed motifs, combinations of traits and one tune's motifs: conjunctions.py CASE [RUNS]

The cases are null, planted and lacking. With FOLDER in the environment, the demos are kept there.
"""

import os
import random
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import tunesift
from support import meaningless
from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.pattern import Pattern

RUNS = int(sys.argv[2]) if sys.argv[2:] else 200
scratch = tempfile.TemporaryDirectory()
FOLDER = Path(os.environ.get("FOLDER", scratch.name))
TUNES, SHARE, ODDS = 400, 0.25, 8
NO_RIVALS = {"ignore": ("artist", "genre", "place")}


def demo(name):
    if not (kb := FOLDER / name / "kb.ttl").exists():
        tunesift.demo(name, out=kb.parent, report=False)
    return kb


def null():
    ryans, rng = meaningless.Relabelled(demo("ryans")), random.Random(0)
    genre, shown = ryans.workspace.dimension("genre"), np.zeros(2, int)
    for seed in range(RUNS):
        some = replace(
            genre, name="dealt", members=dict(rng.sample(sorted(genre.members.items()), TUNES))
        )
        dealt = [meaningless.shuffled(some, rng)]
        shown += (
            bool(ryans.mixed(dealt, seed=seed, **NO_RIVALS)),
            bool(ryans.traits(dealt, seed=seed, combine=3, **NO_RIVALS)),
        )
    print(f"Of {RUNS} runs, {shown[0]} show a mixed motif, and {shown[1]} a trait or combination")


def has_it(matcher, motif):
    return matcher.having([motif]).toarray()[0] > 0


def planted():
    """The labels are dealt by a real gapped motif, each of whose parts nine tunes in ten have."""
    ryans, rng = meaningless.Relabelled(demo("ryans")), random.Random(0)
    itself = alike = 0
    for seed in range(RUNS):
        tunes = rng.sample(sorted(ryans.workspace.listing), TUNES)
        having = partial(has_it, Matcher(tunes, ryans.workspace.features))
        while True:
            steps = [f"interval={rng.choice([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5]):+}" for _ in "ab"]
            motif = Pattern.of("mixed", [steps[0], *"*" * rng.randint(1, 3), steps[1]])
            parts = (having(Pattern.of("mixed", [own])).mean() for own in steps)
            if 0.1 < (has := having(motif)).mean() < 0.6 and min(parts) >= 0.9:
                break
        odds = min(
            np.geomspace(0.01, 1, 200),
            key=lambda o: abs(np.mean(1 - 1 / (1 + o * ODDS**has)) - SHARE),
        )
        labels = {
            t: int(rng.random() < 1 - 1 / (1 + odds * ODDS**own))
            for t, own in zip(tunes, has, strict=True)
        }
        found = ryans.mixed([meaningless.flat("dealt", labels)], seed=seed, **NO_RIVALS)
        forms = [own.motif for f in found for own in (f, f.sharper) if own]
        itself += motif in forms
        alike += any(np.corrcoef(has, having(own))[0, 1] >= 0.7 for own in forms)
    print(
        f"In {RUNS} trials, the motif is listed {itself} times; it or one of nearly the same tunes, {alike}"
    )


def lacking():
    for name in ("ryans", "essen"):
        kb, rng = demo(name), random.Random(0)
        tunes = rng.sample(
            sorted(meaningless.Relabelled(kb).workspace.dimension("genre").members), RUNS
        )
        said = sum(
            any(m.kind == "lacking" for m in tunesift.motifs(kb, tune).motifs) for tune in tunes
        )
        print(f"{name}: {said} of {RUNS} tunes are said to lack something", flush=True)


if __name__ == "__main__":
    {own.__name__: own for own in (null, planted, lacking)}[sys.argv[1]]()
