"""`traits --combine`: from a sheet's columns to concepts, pages and what is published."""

import random
import shutil

import pytest

import tunesift
from support.corpora import abc_tune, walk
from support.running import column, concept_members, run_json


@pytest.fixture(scope="module")
def combined(tmp_path_factory):
    """War songs are fast if their singer is old, and the others are if she is young."""
    folder, rng, rows = tmp_path_factory.mktemp("combined"), random.Random(0), {}
    (folder / "tune.abc").write_text(
        "".join(abc_tune(n, "".join(walk(rng, 24))) for n in range(120))
    )
    for number in range(120):
        is_old, is_war = number // 2 % 2, number % 2
        age = "" if number < 4 else 30 + 30 * is_old
        rows[f"tune-{number}"] = ("love", "war")[is_war], age, 60 + 60 * (is_old == is_war)
    lines = (",".join(map(str, (tune, *own))) for tune, own in rows.items())
    (folder / "sheet.csv").write_text("\n".join(["id,genre,age,tempo", *lines]))
    tunesift.add(kb := folder / "kb.ttl", folder / "tune.abc", labels=folder / "sheet.csv")
    return kb, rows, run_json("traits", kb, "--combine", 2, "--permutations", 100)


def test_a_combination_is_found_where_its_parts_tell_nothing(combined):
    kb, rows, found = combined
    assert {f["trait"] for f in found} == {"age and tempo"}
    finding = next(
        f for f in found if f["class"] == "war" and f["range"] == "age ≥ 60 and tempo ≥ 120"
    )
    assert [(c["trait"], c["relation"], c["value"]) for c in finding["conditions"]] == [
        ("age", ">=", 60),
        ("tempo", ">=", 120),
    ]
    assert (
        finding["words"] == "more often has an age of at least 60, and has a tempo of at least 120"
    )
    assert (finding["class_size"], finding["class_rate"], finding["background_rate"]) == (
        58,
        0.5,
        0,
    )
    assert concept_members(kb)[finding["concept"]] == {
        t for t, own in rows.items() if own == ("war", 60, 120)
    }
    assert tunesift.reason(kb).differences == []


def test_single_traits_leave_combinations_standing_and_private_columns_stay_private(
    combined, tmp_path
):
    kb = shutil.copy(combined[0], tmp_path / "kb.ttl")
    tunesift.traits(kb, permutations=100)
    assert len(tunesift.query(kb, "traits").rows) == len(combined[2])
    assert column(
        tunesift.export(kb, tmp_path / "out.ttl"),
        "SELECT (COUNT(?f) AS ?n) { ?f a ts:TraitFinding }",
    ) == [0]
    tunesift.report(kb, out=tmp_path / "site", keep=["age", "tempo"])
    (page,) = (tmp_path / "site" / "traits").glob("*combinations.html")
    assert "has a tempo of at least 120" in page.read_text("utf-8")
    assert "only age" in next((tmp_path / "site" / "traits").glob("*age-and-tempo*.svg")).read_text(
        "utf-8"
    )
