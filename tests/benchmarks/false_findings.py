"""How often mining finds something when the labels are shuffled, and so mean nothing."""

import random
import tempfile
from dataclasses import replace
from statistics import mean

import tunesift
from tunesift.music.finding import Settings
from tunesift.music.viewpoints import DEFAULT_VIEWPOINTS, viewpoint_named
from tunesift.patterns.mining import mine_dimension
from tunesift.tasks.workspace import Workspace

SHUFFLES = 100

with tempfile.TemporaryDirectory() as folder:
    workspace = Workspace.for_reading(tunesift.demo(out=folder, report=False).kb)
genres = workspace.dimension("genre")
rng = random.Random(2013)
label_sets = list(genres.members.values())
shuffled = [
    replace(
        genres,
        members=dict(zip(genres.members, rng.sample(label_sets, len(label_sets)), strict=True)),
    )
    for _ in range(SHUFFLES)
]
for settings in (Settings(), Settings(correction="none", alpha=0.01)):
    found = {}
    for view in map(viewpoint_named, DEFAULT_VIEWPOINTS):
        features = {tune: view.features(workspace.tunes[tune].melody) for tune in genres.members}
        found[view.name] = [
            len(mine_dimension(d, view.name, features, settings).findings) for d in shuffled
        ]
    found["either"] = [sum(counts) for counts in zip(*found.values(), strict=True)]
    for name, counts in found.items():
        print(
            f"{settings.correction}, {name}: {sum(map(bool, counts))} of {SHUFFLES} runs, {mean(counts):.2f} findings a run"
        )
