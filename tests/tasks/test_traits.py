import random
import re
from collections import Counter
from statistics import median

import pytest

import tunesift
from support import meaningless, owl_api
from support.corpora import append_turtle
from support.running import column, concept_members, run, run_json
from support.songs import kern_song
from tunesift import InputError
from tunesift.kb import Snapshot
from tunesift.model.melody.phrase_shapes import contour_of, phrase_pitches
from tunesift.model.questions.tunes import TraitQuestion
from tunesift.patterns.mining.trait_comparison import compare_traits
from tunesift.tasks.demo import corpus_folder


def test_planted_traits_are_found_with_their_medians_and_members(songs):
    found = {
        (r["class"], r["trait"], r["value"]): r
        for r in run_json("traits", songs, "--control", "tribe")
    }
    records = tunesift.notes(songs).as_records()
    ranges = {r["id"]: max(r["pitches"]) - min(r["pitches"]) for r in records}
    games = {r["id"] for r in records if r["labels"]["genre"] == ["game"]}
    narrow = found["game", "range", None]
    assert (narrow["direction"], narrow["in_class"], narrow["elsewhere"], narrow["range"]) == (
        "lower", median(ranges[t] for t in games), median(ranges[t] for t in ranges.keys() - games), "≤ 7",
    )  # fmt: skip
    assert narrow["effect_low"] <= narrow["effect"] == -1 < narrow["effect_high"] < -0.7
    assert narrow["controls"][0]["agreeing"] == 2
    assert (
        found["love", "form", "AABA"]["in_class"],
        found["game", "tempo", None]["direction"],
    ) == (1, "higher")
    assert concept_members(songs)[narrow["concept"]] == games
    assert tunesift.reason(songs).differences == []
    assert tunesift.validate(songs) == owl_api.dl_violations(songs) == []
    assert (
        "\\caption{Traits in which each genre differs"
        in run("traits", songs, "--format", "latex").stdout
    )


def test_stored_values_follow_their_tunes_and_sheets_and_serve_a_users_class(songs):
    tunesift.traits(songs)
    append_turtle(
        songs,
        """:Wide a owl:Class ; owl:equivalentClass [ a owl:Restriction ; owl:onProperty :trait_range ; owl:someValuesFrom
            [ a rdfs:Datatype ; owl:onDatatype xsd:integer ; owl:withRestrictions ([ xsd:minInclusive 24 ]) ] ] .""",
    )
    (new := songs.parent / "songs" / "new.krn").write_text(kern_song("New", [["4C", "4c", "4cc"]]))
    tunesift.add(songs, new)
    assert column(songs, "SELECT ?id { [] a :Wide ; ts:id ?id }") == ["new"]
    assert {a.state for a in tunesift.info(songs).analyses if a.kind == "traits"} == {"current"}
    sheet = songs.with_name("songs.csv")
    head, _, *rows = sheet.read_text().splitlines()
    sheet.write_text("\n".join([head, "s0.krn,war,Sioux,99.5,777", *rows]))
    tunesift.add(songs, labels=sheet)
    assert column(songs, "SELECT ?t { :tune_s0 :column_tempo ?t }") == [99.5]
    assert [(r.analysis, r.error) for r in tunesift.rerun(songs)] == [
        ("traits by genre", None),
        ("families", None),
    ]
    new.unlink()
    assert tunesift.remove(songs, gone=True).removed == ["new"]


