"""`families`, `align` and `similar`."""

import csv
import json
import random
import re
import shutil

import pytest
from commonnexus import Nexus
from sklearn.metrics import adjusted_rand_score

import tunesift
from support import owl_api
from support.running import run, run_json
from support.variants import abc, book, varied, walk
from tunesift import InputError, UsageError
from tunesift.kb import Snapshot
from tunesift.patterns.kinship import counted_once

TUNES = book()


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variants")
    (folder / "tunes").mkdir()
    for tune, places in TUNES.items():
        (folder / "tunes" / f"{tune}.abc").write_text(abc(tune, places))
    labels = {t: t.partition("-")[0] for t in TUNES} | {"f0-3": "f1", "single0": "f2"}
    rows = (f"{t},{label},{'ab'[n % 2]}\n" for n, (t, label) in enumerate(labels.items()))
    (folder / "sheet.csv").write_text("title,expert,genre\n" + "".join(rows))
    tunesift.add(folder / "kb.ttl", folder / "tunes", labels=folder / "sheet.csv", label="expert")
    return folder


@pytest.fixture
def kb(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "own") / "kb.ttl"


def families(kb, *options):
    return {row["id"]: row["family"] for row in run_json("families", kb, *options)}


EXPECTED = {t: f"{t[:2]}-0" if t.startswith("f") else None for t in TUNES}


def test_both_levels_are_listed_and_stored(kb):
    rows = run_json("families", kb)
    assert {row["id"]: row["family"] for row in rows} == EXPECTED
    copies = {row["id"] for row in rows if row["near_copies"]}
    assert copies >= {f"f{n}-{m}" for n in range(6) for m in (0, 1)}
    assert len(copies) < 20
    assert len(tunesift.query(kb, "families").rows) == 24
    assert {
        t for row in tunesift.query(kb, "near-copies").rows for t in row["ids"].split()
    } == copies
    assert tunesift.validate(kb) == owl_api.dl_violations(kb) == []
    assert "Family of f0-0: 4 tunes" in run("families", kb).stdout


def test_they_are_the_units_of_the_test_and_the_folds(kb):
    counted = counted_once(Snapshot(kb))
    assert 30 <= tunesift.mine(kb).runs[0].units == len({*counted.values()}) <= 36
    assert all(counted[tune] == counted[first] for tune, first in EXPECTED.items() if first)
    folds = tunesift.evaluate_classifier(kb).folds
    assert len({(EXPECTED[t] or t, fold) for t, fold in folds.items()}) == 36


def test_a_comparison_scores_them_and_lists_what_disagrees(kb):
    result = tunesift.families(kb, compare="Expert")
    expected = adjusted_rand_score([m.label for m in result], [m.family or m.id for m in result])
    assert result.agreement.adjusted_rand == pytest.approx(expected)
    assert (result.agreement.precision, result.agreement.recall) == (33 / 36, 33 / 41)
    assert {member.id for member in result if member.disagrees} == {"f0-3", "single0"}
    shown = run("families", kb, "--compare", "expert").stdout
    assert "In a family with f0 (f0-0): f0-3" in shown
    assert "Apart from the rest: single0" in shown


def test_the_matrix_is_what_similar_gives_and_a_nexus_reader_reads(kb):
    table, nexus = kb.with_name("d.csv"), kb.with_name("d.NEX")
    for target in (table, nexus, table):
        tunesift.families(kb, matrix=target)
    rows = {row.pop("id"): row for row in csv.DictReader(table.read_text().splitlines())}
    read = Nexus.from_file(nexus).DISTANCES.get_matrix()
    assert list(read) == list(rows) and len(rows) == len(TUNES)
    for match in tunesift.similar(kb, "f3-2", top=99):
        assert float(rows["f3-2"][match.id]) == float(read[match.id]["f3-2"])
        assert float(rows[match.id]["f3-2"]) == pytest.approx(1 - match.similarity, abs=1e-4)
    before = (sheet := kb.with_name("sheet.csv")).read_bytes()
    with pytest.raises(InputError, match="--force"):
        tunesift.families(kb, matrix=sheet)
    assert sheet.read_bytes() == before
    tunesift.families(kb, "f1-1", matrix=table, force=True)
    assert table.read_text().startswith("id,f1-0,f1-1,f1-2,f1-3\n")


