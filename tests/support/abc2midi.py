"""abc2midi as an independent reading of ABC, with ornaments and accompaniment turned off."""

import re
import subprocess
from pathlib import Path

import mido

_KEPT = r'"[^"]*"|\[[A-Za-z]:[^\]]*\]'
_ORNAMENT = re.compile(rf"({_KEPT})|![^!|\s]*!|\{{[^}}]*\}}|[~TRMHPL.]")
_JUMP = re.compile(r'(\[[A-Za-z]:[^\]]*\])|"[^"]*"|![^!|\s]*!|S')


def tune_texts(path):
    """Each tune's text by the number of its first line."""
    lines = re.split(r"\r*\n|\r", Path(path).read_bytes().decode("latin-1"))
    starts = [index for index, line in enumerate(lines) if line.startswith("X:")]
    stops = [*starts[1:], len(lines)]
    return {a + 1: "\n".join(lines[a:b]) for a, b in zip(starts, stops, strict=True)}


def without_ornaments(text):
    lines = []
    in_body = False
    for line in text.split("\n"):
        is_field = re.match(r"[A-Za-z]:(?![|:])|%", line)
        if in_body and not is_field:
            line = _ORNAMENT.sub(lambda match: match[1] or "", line)
        in_body = in_body or line.startswith("K:")
        lines.append(line)
    return "\n".join(lines)


def played_pitches(text, folder):
    """The top note at each onset of the highest-lying track; None if abc2midi writes nothing."""
    source, target = Path(folder, "tune.abc"), Path(folder, "tune.mid")
    lines = without_ornaments(text).split("\n")
    source.write_text("\n".join(["X:1", "%%MIDI chordattack 0", *lines[1:], ""]), "latin-1")
    target.unlink(missing_ok=True)
    options = ["-NGRA", "-NGUI", "-NFER", "-silent", "-o", target]
    subprocess.run(["abc2midi", source, *options], capture_output=True, timeout=20, check=False)
    try:
        tracks = [_top_line(track) for track in mido.MidiFile(target, clip=True).tracks]
    except (OSError, EOFError, mido.KeySignatureError):
        return None
    return max(filter(None, tracks), key=lambda line: sum(line) / len(line), default=None)


def _top_line(track):
    now, top = 0, {}
    for message in track:
        now += message.time
        if message.type == "note_on" and message.velocity and message.channel != 9:
            top[now] = max(top.get(now, 0), message.note)
    return list(top.values())


def without_jumps(text):
    """With no da capo or dal segno, which abc2midi does not play. It takes `P:D.S.` for the start
    of a part D, and drops the notes after it."""
    lines = [line for line in text.split("\n") if not re.match(r"(?i)P: ?(d\.?[cs]|segno)", line)]
    return "\n".join(
        line if re.match(r"[A-Za-z]:(?![|:])|%", line) else _JUMP.sub(lambda m: m[1] or "", line)
        for line in lines
    )


def without_repeats(text):
    """Each note once, in the order in which it is written."""
    lines = [line for line in text.split("\n") if not line.startswith("P:")]
    sign = re.compile(r"\[?[:|][:|\]]*(?: ?\[?\d(?:[,-]\d)*)?|\[\d")
    return "\n".join(
        line
        if re.match(r"[A-Za-z]:(?![|:])|%", line)
        else re.sub(rf"({_KEPT})|{sign.pattern}", lambda m: m[1] or "|", line)
        for line in lines
    )
