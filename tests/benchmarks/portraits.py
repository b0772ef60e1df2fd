"""How well portraits tell classes apart in tunes that they were not drawn from, and how steady they
are: portraits.py DATA [SPLITS]"""

import random
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import tunesift
from support.meaningless import Relabelled
from tunesift.model.melody.matcher import Matcher
from tunesift.patterns.kinship import counted_once

DATA, SPLITS = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10
NEARLY_THE_SAME = 0.8  # The share of the tunes that either of two entries marks, that both do.


def marked(collection, tunes, mark):
    if hasattr(mark, "steps"):
        return Matcher(tunes, collection.features).having([mark]).toarray()[0] > 0
    values = [collection.traits()[mark.trait].get(tune) for tune in tunes]
    if isinstance(mark.value, str):
        return np.array([value == mark.value for value in values])
    return (np.array(values, float) - mark.value) * (1 if mark.is_upwards else -1) >= 0


def measure(name, stored, labels, among=()):
    collection, rng = stored.workspace, random.Random(2013)
    genre, family = collection.dimension("genre"), counted_once(collection)
    numbers = {c.label: number for number, c in enumerate(genre.classes) if c.label in labels}
    kept = {n for n, c in enumerate(genre.classes) if c.label in (*labels, *among)}
    members = {t: own for t, own in genre.members.items() if not own.isdisjoint(kept)}
    tunes, held_out, stated, steady = sorted(members), [], [], []

    def portraits(some):
        drawn = stored.portraits([replace(genre, members=some)])
        return {p.class_label: p for p in drawn if p.class_label in labels}

    def columns(portrait):
        return [marked(collection, tunes, entry.mark) for entry in portrait.entries]

    whole = portraits(members)
    for _ in range(SPLITS):
        chosen = {own for own in sorted({*family.values()}) if rng.random() < 0.5}
        known = np.array([family[tune] in chosen for tune in tunes])
        for label, portrait in portraits({t: members[t] for t in np.array(tunes)[known]}).items():
            inside = np.array([numbers[label] in members[tune] for tune in tunes])
            has = np.column_stack(columns(portrait) or [np.zeros(len(tunes))])
            scores = LogisticRegression().fit(has[known], inside[known]).decision_function(has)
            held_out.append(roc_auc_score(inside[~known], scores[~known]))
            stated.append(portrait.auc or 0.5)
        changed = {
            tune: rng.choice([own for own in members.values() if own != members[tune]])
            for tune in rng.sample(tunes, 3)
        }
        for label, portrait in portraits(members | changed).items():
            steady += [
                any(
                    (old & new).sum() >= NEARLY_THE_SAME * (old | new).sum()
                    for new in columns(portrait)
                )
                for old in columns(whole[label])
            ]
    print(
        f"{name}: held-out AUC {mean(held_out):.3f}, stated {mean(stated):.3f}; after three changed "
        f"labels, {mean(steady):.0%} of {len(steady)} entries mark nearly the same tunes",
        flush=True,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        ryans = Relabelled(tunesift.demo(out=Path(folder, "ryans"), report=False).kb)
        tunesift.add(Path(folder, "ceol.ttl"), DATA / "tunes" / "ceol-rince" / "tunes.abc")
        ceol = Relabelled(Path(folder, "ceol.ttl"))
    measure(
        "Ryan's", ryans, [f"{name} family" for name in ("Reel", "Jig", "Hornpipe", "Strathspey")]
    )
    measure("Ryan's hornpipes against its reels", ryans, ["Hornpipe"], among=["Reel"])
    measure("Ceol Rince", ceol, ["reel", "jig", "hornpipe"])
