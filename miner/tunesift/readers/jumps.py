"""Da capo, dal segno, fine and coda: reading them from words, and playing them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from tunesift.readers.repeats import play_repeats
from tunesift.readers.score import Bar

SEGNO, CODA, TO_CODA, FINE = "segno", "coda", "tocoda", "fine"
DA_CAPO, DAL_SEGNO = "dacapo", "dalsegno"
# What a jump asks for. They tell when its goal is missing.
AL_FINE, AL_CODA = "alfine", "alcoda"
# A sign that follows a note of its bar stands for the bar's end.
SEGNO_AFTER, CODA_AFTER = "segno-after", "coda-after"
# On a bar's last note or its bar line. Older prints end a da capo so, in place of a Fine.
FERMATA = "fermata"

_SIGN = r"(?:𝄌|⊕|\ue048|\ue049)"
_WORDS = {
    DA_CAPO: r"(?:^|\W)(?:d\. ?c\b|da ?capo\b|d ?c(?= al\b))|𝄊|\ue046",
    DAL_SEGNO: r"(?:^|\W)(?:d\. ?s\b|dal ?segno\b|d ?s(?= al\b))|^al segno\b|𝄉|\ue045",
    AL_FINE: r"\bal fine\b",
    AL_CODA: rf"\b(?:al|alla|poi(?: la)?) ?(?:coda\b|{_SIGN})",
    TO_CODA: rf"^(?:to|go to|da) ?(?:coda\b|{_SIGN})",
    FINE: r"^(?:(?:il )?fine|fin|ende?)$",
    CODA: rf"^(?:{_SIGN} ?)?(?:coda)?(?: ?{_SIGN})?$",
    SEGNO: r"^(?:𝄋|\ue047|segno|sign)$",
}


def marks_in(text: str) -> frozenset[str]:
    """Those that a direction such as `D.S. al Coda` gives."""
    bare = " ".join(text[:200].split()).strip(" .!()[]<>*")
    plain = {"DC": "d.c", "DS": "d.s"}.get(bare) or bare.casefold()
    found = {mark for mark, words in _WORDS.items() if plain and re.search(words, plain)}
    if found & {DA_CAPO, DAL_SEGNO}:
        return frozenset(found - {TO_CODA})
    # On its own, "al Coda" is the place to leave.
    return frozenset(found - {AL_FINE, AL_CODA} | ({TO_CODA} if AL_CODA in found else set()))


def placed(marks: Iterable[str], *, is_after_a_note: bool) -> frozenset[str]:
    late = {SEGNO: SEGNO_AFTER, CODA: CODA_AFTER} if is_after_a_note else {}
    return frozenset(late.get(mark, mark) for mark in marks)


class _UnclearError(Exception):
    pass


def play_repeats_and_jumps(bars: Sequence[Bar], warn: Callable[[str], None]) -> list[Bar]:
    """Also follow a da capo or dal segno, to the fine or the coda, with no repeats on the way.

    One that can be played in more than one way is not played, and `warn` is told why.
    """
    played = play_repeats(bars)
    if not any(bar.marks for bar in bars):
        return played
    try:
        return _with_jump(bars, played)
    except _UnclearError as error:
        warn(f"a da capo or dal segno is not played, since {error}")
        return played


def _places(bars: Sequence[Bar]) -> dict[str, list[int]]:
    """Each mark's bar lines, counted so that line n comes before bar n."""
    lines: dict[str, dict[int, None]] = defaultdict(dict)
    line = 0
    for index, bar in enumerate(bars):
        before, line = line, index + 1 if bar.events else line
        for mark in bar.marks:
            lines[mark.removesuffix("-after")][before if mark in (SEGNO, CODA) else line] = None
    return defaultdict(list, {mark: sorted(own) for mark, own in lines.items()})


def _ends_section(bars: Sequence[Bar], line: int) -> bool:
    bar = bars[line - 1]
    if bar.passes or bar.closes_section or bar.line in ("double", "final", "thick"):
        return True
    return line < len(bars) and bars[line].opens_repeat


def _with_jump(bars: Sequence[Bar], played: list[Bar]) -> list[Bar]:
    at = _places(bars)
    pauses = [line for line in at[FERMATA] if line and _ends_section(bars, line)]
    if not (at[DA_CAPO] or at[DAL_SEGNO]) and len(at[SEGNO]) == 2:
        # In older prints a second segno, at the very end, sends the player back to the first.
        first, last = at[SEGNO]
        is_at_end = not any(bar.events for bar in bars[last:])
        if is_at_end and any(first < line < last for line in at[FINE] or pauses):
            at[DAL_SEGNO] = [last]
    jumps = sorted({*at[DA_CAPO], *at[DAL_SEGNO]})
    if not jumps:
        if at[SEGNO][1:]:
            raise _UnclearError("there are several segno signs and no D.S.")
        return played
    if jumps[1:]:
        raise _UnclearError("there are several")
    jump, segnos = jumps[0], [line for line in at[SEGNO] if line < jumps[0]]
    if not at[DA_CAPO] and len(segnos) != 1:
        raise _UnclearError("there are several segno signs" if segnos else "there is no segno")
    start = 0 if at[DA_CAPO] and not (at[DAL_SEGNO] and segnos) else segnos[0]
    pauses = [line for line in pauses if start < line < jump]
    if pauses and not (at[FINE] or at[CODA] or at[TO_CODA]):
        # Each ending of one repeat may have its own.
        if any(not bars[line - 1].endings for line in pauses[1:]):
            raise _UnclearError("there are several fermatas at which it may end")
        at[FINE] = pauses
    stop, coda = _way_out(at, start, jump, len(bars))
    played = played if coda is None else play_repeats(bars[:jump])
    places = {id(bar): index for index, bar in enumerate(bars)}
    order = [places[id(bar)] for bar in played]
    if jump - 1 not in order:
        raise _UnclearError("its bar is never reached")
    # The second time, only the last pass through each repeat is played.
    last_pass = [len(bars)]
    for index in reversed(order):
        if index < last_pass[-1]:
            last_pass.append(index)
    again = [index for index in reversed(last_pass[1:]) if index >= start]
    ends = [line for line in stop if line - 1 in again] or stop[:1] or [len(bars)]
    first_time = played[: len(order) - order[::-1].index(jump - 1)]
    rest = [] if coda is None else play_repeats(bars[coda:])
    return first_time + [bars[index] for index in again if index < ends[0]] + rest


def _way_out(
    at: dict[str, list[int]], start: int, jump: int, count: int
) -> tuple[list[int], int | None]:
    """The lines at which the second time may end, and the coda's if one follows."""
    fines = [line for line in at[FINE] if start < line <= jump]
    leaving = [line for line in at[TO_CODA] if start < line <= jump]
    leaving = leaving or [line for line in at[CODA] if start < line < jump]
    codas = [line for line in at[CODA] if jump <= line < count]
    if leaving and not (fines and not at[AL_CODA]):
        if jump == count:
            raise _UnclearError("no coda follows it")
        return leaving, min(codas, default=jump)
    if at[AL_CODA] and not codas:
        raise _UnclearError("there is no coda sign")
    if at[AL_FINE] and not at[FINE]:
        raise _UnclearError("there is no Fine")
    return fines or [line for line in at[FINE] if line > jump], None
