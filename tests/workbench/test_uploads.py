"""Edited tunes and removed ones, as they come through the browser."""

import json
import random
from itertools import count
from urllib.parse import urlencode

import pytest

import tunesift
from support.browser import visiting
from support.corpora import abc_tune, walk
from support.waiting import until
from support.workbench import REFUSED, choose, fetched, go, press, stage, started

NOTES = {f"t{n}.abc": " ".join(walk(random.Random(n), 48)) for n in range(5)}
BATCHES = count()


def tune(name, start=""):
    return abc_tune(1, f"{start} {NOTES[name]}", T=f"Air {name[1]}", R="jig")


def folder(top, **starts):
    return {f"{top}/{name}": tune(name, starts.get(name[:2], "")) for name in list(NOTES)[:4]}


def upload(address, files, **values):
    """The clashes, if the workbench asks; else nothing, once the step is done."""
    batch = f"b{next(BATCHES)}"
    for name, text in files.items():
        place = urlencode({"batch": batch, "field": "files", "name": name})
        assert fetched(f"{address}upload?{place}", text.encode())[0] == 200
    form = urlencode({"batch": batch, **values}).encode()
    answer = json.loads(fetched(f"{address}do/add", form)[1])

    def state():
        return json.loads(fetched(f"{address}state")[1])

    until(lambda: not state()["unfinished"], pause=0.05)
    assert (state()["failed"], answer.get("error")) == ({}, None)
    return answer.get("clashes")


def lengths(kb):
    return {own.id: len(own.melody) for own in tunesift.notes(kb).tunes}


def test_an_edited_tune_takes_the_place_of_its_earlier_copy(tmp_path):
    kb, stored = tmp_path / "kb.ttl", dict.fromkeys(["t0", "t1", "t2", "t3"], 48)
    with started(tmp_path) as (address, _):
        upload(address, folder("tunes"))
        tunesift.label(kb, "t1", {"genre": "polka"})

        single = {"t1 (1).abc": tune("t1.abc", "c'")}
        assert upload(address, single) == {"kb-files": ["tunes/t1.abc"]}
        assert upload(address, single, clash="kb-files") is None
        assert lengths(kb) == (stored := stored | {"t1": 49})

        assert upload(address, folder("renamed", t1="c'", t2="c' d'")) is None
        assert lengths(kb) == (stored := stored | {"t2": 50})
        assert [row["id"] for row in tunesift.query(kb, "decisions").rows] == ["t1"]

        variant = {"t3.abc": tune("t3.abc", "g a b")}
        assert upload(address, variant) == {"kb-files": ["renamed/t3.abc"]}
        assert upload(address, variant, clash="both") is None
        assert upload(address, {"t0.abc": tune("t4.abc")}) is None
        assert sorted(lengths(kb).values()) == [48, 48, 48, 49, 50, 51]

        assert upload(address, folder("other", t0="a", t1="a", t2="a", t3="a")) is None
        assert len(lengths(kb)) == 10
        assert fetched(f"{address}result.html?n=6")[1].count(b"both count") == 4
    assert len(list((tmp_path / "kb-files" / ".earlier").rglob("*.abc"))) == 5


@pytest.fixture
def takes(tmp_path):
    rows = (f"{name},jig,{100 + n},{-9 - n},{200 + n}" for n, name in enumerate(["Ash", "Birch"]))
    (table := tmp_path / "t.csv").write_text(
        "\n".join(["title,genre,tempo,loudness,duration", *rows])
    )
    return tunesift.add(tmp_path / "kb.ttl", table).added


def test_a_form_acts_only_on_what_is_shown(tmp_path, takes):
    def add(text):
        stage(page, "files", {"name": "t.abc", "mimeType": "", "buffer": text.encode()})

    with started(tmp_path) as (address, _), visiting(address, expected=REFUSED) as page:
        page.goto(f"{address}recordings.html")
        page.get_by_label("Search").fill("Bircch")
        assert "Ash" not in page.inner_text("main")
        choose(page, page.get_by_role("link", name="Birch"))
        page.get_by_label("Its genre").fill("reel")
        press(page, "Save the genre")
        rows = tunesift.query(tmp_path / "kb.ttl", "decisions").rows
        assert [(row["title"], row["label"]) for row in rows] == [("Birch", "reel")]

        go(page, "Collect")
        add(tune("t0.abc"))
        press(page, "Add")
        go(page, "Collect")
        add(tune("t1.abc"))
        page.get_by_role("button", name="Add", exact=True).click()
        page.get_by_role("button", name="These are newer versions").wait_for()
        add(tune("t0.abc"))
        assert page.get_by_role("button", name="These are newer versions").count() == 0

        tunesift.remove(tmp_path / "kb.ttl", "t")
        assert "Kept out, since you removed" in press(page, "Add")
        assert "1 item added" in press(page, "Bring back t")
