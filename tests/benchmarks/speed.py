"""Speed and memory, each beside a peer on the same data in the same run.

Name parts to run only those: reading, search, demo, growth, start, audio.
"""

import gc
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import tunesift
from support.running import COMMAND
from tunesift.kb import Snapshot
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.results.finding import Settings
from tunesift.patterns.mining.runs import mine_together
from tunesift.patterns.mining.searches import searches_of
from tunesift.readers.files import read_file
from tunesift.readers.labels import tune_paths
from tunesift.readers.reading import ReadOptions
from tunesift.tasks.demo import corpus_folder

ESSEN = sorted(corpus_folder("essenFolksong").glob("*.abc"))
scratch = tempfile.TemporaryDirectory()
FOLDER = Path(scratch.name)
os.environ["TUNESIFT_CACHE"] = str(FOLDER / "cache")


def timed(job, repeats=1):
    seconds = []
    for _ in range(repeats):
        gc.collect()
        start = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def command(*arguments):
    """Seconds, and the peak memory in GB of its largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


@cache
def music21_seconds():
    """For all of Essen, from a sample of single tunes."""
    from music21 import converter

    tunes = [
        "X:" + tune
        for file in ESSEN
        for tune in ("\n" + file.read_text("latin-1")).split("\nX:")[1:]
    ]
    sample = random.Random(0).sample(tunes, 200)
    converter.parse(sample[0], format="abc")
    return (
        timed(lambda: [converter.parse(tune, format="abc") for tune in sample])
        * len(tunes)
        / len(sample)
    )


@cache
def essen():
    return command("demo", "essen", "--no-report", "--out", FOLDER / "essen")


def reading():
    ours = timed(lambda: [len(read_file(file, ReadOptions()).tunes) for file in ESSEN], 2)
    print(
        f"Reading Essen on one core: {ours:.2f} s; music21 {music21_seconds():.0f} s, {music21_seconds() / ours:.0f} times as long"
    )


def demo():
    seconds, memory = essen()
    print(
        f"demo essen --no-report: {seconds:.1f} s, {memory:.2f} GB; {seconds / music21_seconds():.3f} of music21's reading"
    )


def search():
    from sklearn.feature_extraction.text import CountVectorizer

    essen()
    workspace = Snapshot(FOLDER / "essen" / "kb.ttl").workspace
    genres = workspace.dimension("genre")
    interval = viewpoint_named("interval")
    features = {t: workspace.features(interval)[t] for t in genres.members}
    counter = CountVectorizer(
        tokenizer=str.split, token_pattern=None, lowercase=False, ngram_range=(1, 8), binary=True
    )
    texts = list(map(" ".join, features.values()))
    peer = timed(lambda: counter.fit_transform(texts))
    for correction, alpha in (("none", 0.01), ("permutation", 0.05)):
        settings = Settings(correction=correction, alpha=alpha, max_length=8)
        (search,) = searches_of(workspace, [genres], [interval], settings)
        ours = timed(lambda search=search: mine_together([replace(search)]), 2)
        print(
            f"Search, correction {correction}: {ours:.2f} s; {ours / peer:.2f} of CountVectorizer's {peer:.2f} s"
        )


def write_sampled(folder, count):
    """Tunes drawn from a second-order Markov chain for each of Essen's 12 commonest genres."""
    by_genre = defaultdict(list)
    for tune in tunesift.notes(ESSEN).tunes:
        melody = tune.melody
        pitches = [min(max(step - melody.steps[-1] + 7, 0), 20) for step in melody.steps]
        tokens = [
            f"{'CDEFGAB'[p % 7]}{(',', '', chr(39))[p // 7]}{max(1, 4 * length // melody.ticks_per_quarter)}"
            for p, length in zip(pitches, melody.lengths, strict=True)
        ]
        by_genre[next(iter(tune_paths(tune, "genre", "genre")), ("",))[0]].append(tokens)
    by_genre.pop("")
    genres, chance = (
        sorted(by_genre, key=lambda genre: -len(by_genre[genre]))[:12],
        random.Random(0),
    )
    following = defaultdict(list)
    for genre in genres:
        for tokens in by_genre[genre]:
            for place, token in enumerate(tokens):
                following[genre, tokens[place - 2], tokens[place - 1]].append(token)
    folder.mkdir()
    for book in range(count // 500):
        texts = []
        for number, genre in enumerate(
            chance.choices(genres, [len(by_genre[g]) for g in genres], k=500), 1
        ):
            model = chance.choice(by_genre[genre])
            tokens = model[:2]
            while len(tokens) < len(model):
                tokens.append(chance.choice(following[genre, tokens[-2], tokens[-1]]))
            bars = "|".join(
                " ".join(tokens[start : start + 6]) for start in range(0, len(tokens), 6)
            )
            texts.append(
                f"X:{number}\nT:Tune {book}.{number}\nR:{genre}\nM:none\nL:1/16\nK:C\n{bars}|\n"
            )
        (folder / f"book{book}.abc").write_text("\n".join(texts))


def growth():
    totals = []
    for count in (10_000, 100_000):
        write_sampled(FOLDER / str(count), count)
        kb = FOLDER / f"{count}.ttl"
        (adding, first), (mining, second) = (
            command("add", kb, FOLDER / str(count)),
            command("mine", kb),
        )
        totals.append(adding + mining)
        print(
            f"{count:,} tunes: add {adding:.1f} s, mine {mining:.1f} s, {max(first, second):.2f} GB; {totals[-1] / totals[0]:.1f} times the first"
        )


def start():
    print(f"--help: {min(command('--help')[0] for _ in range(3)):.2f} s")
    print(f"demo, with its report: {command('demo', '--out', FOLDER / 'ryans')[0]:.1f} s")
    seconds = {
        name: command("query", FOLDER / "ryans" / "kb.ttl", name)[0]
        for name in (
            "antipatterns",
            "negative-rules",
            "exceptions",
            "class-counts",
            "tune-findings",
        )
    }
    print("Named queries:", ", ".join(f"{name} {time:.2f} s" for name, time in seconds.items()))


def audio():
    import soundfile

    from support.sounds import RATE, librosa_features, music
    from tunesift.audio.signal.frames import analyse_frames

    blocks = [10 * music("Reel", seed, 10) for seed in range(6)]
    ours, peer = (
        timed(lambda job=job: list(map(job, blocks)), 3)
        for job in (analyse_frames, librosa_features)
    )
    print(
        f"The paper's features of a minute: {ours:.3f} s; {ours / peer:.2f} of librosa's {peer:.2f} s"
    )
    with soundfile.SoundFile(FOLDER / "long.wav", "w", RATE, 1) as sound:
        for number in range(3 * 360):
            sound.write(np.asarray(blocks[number % 6]) / 10)
    print(
        "A three-hour file: {:.0f} s, {:.2f} GB".format(
            *command("add", FOLDER / "long.ttl", FOLDER / "long.wav")
        )
    )


for part in sys.argv[1:] or ("start", "reading", "demo", "search", "growth", "audio"):
    globals()[part]()
    sys.stdout.flush()
