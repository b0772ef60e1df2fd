"""Single features and the steps of a mixed pattern, as people type them."""

import re
from contextlib import suppress
from fractions import Fraction

from tunesift.errors import Message, UsageError
from tunesift.model.melody.steps import (
    ANY,
    Constraint,
    Step,
    is_matchable,
    step_of,
    widest_viewpoint,
)
from tunesift.model.melody.tuning import COMMAS, interval_name
from tunesift.model.melody.viewpoint import MIXED, Viewpoint
from tunesift.model.melody.viewpoints import VIEWPOINTS, viewpoint_named

_GAPS = (ANY, "?", "_", "any")
# The viewpoints whose features can be told by their look.
_BY_LOOK = ("interval", "contour", "step-leap", "duration-contour", "beat-strength", "phrase-place")
_STEP = re.compile(r"\([^()]*\)|\{[^{}]*\}|[^\s,;(){}]+")


def typed_feature(word: str, viewpoint: Viewpoint) -> str:
    """The usual spelling of a feature, or an empty text if the word is none."""
    spellings = [word.lower(), f"+{word.lower()}", word.upper()]
    if re.fullmatch(r"[+-]?\d{1,3}[cC]", word, re.ASCII) and viewpoint.bare_name == "interval":
        spellings.insert(0, interval_name(int(word[:-1]), COMMAS))
    if re.fullmatch(r"[+-]?[\d.:/]{1,20}", word, re.ASCII) and viewpoint.name != "metre":
        with suppress(ValueError, ZeroDivisionError):
            number = Fraction(word.replace(":", "/"))
            sign = "+" if number > 0 else ""
            ratio = f"{number.numerator}:{number.denominator}"
            spellings[:0] = [
                ratio,
                str(number),
                f"{sign}{number}",
                f"{float(number):.2f}".rstrip("0"),
            ]
    return next((text for text in spellings if re.fullmatch(viewpoint.form, text, re.ASCII)), "")


def no_feature(word: str, viewpoint: Viewpoint) -> UsageError:
    advice: str = Message(
        "write as in [+2,+1], [+2,*,-], [3:1,1:3], 'G4 A4 Bb4' or 'K:G GFGA', or name another "
        "{--viewpoint}"
    )
    if re.fullmatch(r"[\w#]+(\|[\w#]+)+", viewpoint.form):
        advice = f"choose from {viewpoint.form.replace('|', ', ')}"
    return UsageError(Message("{!r} is no feature of {}; {}", word, viewpoint.name, advice))


def typed_words(text: str) -> list[list[str]]:
    """The words of each step. Those of one step stand in brackets, or are joined by & or, where
    commas part the steps, each name their viewpoint."""
    if re.search(r",\s*,", text):
        raise UsageError("there is nothing between two commas; write a gap as *, as in [+2,*,-2]")
    text = re.sub(r"\s*([=&])\s*", r"\1", text)
    if "," in text:
        text = re.sub(r"(=[^\s,;]+)\s+(?=[\w-]+=)", r"\1&", text)
    return [re.findall(r"[^\s,;&(){}]+", step) for step in _STEP.findall(text)]


def looks_mixed(steps: list[list[str]]) -> bool:
    """Whether a step is a gap or names its viewpoint. ABC and kern have = and * too."""
    words = [word.lower() for step in steps for word in step]
    return any(word in _GAPS or re.match(r"[a-z][a-z_-]*[h-w][a-z_-]*=", word) for word in words)


def typed_steps(steps: list[list[str]], usual: Viewpoint) -> list[Step]:
    """The steps that these words mean. A word that names no viewpoint is of the `usual` one, unless
    it can only be of another."""
    parts, found = usual.parts or (usual,), []
    for words in steps:
        views = parts if len(words) == len(parts) else parts[:1] * len(words)
        own = (
            _constraint(*pair)
            for pair in zip(words, views, strict=True)
            if pair[0].lower() not in _GAPS
        )
        step = step_of(own, viewpoint_named(MIXED))
        if len({widest_viewpoint(name) for name, _ in step}) < len(step):
            raise UsageError(f"no note can be all of {' and '.join(words)}; part steps by commas")
        found.append(step)
    if not is_matchable(found, ""):
        raise UsageError(
            "a pattern is of single notes or of whole phrases, and not of both"
            if any(found)
            else "a pattern needs a step that is no gap, as in [+2,*,-2]"
        )
    return found


def _constraint(word: str, usual: Viewpoint) -> Constraint:
    name, sign, word = word.rpartition("=")
    if sign:
        views = [viewpoint_named(name)]
        if views[0].name not in VIEWPOINTS:
            raise UsageError("give each feature its own viewpoint, as in (interval=+2 duration=1)")
    elif ":" in word:
        views = [VIEWPOINTS["duration-ratio"]]
    else:
        is_signed = word[0] in "+-" and usual.name.startswith("duration")
        views = [*([] if is_signed else [usual]), *map(VIEWPOINTS.__getitem__, _BY_LOOK)]
        views = views[:1] if word[0].isalnum() and not word.isalpha() else views
    for view in views:
        if feature := typed_feature(word, view):
            return view.bare_name, feature
    raise no_feature(word, views[0])
