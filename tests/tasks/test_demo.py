from itertools import pairwise

import pytest

import tunesift
from support import brute_force
from tunesift.kb import Snapshot
from tunesift.tasks.demo import corpus_folder

FAMILIES = {
    "reel": ("Reel", "Reel family"),
    "walkaround": ("Walkaround", "Reel family"),
    "jig": ("Jig", "Jig family"),
    "slipjig": ("Slip jig", "Jig family"),
    "slide": ("Slide", "Jig family"),
    "hornpipe": ("Hornpipe", "Hornpipe family"),
    "clog": ("Clog", "Hornpipe family"),
    "strathspey": ("Strathspey", "Strathspey family"),
    "fling": ("Highland fling", "Strathspey family"),
    "highlandfling": ("Highland fling", "Strathspey family"),
}


def features(melody, viewpoint):
    if viewpoint == "interval":
        return [f"{b - a:+}" if a != b else "0" for a, b in pairwise(melody.pitches)]
    return [f"{(b / a).numerator}:{(b / a).denominator}" for a, b in pairwise(melody.durations)]


@pytest.mark.parametrize("viewpoint", ["interval", "duration-ratio"])
@pytest.mark.slow
def test_the_papers_findings_in_the_demo_equal_those_of_brute_force(ryans_copy, viewpoint):
    (run,) = tunesift.mine(
        ryans_copy, by="genre", viewpoint=viewpoint, correction="none", alpha=1e-5
    ).runs
    tunes = [t for t in tunesift.notes(corpus_folder("ryansMammoth")).tunes if "genre" in t.header]
    memberships = [
        {name for text in tune.header["genre"] for name in FAMILIES[text.lower().replace(" ", "")]}
        for tune in tunes
    ]
    ancestors = {
        name: {family} - {name} for genre, family in FAMILIES.values() for name in (genre, family)
    }
    sequences = [features(tune.melody, run.viewpoint) for tune in tunes]
    expected = brute_force.findings(sequences, memberships, ancestors, 1e-5, 16)
    assert len(expected) > 50
    assert {
        (f.kind, f.pattern, f.class_label): (f.in_class, f.in_background) for f in run.findings
    } == {key: figures[1:] for key, figures in expected.items()}


def test_the_demo_shows_what_a_caveat_on_a_shorter_motif_does_not_touch(ryans):
    shown = {(f.class_label, f.notation): f for f in ryans.mined.findings if not f.caveats}
    assert len(shown) >= 90
    assert shown["Jig family", "[1:2,2:1]"].verdict == "favours"
    assert shown["Hornpipe family", "[0]"].verdict == "less often"
    assert shown["Jig family", "[1:3,3:1]"].verdict == "avoids"


def test_sparql_counts_in_class_members_of_every_concept(ryans):
    sparql = "SELECT ?c (COUNT(?t) AS ?n) { [] ts:concept ?c OPTIONAL { ?t a ?c } } GROUP BY ?c"
    counted = {row["c"]: row["n"] for row in tunesift.query(ryans.kb, sparql).rows}
    motifs = {f.concept: f.in_class for f in (*ryans.mined.findings, *ryans.cadences.findings)}
    assert counted == motifs | {f.concept: f.rates.in_class for f in ryans.traits.runs[0].findings}


def test_hermit_agrees_with_what_queries_show(ryans):
    result = tunesift.reason(ryans.kb)
    assert result.differences == []
    assert result.memberships > sum(finding.in_class for finding in ryans.mined.findings)


def test_stored_findings_are_read_back_whole(ryans):
    assert set(tunesift.info(ryans.kb).runs) == {*ryans.mined.runs, *ryans.cadences.runs}
    assert Snapshot(ryans.kb).workspace.results.traits() == ryans.traits.runs


def test_the_demo_shows_cadences_and_traits(ryans):
    endings = {
        (f.class_label, form.notation)
        for f in ryans.cadences.findings
        for form in (f, f.sharper)
        if form
    }
    assert ("Hornpipe family", "[1,3,1]") in endings
    traits = {(f.class_label, f.trait, f.direction) for f in ryans.traits.findings}
    assert ("Strathspey family", "rhythmic-contrast", "higher") in traits


@pytest.mark.parametrize("source", ["abc", "midi"])
@pytest.mark.slow
def test_ceol_rince_gives_findings(data, tmp_path, source):
    folder, kb = data / "tunes" / "ceol-rince", tmp_path / "kb.ttl"
    if source == "abc":
        added = tunesift.add(kb, folder / "tunes.abc")
    else:
        added = tunesift.add(kb, folder / "midi", labels=folder / "midi-labels.csv")
    assert added.dimensions["genre"].labelled > 1150
    shown = {(f.kind, f.class_label) for f in tunesift.mine(kb).findings if not f.caveats}
    assert shown >= {
        (kind, name) for kind in ("pattern", "antipattern") for name in ("jig", "reel")
    }
