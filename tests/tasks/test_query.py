import io
import json

import pytest
import rdflib
from rdflib.query import Result

import tunesift
from tunesift import InputError

NEED_MORE_THAN_MINING = {
    "absent",
    "by-group",
    "decisions",
    "suspects",
    "links",
    "places",
    "antipatterns-by-place",
    "genre-origins",
    "predictions",
    "recordings",
    "outliers",
    "transcriptions",
    "genuine-outliers",
}


@pytest.mark.parametrize("name", sorted(set(tunesift.named_queries()) - NEED_MORE_THAN_MINING))
def test_each_named_query_asks_a_question_and_answers_it(ryans, name):
    assert tunesift.named_queries()[name].endswith("?")
    assert tunesift.query(ryans.kb, name).rows


def test_the_named_queries_give_what_mine_gave(ryans):
    def keys(name):
        return {
            (r["class"], r["viewpoint"], r["pattern"]) for r in tunesift.query(ryans.kb, name).rows
        }

    def findings(test):
        every = [*ryans.mined.findings, *ryans.cadences.findings]
        return {(f.class_label, f.viewpoint, f.notation) for f in every if test(f)}

    assert keys("antipatterns") == findings(lambda f: f.kind == "antipattern" and not f.caveats)
    assert keys("patterns") == findings(lambda f: f.kind == "pattern" and not f.caveats)
    assert keys("jumping-antipatterns") == findings(lambda f: not f.in_class)
    assert keys("exceptions") == findings(
        lambda f: f.verdict == "avoids" and f.in_class and not f.caveats
    )
    assert keys("negative-rules") == keys("exceptions")
    assert keys("tune-findings") == findings(lambda f: f.in_class and not f.caveats)
    assert keys("sharper-forms") == findings(lambda f: f.sharper and not f.caveats)
    favoured, avoided = (
        findings(lambda f, v=v: f.verdict == v and not f.caveats) for v in ("favours", "avoids")
    )
    contrasts = tunesift.query(ryans.kb, "contrasts").rows
    assert {(r["favoured_by"], r["avoided_by"], r["pattern"]) for r in contrasts} == {
        (a, b, motif[1]) for a, *motif in favoured for b, *other in avoided if motif == other
    }
    roles = {
        (r["class"], r["viewpoint"], r["pattern"])
        for r in tunesift.query(ryans.kb, "tune-findings", where={"role": "exception"}).rows
    }
    assert roles == keys("exceptions")
    assert keys("caveats") == findings(lambda f: f.caveats)


def test_rows_can_be_chosen_by_a_columns_value(small):
    rows = tunesift.query(small, "tune-findings", where={"id": "TUNES-42", "pattern": "[+12]"}).rows
    assert [(row["class"], row["role"]) for row in rows] == [("Reel", "example")]


def test_every_form_of_query(small, tmp_path):
    (tmp_path / "q.rq").write_text("ASK { :tune_tunes-1 a :Tunes_genre_dance }", "utf-16")
    assert tunesift.query(small, tmp_path / "q.rq").as_json() == {"head": {}, "boolean": True}
    assert len(tunesift.query(small, "CONSTRUCT WHERE { ?t a :Tunes_genre_reel }").rows) == 30
    assert len(tunesift.query(small, "DESCRIBE :tune_tunes-1").rows) > 10


def test_json_is_the_w3c_format(small):
    result = tunesift.query(small, 'SELECT * { VALUES (?a ?b ?c ?d) { (1 "é"@ga ts:Tune UNDEF) } }')
    (row,) = Result.parse(io.StringIO(json.dumps(result.as_json())), format="json")
    tune = rdflib.URIRef("https://w3id.org/tunesift#Tune")
    assert tuple(row) == (rdflib.Literal(1), rdflib.Literal("é", lang="ga"), tune, None)


@pytest.mark.parametrize(
    ("sparql", "message"),
    [
        ("SELECT ?a\nWHERE { ?a ?b }", "line 2: a variable or a value is missing"),
        ("antipaterns", "antipatterns"),
        ("ASK " + "{" * 5000 + "}" * 5000, "limit"),
    ],
    ids=["syntax", "name", "nesting"],
)
def test_a_bad_query_says_what_to_change(small, sparql, message):
    with pytest.raises(InputError, match=message):
        tunesift.query(small, sparql)
