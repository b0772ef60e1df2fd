"""A trait's values, and ranges of them, in a musician's words."""

from typing import NamedTuple

from tunesift.model.melody.motif_words import degree_words
from tunesift.model.melody.traits import TRAITS, Value

# What a tune does that has a trait's numbers within a bound, such as "at most 12".
_CLAUSES = {
    "range": "spans {} semitones",
    "first-note": "starts {}% up its range",
    "last-note": "ends {}% up its range",
    "descent": "falls by {} semitones from first note to last",
    "pitch-classes": "has {} pitch classes",
    "repeats": "repeats the pitch in {}% of its intervals",
    "steps": "moves by step in {}% of its intervals",
    "leaps": "leaps in {}% of its intervals",
    "interval-size": "has a mean interval of {} semitones",
    "arch": "has an arch of {} semitones",
    "phrase-arch": "has phrases with an arch of {} semitones",
    "rhythmic-variety": "has {} bits of rhythmic variety",
    "rhythmic-contrast": "has a rhythmic contrast (nPVI) of {}",
    "syncopation": "has {}% of its notes syncopated",
    "metre-changes": "changes metre at {}% of its bar lines",
    "notes-per-syllable": "has {} notes to a syllable on average",
    "phrase-count": "has {} phrases",
    "phrase-length": "has {} notes in a phrase on average",
}
_EXTREMES = {
    "first-note ≤ 0": "starts on its lowest note",
    "first-note ≥ 1": "starts on its highest note",
    "last-note ≤ 0": "ends on its lowest note",
    "last-note ≥ 1": "ends on its highest note",
    "syncopation ≤ 0": "has no syncopation",
    "metre-changes ≤ 0": "keeps one metre",
}


def number_text(number: float) -> str:
    text = f"{number:.3g}" if abs(number) < 100 else f"{number:.1f}".removesuffix(".0")
    return text if text != "-0" else "0"


def _words(trait: str) -> tuple[str, ...]:
    return TRAITS[trait].words if trait in TRAITS else ()


def tendency_words(trait: str, *, is_higher: bool) -> str:
    """As in "narrower range"."""
    own = _words(trait)
    return own[not is_higher] if own else f"{'higher' if is_higher else 'lower'} {trait}"


def value_words(trait: str, value: float, *, with_unit: bool = True) -> str:
    """As in "17 semitones"."""
    form = (*_words(trait)[2:], "{}")[0]
    if "{}%" in form:
        return (form if with_unit else "{}%").format(number_text(round(100 * value, 1)))
    return (form if with_unit else "{}").format(number_text(value))


class TraitRange(NamedTuple):
    """One name of a trait, or its numbers from a `value` upwards or downwards."""

    trait: str
    value: Value
    is_upwards: bool = True

    @property
    def text(self) -> str:
        if isinstance(self.value, str):
            return self.value
        return f"{'≥' if self.is_upwards else '≤'} {self.value:.10g}"

    @property
    def name(self) -> str:
        return f"{self.trait} {self.text}"

    def holds(self, value: Value) -> bool:
        if isinstance(self.value, str) or isinstance(value, str):
            return value == self.value
        return value >= self.value if self.is_upwards else value <= self.value

    @property
    def clause(self) -> str:
        """As in "has at most 5 pitch classes"."""
        if isinstance(self.value, str):
            return self.habit()
        name = self.trait.replace("{", "{{").replace("}", "}}")
        form = _CLAUSES.get(self.trait, f"has {'an' if name[0] in 'aeio' else 'a'} {name} of {{}}")
        number = f"{self.value * (100 if '{}%' in form else 1):.10g}"
        return _EXTREMES.get(
            self.name, form.format(f"at {'least' if self.is_upwards else 'most'} {number}")
        )

    def as_record(self) -> dict[str, object]:
        relation = "=" if isinstance(self.value, str) else ">=" if self.is_upwards else "<="
        return {
            "trait": self.trait,
            "relation": relation,
            "value": self.value,
            "range": self.text,
            "words": self.clause,
        }

    def habit(self) -> str:
        """What a tune in it does, as in "has the form AABA" or "narrower range: 18 semitones or
        less"."""
        trait, value, own = self.trait, self.value, _words(self.trait)
        if isinstance(value, str):
            signed = degree_words(value) if trait == "last-degree" else value
            return own[0].format(signed) if own else f"has the {trait} {value}"
        bound = f"{value_words(trait, value)} or {'more' if self.is_upwards else 'less'}"
        return f"{tendency_words(trait, is_higher=self.is_upwards)}: {bound}"
