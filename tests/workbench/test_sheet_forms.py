"""Dropping files, seeing how a sheet matches, choosing its tab and key, and taking it back."""

import shutil
from pathlib import Path

import tunesift
from support.browser import visiting
from support.running import counts
from support.workbench import REFUSED, press, previewed, stage, started

CASES = Path(__file__).parents[1] / "cases" / "sheets"


def drop(page, *paths):
    """As the system does it, so that a folder comes as one."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1}
    with page.expect_response(lambda own: "previews/files" in own.url and "batch" in own.url):
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send(
                "Input.dispatchDragEvent", {"type": kind, "x": 500, "y": 600, "data": data}
            )
    return previewed(page)


def test_a_sheet_is_seen_before_it_is_applied_and_can_be_taken_back(tmp_path):
    kb, tunes = tmp_path / "kb.ttl", shutil.copytree(CASES / "tunes", tmp_path / "tunes")
    shutil.copy(CASES / "oldnew.ods", tunes)
    with started(tmp_path) as (address, _), visiting(address, expected=REFUSED) as page:
        page.goto(address)
        assert "with “Its tabs to read”" in drop(page, tunes)
        assert not kb.exists()
        page.get_by_label("Corrected").check()
        page.get_by_text("6 of 6 tunes get a row").wait_for()
        assert "genre" in press(page, "Add")
        assert counts(kb) == {"NEW": 6}
        page.get_by_text("Take back kb-files/tunes/oldnew.ods…").click()
        press(page, "Take back kb-files/tunes/oldnew.ods")
        assert "NEW" not in counts(kb)

        (sheet := tmp_path / "list.csv").write_text("No.,Song,Other,Genre\n1,Tune A,tune b,Air\n")
        assert "'song' and 'other' both name tunes" in stage(page, "files", sheet)
        page.get_by_label("The column that names").select_option("other")
        page.get_by_text("✓ Tune B").wait_for()
        press(page, "Add")
    assert [r["id"] for r in tunesift.query(kb, "tunes").rows if r["label"] == "Air"] == ["b"]
