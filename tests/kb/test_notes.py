"""Notes, phrases and occurrences as resources."""

from collections import Counter

import pyoxigraph as ox
import pytest

import tunesift
from support import owl_api
from support.corpora import abc_tune, append_turtle
from support.running import column
from support.songs import write_songs
from tunesift.kb.file import storage
from tunesift.kb.rdf.parser import parse_rdf
from tunesift.kb.rdf.terms import PREFIXES, TS
from tunesift.kb.reasoning.hermit import inferred_edges
from tunesift.kb.results.motifs import stored_motifs
from tunesift.support import limits

NOTES = """SELECT ?name ?pitch ?interval ?degree ?duration ?bar ?beat {
  [] ts:hasEvent ?n . ?n a ts:Note ; ts:index ?i ; ts:noteName ?name ; ts:pitch ?pitch ; ts:bar ?bar ;
     ts:degree ?degree ; ts:duration ?duration ; ts:beat ?beat . OPTIONAL { ?n ts:interval ?interval }
} ORDER BY ?i"""


@pytest.fixture
def jig(tmp_path):
    (tmp_path / "a.abc").write_text(abc_tune(1, "D | G2F _B3/2A/2G |]", M="6/8", K="G"))
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "a.abc")
    return tmp_path / "kb.ttl"


