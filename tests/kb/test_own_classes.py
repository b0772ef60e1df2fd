"""Classes that a user defines from motifs, notes and traits."""

from itertools import pairwise

import pytest

import tunesift
from support import owl_api
from support.corpora import append_turtle
from support.running import column, counts
from support.songs import kern_song
from tunesift.kb import Snapshot
from tunesift.kb.rdf.terms import local_name
from tunesift.kb.reasoning import check


def some(on, filler):
    return f"[ a owl:Restriction ; owl:onProperty {on} ; owl:someValuesFrom {filler} ]"


def value(on, given):
    return f"[ a owl:Restriction ; owl:onProperty {on} ; owl:hasValue {given} ]"


def both(*parts):
    return f"[ a owl:Class ; owl:intersectionOf ( {' '.join(parts)} ) ]"


def either(*parts):
    return f"[ a owl:Class ; owl:unionOf ( {' '.join(parts)} ) ]"


def at_least(number, datatype="xsd:integer"):
    return f"[ a rdfs:Datatype ; owl:onDatatype {datatype} ; owl:withRestrictions ( [ xsd:minInclusive {number} ] ) ]"


def define(kb, expression, more=""):
    append_turtle(
        kb, f'{more} :Mine a owl:Class ; rdfs:label "Mine" ; owl:equivalentClass {expression} .'
    )


def members(kb):
    return set(column(kb, "SELECT ?id { [] a :Mine ; ts:id ?id }"))


def steps(pitches):
    return [b - a for a, b in pairwise(pitches)]


def phrases(melody):
    return [melody.pitches[notes.start : notes.stop] for notes in melody.phrase_notes()]


def tunes_where(kb, holds):
    return {tune.id for tune in tunesift.notes(kb).tunes if holds(tune.melody)}


def has(*events):
    chain = events[-1]
    for event in reversed(events[:-1]):
        chain = both(event, some("ts:next", chain))
    return some("ts:hasEvent", chain)


UP2, DOWN7 = ":Event_interval_up2", value("ts:interval", -7)
LEAP = f":Leap a owl:Class ; owl:equivalentClass {some('ts:interval', at_least(17))} ."
CASES = {
    "named": (":TuneWith_interval_up2_down2", lambda m: (2, -2) in pairwise(steps(m.pitches))),
    "contains": (some("ts:contains", has(UP2, UP2)), lambda m: (2, 2) in pairwise(steps(m.pitches))),
    "values": (has(DOWN7, value("ts:degree", '"3"')), lambda m: any(a - b == 7 and c % 12 == 4 for a, b, c in zip(m.pitches, m.pitches[1:], m.pitches[2:], strict=False))),
    "opening": (has(both("ts:TuneStart", either(UP2, value("ts:interval", 12)))), lambda m: steps(m.pitches)[0] in (2, 12)),
    "cadence": (has(UP2, both(DOWN7, "ts:PhraseEnd")), lambda m: any(steps(p)[-2:] == [2, -7] for p in phrases(m))),
    "phrase opening": (has(both("ts:PhraseStart", UP2)), lambda m: any(steps(p)[:1] == [2] for p in phrases(m))),
    "phrases": (has(":Event_phrase-length_3", ":Event_phrase-length_4"), lambda m: (3, 4) in pairwise(map(len, phrases(m)))),
    "own event": (has(":Leap"), lambda m: max(steps(m.pitches)) >= 17),
    "not": (some("ts:lastNote", f"[ a owl:Class ; owl:complementOf {value('ts:pitch', 60)} ]"), lambda m: m.pitches[-1] != 60),
    "trait": (some(":trait_range", at_least(19)), lambda m: max(m.pitches) - min(m.pitches) >= 19),
}  # fmt: skip


def test_each_way_of_defining_a_class_gives_its_true_members_and_hermit_agrees(songs):
    tunesift.mine(songs, by="genre")
    names = {f"Own{number}": case for number, case in enumerate(CASES)}
    classes = (
        f":{n} a owl:Class ; owl:equivalentClass {CASES[case][0]} ." for n, case in names.items()
    )
    append_turtle(songs, "\n".join([LEAP, *classes]))
    for name, case in names.items():
        expected = tunes_where(songs, CASES[case][1])
        assert 0 < len(expected) < 120, case
        assert (
            set(column(songs, f"SELECT ?id {{ [] a :{name}, ts:Tune ; ts:id ?id }}")) == expected
        ), case
    assert min(column(songs, "SELECT ?i { [] a :Leap ; ts:interval ?i }")) == 17
    assert tunesift.reason(songs).differences == []


