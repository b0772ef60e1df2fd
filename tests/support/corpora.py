"""Small generated collections."""

import random

SCALE = "CDEFGABcdefgab"
GENRES = "Dance\n  Jig = double jig\n  Slide\n  Reel\n"


def abc_tune(number, notes, **header):
    fields = {"T": f"Tune {number}", "M": "4/4", "L": "1/8", **header}
    key = fields.pop("K", "C")
    lines = [f"{letter}:{text}" for letter, text in fields.items() if text]
    return "\n".join([f"X:{number}", *lines, f"K:{key}", notes, "", ""])


def walk(rng, length):
    """Notes that move by step or by a third."""
    place, notes = 6, []
    for _ in range(length):
        place = min(max(place + rng.choice([-2, -1, -1, 0, 1, 1, 2]), 0), len(SCALE) - 1)
        notes.append(SCALE[place])
    return notes


def write_small(folder):
    """Every reel but tune 41 has an octave leap, [+12]; of the other tunes only tune 1 has."""
    rng = random.Random(1)
    tunes = []
    for number, genre in enumerate(["jig"] * 20 + ["slide"] * 20 + ["reel"] * 30, 1):
        notes = walk(rng, 40)
        if (genre == "reel" and number != 41) or number == 1:
            notes[20:22] = [notes[19], notes[19] + "'"]
        place = "Ireland, Clare" if number % 2 else "Ireland, Kerry"
        metre = "4/4" if genre == "reel" else "6/8"
        tunes.append(abc_tune(number, " ".join(notes), R=genre, O=place, M=metre))
    (folder / "tunes.abc").write_text("".join(tunes))
    (folder / "genres.txt").write_text(GENRES)
    return folder / "tunes.abc"


def write_book(path, *tunes):
    """Each tune is its number, its title and its notes, and perhaps its genre."""
    path.parent.mkdir(parents=True, exist_ok=True)
    texts = (
        abc_tune(x, notes, T=title, R=genre[0] if genre else "jig")
        for x, title, notes, *genre in tunes
    )
    path.write_text("".join(texts), "utf-8")
    return path


def append_turtle(kb, text):
    """Edit a knowledge base as a user would in another program."""
    with kb.open("a", encoding="utf-8") as stream:
        stream.write(f"\n{text}\n")
