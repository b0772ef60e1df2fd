"""A GABC file's notes as the program gregorio reads them. Debian has it in texlive-binaries."""

import re
import subprocess

from tunesift.model.melody.lyrics import plain_words

SCALE = (0, 2, 4, 5, 7, 9, 11)
SIGNS = {"S_FLAT": -1, "S_NATURAL": 0, "S_SHARP": 1}
# To gregorio, these are a part of a syllable.
RUBRICS = re.compile(r"\\GreProtrusionFactor\{\w+\}|^\W*(?:\d+\.|i+j\.|Ps\.|T\.P\.|[VR]/\.?)+")
PARTS = re.compile(
    r"position +\d \((?P<position>\w+)|(?:initial_key|clef) +\d+ \((?P<clef>[cf]b?\d)"
    r"|\((?P<bar>GRE_BAR)\)|character +(?P<letter>\S)|(?P<flat>flatted_key +true)"
    r"|GRE_NOTE\)\s+pitch +(?P<pitch>\w)\s+shape +\d+ \((?P<shape>\w+)"
)


def notes_by_gregorio(file):
    """Each note's pitch, with the letters of the syllable that begins on it."""
    command = ["gregorio", "--stdin", "--stdout", "--output-format", "dump"]
    dump = subprocess.run(command, input=file.read_bytes(), capture_output=True, check=False)
    notes, altered, text, clef = [], {}, "", "c3"
    for part in PARTS.finditer(dump.stdout.decode()):
        if part["position"]:
            text = ""
        if (
            part["bar"]
            or part["clef"]
            or part["position"] in ("WORD_BEGINNING", "WORD_ONE_SYLLABLE")
        ):
            altered, clef = {}, part["clef"] or clef
        elif part["flat"]:
            clef = f"{clef[0]}b{clef[-1]}"
        elif part["letter"]:
            text += part["letter"]
        elif part["pitch"] and part["shape"] in SIGNS:
            altered[part["pitch"]] = SIGNS[part["shape"]]
        elif part["pitch"]:
            above_clef = "abcdefghijklmnp".index(part["pitch"]) - "abcdefghijklm".index(
                "dfhjl"[int(clef[-1]) - 1]
            )
            octave, degree = divmod(above_clef - 4 * (clef[0] == "f"), 7)
            sign = altered.get(part["pitch"], -("b" in clef and degree == 6))
            letters = "".join(plain_words(RUBRICS.sub("", text)))
            notes.append((72 + 12 * octave + SCALE[degree] + sign, letters))
            text = ""
    return notes
