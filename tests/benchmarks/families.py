"""Families beside the Meertens Institute's, and searches for half-remembered fragments.

families.py DATA
"""

import os
import random
import sys
import tempfile
from pathlib import Path
from statistics import mean

import tunesift
from support.variants import remembered
from tunesift.tasks.demo import corpus_folder

TRIALS = 500


def against_experts(folder, kb):
    tunesift.add(kb, folder / "kern", labels=folder / "families.csv", label="family")
    result = tunesift.families(kb, compare="family")
    labels, nearest, precisions = {member.id: member.label for member in result}, [], []
    for tune in filter(labels.get, labels):
        ranked = [labels[m.id] == labels[tune] for m in tunesift.similar(kb, tune, top=len(labels))]
        ranks = [rank for rank, is_related in enumerate(ranked, 1) if is_related]
        nearest.append(ranked[0])
        precisions.append(mean(count / rank for count, rank in enumerate(ranks, 1)))
    print(f"Nearest in the family: {sum(nearest)} of {len(nearest)}")
    print(f"Mean average precision: {mean(precisions):.3f}", *result.agreement[1:5])


def fragments(kb):
    tunesift.add(kb, corpus_folder("essenFolksong"))
    family = {member.id: member.family or member.id for member in tunesift.families(kb)}
    rng, itself, related = random.Random(2013), 0, 0
    tunes = [tune for tune in tunesift.notes(kb).tunes if len(tune.melody) >= 16]
    for tune in rng.sample(tunes, TRIALS):
        hits = [hit.id for hit in tunesift.search(kb, remembered(tune.melody.pitches, rng), top=3)]
        itself += tune.id in hits
        related += family[tune.id] in map(family.get, hits)
    print(f"In the top three, of {TRIALS}: the song {itself}, it or its family {related}")


with tempfile.TemporaryDirectory() as scratch:
    os.environ["TUNESIFT_CACHE"] = f"{scratch}/cache"
    against_experts(Path(sys.argv[1], "tunes", "meertens"), Path(scratch, "meertens.ttl"))
    fragments(Path(scratch, "essen.ttl"))