@pytest.mark.slow
def test_such_a_class_is_mined_kept_current_and_survives_the_owl_api(songs, tmp_path):
    def holds(melody):
        return steps(melody.pitches)[0] == 12 and max(melody.pitches) - min(melody.pitches) >= 19

    opening = has(both("ts:TuneStart", value("ts:interval", 12)))
    wide = some(":trait_range", at_least(19))
    declared = ":trait_range a owl:DatatypeProperty . :TuneWith_interval_up12 a owl:Class ."
    define(songs, both(":Tunes_genre_love", wide, opening, ":TuneWith_interval_up12"), declared)
    expected = {tune for tune in tunes_where(songs, holds) if int(tune[1:]) % 3 == 1}
    assert counts(songs)["Mine"] == len(expected) > 5
    assert "Mine" in {c.label for c in tunesift.find(songs, "[+12]", by="genre").classes}
    tunesift.mine(songs, by="genre")
    owl_api.resave(songs)
    assert members(songs) == expected
    lost = min(expected)
    for name, second in ((lost, "4d"), ("new", "4cc")):
        (tmp_path / "songs" / f"{name}.krn").write_text(
            kern_song(name, [["4c", second, "4G", "4ee"]])
        )
    (tmp_path / "new.csv").write_text("file,genre\nnew.krn,love\n")
    tunesift.add(songs, tmp_path / "songs", labels=tmp_path / "new.csv")
    assert members(songs) == expected - {lost} | {"new"}
    out = tunesift.export(
        songs, tmp_path / "out.owl", classes="Mine", base="https://tunes.example/"
    )
    copies, faults = owl_api.round_trips([songs, out])
    assert (faults, [*map(members, copies)]) == ([], [members(songs)] * 2)


def test_a_motif_that_a_user_only_names_stays(songs):
    append_turtle(songs, ":TuneWith_interval_up2_down2 a owl:Class .")
    tunesift.mine(songs, by="genre")
    tunesift.label(songs, "s1", {"genre": "war"})
    assert ":pattern_interval_up2_down2" in songs.read_text("utf-8")


def test_what_was_stated_for_a_class_goes_with_it(songs):
    define(songs, has(DOWN7))
    tunesift.label(songs, "s1", {"genre": "war"})
    blocks = songs.read_text("utf-8").split("\n\n")
    assert sum('ts:noteMatch "' in block for block in blocks) == len(members(songs))
    songs.write_text("\n\n".join(b for b in blocks if not b.lstrip().startswith(":Mine ")), "utf-8")
    tunesift.label(songs, "s2", {"genre": "war"})
    text = songs.read_text("utf-8")
    assert (":NoteMatch_" in text, 'ts:noteMatch "' in text) == (False, False)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        (has(value("ts:degree", 5)), "stands in quotes"),
        (has(value("ts:duration", "0.5e0")), "xsd:decimal"),
        (both(":Tunes_genre_war", DOWN7), "needs `hasEvent some`"),
        (has(":Event_interval_2"), "Event_interval_2 is not defined"),
        (has(UP2, ":Event_phrase-length_3"), "at once"),
        (has("ts:PhraseEnd", UP2), "after PhraseEnd"),
        (has(UP2, "ts:TuneStart"), "first event"),
        (some("ts:firstNote", DOWN7), "has no interval"),
        (some(":trait_descent", at_least("0.5e0", "xsd:double")), "not xsd:double"),
    ],
)
def test_a_class_that_cannot_be_matched_is_named(songs, caplog, expression, cause):
    define(songs, expression)
    tunesift.notes(songs)
    assert "'Mine' cannot be matched" in caplog.text
    assert cause in caplog.text


@pytest.mark.slow
def test_hermit_derives_the_same_from_single_facts_as_from_whole_tunes(songs, monkeypatch):
    define(
        songs,
        both(
            either(":Tunes_genre_love", ":Tunes_genre_war"),
            has(DOWN7),
            some(":trait_range", at_least(19)),
        ),
    )
    tunesift.mine(songs, by="genre", at=["anywhere", "phrase-end"])
    tunesift.mine(songs, by="genre", where={"tribe": "Ute"})
    tunesift.traits(songs, by="genre")
    workspace = Snapshot(songs).workspace
    whole = check.all_memberships(workspace, 100)
    monkeypatch.setattr(check, "MOST_PLACED_WHOLE", 0)
    assert check.all_memberships(workspace, 100) == whole
    kinds = {local_name(iri).partition("_")[0] for own in whole.derived.values() for iri in own}
    assert {"Mine", "Trait", "Example", "TuneWith", "Motif"} <= kinds


@pytest.mark.parametrize(
    "name", [":TuneWith_interval_upp2 a owl:Class", ":trait_rang a owl:DatatypeProperty"]
)
def test_a_misspelt_motif_or_trait_is_named(songs, caplog, name):
    append_turtle(songs, f"{name} .")
    tunesift.notes(songs)
    assert f"{name[1:].split()[0]} is the name of no motif or trait" in caplog.text
