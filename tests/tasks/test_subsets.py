"""--where, --without, and one class against another."""

import pytest

import tunesift
from support import owl_api
from support.running import column, concept_members, run, run_json
from tunesift import InputError, UsageError


def copy_with(songs, keeps):
    """What a scholar would otherwise do: a copy of the file, without the other tunes."""
    copy = songs.with_name("copy.ttl")
    copy.write_bytes(songs.read_bytes())
    records = tunesift.notes(songs).as_records()
    tunesift.remove(
        copy,
        [r["id"] for r in records if not keeps(r["labels"]["genre"][0], r["labels"]["tribe"][0])],
    )
    return copy


def figures(result, only=None):
    names = (
        "class",
        "pattern",
        "trait",
        "value",
        "in_class",
        "class_size",
        "background_size",
        "p_adjusted",
        "odds_ratio",
        "effect",
    )
    return [
        [r.get(name) for name in names] for r in result.as_records() if only in (None, r["class"])
    ]


@pytest.mark.parametrize(
    ("options", "keeps"),
    [
        ({"where": {"tribe": "ute"}}, lambda genre, tribe: tribe == "Ute"),
        ({"without": "genre=game"}, lambda genre, tribe: genre != "game"),
        (
            {"where": ["war", "game", "Tribe = Sioux"]},
            lambda genre, tribe: genre != "love" and tribe == "Sioux",
        ),
        ({"class_": "war", "against": "love"}, lambda genre, tribe: genre != "game"),
    ],
)
def test_a_subset_gives_what_a_copy_of_its_tunes_gives(songs, options, keeps):
    """But for families, which are those of the whole collection."""
    copy, only = copy_with(songs, keeps), options.get("class_")
    for function in (tunesift.mine, tunesift.traits):
        found = figures(function(songs, by="genre", family="none", **options))
        assert found
        assert found == figures(function(copy, by="genre", family="none"), only)
    ours, theirs = (
        tunesift.find(songs, "-7", by="genre", family="none", **options),
        tunesift.find(copy, "-7", by="genre", family="none"),
    )
    assert ours.occurrences == theirs.occurrences
    assert [(c.label, c.counts(), c.odds_ratio) for c in ours.classes] == [
        (c.label, c.counts(), c.odds_ratio) for c in theirs.classes if only in (None, c.label)
    ]


@pytest.mark.slow
def test_each_subset_is_a_run_of_its_own_whose_members_hermit_derives(songs):
    subsets = [{}, {"without": "tribe=Ute"}, {"class_": "game", "against": "war", "where": "Ute"}]
    expected = {}
    for options in subsets:
        mined = tunesift.mine(songs, by="genre", viewpoint="interval", **options)
        expected |= {f.concept: f.in_class for f in mined.findings}
        expected |= {
            f.concept: f.rates.in_class
            for f in tunesift.traits(songs, by="genre", **options).runs[0].findings
        }
    assert {concept: len(ids) for concept, ids in concept_members(songs).items()} == expected
    assert len([a for a in tunesift.info(songs).analyses if a.state == "current"]) == 7
    notes = {
        row["note"] for name in ("patterns", "traits") for row in tunesift.query(songs, name).rows
    }
    assert {None, "without tribe Ute", "game against war, where tribe is Ute"} <= notes
    owl_api.resave(songs)
    assert {concept: len(ids) for concept, ids in concept_members(songs).items()} == expected
    assert tunesift.reason(songs).differences == []
    assert tunesift.validate(songs) == owl_api.dl_violations(songs) == []


def test_a_subset_follows_new_names_and_labels(songs):
    tunesift.mine(songs, by="genre", viewpoint="interval", where="tribe=Sioux")
    tunesift.traits(songs, class_="game", against="war", where="tribe=Sioux", control="tribe")
    (songs.parent / "tribes.txt").write_text("Lakota = Sioux\nUte\n")
    assert tunesift.add(songs, taxonomy={"tribe": songs.parent / "tribes.txt"}).withdrawn == []
    assert "Sioux" not in run("info", songs).stdout + run("query", songs, "traits").stdout
    assert not [
        name
        for name in column(songs, "SELECT ?n { [] ts:concept/rdfs:label ?n }")
        if "Sioux" in name
    ]
    tunesift.label(songs, "s0", {"tribe": "Ute"})
    assert column(songs, "SELECT ?t { ?t ts:inSubset [] }") == []
    assert [(r.settings, r.error) for r in tunesift.rerun(songs)] == [
        ("--viewpoint interval --where tribe=Lakota", None),
        ("--control tribe --class game --against war --where tribe=Lakota", None),
    ]
    assert tunesift.info(songs).runs[0].population == 59


def test_a_class_is_set_against_the_rest_of_a_wider_one(small):
    rows = run_json("find", small, "+12", "--class", "Reel", "--against", "dance")
    assert [
        (r["class"], r["class_size"], r["background_size"]) for r in rows if r["type"] == "class"
    ] == [("Reel", 30, 40)]
    with pytest.raises(UsageError, match="swap"):
        tunesift.mine(small, class_="Dance", against="Reel")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"against": "war"}, UsageError, "needs --class"),
        ({"class_": "war", "against": "WAR"}, UsageError, "both name"),
        ({"class_": "war", "against": "Ute"}, InputError, "no genre 'Ute'"),
        ({"where": "tribe=Siox"}, InputError, "Sioux"),
        ({"where": "nation=Ute"}, InputError, "nation"),
        ({"where": "genre=war"}, InputError, "nothing to compare"),
        ({"where": "Ute", "without": "Ute"}, InputError, "no labelled tunes"),
    ],
)
def test_a_subset_that_cannot_be_is_explained(songs, options, error, message):
    for function in (tunesift.mine, tunesift.traits):
        with pytest.raises(error, match=message):
            function(songs, **options)


def test_info_cross_tabulates(small):
    tunesift.label(small, "tunes-1", {"place": "none"})
    frame = tunesift.cross_table(small, "genre", "place").to_dataframe()
    assert frame.loc["Jig"].to_dict() == {"Ireland": 19, "Kerry": 10, "Clare": 9, "(no place)": 1}
    assert frame.loc["Dance", "Ireland"] == 69
    lines = run(
        "info", small, "--by", "genre", "--by", "place", "--format", "csv"
    ).stdout.splitlines()
    assert "Jig,19,10,9,1" in lines
    assert run("info", small, "--by", "genre").returncode == 2


def test_a_contrast_supersedes_its_mirror_and_an_emptied_class_is_named(songs):
    for own, other in (("war", "love"), ("love", "war")):
        tunesift.traits(songs, class_=own, against=other, where=["Ute", "Sioux"])
    assert {row["class"] for row in tunesift.query(songs, "traits").rows} == {"love"}
    sheet = songs.with_name("songs.csv")
    sheet.write_text(sheet.read_text().replace("Ute", "Noochee"))
    tunesift.add(songs, labels=sheet)
    assert [r.error for r in tunesift.rerun(songs) if "traits" in r.analysis] == [
        "no tune has the tribe Ute"
    ] * 2
    with pytest.raises(UsageError, match="no class"):
        tunesift.mine(songs, where={"tribe": []})
