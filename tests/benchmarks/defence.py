"""The checks for confounders, and `suspects`, on Ryan's tunes with faults planted in them."""

import tempfile
from pathlib import Path

import tunesift
from support import experiments
from tunesift.tasks.demo import corpus_folder

tunes = tunesift.notes(corpus_folder("ryansMammoth")).tunes
with tempfile.TemporaryDirectory() as folder:
    for seed in range(5):

        def kb(name, collection, seed=seed):
            return experiments.stored(Path(folder, f"{name}{seed}.ttl"), collection)

        found = tunesift.mine(kb("cut", experiments.cut_fifth(tunes, seed)), by="genre").findings
        cut = [f for f in found if f.class_label == "cut" and f.kind == "antipattern"]
        copies = tunesift.mine(
            kb("copies", experiments.with_copies(tunes, seed)), by="genre"
        ).findings
        changed, wrong = experiments.mislabelled(tunes, seed)
        doubtful = kb("wrong", changed)
        caught = wrong & {suspect.id for suspect in tunesift.suspects(doubtful, top=30)}
        folds = tunesift.evaluate_classifier(doubtful).folds
        by_baseline = wrong & experiments.baseline_suspects(doubtful, folds, 30)
        print(
            f"seed {seed}: cut tunes, {sum(not f.caveats for f in cut)} of {len(cut)} antipatterns shown;",
            f"copies, {sum(not f.caveats for f in copies)} of {len(copies)} findings shown;",
            f"{len(caught)} of 30 wrong labels in the top 30 (baseline {len(by_baseline)})",
            flush=True,
        )
