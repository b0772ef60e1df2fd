import csv
import io

import pytest

from support.corpora import abc_tune
from support.running import run, run_apart, run_json

FINDING_KEYS = {"kind", "dimension", "class", "viewpoint", "pattern", "in_class", "class_size", "in_background", "p", "confidence", "caveats", "concept", "p_adjusted", "odds_ratio", "odds_low", "odds_high"}  # fmt: skip


def test_notes_as_json(tmp_path):
    (tmp_path / "a.abc").write_text(abc_tune(1, "C3D2", R="jig", O="Éire; Clare"), "utf-8")
    (record,) = run_json("notes", tmp_path)
    assert (
        record.items()
        >= {
            "id": "a",
            "file": str(tmp_path / "a.abc"),
            "title": "Tune 1",
            "labels": {"genre": ["jig"], "place": ["Éire > Clare"]},
            "pitches": [60, 62],
            "durations": ["3/2", "1"],
        }.items()
    )


def test_a_skipped_tune_fails_the_command_only_when_strict(tmp_path):
    (tmp_path / "a.abc").write_text(abc_tune(1, "CD") + abc_tune(2, "CD", K="X"))
    strict = run("add", tmp_path / "kb.ttl", tmp_path / "a.abc", "--strict")
    assert (strict.returncode, (tmp_path / "kb.ttl").exists()) == (1, False)
    lenient = run("add", tmp_path / "kb.ttl", tmp_path / "a.abc")
    assert (lenient.returncode, lenient.stdout) == (0, "")
    assert "a.abc, line 12: K:X is no key" in lenient.stderr
    assert "1 tune added, 1 skipped" in lenient.stderr


def test_the_table_leaves_out_findings_with_caveats_and_says_so(ryans_copy):
    options = ("mine", ryans_copy, "--by", "genre", "--viewpoint", "interval")
    records = run_json(*options)
    assert all(record.keys() >= FINDING_KEYS for record in records)
    doubtful = sum(bool(record["caveats"]) for record in records)
    table, whole = run(*options), run(*options, "--all")
    shown, everything = (done.stdout.count("[") - done.stdout.count("↳") for done in (table, whole))
    assert shown == len(records) - doubtful < everything == len(records)
    assert f"{doubtful} findings with caveats left out" in table.stderr


def test_a_title_cannot_act_in_a_spreadsheet_or_a_terminal(tmp_path):
    (tmp_path / "a.abc").write_text(abc_tune(1, "CD", T="=1+1 [red]x\x1b[2J"))
    (row,) = csv.DictReader(io.StringIO(run("notes", tmp_path, "--format", "csv").stdout))
    assert row["title"].startswith("'=1+1")
    assert "=1+1 [red]x [2J" in run("notes", tmp_path).stdout


def test_the_reading_commands(small, tmp_path):
    assert "  Reel" in run("info", small).stdout
    assert run_json("query", small, "ASK {}")["boolean"] is True
    assert "Which motifs does each class favour?" in run("query", small).stdout
    assert run("export", small, tmp_path / "out.nt").returncode == 0
    assert run_json("reason", small) == []


def test_help_has_every_command_in_a_panel_with_its_whole_summary():
    text = run_apart("--help").stdout
    assert "Build a collection:" in text
    assert "Commands:" not in text
    assert "creating it if need be." in " ".join(text.split())


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["info", "absent.ttl"], 1, "no such knowledge base"),
        (["info"], 2, "Missing argument"),
        (["notes", "absent.abc"], 1, "no such file"),
        (["notes", "."], 1, "holds no tune files"),
        (["add", "tunes.abc"], 2, "name the knowledge base first"),
        (["add", "kb.ttl", "--taxonomy", "genres.txt"], 2, "NAME=FILE"),
        (["mine", "kb.ttl", "--alpha", "2"], 2, "between 0 and 1"),
        (["mine", "kb.ttl", "--kind", "all"], 2, "antipattern"),
        (["demo", "bach"], 2, "ryans"),
    ],
)
def test_errors_are_plain(tmp_path, arguments, status, message):
    done = run_apart(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
