"""`motifs`: what a tune is built from, what is rare in it, and what it lacks."""

import random

import pytest

import tunesift
from support import browser, workbench
from support.corpora import abc_tune, walk
from support.running import run, run_json
from tunesift import InputError

# A figure that stands three times, at three pitches, within a repeat.
BUILT = "|: CEDG FE2A | B2c2 A2F2 | DFEA GF2C | D4 b2E2 | EGFB AG2e | d8 :|"


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    """All reels but tune 0 have the figure C c G e. Tunes 100 and 101 are variants."""
    folder, rng = tmp_path_factory.mktemp("motifs"), random.Random(0)
    tunes = [
        abc_tune(n, "".join([*walk(rng, 30), "CcGe" if n else "", *walk(rng, 30)]), R="reel")
        for n in range(60)
    ]
    tunes += [abc_tune(n, "".join(walk(rng, 60)), R="jig") for n in range(60, 70)]
    tunes += [abc_tune(100, BUILT, R="jig"), abc_tune(101, BUILT.replace("d8", "c8"), R="jig")]
    (folder / "tune.abc").write_text("".join(tunes))
    tunesift.add(folder / "kb.ttl", folder / "tune.abc")
    return folder / "kb.ttl"


def of_kind(records, kind):
    return [record for record in records if record["kind"] == kind]


def test_a_figure_is_found_at_any_pitch_and_written_repeats_do_not_count(kb):
    (motif,) = of_kind(run_json("motifs", kb, "tune-100"), "repeated")
    assert (motif["viewpoint"], motif["pattern"]) == (
        "diatonic-interval",
        "[+3rd,-2nd,+4th,-2nd,-2nd]",
    )
    assert (motif["occurrences"], [own["bar"] for own in motif["places"]]) == (3, [1, 3, 5])


def test_rare_motifs_have_the_rates_that_find_gives_without_the_tunes_family(kb):
    rare = of_kind(run_json("motifs", kb, "Tune 100", "--against", "genre=reel"), "rare")
    assert "[+21]" in [record["pattern"] for record in rare]
    for record in rare:
        found = tunesift.find(kb, record["pattern"], viewpoint=record["viewpoint"])
        (reels,) = (own for own in found.classes if own.label == "reel")
        assert record["background_rate"] == reels.class_rate <= 0.02
        assert record["occurrences"] == sum(own.id == "tune-100" for own in found.occurrences) / 2


def test_only_the_odd_tune_lacks_something(kb):
    lacking = {
        n: of_kind(tunesift.motifs(kb, f"tune-{n}").as_records(), "lacking") for n in range(20)
    }
    assert [n for n, own in lacking.items() if own] == [0]
    assert [(r["pattern"], r["background_rate"], r["occurrences"]) for r in lacking[0]] == [
        ("[+12,-5,+9]", 1, 0),
        ("[1,1,5,3]", 1, 0),
    ]


def test_too_few_tunes_give_no_verdict_and_a_family_is_taken_together(kb):
    done = run("motifs", kb, "tune-60", "--against", "jig")
    assert "too few tunes" in done.stderr
    assert "lacks" not in done.stdout
    result = tunesift.motifs(kb, "tune-100", family=True)
    assert (list(result.tunes), result.against) == (["tune-100", "tune-101"], "the collection")
    assert {own.id for own in result.motifs[0].places} == {*result.tunes}
    with pytest.raises(InputError, match="no relatives"):
        tunesift.motifs(kb, "tune-3", family=True)


def test_the_score_is_marked_in_a_file_and_in_the_workbench(kb, tmp_path):
    assert run("motifs", kb, "tune-100", "--score", tmp_path / "score.svg").returncode == 0
    svg = (tmp_path / "score.svg").read_text("utf-8")
    assert (svg.count(">A</text>"), svg.count(">a</text>")) == (3, 15)
    with (
        workbench.started(kb.parent, "open", kb.name, "--no-browser") as (address, _),
        browser.visiting(address.rpartition("/")[0]) as page,
    ):
        page.goto(f"{address}tunes/tune-100.html")
        workbench.follow(page, "Its motifs")
        page.get_by_role("link", name="mark").first.click()
        page.wait_for_selector(".marked", state="attached")
        assert browser.marked_heads(page) == [*range(6), *range(11, 17), *range(21, 27)]
        assert browser.serious_faults(page) == []