def test_decisions_last_and_outdate_what_counted_families(kb):
    tunesift.mine(kb, viewpoint="interval")
    tunesift.mine(kb, viewpoint="contour", family="none")
    said = run("families", kb, "--join", "f0-1", "single3").stderr
    assert "Withdrawn, because the families have changed" in said
    assert "classes or families have changed" in run("query", kb, "patterns").stderr
    outdated = [a.settings for a in tunesift.info(kb).analyses if a.is_outdated]
    assert outdated == ["--viewpoint interval"]
    run("families", kb, "--part", "f1-0")
    run("families", kb, "--part", "f2-0", "f2-2")
    decided = EXPECTED | {"single3": "f0-0", "f1-0": None, "f2-2": None}
    decided |= dict.fromkeys(["f1-1", "f1-2", "f1-3"], "f1-1")
    assert families(kb) == decided
    tunesift.rerun(kb)
    counted = counted_once(Snapshot(kb))
    assert tunesift.mine(kb).runs[0].units == len({*counted.values()})
    assert counted["single3"] == counted["f0-0"]
    assert len({counted[tune] for tune in ("f1-0", "f1-1", "f2-1", "f2-2")}) == 4

    # It leaves its file and comes back, and a variant of a parted tune arrives.
    (file := kb.parent / "tunes" / "single3.abc").write_text(abc("Other", walk(random.Random(9))))
    tunesift.add(kb, file)
    run("families", kb, "--join", "f0-0", "single4")
    file.write_text(abc("single3", TUNES["single3"]))
    file.with_stem("later").write_text(abc("later", varied(random.Random(0), TUNES["f2-2"], 1)))
    tunesift.add(kb, file.parent)
    assert families(kb) == decided | {"single4": "f0-0", "later": "f2-2", "f2-2": "f2-2"}
    tunesift.export(kb, public := kb.with_name("public.ttl"))
    assert families(public) == families(kb)

    for tune in ("single3", "single4", "f1-2", "later"):
        tunesift.families(kb, tune, undo=True)
    assert families(kb) == EXPECTED | {"later": "f2-0"}
    assert not any(member.decided for member in tunesift.families(kb))


DECISIONS = [
    ("join", ["f0-0", "f1-0"]),
    ("part", ["f0-3"]),
    ("join", ["f0-1", "single1"]),
    ("part", ["f1-1", "f1-2"]),
    ("join", ["f0-3", "single2"]),
]


def decide(kb, decisions):
    for verb, tunes in decisions:
        tunesift.families(kb, tunes, **{verb: True})


@pytest.mark.parametrize("undone", range(len(DECISIONS)))
def test_undoing_one_decision_gives_what_the_others_alone_give(kb, undone):
    never = shutil.copy(kb, kb.with_name("never.ttl"))
    decide(never, DECISIONS[:undone] + DECISIONS[undone + 1 :])
    decide(kb, DECISIONS)
    if undone == 1:  # A later decision names its tune too.
        decide(kb, [("undo", ["single2"]), ("undo", ["f0-3"]), DECISIONS[-1]])
    else:
        verb, tunes = DECISIONS[undone]
        said = run("families", kb, "--undo", *tunes).stderr
        assert f"Undone: `--{verb} {' '.join(tunes)}`." in said
        assert "`--part f0-3`" in said.partition("Still in force")[2]
    assert families(kb) == families(never)


def test_undo_asks_which_decision_and_outlasts_a_named_tune(kb):
    decide(kb, [("join", ["f0-0", "f1-0"]), ("part", ["f0-3"]), ("part", ["f1-3"])])
    with pytest.raises(UsageError, match="`--join f0-0 f1-0`, `--part f0-3` and `--part f1-3`"):
        tunesift.families(kb, "f0-2", undo=True)
    tunesift.remove(kb, ["f1-0"])
    tunesift.families(kb, "f0-3", undo=True)
    found = families(kb)
    assert (found["f0-3"], found["f1-1"], found["f1-3"]) == ("f0-0", "f0-0", None)


@pytest.mark.parametrize(
    ("words", "notice"),
    [
        ("--part f0-0 f1-0", "f0-0 and f1-0 are already in different families"),
        ("--part single0", "single0 is already on its own"),
        ("--join f0-0 f0-1", "f0-0 and f0-1 are already in one family"),
    ],
)
def test_a_decision_that_changes_nothing_says_so(kb, words, notice):
    assert notice in run("families", kb, *words.split()).stderr
    assert not any(member.decided for member in tunesift.families(kb))


def test_a_parting_names_the_tune_that_was_already_apart(kb):
    assert "f1-0 is already apart" in run("families", kb, "--part", "f0-0", "f0-2", "f1-0").stderr
    found = families(kb)
    assert found["f0-0"] != found["f0-2"] and found["f1-3"] == "f1-0"


def test_what_is_said_of_named_tunes_is_of_their_families_only(kb):
    assert "In the whole collection: 6 families with 24 tunes" in run("families", kb).stderr
    done = run("families", kb, "f0-1", "--compare", "expert")
    assert "Listed here: 1 family with 4 tunes" in done.stderr
    assert "4 labelled tunes here, with 1 apart" in done.stderr and "Rand" not in done.stderr
    assert "[f1, disagrees]" in done.stdout and "single0" not in done.stdout
    assert (
        "of 1 tune is" in run("families", kb, "single0", "--matrix", kb.with_name("d.csv")).stderr
    )


