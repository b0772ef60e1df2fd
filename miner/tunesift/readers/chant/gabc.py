"""GABC, the notation of Gregorio: a header, then syllables with their notes in brackets."""

import re
import unicodedata
from functools import lru_cache
from itertools import islice

from tunesift.errors import InputError
from tunesift.model.melody.lyrics import NEUME, SYLLABLE, WITHIN, WORD
from tunesift.model.melody.pitch import natural_pitch
from tunesift.model.tune import Tune
from tunesift.readers.chant.notes import DIFFERENTIA, ChantNotes, is_psalm_ending
from tunesift.readers.reading import Reading, ReadOptions, collect_fields
from tunesift.readers.score import refuse_if_too_long
from tunesift.readers.text import split_lines
from tunesift.readers.underlay import NOT_SUNG, syllable

_FIELD = re.compile(r"\s*([\w-]+)\s*:(.*)")
_FIELD_NAMES = {"name": "title", "author": "artist"}
_COMMENT = re.compile(r"(?<![$\\])%.*")
_VERBATIM = re.compile(r"<v>.{0,500}?</v>|<alt>.{0,500}?</alt>|\$[()]", re.DOTALL)
_SYLLABLE = re.compile(r"([^()]*+)\(([^()]*+)\)")
_SIGN = re.compile(
    r"\[[^\[\]]*\]|(?P<clef>[cf]b?[1-5])(?:@[cf]b?[1-5])?"
    r"|(?P<altered>[a-npA-NP])(?P<alteration>[xyXY#])|[a-npA-NP]\+"
    r"|(?P<note>[a-npA-NP])(?P<again>vv+|ss+)?"
    r"|(?P<line>::|[:;,^])|/[!0]|!\s*|(?P<gap>[/\s`zZ])"
)
_PLACES = {letter: place for place, letter in enumerate("abcdefghijklmnp")}
_CLEF_STEPS = {"c": 42, "f": 38}  # C5 and F4, as editions in modern notation have them.
_B = 6
_ALTERATIONS = {"x": -1, "y": 0, "#": 1}
_LINES = {"::": "double", ":": "", ";": "short", ",": "tick", "^": "tick"}
_RUBRIC = re.compile(
    r"<i>[^<>]*[.:]</i>(?=\s)"
    r"|<i>\W*(?:i+j\.?|bis\.?|Ps\.|T\. ?P\.|V\.|R\.|Cant\.)\W*</i>|<sp>[VRA]/</sp>\.?|[℣℟]\.?"
    r"|^\s*(?:Ps|[VR]/?)\.(?= )|\[[^\[\]]*\]|<sp>[*+]</sp>|[*†+{}$]"
)
_LIGATURES = {
    "ae": "æ",
    "oe": "œ",
    "'ae": "ǽ",
    "'æ": "ǽ",
    "'oe": "œ́",
    "'œ": "œ́",
    "AE": "Æ",
    "OE": "Œ",
}
_ENDINGS = 12  # That an antiphon may offer to choose from.
_PSALM = re.compile(r"\bPs\.")


