"""What `families` and `align` print."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from math import ceil

from tunesift.cli.output.terminal import (
    print_heading,
    print_lines,
    print_records,
    print_table,
    tell,
)
from tunesift.model.results.alignment import Alignment
from tunesift.model.results.families import Agreement
from tunesift.prose.families import (
    agreement_sentence,
    disagreement_sentence,
    listed_agreement_sentence,
    phrase_agreement,
    unaligned_sentences,
)
from tunesift.prose.words import counted, listed
from tunesift.tasks.families import FamiliesResult, Member

_BARS = "▁▂▃▄▅▆▇█"
_NAME_WIDTH = 24


def print_families(result: FamiliesResult, output: str, *, is_of_some: bool) -> None:
    """Print the families. Unless it `is_of_some` named tunes, a table omits those with none."""
    if output != "table":
        print_records(output, list(map(asdict, result)), ())
    elif result.agreement and not is_of_some:
        _print_disagreements(result.agreement)
    else:
        _print_members([member for member in result if is_of_some or member.family])
    tell(f"{'Listed here' if is_of_some else 'In the whole collection'}: {_tally(result)}.")
    if result.agreement and is_of_some:
        tell(listed_agreement_sentence(result.agreement, {m.id: m.label for m in result}))
    elif result.agreement:
        tell(agreement_sentence(result.agreement))
    if output == "table":
        tell(
            "`tunesift align KB TUNE` shows a family note for note. `tunesift families KB --join "
            "TUNE TUNE` and `--part TUNE` correct it."
        )


def _tally(members: Sequence[Member]) -> str:
    sizes = Counter(member.family for member in members)
    alone, copies = sizes.pop(None, 0), sum(bool(member.near_copies) for member in members)
    grouped = f"{len(sizes):,} famil{'ies' if len(sizes) > 1 else 'y'} with {sizes.total():,} tunes"
    grouped += f" ({copies:,} have near-copies)" if copies else ""
    counts = {grouped: len(sizes), f"{counted(alone, 'tune')} with no family": alone}
    return listed([words for words, count in counts.items() if count])


def _print_members(shown: Sequence[Member]) -> None:
    for family, own in groupby(shown, lambda m: m.family):
        members = list(own)
        name = f"Family of {family}" if family else "On their own"
        decided = ", as you decided" if any(member.decided for member in members) else ""
        print_heading(f"{name}: {counted(len(members), 'tune')}{decided}")
        width = max(len(member.id) for member in members)
        print_lines(
            f"{m.id:{width}}  {m.title}"
            + ("" if m.near_copies in (None, m.id) else f" (near-copy of {m.near_copies})")
            + (f" [{m.label}{', disagrees' if m.disagrees else ''}]" if m.label else "")
            for m in members
        )


def _print_disagreements(agreement: Agreement) -> None:
    for label, own in groupby(agreement.disagreements, lambda one: one.label):
        print_heading(label)
        print_lines(map(disagreement_sentence, own))


def print_alignment(alignment: Alignment, output: str) -> None:
    for sentence in unaligned_sentences(alignment):
        tell(sentence)
    if output != "table":
        print_records(output, alignment.as_records(), ())
        return
    tunes = [tune._asdict() for tune in alignment.tunes]
    print_table(("id", "title", "similarity", "transposition"), tunes)
    width = min(max(len("agreement"), *(len(tune.id) for tune in alignment.tunes)), _NAME_WIDTH)
    cell = max(3, *(len(note.name) for tune in alignment.tunes for note in tune.notes if note))
    most = max((shutil.get_terminal_size((120, 0)).columns - width - 6) // (cell + 1), 8)
    for number, columns in enumerate(alignment.phrases, 1):
        bar = next(note.bar for n in columns if (note := alignment.tunes[0].notes[n]))
        start_words = "" if bar is None else f", from bar {bar}"
        print_heading(f"\nPhrase {number}{start_words}: {phrase_agreement(alignment, columns)}")
        size = ceil(len(columns) / ceil(len(columns) / most))
        for start in range(0, len(columns), size):
            rows = _rows(alignment, columns[start : start + size], width, cell)
            print_lines(["", *rows] if start else rows)
    tell(
        "\nAll are in the key of the first. A repeat is shown only where another tune writes it "
        "out or goes on differently. A dot is the first tune's note, and a dash is none. A taller "
        "bar means that more tunes have the same note."
    )


def _rows(alignment: Alignment, columns: range, width: int, cell: int) -> list[str]:
    first, rows = alignment.tunes[0], []
    for tune in alignment.tunes:
        cells = []
        for note, lead in ((tune.notes[n], first.notes[n]) for n in columns):
            is_same = tune is not first and note and lead and note.pitch == lead.pitch
            cells.append("·" if is_same else note.name if note else "-")
        rows.append((tune.id, cells))
    least = 1 / len(alignment.tunes)
    heights = ((alignment.agreement[n] - least) / (1 - least) for n in columns)
    rows.append(("agreement", [_BARS[int(7 * height)] * cell for height in heights]))
    return [
        f"{name if len(name) <= width else f'{name[: width - 7]}…{name[-6:]}':{width}}  "
        + " ".join(f"{own:{cell}}" for own in cells).rstrip()
        for name, cells in rows
    ]
