"""Steps run one after another in a worker process, so that any can be cancelled at once."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from inspect import signature
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import tunesift
from tunesift.errors import TunesiftError
from tunesift.kb import without_collector
from tunesift.prose.analyses import Withdrawal
from tunesift.prose.disclosure import Disclosed
from tunesift.support.atomic import file_stamp
from tunesift.support.commands import running
from tunesift.support.progress import log
from tunesift.support.workers import Worker, WorkerLostError, tell_parent
from tunesift.workbench.calls import Call
from tunesift.workbench.hints import in_workbench
from tunesift.workbench.uploads import Delivery
from tunesift.workbench.versions import Stored

WAITING, RUNNING, DONE, FAILED, CANCELLED = "waiting", "running", "done", "failed", "cancelled"
_SECONDS_BETWEEN_REPORTS, _IDLE_SECONDS = 0.1, 3
_ONLY_READING = ("find", "search", "report")
# After these the pages need little that is new, and their user is waiting to go on.
_SMALL = ("label", "undo", "decide_link")


@dataclass
class Step:
    """A call that a user has asked for, and how it went. `found` is the file's stamp when it began.
    `published` tells what a report or export holds, and `detail` is a fault's traceback.
    `in_history` is its number among the knowledge base's own steps."""

    number: int
    call: Call
    command: str
    delivery: Delivery | None = None
    state: str = WAITING
    progress: tuple[str, int, int] = ("Starting", 0, 0)
    remarks: list[str] = field(default_factory=list)
    published: list[str] = field(default_factory=list)
    result: Any = None
    error: str = ""
    detail: str = ""
    found: str | None = None
    has_saved: bool = False
    in_history: int = 0
    is_unwanted: bool = False

    def hear(self, told: Any) -> None:
        """Take in progress, a warning, or its number in the history. Pages tell of withdrawn
        results themselves."""
        if isinstance(told, tuple):
            self.progress = told
        elif isinstance(told, int):
            self.in_history = told
        elif isinstance(told, Disclosed):
            self.published.append(in_workbench(told))
        elif not isinstance(told, Withdrawal) and in_workbench(told) not in self.remarks:
            self.remarks.append(in_workbench(told))

    @property
    def is_over(self) -> bool:
        return self.state not in (WAITING, RUNNING)


class NoSuchPageError(TunesiftError):
    """An address leads to nothing. The error's text says what there is instead."""


class Steps:
    def __init__(self, kb: Path) -> None:
        self._kb, self._worker = kb, Worker()
        self._waiting: SimpleQueue[Step | None] = SimpleQueue()
        self._lock, self._is_wanted = threading.Lock(), threading.Event()
        self.all: list[Step] = []
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def unfinished(self) -> list[Step]:
        return [step for step in self.all if not step.is_over]

    def numbered(self, number: str) -> Step:
        for step in (step for step in self.all if str(step.number) == number):
            return step
        raise NoSuchPageError("There is no such step since the workbench was started.")

    def add(self, call: Call, delivery: Delivery | None = None) -> Step:
        """Queue a call. One that is asked for twice in a row, as by a double click, runs once."""
        with self._lock:
            for last in (s for s in self.unfinished[-1:] if s.call == call and not delivery):
                return last
            self.all.append(step := Step(len(self.all) + 1, call, call.command(self._kb), delivery))
        self._waiting.put(step)
        self._is_wanted.set()
        return step

    def cancel(self, step: Step) -> None:
        with self._lock:
            step.is_unwanted = not step.is_over
            if step.state == WAITING:
                step.state = CANCELLED
            elif step.state == RUNNING:
                self._worker.stop()

    def close(self) -> None:
        for step in reversed(self.unfinished):
            self.cancel(step)
        self._waiting.put(None)
        self._is_wanted.set()
        self._thread.join()

    def _work(self) -> None:
        self._worker.start()
        # Once the first page is out, and unless it is wanted sooner.
        if not self._is_wanted.wait(_IDLE_SECONDS):
            with suppress(Exception):
                self._worker.call(_warm_up, self._kb)
        while step := self._waiting.get():
            with self._lock:
                if step.is_over:
                    continue
                step.state = RUNNING
            self._run(step)
        self._worker.close()

    def _run(self, step: Step) -> None:
        step.found, outcome = file_stamp(self._kb), FAILED
        try:
            if step.delivery:
                step.delivery.place()
            step.result = self._in_worker(step, _perform, self._kb, step.call)
            outcome = DONE
        except WorkerLostError:
            outcome = CANCELLED if step.is_unwanted else FAILED
            step.error = "Its process ended without an answer, perhaps for lack of memory."
        except TunesiftError as error:
            step.error = in_workbench(error)
        except OSError as error:
            step.error = f"{error.filename or 'A file'}: {error.strerror}"
        except Exception as error:  # noqa: BLE001
            step.error = "This is a fault in tunesift itself. Please report it, with the details."
            step.detail = "\n".join(getattr(error, "__notes__", [repr(error)]))
        step.has_saved = (
            file_stamp(self._kb) != step.found and step.call.function not in _ONLY_READING
        )
        if step.delivery and outcome != DONE and not step.has_saved:
            step.delivery.take_back()
        if len(self.unfinished) == 1 and step.has_saved and step.call.function not in _SMALL:
            step.progress = ("Saved. Preparing the pages", 0, 0)
            with suppress(Exception):  # The pages work it out themselves, and report any error.
                self._in_worker(step, _prepare, self._kb)
        with self._lock:
            step.state = outcome

    def _in_worker(self, step: Step, function: Callable[..., object], *arguments: object) -> object:
        with self._lock:
            if step.is_unwanted:
                raise WorkerLostError
            self._worker.start()
        return self._worker.call(function, *arguments, on_message=step.hear, may_start=False)


class _ToParent(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell_parent(record.getMessage() if record.args else record.msg)


def _perform(kb: Path, call: Call) -> object:
    last = "", 0.0

    def progress(activity: str, done: int, total: int) -> None:
        nonlocal last
        if activity != last[0] or time.monotonic() - last[1] > _SECONDS_BETWEEN_REPORTS:
            last = activity, time.monotonic()
            tell_parent((activity, done, total))

    progress(call.title, 0, 0)
    function, options = getattr(tunesift, call.function), call.given
    options |= {"progress": progress} if "progress" in signature(function).parameters else {}
    log.addHandler(handler := _ToParent())
    try:
        with (
            running(call.command(kb)) as command,
            without_collector() if call.function in _SMALL else nullcontext(),
        ):
            return function(kb, *call.arguments, **options)
    finally:
        for number in command.steps.values():
            tell_parent(number)
        log.removeHandler(handler)


def _warm_up(kb: Path) -> None:
    """Load the code that a first change needs."""
    _ = tunesift.label, tunesift.undo
    if file_stamp(kb):
        Stored(kb).warm_up()


def _prepare(kb: Path) -> None:
    """Leave in the index all that the pages need."""
    Stored(kb).fill_index()
    tunesift.links(kb)
