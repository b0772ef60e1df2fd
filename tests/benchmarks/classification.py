"""`classify --evaluate` on the five largest genres, beside a baseline. Takes the data folder."""

import sys
import tempfile
from pathlib import Path

import tunesift
from support import experiments

with tempfile.TemporaryDirectory() as folder:
    ceol_rince = Path(folder, "ceol-rince.ttl")
    tunesift.add(ceol_rince, Path(sys.argv[1], "tunes", "ceol-rince", "tunes.abc"))
    for name in ("ryans", "ceol-rince", "essen"):
        kb = (
            ceol_rince
            if name == "ceol-rince"
            else tunesift.demo(name, out=Path(folder, name), report=False).kb
        )
        full, bare = (
            tunesift.evaluate_classifier(kb, largest=5, metre=metre) for metre in (True, False)
        )
        print(
            f"{name}, {full.tested} tunes: {full.accuracy:.1%}, without metre {bare.accuracy:.1%},",
            f"baseline {experiments.baseline_accuracy(kb, full.folds, 5):.1%}, largest class {full.baseline:.1%}",
            flush=True,
        )
