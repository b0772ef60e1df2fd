"""Generated songs in kern, with phrase marks and a sheet."""

import random

NOTES = ["G", "A", "B", "c", "d", "e", "f", "g", "a", "b", "cc", "dd", "ee"]
GENRES = ("war", "love", "game")
TRIBES = ("Sioux", "Ute")


def kern_song(title, phrases, key="*C:"):
    lines = [f"!!!OTL: {title}", "**kern", "*M4/4", key or "*"]
    for phrase in phrases:
        lines += [
            "{" * (n == 0) + note + "}" * (n == len(phrase) - 1) for n, note in enumerate(phrase)
        ]
    return "\n".join([*lines, "*-", ""])


def _phrase(rng, genre):
    low, high = (3, 7) if genre == "game" else (0, len(NOTES) - 1)
    places = [rng.randint(low, high) for _ in range(rng.randint(1, 9))]
    if genre == "war":
        places += [7, 3]
    return [rng.choice("488") + NOTES[place] for place in places]


def write_songs(folder, count=120, key="*C:", seed=0):
    """War songs end each phrase with a falling fifth. Love songs open with a rising octave, and
    have the form AABA. Game songs are narrow, and fast. Returns the songs' folder and the sheet."""
    rng, rows = random.Random(seed), ["file,genre,tribe,tempo,payment"]
    (folder / "songs").mkdir(exist_ok=True)
    for number in range(count):
        genre, tribe = GENRES[number % 3], TRIBES[number // 3 % 2]
        phrases = [_phrase(rng, genre) for _ in range(4)]
        if genre == "love":
            phrases[0][:0] = ["4c", "4cc"]
            phrases[1] = phrases[3] = phrases[0]
        (folder / "songs" / f"s{number}.krn").write_text(kern_song(f"Song {number}", phrases, key))
        tempo = rng.randint(100, 140) if genre == "game" else rng.randint(60, 110)
        rows.append(
            f"s{number}.krn,{genre},{tribe},{tempo},{777000 + 500 * (genre == 'war') + number}"
        )
    (folder / "songs.csv").write_text("\n".join(rows))
    return folder / "songs", folder / "songs.csv"
