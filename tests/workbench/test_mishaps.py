"""A second tab, a failed or cancelled step, edits from outside, and whoever lacks the secret."""

import json
import os
import re
import shutil
import socket
import stat
from urllib.parse import urlencode, urlsplit

import pytest

import tunesift
from support.browser import visiting
from support.corpora import abc_tune, append_turtle
from support.running import counts
from support.waiting import until
from support.workbench import (
    REFUSED,
    ended,
    fetched,
    follow,
    go,
    press,
    stage,
    started,
    still_running,
)

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"


@pytest.mark.slow
def test_a_second_tab_a_failed_step_and_a_change_from_outside(small):
    folder, expected = small.parent, [*REFUSED, "status of 503"]
    with started(folder) as (address, _), visiting(address, expected=expected) as page:
        (other := page.context.new_page()).goto(address + "hierarchy.html?dimension=genre")
        page.goto(address + "tunes/tunes-1.html")
        page.get_by_label("Its genre").fill("Reell")
        assert "did you mean Reel?" in press(page, "Save the genre", "failed")
        page.get_by_label("Its genre").fill("Reel")
        assert "tunesift label" not in press(page, "Save the genre")
        assert page.text_content(".result pre") == "tunesift label kb.ttl tunes-1 genre=Reel"
        other.get_by_text("The collection has changed").wait_for()
        other.get_by_role("button", name="Save").click()
        other.get_by_text("have changed since this page was opened").wait_for()
        other.close()

        before = small.read_bytes()
        (sheet := folder / "wrong.csv").write_text("file,genre\nnowhere.abc,Polka\n")
        go(page, "Collect")
        assert "0 of 70 tunes get a row" in stage(page, "files", sheet)
        told = press(page, "Add", "failed")
        assert ("no row matches a tune (line 2" in told, "Nothing was changed" in told) == (
            True,
            True,
        )
        assert (small.read_bytes(), (folder / "kb-files").exists()) == (before, False)

        tunesift.label(small, "tunes-2", {"genre": "Slide"})
        page.get_by_role("button", name="Reload").wait_for()
        go(page, "Collect", "Doubtful labels")
        assert "Corrected from Jig to Slide" in page.inner_text("main")
        sound = small.read_bytes()
        append_turtle(small, "this is no Turtle")
        page.reload()
        assert re.search(r"cannot be read\s+kb.ttl, line \d+", page.inner_text("main"))
        small.write_bytes(sound)
        page.reload()
        press(page, "Take back", within=page.locator(".decided").last)
    assert (counts(small)["Reel"], counts(small)["Slide"]) == (31, 20)


def test_another_file_of_the_same_name_is_asked_about_and_nothing_is_lost(tmp_path):
    def add(notes, answer):
        go(page, "Collect")
        stage(
            page,
            "files",
            {"name": "aux.abc", "mimeType": "", "buffer": abc_tune(1, notes, T=notes).encode()},
        )
        if answer:
            page.get_by_role("button", name="Add", exact=True).click()
            page.get_by_role("button", name=answer).wait_for()
        return press(page, answer or "Add")

    with started(tmp_path) as (address, _), visiting(address, expected=REFUSED) as page:
        page.goto(address)
        add("CDEFGABc", "")
        assert "holds 2 tunes" in add("gGeEcCAA", "They are different files: keep both")
        assert "holds 2 tunes" in add(
            "gGeEcCAB", f"These are newer versions of those in kb-files{os.sep}added-2"
        )
        assert "holds 2 tunes" in add("gGeEcCAB", "")
    assert sorted(
        file.read_text().split()[-1] for file in (tmp_path / "kb-files").rglob("*.abc")
    ) == ["CDEFGABc", "gGeEcCAA", "gGeEcCAB"]
    assert [tune.title for tune in tunesift.notes(tmp_path / "kb.ttl").tunes] in (
        ["CDEFGABc", "gGeEcCAB"],
        ["gGeEcCAB", "CDEFGABc"],
    )


@pytest.mark.slow
def test_a_renamed_class_keeps_its_tunes_and_all_its_parents(small):
    (outline := small.with_name("two.txt")).write_text(
        "Dance\n  Reel\n  Jig\n  Slide\nTriple\n  Jig\n"
    )
    tunesift.add(small, taxonomy={"genre": outline})
    with started(small.parent) as (address, _), visiting(address) as page:
        page.goto(address + "hierarchy.html?dimension=genre")
        for old, new, move in (
            ("Jig", "Gigue", "Merge into it"),
            ("Reel", "REEL", "Merge into it"),
            ("Slide", "", "Is no label"),
        ):
            page.locator("#classes label").filter(has_text=old).first.click()
            page.fill("#target", new)
            page.get_by_role("button", name=move).click()
        press(page, "Save")
    assert counts(small) == {"Dance": 50, "REEL": 30, "Gigue": 20, "Triple": 20}


@pytest.mark.slow
def test_a_step_shows_its_progress_and_is_cancelled_with_all_that_it_started(ryans_copy):
    before = ryans_copy.read_bytes()
    with started(ryans_copy.parent) as (address, server), visiting(address) as page:
        page.goto(address + "ask.html?what=motifs")
        page.get_by_text("More kinds").click()
        for box in page.locator("[name=viewpoint]:visible").all():
            box.check()
        page.get_by_role("button", name="Ask", exact=True).click()
        page.locator(".working", has_text="Looking for motifs: ").wait_for()
        workers = server.children(recursive=True)
        page.get_by_role("button", name="Cancel").click()
        assert "Nothing was changed" in ended(page, "cancelled")
        assert not any(
            worker.cpu_percent(0.2)
            for worker in workers
            if worker.is_running() and worker.status() != "zombie"
        )
        assert ryans_copy.read_bytes() == before
        page.get_by_label("Where does a motif occur").check()
        page.fill("[name=pattern]", "+12")
        assert "occurs" in press(page, "Ask")


