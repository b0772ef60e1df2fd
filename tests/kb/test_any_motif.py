"""A motif's class has its members in a query, mined or not."""

import random
import re
from pathlib import Path

import pytest

import tunesift
from support.running import column
from support.viewpoints import WORDLESS
from tunesift.kb.results.motif_names import motif_named
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.viewpoints import viewpoint_named

LINKED = ("interval+duration-ratio", "contour+key", "scale-degree+metric-position from final")
PLACED = (
    "interval at start",
    "duration at end",
    "contour at phrase-start",
    "scale-degree at phrase-end",
)
NAMES = (*WORDLESS, *LINKED, *PLACED, "phrase-degree from final at end")
WORKED = re.findall(
    r"```sparql\n(.*?)```",
    (Path(__file__).parents[2] / "docs/queries.md").read_text("utf-8"),
    re.DOTALL,
)


def random_motifs(kb, count):
    """Runs from the tunes, one in five of them backwards, so that some occur nowhere."""
    rng, melodies = random.Random(17), [tune.melody for tune in tunesift.notes(kb).tunes]
    motifs = {}
    while len(motifs) < count:
        view = viewpoint_named(NAMES[len(motifs) % len(NAMES)])
        features = view.features(rng.choice(melodies)) or ()
        size, start = rng.randint(1, 5), rng.randrange(len(features) or 1)
        start = {"start": 0, "end": max(len(features) - size, 0)}.get(view.anchor, start)
        pattern = tuple(features[start : start + size])[:: rng.choice([1, 1, 1, 1, -1])]
        if pattern and all(pattern):
            motifs[view.name, pattern] = view
    return [(view, pattern) for (_, pattern), view in motifs.items()]


def test_sparql_counts_the_tunes_that_find_does(ryans, tmp_path):
    kb = tunesift.export(ryans.kb, tmp_path / "part.ttl", classes=["Strathspey", "Slip jig"])
    motifs = random_motifs(kb, 200)
    names = [f"TuneWith_{Pattern.of(view.name, pattern).stem}" for view, pattern in motifs]
    values = " ".join(f":{name}" for name in names)
    rows = tunesift.query(
        kb, f"SELECT * {{ VALUES ?class {{ {values} }} [] a ?class ; ts:id ?id }}"
    ).rows
    sizes = []
    for name, (view, pattern) in zip(names, motifs, strict=True):
        options = {"viewpoint": view.bare_name, "at": view.at or None, "tonic": view.tonic or None}
        found = tunesift.find(kb, f"[{','.join(pattern)}]", **options, family="none")
        assert found.tune_class == f":{name}"
        members = [row["id"] for row in rows if row["class"].endswith(f"#{name}")]
        assert sorted(members) == sorted({o.id for o in found.occurrences}), name
        sizes.append(len(members))
    assert (min(sizes), sum(map(bool, sizes)) > 150) == (0, True)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "TuneWith_interval",
            "TuneWith_interval_2",
            "TuneWith_Interval_up2",
            "TuneWith_interval_up0",
        ),
        *(
            "TuneWith_duration-and-interval_1-up2",
            "TuneWith_interval-from-final_up2",
            "Tune_interval_up2",
        ),
        *(
            "Event_interval_up2_up2",
            "Event_interval-at-end_up2",
            "TuneWith_phrase-form-at-phrase-end_A",
        ),
    ],
)
def test_only_the_name_that_a_run_would_give_is_a_motifs(name):
    assert motif_named(name) is None


def test_an_unmined_motif_takes_its_place_among_the_mined(small):
    assert tunesift.query(small, "ASK { :pattern_interval_up12 ts:patternLength 1 }").answer
    longer = "interval_0_up12"
    assert tunesift.query(
        small, f"ASK {{ :TuneWith_{longer} rdfs:subClassOf :TuneWith_interval_up12 }}"
    ).answer
    assert column(
        small, f"SELECT ?n {{ :pattern_{longer} a :Motif_interval_up12 ; ts:notation ?n }}"
    ) == ["[0,+12]"]
    ways = (
        f"?t a :TuneWith_{longer}",
        f"?t ts:contains :pattern_{longer}",
        f"?t ts:contains [ a :Motif_{longer} ]",
    )
    members = {frozenset(column(small, f"SELECT ?t {{ {way} }}")) for way in ways}
    assert [len(own) for own in members] == [30]


def test_naming_a_class_of_tunes_changes_nothing_else(small):
    for pattern in ("?t ts:contains ?p", "?t a ts:Pattern"):
        counts = [
            column(small, f"SELECT (COUNT(*) AS ?n) {{ {pattern} {more} }}")
            for more in ("", "OPTIONAL { ?t a :TuneWith_interval_up2 }")
        ]
        assert counts[0] == counts[1]


def test_a_query_leaves_nothing_behind_for_the_next(small):
    everything = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c }"
    before, text = column(small, everything), small.read_bytes()
    assert column(
        small, "SELECT ?t { ?t a :TuneWith_contour_up ; :trait_range ?r ; ts:lastNote ?n }"
    )
    assert (column(small, everything), small.read_bytes()) == (before, text)


def test_a_trait_needs_no_run(songs):
    ranges = {
        t.id: max(t.melody.pitches) - min(t.melody.pitches) for t in tunesift.notes(songs).tunes
    }
    rows = tunesift.query(songs, "SELECT * { [] ts:id ?id ; :trait_range ?range }").rows
    assert {row["id"]: row["range"] for row in rows} == ranges


@pytest.mark.slow
def test_the_manuals_queries_have_answers(ryans):
    assert len(WORKED) == 12
    answers = [tunesift.query(ryans.kb, text).rows for text in WORKED]
    assert [number for number, rows in enumerate(answers) if not rows] == []
    melody = next(t.melody for t in tunesift.notes(ryans.kb).tunes if t.id == "empress-clog")
    assert [row["index"] for row in answers[5]] == list(range(1, len(melody) + 1))
