"""Every command, in an order in which a scholar might run them."""

import re
import shlex
import shutil
from contextlib import suppress
from itertools import chain, islice, repeat
from subprocess import CalledProcessError
from typing import NamedTuple

from benchmarks.product.inputs import recordings, small
from benchmarks.product.results import Row

KB, TIMES = "kb.ttl", ("first", "second")
ONE_TUNE = 'SELECT ?class {{ [] ts:id "{tune}" ; ts:hasLabel/skos:prefLabel ?class }}'
NOTES = "G G A B G B A D"
_NEW_TUNE = (
    "X:1\nT:New {0}\nR:Ballade\nO:Europa, Dorf {0}\nM:4/4\nL:1/8\nK:G\nGABc dedB|c2ec B2d{1}|\n"
)
_GRAPH = '<https://example.org/ballad> <http://www.w3.org/2000/01/rdf-schema#label> "ballad"@en .'
_ON_THE_COMMAND_LINE = {
    "style_train": "style train",
    "style_update": "style update",
    "style_evaluate": "style evaluate",
    "style_predict": "style predict",
}


class Job(NamedTuple):
    """A function's arguments and keywords give its command too. In a text, `{time}` is 0 the first
    time and 1 the second, and `{tune}` and `{other}` are ids that differ between the two. A job that
    cannot be done twice has fewer `times`, and one may be timed only `after` some other commands."""

    function: str
    arguments: tuple = (KB,)
    keywords: dict = {}  # noqa: RUF012
    remark: str = ""
    times: int = 2
    after: tuple = ()

    @property
    def command(self):
        return _ON_THE_COMMAND_LINE.get(self.function, self.function)

    @property
    def name(self):
        return f"{self.command} {self.remark}".strip()

    def call(self, time, ids):
        def filled(value):
            if isinstance(value, list):
                return [*map(filled, value)]
            if isinstance(value, dict):
                return {key: filled(own) for key, own in value.items()}
            return (
                value.format(time=time, tune=ids[time], other=ids[2 + time])
                if isinstance(value, str)
                else value
            )

        return self.function, [*map(filled, self.arguments)], filled(self.keywords)

    def words(self, time, ids):
        def spelt(value):
            if isinstance(value, dict):
                return [f"{key}={own}" for key, own in value.items()]
            return value if isinstance(value, list) else [value]

        _, arguments, keywords = self.call(time, ids)
        words = [*self.command.split(), *(word for own in arguments for word in spelt(own))]
        for key, value in keywords.items():
            words += [f"--{key}"] if value is True else [f"--{key}={own}" for own in spelt(value)]
        return words


def _looking(remark, after):
    asked = {"info": (KB,), "find": (KB, "[+2,+1]"), "search": (KB, NOTES)}
    return [Job(name, own, remark=remark, after=(after,)) for name, own in asked.items()]


def analysing_tunes(by):
    return [
        Job("mine", keywords=by),
        Job("traits", keywords=by),
        Job("portrait", keywords=by),
        Job("suspects", keywords=by),
    ]


def of_tunes(collection):
    by, correction = collection.by, {collection.by.get("by", "genre"): collection.label}
    mine, *others = analysing_tunes(by)
    return [
        Job("notes", (collection.path,)),
        Job("add", (KB, collection.path), collection.keywords),
        Job("info", remark="after adding"),
        mine,
        *_looking("after mining", "mine"),
        *others,
        Job("query", (KB, "antipatterns"), remark="antipatterns"),
        Job("query", (KB, ONE_TUNE), remark="of one tune"),
        *(Job("query", (KB, name), remark=name) for name in ("exceptions", "class-counts")),
        *map(Job, ("families", "table", "validate", "reason", "history", "links")),
        *(Job(name, (KB, "{tune}")) for name in ("similar", "motifs")),
        Job("align", (KB, ["{tune}", "{other}"])),
        Job("classify", (KB, "new{time}.abc"), by),
        Job("scores", (KB, "scores{time}"), {"tune": "{tune}"}),
        Job("export", (KB, "public{time}.ttl")),
        Job("paper", (KB, "paper{time}.docx")),
        Job("report", keywords={"out": "report"}),
        Job("label", (KB, "{tune}", correction)),
        *_looking("after a correction", "label"),
        Job("query", (KB, ONE_TUNE), remark="after a correction", after=("label",)),
        Job("rerun", times=1),
        Job(
            "report",
            keywords={"out": "report"},
            remark="after a correction",
            times=1,
            after=("label", "rerun"),
        ),
        Job("link", keywords={"graph": "graph.nt"}),
        Job("add", (KB, "new{time}.abc"), remark="one tune"),
        *_looking("after adding one tune", "add"),
        Job("remove", (KB, "{other}")),
        Job("undo"),
        Job("merge", (KB, "copy.ttl")),
        Job("practice", ("practice{time}",)),
    ]


