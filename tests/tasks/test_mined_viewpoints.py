import pytest

import tunesift
from support.corpora import abc_tune
from support.viewpoints import WORDLESS
from tunesift import InputError


def test_every_viewpoint_is_written_back_as_concepts(small):

    names = [*WORDLESS, "interval+duration-ratio", "contour+scale-degree+metre"]
    runs = tunesift.mine(
        small, by="genre", viewpoint=names, correction="none", alpha=1e-3, max_length=2
    ).runs
    findings = [finding for run in runs for finding in run.findings]
    assert len({finding.viewpoint for finding in findings}) >= 6
    latest = "?f ts:concept ?c FILTER NOT EXISTS { ?f ts:superseded true }"
    sparql = f"SELECT ?c (COUNT(?t) AS ?n) {{ {latest} OPTIONAL {{ ?t a ?c }} }} GROUP BY ?c"
    assert {row["c"]: row["n"] for row in tunesift.query(small, sparql).rows} == {
        f.concept: f.in_class for f in findings
    }
    assert not tunesift.reason(small).differences


def test_tunes_that_lack_what_a_viewpoint_needs_are_left_out_and_counted(tmp_path):
    book = [
        abc_tune(n, "CDE", R=["jig", "reel"][n % 2], M="none" if n < 3 else "4/4", K="none")
        for n in range(10)
    ]
    (tmp_path / "t.abc").write_text("".join(book))
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "t.abc")
    (run,) = tunesift.mine(tmp_path / "kb.ttl", viewpoint="metric-position").runs
    assert (run.population, run.left_out) == (7, 3)
    with pytest.raises(InputError, match="needs a key"):
        tunesift.mine(tmp_path / "kb.ttl", viewpoint="scale-degree")
