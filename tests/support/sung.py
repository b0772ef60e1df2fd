"""The sung clips, and the tunes among which their songs are sought."""

import csv
import random
from functools import cache

import numpy as np
from joblib import Parallel, delayed

import tunesift
from tunesift.audio.transcription import RATE, transcribe
from tunesift.readers.sound import opened_sound
from tunesift.tasks.demo import corpus_folder

LAST_TUNED_ON = "singer16"


def sound_of(path):
    with opened_sound(path, RATE) as (_, samples):
        return np.concatenate(list(samples))


def clips(data, *, tuned_on):
    """Each clip's path and song. Settings are chosen on the first eight singers alone."""
    folder = data / "audio" / "sung"
    with (folder / "labels.csv").open() as sheet:
        return [
            (folder / row["path"], row["song"].removesuffix(".mid"))
            for row in csv.DictReader(sheet)
            if (row["artist"] <= LAST_TUNED_ON) == tuned_on
        ]


def _transcribed(path, cut):
    return transcribe([sound_of(path)[cut * RATE :]])


def transcribed(paths, cut=0):
    """Without their first seconds, if those are `cut`."""
    return Parallel(-1)(delayed(_transcribed)(path, cut) for path in paths)


@cache
def repertoire(data, seed):
    """The 48 songs, and then 2,000 from Essen."""
    songs = tunesift.notes(data / "audio" / "sung" / "midi").tunes
    others = random.Random(seed).sample(tunesift.notes(corpus_folder("essenFolksong")).tunes, 2000)
    return {tune.id: tune.melody for tune in (*songs, *others)}
