import random
import re

import pytest

import tunesift
from readers.test_microtones import symbtr
from support.corpora import abc_tune
from support.running import column, run, run_json

WORDS = [
    "amber",
    "briar",
    "cedar",
    "delta",
    "ember",
    "fable",
    "grove",
    "haven",
    "ivory",
    "jewel",
    "kettle",
    "lantern",
    "meadow",
]


@pytest.fixture
def sung(tmp_path):
    """Songs whose last word is secret. The first two share their words, and are of two genres."""
    rng, tunes = random.Random(0), []
    for number in range(24):
        words = random.Random(max(number, 1)).sample(WORDS, 8)
        notes = f"{''.join(rng.choices('CDEFGAB', k=8))} cBA|\nw:{' '.join(words)} zan-zi-bar"
        tunes.append(abc_tune(number + 1, notes, R=("hymn", "ballad")[number % 2]))
    (tmp_path / "songs.abc").write_text("\n".join(tunes))
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "songs.abc")
    return tmp_path / "kb.ttl"


def test_words_are_searched_bounded_queried_and_weighed(sung):
    phrase = " ".join(random.Random(1).sample(WORDS, 8)[2:6])
    hits = run_json("search", sung, "--text", phrase.upper())
    assert [(hit["id"], hit["notes"]) for hit in hits if hit["score"] == 1] == [
        (tune, [3, 4, 5, 6]) for tune in ("songs-1", "songs-2")
    ]
    assert tunesift.search(sung, text=phrase[:5] + phrase[6:])[0].id == "songs-1"
    found = tunesift.find(sung, "[-2]", at="word-end", where=f"text~{phrase}")
    assert [(own.id, own.note) for own in found.occurrences] == [("songs-1", 10), ("songs-2", 10)]
    assert len(column(sung, f"SELECT ?t {{ ?t a {found.tune_class} }}")) == 24
    assert column(sung, 'SELECT DISTINCT ?i { [] ts:syllable "zi" ; ts:index ?i }') == [10]
    first = next(own for own in tunesift.suspects(sung, top=24) if own.id == "songs-1")
    assert any(re.match(r"Shares its words .*songs-2\): ballad", own) for own in first.evidence)
    assert phrase in first.first_line


def test_lyrics_are_published_only_on_request(sung, tmp_path):
    tunesift.suspects(sung, top=3)
    for keep in ([], ["--keep", "lyrics"]):
        out = tmp_path / f"out{len(keep)}"
        out.mkdir()
        told = run("export", sung, out / "kb.ttl", "--notes", *keep).stderr
        assert run("report", sung, "--out", out / "site", *keep).returncode == 0
        texts = {f.name: f.read_bytes() for f in out.rglob("*") if f.is_file()}
        pages = {name for name in texts if name.startswith("tune-11-")}
        assert pages
        leaks = {name for name, own in texts.items() if re.search(rb"zan-|zanzibar|lantern", own)}
        assert leaks >= {"kb.ttl", *pages} if keep else not leaks
        assert ("may be in copyright" in told) != bool(keep)


def test_stored_tunes_gain_words_and_microtones_and_keep_their_work(tmp_path):
    kb, file = tmp_path / "kb.ttl", tmp_path / "a.abc"
    file.write_text(abc_tune(1, "DE_/EF|\nw:la-la so-la", R="air"))
    tunesift.add(kb, file)
    tunesift.label(kb, "a", {"genre": "air"})
    kb.write_text(
        re.sub(r' *ts:(centOffsets|wordBoundaries|verses|lyrics) ".*;\n', "", kb.read_text())
    )
    assert tunesift.notes(kb).as_records()[0]["cents"] is None
    assert tunesift.add(kb, file).updated == ["a"]
    (record,) = tunesift.notes(kb).as_records()
    assert (record["cents"], record["text"]) == ([0, 0, -50, 0], "lala sola")


def test_makams_that_differ_by_a_comma_are_told_apart(tmp_path):
    rng, kb = random.Random(0), tmp_path / "kb.ttl"
    (folder := tmp_path / "pieces").mkdir()
    for number in range(30):
        makam, second = (("ussak", "B4b1"), ("buselik", "B4"))[number % 2]
        notes = [*rng.choices(["G4", "A4", second, "C5", "D5", "E5"], k=30), "C5", second, "A4"]
        (folder / f"{makam}--sarki--sofyan--{number}--.txt").write_text(symbtr(notes))
    tunesift.add(kb, folder)
    first = run_json("portrait", kb, "--class", "ussak", "--permutations", 200)[0]
    assert (first["pattern"], first["class_rate"], first["background_rate"]) == ("[2-1c]", 1, 0)
    hits = tunesift.search(kb, "çargâh segâh dügâh", top=30)
    assert {hit.id.split("-")[0] for hit in hits if hit.score == 1} == {"ussak"}
    assert sum(hit.score == 1 for hit in hits) == 15
    twin = tmp_path / "twin.txt"
    twin.write_text(
        (folder / "ussak--sarki--sofyan--0--.txt").read_text().replace("B4b1\t0\t313", "B4\t0\t314")
    )
    assert 0.9 < tunesift.similar(kb, twin)[0].similarity < 1


def test_chant_is_compared_by_mode_in_the_viewpoints_that_it_has(tmp_path):
    rng, kb = random.Random(0), tmp_path / "kb.ttl"
    rows = (
        f"c{n},{mode},1---{'--'.join(rng.choices('cdefghk', k=20))}---{ending}---4"
        for n, (mode, ending) in enumerate([(1, "fed"), (8, "fhg")] * 20)
    )
    (tmp_path / "chants.csv").write_text("\n".join(["id,mode,volpiano", *rows]))
    tunesift.add(kb, tmp_path / "chants.csv")
    runs = tunesift.mine(kb, permutations=100).runs
    assert {(own.dimension, own.viewpoint) for own in runs} == {
        ("mode", "interval"),
        ("mode", "scale-degree"),
    }
    leading = [
        e["words"] for e in run_json("portrait", kb, "--permutations", 200) if e["rank"] == 1
    ]
    assert sorted(leading) == ["ends on D", "ends on G"]


def test_motifs_of_commas_are_mined_and_sought_in_one_piece(tmp_path):
    rng, kb = random.Random(1), tmp_path / "kb.ttl"
    (folder := tmp_path / "pieces").mkdir()
    figures = {"hicaz": ["A4", "B4b4", "C5#4", "D5"], "ussak": ["D5", "C5", "B4b1", "A4"]}
    for number in range(40):
        makam = [*figures][number % 2]
        runs = (
            [*figures[makam], *rng.choices(["G4", "A4", "C5", "D5", "E5"], k=14)] for _ in range(3)
        )
        notes = [note for run in runs for note in run]
        (folder / f"{makam}--sarki--sofyan--{number}--.txt").write_text(symbtr(notes))
    (tune, *_) = tunesift.add(kb, folder).added
    assert "[+12c]" in {own.notation for own in tunesift.mine(kb, permutations=100).findings}
    assert [*tunesift.motifs(kb, tune).tunes] == [tune]