def test_a_column_is_published_only_when_asked_for(songs, tmp_path):
    assert "payment" in {finding.trait for finding in tunesift.traits(songs).findings}
    site = tunesift.report(songs, out=tmp_path / "site").parent
    public = tunesift.export(songs, tmp_path / "public.ttl", inferred=True, keep="tempo")
    pages = [list(site.glob(pattern)) for pattern in ("*.html", "t*/*", "classes/*")]
    assert all(pages)
    for file in (public, *(page for some in pages for page in some)):
        text = file.read_text("utf-8")
        assert "payment" not in text and not re.search(r"\b777\d{3}\b", text), file
    assert {row["trait"] for row in tunesift.query(public, "traits").rows} >= {"range", "tempo"}
    tunesift.traits(songs, trait="Payment")
    assert "777" in (tunesift.report(songs, out=site).parent / "traits.html").read_text("utf-8")
    rows = tunesift.query(tunesift.export(songs, public), "traits").rows
    assert {row["trait"] for row in rows} >= {"payment", "range"}


@pytest.mark.parametrize(
    "form", ["{n}.5", "{n},5", "{n}.5 bpm", "{n},5%", "{n}500E-03", "{n}.500E+00"]
)
def test_numbers_as_sheets_have_them(songs, form, caplog):
    rows = [f"s{n};{form.format(n=n)}" for n in range(3, 120)]
    (sheet := songs.with_name("more.csv")).write_text(
        "\n".join(["id;Range", "s0;n/a", "s1;", "s2;fast", *rows])
    )
    tunesift.add(songs, labels=sheet)
    values = {row["id"]: row["range (sheet)"] for row in tunesift.table(songs).rows}
    assert values == {f"s{n}": n + 0.5 if n > 2 else None for n in range(120)}
    assert "left out: 1, such as 'fast' for s2" in caplog.text


def test_a_part_that_is_exported_does_not_pass_the_wholes_traits_off_as_its_own(songs, tmp_path):
    tunesift.traits(songs)
    part = tunesift.export(songs, tmp_path / "war.ttl", classes="war")
    page = tunesift.report(part, out=tmp_path / "site").with_name("traits.html")
    assert "is an excerpt" in page.read_text("utf-8")


def test_what_is_no_trait_is_explained(songs):
    (sheet := songs.with_name("more.csv")).write_text("id;height\ns0;2,500\ns1;1,200\n")
    tunesift.add(songs, labels=sheet)
    for name, message in (
        ("rnge", "did you mean range"),
        ("tribe", "no numbers"),
        ("height", "thousands"),
    ):
        with pytest.raises(InputError, match=message):
            tunesift.traits(songs, trait=name)


@pytest.mark.slow
def test_labels_dealt_within_a_control_show_nothing_though_the_control_does(songs):
    collection, rng = Snapshot(songs), random.Random(0)
    genres = {tune: min(own) for tune, own in sorted(collection.dimension("genre").members.items())}

    def runs_with_a_finding(count, **settings):
        dealt = (meaningless.by_group("dealt", genres, rng) for _ in range(count))
        runs = (
            compare_traits(
                collection, [own], collection.traits(), TraitQuestion(permutations=199, **settings)
            )
            for own in dealt
        )
        return sum(bool(own.shown()) for (own,) in runs)

    assert runs_with_a_finding(60, ignore=("artist",)) <= 7
    assert runs_with_a_finding(10, ignore=("artist", "genre")) >= 8


@pytest.mark.slow
def test_essen_has_the_melodic_arch_and_its_chinese_songs_are_pentatonic(tmp_path):

    files = [corpus_folder("essenFolksong") / name for name in ("han1.abc", "erk10.abc")]
    tunesift.add(tmp_path / "kb.ttl", files)
    result = tunesift.traits(tmp_path / "kb.ttl", by="place", class_="China", against="Deutschland")
    found = {(f.trait, f.value): f for f in result.findings}
    assert found["scale-type", "pentatonic"].effect_low > 0.3
    assert found["scale-type", "diatonic"].direction == "lower"
    assert median(result.values["phrase-arch"].values()) > 0.5
    german = tunesift.notes(files[1]).tunes
    contours = Counter(contour_of(own) for tune in german for own in phrase_pitches(tune.melody))
    assert contours.most_common(1)[0][0] == "arch"
    assert contours["arch"] > 3 * contours["trough"]
    assert "<img" in result._repr_html_()
