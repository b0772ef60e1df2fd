"""Generated tunes and their variants, and fragments as people remember them."""

import random

NOTES = ["C", "D", "E", "F", "G", "A", "B", "c", "d", "e", "f", "g"]


def walk(rng, count=48):
    places = [rng.randrange(len(NOTES))]
    while len(places) < count:
        if 0 <= (place := places[-1] + rng.choice([-3, -2, -1, -1, 0, 1, 1, 2, 3])) < len(NOTES):
            places.append(place)
    return places


def varied(rng, places, changes):
    places = list(places)
    for note in rng.sample(range(len(places)), changes):
        places[note] += 1 if places[note] < 6 else -1
    return places


def abc(title, places, *, metre="4/4", unit="1/8", bar=8, key="C", repeat=False):
    bars = "|".join(
        "".join(NOTES[p] for p in places[n : n + bar]) for n in range(0, len(places), bar)
    )
    music = f"|:{bars}:|" if repeat else f"{bars}|"
    return f"X:1\nT:{title}\nM:{metre}\nL:{unit}\nK:{key}\n{music}\n\n"


def book(seed=0, families=6, singles=30):
    """A family `f0` has `f0-0`, its near-copy `f0-1`, and the looser `f0-2` and `f0-3`."""
    rng, tunes = random.Random(seed), {}
    for family in range(families):
        original = walk(rng)
        for number, changes in enumerate((0, 2, 19, 19)):
            tunes[f"f{family}-{number}"] = varied(rng, original, changes)
    return tunes | {f"single{n}": walk(rng) for n in range(singles)}


def remembered(pitches, rng, size=16):
    """From anywhere and in another key, with one note dropped and one changed."""
    start, shift = rng.randrange(len(pitches) - size + 1), rng.randint(-6, 6)
    notes = [pitch + shift for pitch in pitches[start : start + size]]
    del notes[rng.randrange(size)]
    notes[rng.randrange(size - 1)] += rng.choice([-3, -2, -1, 1, 2, 3])
    return notes
