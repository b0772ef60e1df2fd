"""What `rerun --check` has found."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from tunesift.cli.options import Format
from tunesift.cli.output.terminal import print_heading, print_lines, print_records, tell
from tunesift.prose.words import counted

if TYPE_CHECKING:
    from tunesift.tasks.rerun import Repeated

_SHOWN = 5  # Of each kind of difference.


def print_check(repeated: Sequence["Repeated"], output: Format) -> None:
    if output != Format.table:
        print_records(output, [asdict(one) | {"same": one.is_same} for one in repeated], ())
    for one in repeated if output == Format.table else ():
        name = f"{one.analysis} {one.settings}".strip() + (one.question and f" ({one.question})")
        if one.is_same:
            print_lines([f"The same: {name}, {counted(one.stayed, 'result')}"])
            continue
        print_heading(f"NOT the same: {name}{f': {one.error}' if one.error else ''}")
        changed = "other figures" if one.question else "altered or missing"
        for kind, names in (("new", one.came), ("not found", one.went), (changed, one.changed)):
            more = [f"and {len(names) - _SHOWN:,} more"] if names[_SHOWN:] else []
            print_lines(f"  {kind}: {text}" for text in (*names[:_SHOWN], *more))
    if all(one.is_same for one in repeated):
        tell("Every analysis was repeated, and the results are the same.")
    else:
        tell("This is not the same as what was stored.", style="red")
