from dataclasses import replace

import pytest

import tunesift
from support.corpora import abc_tune
from support.running import column, counts, run

NOTE = "from the whole collection"


def findings(kb):
    return [finding for own in tunesift.info(kb).runs for finding in own.findings]


@pytest.fixture
def reels(small):
    tunesift.mine(small, by="place")
    return tunesift.export(small, small.with_name("reels.ttl"), classes="Reel")


@pytest.mark.parametrize(("name", "inferred"), [("part.ttl", False), ("part.owl", True)])
def test_an_excerpt_keeps_its_findings_and_says_whose_figures_they_have(small, name, inferred):
    part = tunesift.export(
        small,
        small.with_name(name),
        classes="Reel",
        inferred=inferred,
        base="https://example.org/tunes#",
    )
    whole = [replace(f, is_excerpted=True) for f in findings(small) if f.class_label == "Reel"]
    assert (findings(part), counts(part)) == (whole, {"Dance": 30, "Reel": 30})
    assert {row["note"] for row in tunesift.query(part, "patterns").rows} == {NOTE}
    said = " ".join(run("info", part).stderr.split())
    assert ("is an excerpt" in said, "Withdrawn" in said) == (True, False)
    assert not any(finding.is_excerpted for finding in findings(small))


def test_runs_that_lost_all_their_results_are_left_out(reels):
    assert {(a.name, a.state) for a in tunesift.info(reels).analyses} == {
        ("findings by genre", "current")
    }
    assert tunesift.validate(reels) == tunesift.reason(reels).differences == []


def test_an_excerpts_report_says_so(reels, tmp_path):
    site = tunesift.report(reels, out=tmp_path / "site").parent
    pages = [site / "index.html", site / "findings.html", *site.glob("findings/*.html")]
    assert len(pages) > 2
    assert all("is an excerpt" in page.read_text("utf-8") for page in pages)


def test_an_excerpt_of_an_excerpt_says_it_once(reels, tmp_path):
    concept = findings(reels)[0].concept
    part = tunesift.export(reels, tmp_path / "part.ttl", findings=concept)
    assert column(part, "SELECT ?note { [] ts:note ?note }") == [NOTE]


def test_a_change_to_the_excerpt_withdraws_them(reels, tmp_path):
    (tmp_path / "more.abc").write_text(abc_tune(1, "CDEF GABc", R="reel"))
    tunesift.add(reels, tmp_path / "more.abc")
    assert findings(reels) == column(reels, "SELECT ?x { ?x ts:excerpted [] }") == []


def test_traits_and_findings_of_a_subset_are_kept_too(varied, tmp_path):
    part = tunesift.export(varied[1], tmp_path / "war.ttl", classes="war", keep="all")
    for name in ("traits", "patterns"):
        before = tunesift.query(varied[1], name, where={"class": "war"}).rows
        after = tunesift.query(part, name).rows
        assert before
        assert after == [
            row | {"note": "; ".join(filter(None, [row["note"], NOTE]))} for row in before
        ]
    site = tunesift.report(part, out=tmp_path / "site").parent
    pages = [page.read_text("utf-8") for page in site.glob("traits/*.html")]
    assert {"is an excerpt" in page for page in pages} == {True}


@pytest.mark.parametrize("cut", ["classes", "findings"])
def test_every_page_can_be_written_without_the_tunes_that_were_compared_with(songs, tmp_path, cut):
    found = tunesift.mine(songs, by="genre", viewpoint="interval", class_="war", against="love")
    tunesift.traits(songs, by="genre", class_="war", against="love")
    emptiest = min((f for f in found.findings if f.in_class), key=lambda f: f.in_class)
    chosen = {"classes": "war", "findings": emptiest.concept}[cut]
    part = tunesift.export(songs, tmp_path / "part.ttl", **{cut: chosen})
    assert findings(part)
    done = run("report", part, "--out", tmp_path / "site")
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
