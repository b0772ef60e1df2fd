"""Our jobs beside the best programs that do them, or a part of them. prefixspan and pysubgroup must be installed."""

import gc
import random
import shutil
import time
from dataclasses import replace

import pandas
from music21 import converter
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.product.inputs import essen
from benchmarks.product.jobs import KB, chosen, costs
from benchmarks.product.results import Row
from support.sounds import librosa_features, music
from support.timing import Cost
from tunesift.audio.signal.frames import analyse_frames
from tunesift.kb import Snapshot
from tunesift.model.melody.mixed_space import least_support
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.questions.tunes import MotifQuestion
from tunesift.patterns.mining.runs import mine_together
from tunesift.patterns.mining.searches import searches_of
from tunesift.readers.files import read_file
from tunesift.readers.reading import ReadOptions

_SAMPLE = 400  # Of Essen's tunes, for music21.
_INTERVAL = viewpoint_named("interval")


def _cost(job, repeats=1):
    seconds = []
    for _ in range(repeats):
        gc.collect()
        start = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - start)
    return Cost(min(seconds))


def _row(collection, job, ours, theirs, peer):
    return Row(collection, "peers", job, "", ours, theirs, peer)


def _reading(side):
    files = sorted(essen().path.glob("*.abc"))
    tunes = [
        "X:" + tune
        for file in files
        for tune in ("\n" + file.read_text("latin-1")).split("\nX:")[1:]
    ]
    sample = random.Random(0).sample(tunes, _SAMPLE)
    converter.parse(sample[0], format="abc")
    peer = Cost(
        _cost(lambda: [converter.parse(own, format="abc") for own in sample]).seconds
        * len(tunes)
        / _SAMPLE
    )
    ours = _cost(lambda: [len(read_file(file, ReadOptions()).tunes) for file in files], 2)
    yield _row("essen", "reading, on one core", ours, peer, "music21")
    both = [costs(side, "command", job, 1)[0] for job in chosen(essen(), ["mine"])]
    ours = Cost(sum(own.seconds for own in both), max(own.gigabytes for own in both))
    yield _row("essen", "add and mine", ours, peer, "music21, only reading")


def _searching(side):
    collection = Snapshot(side.folder / KB)
    genres, features = collection.dimension("genre"), collection.features(_INTERVAL)
    texts = [" ".join(features[tune]) for tune in genres.members]
    counter = CountVectorizer(
        tokenizer=str.split, token_pattern=None, lowercase=False, ngram_range=(1, 8), binary=True
    )
    peer = _cost(lambda: counter.fit_transform(texts))
    for correction, alpha in (("none", 0.01), ("permutation", 0.05)):
        question = MotifQuestion(correction=correction, alpha=alpha, max_length=8)
        (search,) = searches_of(collection, [genres], [_INTERVAL], question)
        ours = _cost(lambda search=search: mine_together([replace(search)]), 2)
        yield _row(
            "essen",
            f"a search to length 8, correction {correction}",
            ours,
            peer,
            "CountVectorizer, only counting",
        )


def _conjunctions(side):
    import pysubgroup
    from prefixspan import PrefixSpan

    side.command("demo", "--no-report", "--out", "ryans")
    collection = Snapshot(shutil.copy(kb := side.folder / "ryans" / KB, side.folder / "ryans.ttl"))
    genre, features = collection.dimension("genre"), collection.features(_INTERVAL)
    tunes = sorted(genre.members)
    ours, least = side.command("mine", kb, "--viewpoint", "mixed"), least_support(len(tunes))
    peer = PrefixSpan([list(features[tune]) for tune in tunes])
    for peer.maxlen in (3, 4):  # A mixed motif has three features, and spans five notes.
        theirs = _cost(lambda: peer.frequent(least))
        yield _row(
            "ryans",
            "mine --viewpoint mixed",
            ours,
            theirs,
            f"prefixspan, only listing {peer.maxlen} intervals",
        )
    ours = side.command("traits", kb, "--class", "Reel family", "--combine", 3)
    frame = pandas.DataFrame(
        {name: [own.get(t) for t in tunes] for name, own in collection.traits().items()}
    )
    frame = frame.dropna(axis=1, how="all")
    frame["form"] = frame["form"].where(
        frame["form"].map(frame["form"].value_counts()) >= least, "other"
    )
    space = pysubgroup.create_selectors(frame, nbins=4, intervals_only=False)
    reels = [own.label for own in genre.classes].index("Reel family")
    frame["reel"] = [reels in genre.members[tune] for tune in tunes]
    task = pysubgroup.SubgroupDiscoveryTask(
        frame, pysubgroup.BinaryTarget("reel", True), space, qf=pysubgroup.WRAccQF(), depth=3
    )
    theirs = _cost(lambda: pysubgroup.SimpleDFS().execute(task, use_optimistic_estimates=False))
    yield _row("ryans", "traits --combine 3", ours, theirs, "pysubgroup, with no shuffles")


def _hearing(_):
    blocks = [10 * music("Reel", seed, 10) for seed in range(6)]
    both = (
        _cost(lambda job=job: list(map(job, blocks)), 3)
        for job in (analyse_frames, librosa_features)
    )
    yield _row("sound", "the paper's features of a minute", *both, "librosa")


def timed(side):
    for part in (_reading, _searching, _conjunctions, _hearing):
        yield from part(side)