def test_without_the_secret_nothing_is_read_or_changed(small):
    before = small.read_bytes()
    with started(small.parent) as (address, server):
        root, form = (
            address.rsplit("/", 2)[0],
            urlencode({"item": "tunes-1", "dimension": "genre", "label": "Reel"}).encode(),
        )
        for wrong in ("", "x/", f"{address.split('/')[3][:-1]}/", "%C3%A9/"):
            for name in (
                "",
                "index.html",
                "state",
                "download/kb",
                "assets/style.css",
                "sparql?query=ASK%7B%7D",
            ):
                assert fetched(f"{root}/{wrong}{name}")[0] == 403
            for name in ("do/label", "cancel", "upload?batch=a&field=files&name=a.abc"):
                assert fetched(f"{root}/{wrong}{name}", form)[0] == 403
        for headers in (
            {"Origin": "http://example.org"},
            {"Origin": "null"},
            {"Host": "example.org"},
        ):
            assert fetched(address + "do/label", form, **headers)[0] == 403
        assert fetched(f"{address}do/label?{form.decode()}")[0] == 404
        assert (
            fetched(
                address + "sparql", b"CLEAR ALL", **{"Content-Type": "application/sparql-update"}
            )[0]
            == 403
        )
        for name in (
            "tunes.abc",
            "kb.ttl",
            "assets/../../genres.txt",
            "sound/..%2Ftunes.abc",
            "download/..%2Ftunes.abc",
            "download/1",
        ):
            assert fetched(address + name)[0] == 404
        for place in (
            "batch=a&field=files&name=../../a.abc",
            "batch=..&field=files&name=a.abc",
            "batch=a&field=files&name=/a.abc",
        ):
            assert fetched(f"{address}upload?{place}", b"X:1")[0] == 422
        assert json.loads(fetched(address + "state")[1])["count"] == 0
        assert {own.laddr.ip for own in server.net_connections() if own.status == "LISTEN"} == {
            "127.0.0.1"
        }
    assert small.read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="uses a shell script as the browser")
def test_the_browser_is_opened_without_the_secret_in_its_arguments(tmp_path):
    (browser := tmp_path / "browser").write_text(
        '#!/bin/sh\necho "$1" > draft && mv draft opened\n'
    )
    browser.chmod(0o700)
    settings = os.environ | {"BROWSER": str(browser), "HOME": str(tmp_path)}
    with started(tmp_path, "open", env=settings) as (address, _):
        until((tmp_path / "opened").exists)
        (page,) = tmp_path.glob("*.html")
        assert (tmp_path / "opened").read_text().strip() == page.as_uri()
        assert (stat.S_IMODE(page.stat().st_mode), address in page.read_text()) == (0o600, True)
        assert (fetched(address)[0], page.exists()) == (200, False)


def asking(address, query):
    parts = urlsplit(address)
    client = socket.create_connection((parts.hostname, parts.port))
    client.sendall(
        f"GET {parts.path}sparql?{urlencode({'query': query})} HTTP/1.1\r\nHost: {parts.netloc}\r\n\r\n".encode()
    )
    return client


def busy_workers(server):
    """As soon as one is well into a query."""
    return until(lambda: [own for own in server.children() if own.cpu_times().user > 1])


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_an_abandoned_query_stops_and_no_worker_outlives_its_server(small, ending):
    with started(small.parent, "serve", "kb.ttl", "--port", "0", "--time-limit", "500") as (
        address,
        server,
    ):
        with asking(address, ENDLESS):
            busy = busy_workers(server)
        assert still_running(busy) == []
        assert json.loads(fetched(f"{address}sparql?query=ASK%7B%7D")[1])["boolean"]
        with asking(address, ENDLESS):
            busy = busy_workers(server)
            getattr(server, ending)()
            assert still_running(busy) == []


@pytest.mark.slow
def test_steps_are_undone_and_a_colleagues_copy_is_joined(small, tmp_path_factory):
    theirs = shutil.copy(small, tmp_path_factory.mktemp("theirs") / "theirs.ttl")
    tunesift.label(theirs, "tunes-1", {"genre": "Slide"})
    tunesift.label(small, "tunes-1", {"genre": "Reel"})
    tunesift.remove(small, "tunes-2")
    with started(small.parent) as (address, _), visiting(address) as page:
        page.goto(address + "history.html")
        press(page, "Undo step 4")
        page.set_input_files("[name=copy]", theirs)
        assert "Settle 1 disagreement" in press(page, "Join it to mine")
        assert page.get_by_role("button", name="Undo", exact=True).is_visible()
        press(page, "Take the other")
        assert page.text_content(".result pre") == "tunesift merge kb.ttl --take 1"
        page.goto("about:blank")
    assert counts(small) == {"Dance": 70, "Jig": 19, "Slide": 21, "Reel": 30}


@pytest.mark.slow
def test_back_finds_the_question_as_it_was_asked_with_its_answer(small):
    with started(small.parent) as (address, _), visiting(address) as page:
        page.goto(address + "ask.html")
        page.get_by_label("How do two classes").check()
        page.locator("[name=against]:visible").select_option("Slide")
        asked = press(page, "Ask").splitlines()[0]
        follow(page, asked)
        page.go_back()
        assert ended(page).splitlines()[0] == asked == "How does Reel differ from Slide?"
        page.wait_for_timeout(1700)
        assert page.locator("[name=against]:visible").input_value() == "Slide"
        assert not page.locator("#status").is_visible()