@pytest.mark.parametrize("megabytes", ["4000", "0"], ids=["indexed", "no cache"])
def test_a_notes_properties(jig, monkeypatch, megabytes):
    monkeypatch.setenv("TUNESIFT_CACHE_MB", megabytes)
    assert column(jig, "SELECT ?p { [] ts:lastNote [ ts:pitch ?p ] ; a ts:Tune }") == [67]
    rows = tunesift.query(jig, NOTES).rows
    assert [
        (r["name"], r["pitch"], r["interval"], r["degree"], r["duration"], r["beat"]) for r in rows
    ] == [
        ("D4", 62, None, "5", 0.5, 6),
        ("G4", 67, 5, "1", 1, 1),
        ("F#4", 66, -1, "7", 0.5, 3),
        ("Bb4", 70, 4, "b3", 0.75, 4),
        ("A4", 69, -1, "2", 0.25, 5.5),
        ("G4", 67, -2, "1", 0.5, 6),
    ]
    assert [row["bar"] - rows[0]["bar"] for row in rows] == [0, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("text", ["SELECT * { :note_a_2 ?p ?o }", "DESCRIBE :note_a_2", "SELECT * { :note_a_2 !ts:id ?o }", "SELECT * { [ ts:pitch 66 ; ?p ?o ] }"])  # fmt: skip
def test_a_query_that_names_no_property_gets_them_all(jig, text):
    assert len(tunesift.query(jig, text).rows) == 13


def test_notes_and_phrases_are_chains(songs):
    tunes = {tune.id: tune.melody for tune in tunesift.notes(songs).tunes}
    text = "SELECT ?id (COUNT(*) AS ?n) { [] ts:id ?id ; ts:firstNote/ts:next* ?note } GROUP BY ?id"
    assert {r["id"]: r["n"] for r in tunesift.query(songs, text).rows} == {
        t: len(m) for t, m in tunes.items()
    }
    text = """SELECT ?id ?index (COUNT(*) AS ?n) { [] ts:inPhrase ?p . ?p a ts:Phrase ; ts:inTune/ts:id ?id ;
        ts:index ?index ; ts:next [] } GROUP BY ?id ?index"""
    assert {(r["id"], r["index"]): r["n"] for r in tunesift.query(songs, text).rows} == {
        (tune, index): len(notes)
        for tune, melody in tunes.items()
        for index, notes in enumerate(melody.phrase_notes()[:-1], 1)
    }


@pytest.mark.parametrize(
    ("stem", "pattern", "options", "notes"),
    [
        ("interval_up2_down2", "[+2,-2]", {}, 3),
        ("interval-at-phrase-end_down7", "[-7]", {"at": "phrase-end"}, 2),
        ("scale-degree_1_5", "[1,5]", {"viewpoint": "scale-degree"}, 2),
    ],
)
def test_occurrences_are_those_that_find_lists(songs, stem, pattern, options, notes):
    text = f"""SELECT * {{ [] ts:occurrenceOf :pattern_{stem} ; ts:inTune/ts:id ?id ; ts:bar ?bar ;
        ts:firstNote/ts:index ?first ; ts:lastNote/ts:index ?last }}"""
    rows = tunesift.query(songs, text).rows
    found = tunesift.find(songs, pattern, **options).occurrences
    assert sorted((r["id"], r["first"], r["bar"]) for r in rows) == sorted(
        (o.id, o.note, o.bar) for o in found
    )
    assert {row["last"] - row["first"] + 1 for row in rows} == {notes}


def test_with_no_pattern_named_the_stored_ones_occur(small):
    rows = tunesift.query(small, "SELECT ?n { [] ts:occurrenceOf/ts:notation ?n }").rows
    stored = column(small, "SELECT ?n { [] a ts:Pattern ; ts:notation ?n }")
    expected = {n: len(tunesift.find(small, n).occurrences) for n in stored}
    assert Counter(row["n"] for row in rows) == expected != {}
    others = "SELECT ?o { ?o a ts:Occurrence MINUS { ?o ts:occurrenceOf :pattern_interval_up2 } }"
    assert len(column(small, others)) == len(rows)


def test_a_features_class_has_its_notes(jig):
    assert column(jig, "SELECT ?i { [] a :Event_interval_down1 ; ts:index ?i } ORDER BY ?i") == [
        3,
        5,
    ]
    assert column(jig, "SELECT ?i { [] a ts:TuneEnd, ts:Note ; ts:index ?i }") == [6]


def test_too_many_notes_are_refused(jig, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "QUERIED_NOTES", 5)
    monkeypatch.setattr(limits, "EXPORTED_NOTES", 5)
    with pytest.raises(tunesift.InputError, match="needs 6 notes"):
        tunesift.query(jig, NOTES)
    with pytest.raises(tunesift.InputError, match="has 6 notes"):
        tunesift.export(jig, tmp_path / "out.ttl", notes=True)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Eight songs, with motifs of every sort that the whole collection's runs stored."""
    folder = tmp_path_factory.mktemp("notes")
    files, sheet = write_songs(folder)
    kb = folder / "kb.ttl"
    tunesift.add(kb, files, labels=sheet)
    names = (
        "interval_down7 interval_up2_up2 interval-at-start_up12 pitch-at-start_60 interval-at-phrase-end_down7 "
        "contour-at-phrase-start_up_down contour-at-phrase-end_down_down duration-at-end_1over2 phrase-form_A_B "
        "phrase-degree-at-end_1 interval-and-duration_up2-1 scale-degree-from-final_5_1 "
        "mixed_contour-up_any_scale-degree-1 mixed-at-phrase-start_contour-up_any_contour-down "
        "mixed-at-phrase-end_duration-contour-longer_any mixed-at-start_any_scale-degree-1 "
        "mixed_phrase-form-A_any_phrase-form-B mixed_any_interval-up12"
    )
    append_turtle(kb, "\n".join(f":TuneWith_{name} a owl:Class ." for name in names.split()))
    tunesift.remove(kb, [f"s{number}" for number in range(8, 120)])
    return kb, tunesift.export(
        kb, folder / "notes.ttl", keep="genre", notes=True, base="https://tunes.example/"
    )


def test_hermit_derives_the_motifs_from_the_notes_alone(exported):
    kb, out = exported
    graph = parse_rdf(out.read_bytes())
    patterns = {*graph.having(TS.motifClass)}
    wanted = (
        "#type",
        "#equivalentClass",
        "#subClassOf",
        "#propertyChainAxiom",
        "#hasEvent",
        "#next",
        "#contains",
    )
    triples = [
        (s, p, v)
        for s, p, v in graph.triples()
        if p.endswith(wanted)
        and s not in patterns
        and v not in patterns
        and "occurrence_" not in str(s)
    ]
    parents = {}
    for below, above in inferred_edges(triples):
        parents.setdefault(below, set()).add(above)

    def classes(iri):
        found = [iri]
        for known in found:
            found += parents.get(known, set()) - {*found}
        return found

    tunes, sizes = {graph.text(iri, TS.id): classes(iri) for iri in graph.having(TS.pitches)}, []
    for pattern, motif in stored_motifs(graph).items():
        found = tunesift.find(
            kb, list(pattern.features), viewpoint=pattern.viewpoint, family="none"
        ).occurrences
        having = {o.id for o in found}
        assert {t for t, own in tunes.items() if motif.tune_class in own} == having, motif
        sizes.append(len(having))
    assert len(sizes) == 18
    assert sum(0 < size < 8 for size in sizes) >= 12


def test_an_export_with_notes_is_owl_dl_and_answers_as_query_does(exported):
    kb, out = exported
    assert owl_api.dl_violations(out) == []
    store = ox.Store()
    store.load(path=out)
    for pattern in (
        "?t ts:hasEvent/ts:pitch ?p",
        "?p a ts:Phrase ; ts:lastNote ?n",
        "?o ts:occurrenceOf ?p",
    ):
        text = f"SELECT (COUNT(*) AS ?count) {{ {pattern} }}"
        (row,) = store.query(text, prefixes=PREFIXES)
        assert [int(row[0].value)] == column(kb, text) != [0]


def test_written_out_notes_are_read_back_as_the_columns_with_what_a_user_said(exported, tmp_path):
    kb, out = exported
    plain = tunesift.export(kb, tmp_path / "plain.ttl", base="https://tunes.example/", keep="genre")
    assert {*storage.load(out).graph.triples()} == {*storage.load(plain).graph.triples()}
    (own := tmp_path / "own.ttl").write_bytes(out.read_bytes())
    append_turtle(own, ':note_s1_2 rdfs:comment "Sung flat." .')
    assert "Sung flat" not in tunesift.export(own, tmp_path / "war.ttl", classes="war").read_text(
        "utf-8"
    )
    tunesift.remove(own, "s0")
    assert column(own, 'SELECT ?p { [] rdfs:comment "Sung flat." ; ts:pitch ?p }') == [72]
