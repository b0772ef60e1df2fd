"""What is concluded of a recording within one artist's or genre's catalogue."""

from collections.abc import Iterable
from dataclasses import dataclass

GENUINE, ERROR, INTRO, MUSIC = "genuine", "error", "intro", "music"


@dataclass(frozen=True)
class Verdict:
    """`score` is 1 at the threshold, and 0 if the recording was not compared with its group.
    Only an outlier has a `category`. `resembles` is the other group that it is most like."""

    id: str
    file: str
    title: str
    group: str
    score: float = 0.0
    outlier: bool = False
    category: str | None = None
    reasons: tuple[str, ...] = ()
    resembles: str | None = None
    judged: bool = False
    complete: bool = False
    distinct: bool = False
    non_adherent: bool = False
    form: str = ""


def oddest_first(verdicts: Iterable[Verdict]) -> list[Verdict]:
    return sorted(verdicts, key=lambda verdict: (not verdict.outlier, -verdict.score))
