"""What each accidental does, in semitones, under its MusicXML name and its SMuFL name."""

import re
from fractions import Fraction

_HALF = Fraction(1, 2)
_COMMA = Fraction(12, 53)  # The unit of Turkish theory.

_ACCIDENTALS: tuple[tuple[str, str, Fraction | int], ...] = (
    ("natural", "Natural", 0),
    ("sharp", "Sharp", 1),
    ("flat", "Flat", -1),
    ("double-sharp", "DoubleSharp", 2),
    ("sharp-sharp", "SharpSharp", 2),
    ("flat-flat", "DoubleFlat", -2),
    ("double-flat", "DoubleFlat", -2),  # Not in the standard, but written.
    ("natural-sharp", "NaturalSharp", 1),
    ("natural-flat", "NaturalFlat", -1),
    ("triple-sharp", "TripleSharp", 3),
    ("triple-flat", "TripleFlat", -3),
    ("quarter-sharp", "QuarterToneSharpStein", _HALF),
    ("quarter-flat", "QuarterToneFlatStein", -_HALF),
    ("three-quarters-sharp", "ThreeQuarterTonesSharpStein", 3 * _HALF),
    ("three-quarters-flat", "ThreeQuarterTonesFlatZimmermann", -3 * _HALF),
    ("sharp-down", "QuarterToneSharpArrowDown", _HALF),
    ("sharp-up", "ThreeQuarterTonesSharpArrowUp", 3 * _HALF),
    ("natural-down", "QuarterToneFlatNaturalArrowDown", -_HALF),
    ("natural-up", "QuarterToneSharpNaturalArrowUp", _HALF),
    ("flat-down", "ThreeQuarterTonesFlatArrowDown", -3 * _HALF),
    ("flat-up", "QuarterToneFlatArrowUp", -_HALF),
    ("double-sharp-down", "ThreeQuarterTonesSharpArrowDown", 3 * _HALF),
    ("double-sharp-up", "FiveQuarterTonesSharpArrowUp", 5 * _HALF),
    ("flat-flat-down", "FiveQuarterTonesFlatArrowDown", -5 * _HALF),
    ("flat-flat-up", "ThreeQuarterTonesFlatArrowUp", -3 * _HALF),
    ("arrow-down", "ArrowDown", -_HALF),
    ("arrow-up", "ArrowUp", _HALF),
    ("sori", "Sori", _HALF),
    ("koron", "Koron", -_HALF),
    ("slash-quarter-sharp", "KucukMucennebSharp", 5 * _COMMA),
    ("slash-flat", "BakiyeFlat", -4 * _COMMA),
    ("sharp-4", "BakiyeSharp", 4 * _COMMA),
    ("flat-5", "KucukMucennebFlat", -5 * _COMMA),
    ("sharp-5", "5CommaSharp", 5 * _COMMA),
    ("flat-4", "4CommaFlat", -4 * _COMMA),
    ("slash-sharp", "BuyukMucennebSharp", 8 * _COMMA),
    ("double-slash-flat", "BuyukMucennebFlat", -8 * _COMMA),
    ("sharp-1", "KomaSharp", _COMMA),
    ("flat-1", "KomaFlat", -_COMMA),
    *((f"sharp-{commas}", f"{commas}CommaSharp", commas * _COMMA) for commas in (1, 2, 3)),
    *((f"flat-{commas}", f"{commas}CommaFlat", -commas * _COMMA) for commas in (1, 2, 3)),
)
_SEMITONES = {
    name: Fraction(semitones)
    for plain, glyph, semitones in _ACCIDENTALS
    for name in (plain, f"accidental{glyph}")
}
# In Helmholtz-Ellis notation, each arrow adds a syntonic comma.
_ARROWED = re.compile(r"(\w+?)(One|Two|Three)Arrows?(Up|Down)")
_SYNTONIC_COMMA = Fraction(215, 1000)


def semitones_of(accidental: str) -> Fraction | None:
    arrowed = _ARROWED.fullmatch(accidental[:60])
    if arrowed and arrowed[1] in _SEMITONES:
        arrows = ("One", "Two", "Three").index(arrowed[2]) + 1
        return _SEMITONES[arrowed[1]] + _SYNTONIC_COMMA * arrows * (1 if arrowed[3] == "Up" else -1)
    return _SEMITONES.get(accidental)
