"""A large site is packed, and a site that is written again does only what is new."""

import json
import zlib
from base64 import b64decode

import tunesift
from support.browser import marked_heads, visiting
from support.corpora import abc_tune
from tunesift.kb.public import view
from tunesift.pages import packs
from tunesift.support.workers import Worker


def files_of(page):
    return {
        file.relative_to(page.parent).as_posix(): file.read_bytes()
        for file in page.parent.rglob("*")
        if file.is_file()
    }


def test_packed_pages_are_the_same_pages_at_the_same_addresses(small, monkeypatch):
    loose = files_of(tunesift.report(small, out=small.with_name("loose")))
    monkeypatch.setattr(packs, "MOST_UNPACKED", 10)
    packed = files_of(first := tunesift.report(small, out=small.with_name("packed")))
    unpacked = {name: data for name, data in packed.items() if not name.startswith("packs/")}
    for name in packed.keys() - unpacked:
        pages = json.loads(zlib.decompress(b64decode(packed[name].split(b'"')[1])))
        unpacked |= {
            f"{name[6:].partition('-')[0]}/{stem}.html": text.encode()
            for stem, text in pages.items()
        }
    assert {name for name in loose | unpacked if loose.get(name) != unpacked.get(name)} == {
        ".tunesift-report.json",
        "assets/unpack.js",
    }
    assert sum(map(len, packed.values())) < 0.75 * sum(map(len, loose.values()))
    with visiting(first.parent.as_uri(), expected=["ERR_FILE_NOT_FOUND"]) as page:
        page.goto(first.with_name("findings.html").as_uri())
        page.locator(".card", has_text="[+12]").get_by_role("link").first.click()
        (link := page.locator("h3 > a").last).scroll_into_view_if_needed()
        place = page.wait_for_function("history.state?.place").json_value()
        link.click()
        page.wait_for_selector(".whole .marked")
        assert "#interval=+12" in page.url
        assert marked_heads(page)
        page.go_back()
        page.wait_for_function(f"scrollY === {place}")
        page.go_back()
        page.wait_for_url("**/findings.html")
        for pack in first.parent.glob("packs/tunes-*"):
            pack.unlink()
        page.goto(min(first.parent.glob("tunes/*")).as_uri())
        page.get_by_text("could not be unpacked").wait_for()


def test_a_site_that_is_written_again_equals_a_fresh_one(small, monkeypatch):
    (book := small.with_name("one.abc")).write_text(
        abc_tune(1, "CDEF GABc c'2c2", T="One", R="reel")
    )
    tunesift.add(small, book)
    tunesift.rerun(small)
    made, public = [], view._Redaction.public
    with monkeypatch.context() as patched:
        patched.setattr(view._Redaction, "public", lambda *own: made.append(1) or public(*own))
        first = tunesift.report(small, out=small.with_name("site"))
    assert len(made) == 1  # No page needs the graph after it is let go.
    stamps = {file: file.stat().st_mtime_ns for file in first.parent.rglob("*.html")}
    with monkeypatch.context() as patched:
        asked, call = [], Worker.call
        patched.setattr(Worker, "call", lambda *own: asked.append(own) or call(*own))
        tunesift.report(small, out=first.parent)
    assert len(asked) == 1  # Whether verovio works at all.
    assert stamps == {file: file.stat().st_mtime_ns for file in first.parent.rglob("*.html")}

    tunesift.label(small, "tunes-2", {"genre": "Slide"})
    with monkeypatch.context() as patched:
        patched.setattr(Worker, "call", lambda *own: asked.append(own) or call(*own))
        tunesift.report(small, out=first.parent, force=True)
    assert len(asked) == 2  # The scores stay, although no motif is left to mark in them.

    book.write_text(abc_tune(1, "CDEF GABc c'2d2", T="One", R="reel"))
    tunesift.add(small, book)
    tunesift.label(small, "tunes-1", {"genre": "Slide"})
    tunesift.rerun(small)
    again = files_of(tunesift.report(small, out=first.parent))
    monkeypatch.setenv("TUNESIFT_CACHE_MB", "0")
    assert again == files_of(tunesift.report(small, out=small.with_name("fresh")))