def read_gabc(data: bytes, options: ReadOptions) -> Reading:
    reading, lines = Reading(source="GABC"), split_lines(options.decode(data))
    ends = [n for n, line in enumerate(lines) if line.strip() == "%%" or line.endswith(";%%")]
    first = ends[-1] + 1 if ends else 0
    fields = _header(lines[:first])
    body = "\n".join(_COMMENT.sub("", line) for line in lines[first:])
    body = _VERBATIM.sub(lambda own: "\n" * own[0].count("\n"), body)
    refuse_if_too_long(body.count("(") // 2)
    if stray := re.search(r"\((?=[^()]*+(?:\(|\Z))", body):
        line = first + 1 + body.count("\n", 0, stray.start())
        raise InputError("a bracket of notes is never closed", line=line)
    score = _Score(2 if ("nabc-lines", "2") in fields else 1)
    for found in _SYLLABLE.finditer(body[: body.rfind(")") + 1]):
        try:
            score.add(found[1], found[2])
        except InputError as error:
            line = first + 1 + body.count("\n", 0, found.start(2))
            raise InputError(error.message, line=line) from None
    endings = [*map(score.notes.cut_differentia, islice(iter(score.differentia, None), _ENDINGS))]
    fields += [(DIFFERENTIA, own) for own in reversed(endings)]
    header, final = collect_fields(fields), min(score.psalm or 0, len(score.notes.pitches)) - 1
    reading.tunes.append(Tune(header.get("title", ("",))[0], score.notes.melody("", final), header))
    return reading


def _header(lines: list[str]) -> list[tuple[str, str]]:
    fields: list[tuple[str, list[str]]] = []
    for line in (own.removesuffix("%%").strip() for own in lines if not own.startswith("%")):
        is_open = fields and not fields[-1][1][-1].endswith(";")
        if (found := _FIELD.match(line)) and not (is_open and found[1][0].isupper()):
            fields.append((found[1].lower(), [found[2].strip()]))
        elif is_open:
            fields[-1][1].append(line)
    return [(_FIELD_NAMES.get(name, name), " ".join(own).rstrip("; ")) for name, own in fields]


@lru_cache(maxsize=8192)
def _sung(text: str) -> str:
    """A syllable without its rubrics and markup."""
    text = re.sub(
        "<sp>([^<>]*)</sp>", lambda own: _LIGATURES.get(own[1], ""), _RUBRIC.sub("", text)
    )
    own = syllable(unicodedata.normalize("NFC", re.sub(r"</?\w+(?::[\d.]+)?/?>", "", text)))
    return "" if own == NOT_SUNG else own.rstrip("-")


class _Score:
    """Reads syllables in turn. `psalm` is the note at which a psalm verse begins, if one does."""

    def __init__(self, neume_lines: int) -> None:
        self.notes, self.psalm = ChantNotes(), 0
        self._neume_lines = neume_lines
        self._bottom: int | None = None  # The step of the letter a.
        self._octave = self._signature = 0
        self._altered: dict[int, int] = {}
        self._begins_word = True
        self._euouae: int | None = None

    def add(self, text: str, signs: str) -> None:
        notes = self.notes
        if text[:1].isspace():
            self._begins_word = True
            self._altered.clear()
        if "." in text and not self.psalm and _PSALM.search(text):
            self.psalm = len(notes.pitches)
        if "<eu>" in text:
            self._euouae = len(notes.pitches)
        words, first = _sung(text), len(notes.pitches)
        boundary = (WORD if self._begins_word else SYLLABLE) if words else NEUME
        if "|" in signs:  # Neumes with no staff stand between the bars.
            signs = "".join(signs.split("|")[:: self._neume_lines + 1])
        for sign in _SIGN.finditer(signs):
            if letter := sign["note"]:
                step = self._step(letter)
                usual = self._signature if step % 7 == _B else 0
                for _ in (sign["again"] or " ")[:3]:
                    notes.pitches.append(natural_pitch(step) + self._altered.get(step, usual))
                    notes.steps.append(step)
                    notes.boundaries.append(boundary)
                    boundary = WITHIN
            elif sign["gap"]:
                boundary = max(boundary, NEUME)
            elif sign["line"]:
                notes.lines[len(notes.pitches)] = _LINES[sign["line"]]
                boundary = max(boundary, NEUME)
                self._altered.clear()
            elif sign["altered"]:
                self._altered[self._step(sign["altered"])] = _ALTERATIONS[
                    sign["alteration"].lower()
                ]
            elif clef := sign["clef"]:
                self._set_clef(clef)
        if words and len(notes.pitches) > first:
            notes.syllables[first], self._begins_word = words, False
        self._begins_word |= bool(words) and text[-1].isspace()
        refuse_if_too_long(len(notes.pitches))

    def _set_clef(self, clef: str) -> None:
        if self._bottom is None and clef[0] + clef[-1] == "c1":
            self._octave = -7  # All its notes lie above the clef.
        self._bottom = _CLEF_STEPS[clef[0]] + self._octave - 1 - 2 * int(clef[-1])
        self._signature = -1 if "b" in clef else 0
        self._altered.clear()

    def _step(self, letter: str) -> int:
        if self._bottom is None:
            raise InputError("a note comes before any clef; begin with one, such as (c4)")
        return self._bottom + _PLACES[letter.lower()]

    def differentia(self) -> int | None:
        """The first note of a closing E u o u a e, or of those words in full after a double bar."""
        starts = [*self.notes.syllables][-6:]
        letters = "".join(map(self.notes.syllables.__getitem__, starts))
        if is_psalm_ending(letters) and (
            "rum" not in letters.lower() or self.notes.lines.get(starts[0]) == "double"
        ):
            self._euouae = None
            return starts[0] or None
        marked, self._euouae = self._euouae, None
        return marked if marked and starts and starts[0] <= marked else None
