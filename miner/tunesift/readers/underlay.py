"""From the syllables under written notes to the words of a melody as it is played."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from tunesift.model.melody.lyrics import GOES_ON, SYLLABLE, UNSUNG, WITHIN, WORD, verse_text
from tunesift.model.melody.melody import Melody
from tunesift.readers.leading_voice import is_syllable
from tunesift.readers.reading import plain_line
from tunesift.readers.score import SUNG, Bar, Event, Syllables
from tunesift.support import limits

NOT_SUNG = "."  # In place of a syllable, it ends the one before.
Sung = tuple[int, int, Syllables]  # A note and its bar, both as played, and what stands under it.
_LONGEST_MELISMA = 48  # Notes. After more, the words have merely not been typed on.
_VERSE_NUMBER = re.compile(r"^\(?\d{1,2}[.)] ?(?=\D)")


def syllable(text: str, *, goes_on: bool = False) -> str:
    """A syllable as it is stored, with a hyphen if its word goes on. It is empty if the text only
    holds the syllable before."""
    text = plain_line(text[: limits.SYLLABLE_LENGTH].replace("~", " ").replace("*", ""))
    bare = _VERSE_NUMBER.sub("", text).strip("-_–—| ")
    if not any(map(str.isalpha, bare)):
        return bare and NOT_SUNG
    return bare + GOES_ON if goes_on or text.rstrip("_ ").endswith(GOES_ON) else bare


def sung(event: Event, syllables: Iterable[tuple[int, str]]) -> Event:
    """The event with these syllables under it too, each after its verse's number."""
    own = (*event[4], *(pair for pair in syllables if pair[1]))[: limits.VERSES]
    is_sung = any(is_syllable(text) for _, text in own)
    return event[0], event[1], event[2], event[3] | (SUNG if is_sung else 0), own


def with_underlay(melody: Melody, under: Sequence[Sung], played: Sequence[Bar]) -> Melody:
    """The melody with its words. Each pass of a repeat takes the next verse, if there is one."""
    texts: dict[int, list[str]] = defaultdict(list)
    in_bar: dict[int, set[int]] = defaultdict(set)
    turns = _turns(played)
    firsts = {bar.place: number for number, bar in reversed([*enumerate(played)])}
    for _, bar, syllables in under:
        for verse, text in (pair for pair in syllables if pair[1] != NOT_SUNG):
            in_bar[bar].add(verse)
            if firsts[played[bar].place] == bar:
                texts[verse].append(text)
    # Chords, dynamics and fingerings are typed as lyrics too.
    numbers = sorted(n for n, own in texts.items() if 2 * sum(map(is_syllable, own)) > len(own))
    if not (numbers := numbers[: limits.VERSES]):
        return melody
    lines: dict[int, list[str]] = defaultdict(lambda: [""] * len(melody))
    for note, bar, syllables in under:
        (turn, times), own = turns[bar], dict(reversed(syllables))
        verses: list[int | None] = [*numbers[turn::times]] or [None]
        if verses[0] not in in_bar[bar] | (in_bar[bar - 1] & in_bar[bar + 1]):
            present = [number for number in numbers if number in in_bar[bar]] or numbers
            verses = [present[turn % len(present)], *verses[1:]]
        for line, number in enumerate(verses):
            if number in own and not (line and number == verses[0]):
                lines[line][note] = _joined(lines[line][note], own[number])
    boundaries = _boundaries(melody, lines[0])
    verses_sung = ([own if own != NOT_SUNG else "" for own in lines[n]] for n in sorted(lines))
    return replace(
        melody,
        boundaries=boundaries,
        verses=tuple(map(tuple, verses_sung)),
        text="\n".join(verse_text(texts[number]) for number in numbers),
    )


def with_text(melody: Melody, lines: Iterable[str]) -> Melody:
    """The melody with words that stand under no note."""
    own = [*filter(None, map(plain_line, lines))]
    return replace(melody, text="\n".join([*melody.text.splitlines(), *own])) if own else melody


def _joined(first: str, second: str) -> str:
    """Two syllables on notes that are tied into one."""
    if not first or NOT_SUNG in (first, second):
        return first or second
    return (first[:-1] if first.endswith(GOES_ON) else f"{first} ") + second


def _turns(played: Sequence[Bar]) -> list[tuple[int, int]]:
    """For each bar, which of how many playings it is. An ending goes with the bar before it."""
    times, so_far, turns = (
        Counter(bar.place for bar in played),
        Counter[int](),
        list[tuple[int, int]](),
    )
    for bar in played:
        turns.append(turns[-1] if bar.endings and turns else (so_far[bar.place], times[bar.place]))
        so_far[bar.place] += 1
    return turns


def _boundaries(melody: Melody, syllables: Sequence[str]) -> tuple[int, ...]:
    found, goes_on, stop = list[int](), False, 0
    for text, onset, length in zip(syllables, melody.onsets, melody.lengths, strict=True):
        if text and text != NOT_SUNG:
            found.append(SYLLABLE if goes_on and found[-1] != UNSUNG else WORD)
            goes_on = text.endswith(GOES_ON)
        else:
            is_held = found and found[-1] != UNSUNG and not text and (goes_on or onset == stop)
            found.append(WITHIN if is_held else UNSUNG)
        stop = onset + length
    runs = ((own, len([*run])) for own, run in groupby(found))
    return tuple(
        UNSUNG if own == WITHIN and count > _LONGEST_MELISMA else own
        for own, count in runs
        for _ in range(count)
    )
