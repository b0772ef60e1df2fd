"""A `**kern` staff, and the interpretations that set it."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import MODES, Key, fifths_of
from tunesift.readers.score import Bar, Voice, checked_metre, checked_tempo, clef_name

_METRE = re.compile(r"\*M(\d{1,3}(?:\+\d{1,3})*)/(\d{1,3})", re.ASCII)
_TONIC = re.compile(r"\*([A-Ga-g])([#-]?):([a-z]*)")
_DRUM = re.compile(r"\*(clefX|I(drum|bdrum|sdrum|tambn|cymb|perc)|ICperc)")
_TEMPO = re.compile(r"\*MM(\d{1,4}(?:\.\d{1,4})?)", re.ASCII)
_CLEF = re.compile(r"\*clef([GFC])([v^]*)([1-5]?)")
# kern gives the sounding notes, so even octave lines and transpositions only say how to print them.
_OF_NO_BEARING = re.compile(
    r"\*(?:$|[-+^vx]$|[>I*?:]|thru|MM|X?(?:8va|8ba|15ma|15ba|coll8|Tr|[om]?(?:met|clef|k\[|M\d|I)"
    r"|[A-Ga-g?X][-#]?:|staff|part|group|system|stria|stem|tb|rscale|ped|tuplet|beamtup|brackettup"
    r"|tremolo|cue|lig|col|haup|neben|above|below|center|auto|flip|kcancel|acclev|head|vdummy"
    r"|LH|RH|[lr]h|solo|tutti|accomp|rep|grp|size|scale|shape|dot|edit|artic|cs|elision|bar|ij"
    r"|custos|rest|break|line|page|mensur|oldclef|slur|tie|hand|lyric|verse|pclef|free|strict))"
)
_MODE_WORDS = {name[:3]: name for name in MODES}


@dataclass(slots=True)
class Staff:
    voice: Voice = field(default_factory=lambda: Voice((), []))
    bar: Bar = field(default_factory=Bar)
    metre: Metre | None = None
    key: Key | None = None
    has_signature: bool = False


def set_staff(staff: Staff, token: str) -> bool:
    """Apply an interpretation to a staff, and tell whether it is a known one."""
    if metre := _METRE.match(token):
        beats, unit = sum(map(int, metre[1].split("+"))), int(metre[2])
        # A unit of 0 is a breve, and 00 a long.
        staff.metre = checked_metre(beats if unit else beats * 2 ** len(metre[2]), unit or 1)
    elif token in ("*met(c)", "*met(c|)") and staff.metre:
        staff.metre = checked_metre(*staff.metre, is_sign=True)
    elif tempo := _TEMPO.match(token):
        staff.bar.tempo = checked_tempo(Fraction(tempo[1]))
    elif clef := _CLEF.match(token):
        octaves = clef[2].count("^") - clef[2].count("v")
        staff.bar.clef = clef_name(clef[1], int(clef[3] or 0), octaves)
    elif token in ("*MX", "*M?"):
        staff.metre = None
    elif token.startswith("*k["):
        signature = max(-7, min(7, token.count("#") - token.count("-")))
        # A tonic that came before the first signature belongs with it; a later one is stale.
        is_same = staff.key and (not staff.has_signature or staff.key.signature == signature)
        staff.key = (
            staff.key._replace(signature=signature) if staff.key and is_same else Key(signature)
        )
        staff.has_signature = True
    elif named := _TONIC.match(token):
        tonic = fifths_of(named[1], {"#": 1, "-": -1, "": 0}[named[2]])
        mode = _MODE_WORDS.get(named[3][:3], "major" if named[1].isupper() else "minor")
        signature = (
            staff.key.signature if staff.key and staff.has_signature else tonic + MODES[mode]
        )
        staff.key = Key(signature, tonic, mode)
    elif _DRUM.match(token):
        staff.voice.is_drum = True
    elif re.match(r'\*I["a-z]', token) and len(staff.voice.names) < 4:
        staff.voice.names += (token[2:].lstrip('"'),)
    else:
        return bool(_OF_NO_BEARING.match(token))
    return True
