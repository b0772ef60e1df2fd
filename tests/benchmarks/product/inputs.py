"""The collections that are timed. Each function is given a folder to write to, and that of the real ones."""

import random
import shutil
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

import tunesift
from tunesift.readers.labels import tune_paths
from tunesift.tasks.demo import corpus_folder

TAXONOMIES = Path(__file__).parents[3] / "ontology" / "taxonomies"


class Collection(NamedTuple):
    """`keywords` are those of `add`, and `by` those of an analysis. A correction gives the `label`."""

    path: Path
    label: str
    keywords: dict = {}  # noqa: RUF012
    by: dict = {}  # noqa: RUF012
    is_sound: bool = False


def small(folder, _):
    folder.mkdir()
    for file in sorted(corpus_folder("ryansMammoth").glob("*.abc"))[::5][:200]:
        shutil.copy(file, folder)
    return Collection(folder, "Strathspey")


def essen(*_):
    taxonomy = {name: str(TAXONOMIES / f"essen-{name}.txt") for name in ("genre", "place")}
    return Collection(corpus_folder("essenFolksong"), "Tanz", {"taxonomy": taxonomy})


def sampled(count, folder, _):
    write_sampled(folder, count)
    return Collection(folder, "Tanz")


def chant(_, data):
    return Collection(data / "tunes/cantus/antiphons.csv", "3", by={"by": "mode"})


def makam(_, data):
    return Collection(data / "tunes/symbtr/txt", "rast", by={"by": "makam"})


def musicxml(_, data):
    return Collection(data / "tunes/lieder", "3/4", {"label": "metre"}, {"by": "metre"})


def midi(_, data):
    folder = data / "tunes/ceol-rince"
    return Collection(folder / "midi", "hornpipe", {"labels": folder / "midi-labels.csv"})


def recordings(_, data):
    folder = data / "audio/dortmund"
    return Collection(folder, "", {"labels": folder / "labels.csv"}, {"by": "genre"}, is_sound=True)


def write_sampled(folder, count):
    """Tunes drawn from a second-order Markov chain for each of Essen's 12 commonest genres.
    Each is from one of 2,000 places in 40 regions, with sizes that fall off as in Essen."""
    by_genre = defaultdict(list)
    for tune in tunesift.notes(corpus_folder("essenFolksong")).tunes:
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
    places = [f"Region {n % 40}, Place {n}" for n in range(2000)]
    drawn = iter(places + chance.choices(places, [1 / n for n in range(1, 2001)], k=count))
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
                f"X:{number}\nT:Tune {book}.{number}\nR:{genre}\nO:{next(drawn)}\nM:none\nL:1/16\nK:C\n{bars}|\n"
            )
        (folder / f"book{book}.abc").write_text("\n".join(texts))


INPUTS = {
    "200": small,
    "essen": essen,
    **{str(count): partial(sampled, count) for count in (10_000, 100_000)},
    **{own.__name__: own for own in (chant, makam, musicxml, midi, recordings)},
}