def analysing_recordings(by):
    return [
        Job("style_train", keywords=by),
        Job("style_evaluate", keywords=by),
        Job("outliers", keywords=by),
    ]


def of_recordings(collection):
    clip = min(collection.path.rglob("*.opus"))
    return [
        Job("add", (KB, collection.path), collection.keywords),
        Job("info"),
        *analysing_recordings(collection.by),
        Job("style_update", keywords=collection.by),
        Job("style_predict", (KB, clip), collection.by),
        Job("query", (KB, "outliers")),
        Job("export", (KB, "public{time}.ttl")),
        Job("report", keywords={"out": "report"}),
    ]


def chosen(collection, only=()):
    every = (of_recordings if collection.is_sound else of_tunes)(collection)
    return [
        job
        for job in every
        if not only
        or {job.command, *job.after} <= {*only}
        or job.arguments == (KB, collection.path)
    ]


def ids_in(side):
    """Four tunes' ids, read without a command, which would fill the cache."""
    with suppress(FileNotFoundError), (side.folder / KB).open(encoding="utf-8") as lines:
        found = (own[1] for line in lines if (own := re.match(r":tune_([\w-]+) a ", line)))
        return [*islice(chain(found, repeat("")), 4)]
    return [""] * 4


def costs(side, way, job, times):
    """None for each time if the job fails, as it does at a commit that lacks it."""
    for time in range(2):
        (side.folder / f"new{time}.abc").write_text(_NEW_TUNE.format(time, "BG"[time]))
    (side.folder / "graph.nt").write_text(_GRAPH)
    if job.function == "label":
        shutil.copy(side.folder / KB, side.folder / "copy.ttl")
    ids = ids_in(side)
    with suppress(CalledProcessError):
        if way == "python":
            return side.calls([job.call(time, ids) for time in range(times)])
        return [side.command(*job.words(time, ids)) for time in range(times)]
    return [None] * times


def timed(name, way, jobs, sides, *, once=False):
    """The sides take turns at each job, so that the machine's moods hit both."""
    for job in jobs:
        each = [costs(side, way, job, 1 if once else job.times) for side in sides]
        if job.function == "add" and ids_in(sides[0])[-1]:
            # An earlier commit that cannot read the tunes has nothing to compare.
            sides = [side for side in sides if ids_in(side)[-1]]
            each = each[: len(sides)]
        if each[0][0] is None:
            print(
                f"Failed on {name}: {shlex.join(map(str, job.words(0, ids_in(sides[0]))))}",
                flush=True,
            )
            continue
        for time, own in zip(TIMES, zip(*each, strict=True), strict=False):
            yield Row(name, way, job.name, time, *own)


def on_a_new_install(sides):
    """The first demo compiles its loops, and has nothing in the cache."""
    for side in sides:
        side.environment["NUMBA_CACHE_DIR"] = str(side.folder / "compiled")
    return timed(
        "ryans", "command", [Job("demo", (), {"out": "demo{time}"}, "on a new install")], sides
    )


def compile_everything(sides, data):
    """So that no first time pays for that."""
    for side in sides:
        collection = small(side.folder / "tunes", data)
        for job in chosen(collection, ("mine", "portrait", "suspects", "align")):
            costs(side, "command", job, 1)
        side.command("add", "sound.ttl", min(recordings(None, data).path.rglob("*.opus")))
