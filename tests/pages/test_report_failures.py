"""A report that cannot be written whole leaves the earlier one as it is."""

import os
from pathlib import Path

import pytest

import tunesift
from support.running import run
from tunesift.pages import scores


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def site(small):
    return tunesift.report(small, out=small.with_name("site")).parent


def test_an_engraver_that_engraves_nothing_is_an_error(small, site, monkeypatch):
    before = contents(site)
    monkeypatch.setattr(scores, "in_worker", lambda *_: None)
    done = run("report", small, "--out", site)
    assert (done.returncode, "verovio" in done.stderr, contents(site)) == (1, True, before)


def test_a_table_that_is_open_in_another_program_on_windows(small, site, monkeypatch):
    (site / "index.html").write_text("edited")
    tunesift.label(small, "tunes-1", {"genre": "Reel"})  # A table that stays the same is not moved.
    tunesift.rerun(small)
    before, replace = contents(site), os.replace

    def refusing(source, target):
        if Path(source) == site / "tables" / "tunes.csv":
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    with pytest.raises(tunesift.InputError, match=r"tunes\.csv.*close it there"):
        tunesift.report(small, out=site)
    assert contents(site) == before
