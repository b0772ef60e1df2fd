"""Engraving by verovio. It runs in worker processes, since it aborts on some input."""

import locale
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from queue import LifoQueue
from typing import Any, TypeVar

from tunesift.pages.notation.drawing import Drawing, shade_under, systems_of
from tunesift.pages.notation.lines import line_width
from tunesift.pages.notation.mei import Sheet, mei_of
from tunesift.pages.notation.values import NotEngravableError
from tunesift.support.workers import Worker, WorkerLostError

Result = TypeVar("Result")

_MARGIN = 14
_OPTIONS = {
    "adjustPageHeight": True,
    "pageHeight": 60_000,
    "header": "none",
    "footer": "none",
    "minLastJustification": 0.55,
    "staffLineWidth": 0.22,
    "stemWidth": 0.24,
    "spacingStaff": 0,
    "spacingSystem": 6,
    "spacingLinear": 0.2,
    "mmOutput": True,  # Else it writes a style sheet, which takes an eighth of its time.
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
    "smuflTextFont": "none",
    **{f"pageMargin{side}": _MARGIN for side in ("Left", "Right", "Bottom")},
}
_PAGE_UNITS_TO_A_SPACE = 18
_MOST_WORKERS = 8
_workers: list[Worker] = []


@cache
def _idle() -> LifoQueue[Worker]:
    """The workers that are free. Each starts when first called, and the last used is the next."""
    idle: LifoQueue[Worker] = LifoQueue()
    _workers[:] = [Worker() for _ in range(min(os.cpu_count() or 1, _MOST_WORKERS))]
    for worker in _workers:
        idle.put(worker)
    return idle


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.cache_clear)


def in_worker(function: Callable[..., Result], *arguments: object) -> Result | None:
    """Call a function that uses `engraved`. None if its music cannot be engraved."""
    worker = _idle().get()
    try:
        return worker.call(function, *arguments)
    except (NotEngravableError, WorkerLostError):
        return None
    finally:
        _idle().put(worker)


def stop_engravers() -> None:
    for worker in _workers:
        worker.stop()


@cache
def _toolkit() -> Any:
    import verovio

    if sys.platform == "win32":
        # verovio names its fonts' files in UTF-8, and they may lie under C:\Users\José.
        with suppress(locale.Error):
            locale.setlocale(locale.LC_CTYPE, ".UTF-8")
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(files("verovio") / "data"))
    toolkit.setOptions(_OPTIONS)
    return toolkit


def engraved(sheet: Sheet) -> list[Drawing]:
    """A drawing of each line. A lone line is as long as it needs; several share one length."""
    toolkit, is_single = _toolkit(), len(sheet.lines) == 1
    toolkit.setOptions(
        {
            "breaks": "none" if is_single else "encoded",
            "adjustPageWidth": is_single,
            # verovio leaves no room for a first bar's number.
            "pageMarginTop": 30 if sheet.bars[0].number > 1 else _MARGIN,
            "pageWidth": _PAGE_UNITS_TO_A_SPACE * line_width(sheet.lines),
        }
    )
    if not toolkit.loadData(mei_of(sheet)) or toolkit.getPageCount() != 1:
        raise NotEngravableError
    systems = systems_of(toolkit.renderToSVG(1))
    if sum(len(own.heads) for own in systems) != sum(len(bar.notes) for bar in sheet.bars):
        raise NotEngravableError
    notes = (symbol.note for bar in sheet.bars for symbol in bar.notes)
    for system in systems if sheet.shaded else ():
        if heads := [h for h, n in zip(system.heads, notes, strict=False) if n in sheet.shaded]:
            system.shades.append(shade_under(heads))
    return systems