@pytest.mark.parametrize(
    "options",
    [
        {"join": True},
        {"tunes": ["f0-0", "F0-0"], "join": True},
        {"tunes": "f0-0", "part": True, "undo": True},
        {"tunes": "f0-0", "undo": True},
        {"matrix": "kb.ttl"},
    ],
)
def test_a_request_that_means_nothing_is_refused(kb, options):
    before = kb.read_bytes()
    with pytest.raises(UsageError):
        tunesift.families(kb, **options)
    assert kb.read_bytes() == before


def test_an_alignment_pairs_the_notes_and_shows_what_varies(kb):
    places = TUNES["f0-0"]
    (other := kb.with_name("other.abc")).write_text(
        abc("Other", [*places[:20], *places[21:]], key="C transpose=3", repeat=True)
    )
    first, second = tunesift.align(kb, ["f0-0", other]).tunes
    assert (second.transposition, second.notes.count(None), len(second.notes)) == (-3, 1, 48)
    assert all(
        b is None or a.name == b.name for a, b in zip(first.notes, second.notes, strict=True)
    )
    rows = run_json("align", kb, "f0-0", "f0-1")
    differing = [n + 1 for n in range(48) if places[n] != TUNES["f0-1"][n]]
    assert [r["note"] for r in rows if r["agreement"] < 1 and r["id"] == "f0-1"] == differing
    whole = tunesift.align(kb, "f0-3")
    assert {tune.id for tune in whole.tunes} == {f"f0-{n}" for n in range(4)}
    assert len(whole.to_dataframe()) == 4 * 48
    assert "of the notes agree" in run("align", kb, "f0-3").stdout
    assert "has no family" in run("align", kb, "single0").stderr


def test_an_alignment_keeps_the_spelling_of_the_files(kb):
    music = {"C": "C^D E_G F^A B_d ^e2 G2", "D": "D^E F_A G^B c_e ^^f2 A2"}
    (file := kb.with_name("spelt.abc")).write_text(
        "".join(f"X:1\nT:{key}\nL:1/8\nK:{key}\n{notes}|\n\n" for key, notes in music.items())
    )
    for tune in tunesift.align(kb, file).tunes:
        assert " ".join(note.name for note in tune.notes) == "C4 D♯4 E4 G♭4 F4 A♯4 B4 D♭5 E♯5 G♭4"


def staves_in(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.read_text("utf-8"))[1])


def test_a_family_page_names_bars_and_rows_and_favours_no_side_of_a_tie(tmp_path):
    places = TUNES["f0-0"]
    tunes = {f"Air {n}": list(places) for n in range(4)}
    for title, notes in {"Air 0": [3], "Air 1": [3, 20], "Air 2": [40]}.items():
        for note in notes:
            tunes[title][note] += 1 if places[note] < 6 else -1
    (tmp_path / "airs.abc").write_text("".join(abc(*pair) for pair in tunes.items()))
    tunesift.add(kb := tmp_path / "kb.ttl", tmp_path / "airs.abc")
    (page,) = (tunesift.report(kb, out=tmp_path / "site").parent / "families").iterdir()
    assert "like tune 1" in page.read_text()
    staves = staves_in(page)
    assert [row["title"] for row in staves["rows"]] == [
        *re.findall(r">(Air \d)</a>", page.read_text())
    ]
    differing = [n for row in staves["rows"] for n, cell in enumerate(row["cells"]) if cell[1] & 2]
    assert sorted(differing) == [20, 40]
    assert staves["bars"] == [note // 8 + 1 for note in range(48)]
    for row in staves["rows"]:
        assert [cell[0] + 6 for cell in row["cells"]] == tunes[row["title"]]


def test_the_report_and_similar_agree_on_what_is_close(kb):
    site = tunesift.report(kb, out=kb.with_name("site")).parent
    for tune in TUNES:
        (nearest,) = tunesift.similar(kb, tune, top=1)
        page = (site / "tunes" / f"{tune}.html").read_text()
        assert (f"tunes/{nearest.id}.html" in page) == (nearest.chance <= 0.05)
        assert ("closer than chance" in page) == (nearest.chance > 0.05)
        assert (f"families/{EXPECTED[tune]}.html" in page) == bool(EXPECTED[tune])
    assert any(
        cell and cell[1] & 1
        for cell in staves_in(site / "families" / "f0-0.html")["rows"][0]["cells"]
    )


def test_meertens_families_are_found(data, tmp_path):
    folder = data / "tunes" / "meertens"
    tunesift.add(
        tmp_path / "kb.ttl", folder / "kern", labels=folder / "families.csv", label="family"
    )
    assert tunesift.families(tmp_path / "kb.ttl", compare="family").agreement.adjusted_rand >= 0.85
