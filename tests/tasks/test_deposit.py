"""Deposits, their check, and the IRIs and description of an export."""

import hashlib
import random
import shutil
import zipfile

import pytest
from rocrate.rocrate import ROCrate

import tunesift
from support.corpora import abc_tune
from support.running import column, run
from tunesift import InputError, UsageError

LICENCE = "https://creativecommons.org/licenses/by/4.0/"
WORDS = [
    "red rose in the garden grows",
    "down by the river side we go",
    "the ship she sails at dawn",
]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """All that the analyses rest on is private: file names, books, singers, ages and words."""
    folder, rng, rows = tmp_path_factory.mktemp("study"), random.Random(0), ["file,singer,age"]
    for n in range(120):
        genre, leaning = ("jig", "reel")[n % 2], n % 2 ^ (rng.random() < 0.2)
        if n % 10 != 1:  # Otherwise the last melody recurs in the other genre.
            notes = " ".join([*rng.choices("CDEFGABcde", k=40), ("C c'", "G, ^c")[n % 2]])
        name = f"{rng.choice(['mary', 'john', 'anne'])} {rng.choice(['home', 'pub'])} {n}.abc"
        file = folder / "tunes" / f"book of {'ab'[leaning]}" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(abc_tune(1, notes, T=f"Song {n}", R=genre) + f"W:{WORDS[n % 3]}\n")
        singer = ("Mary", "John")[n % 2 ^ (rng.random() < 0.2)]
        rows.append(f"{name},{singer},{1234 + n % 2 * 20 + rng.randrange(30)}")
    (folder / "sheet.csv").write_text("\n".join(rows))
    kb = folder / "kb.ttl"
    tunesift.add(kb, folder / "tunes", labels=folder / "sheet.csv", label="singer")
    quick = {"by": "genre", "permutations": 100}
    assert tunesift.mine(kb, viewpoint="interval", max_length=2, **quick).findings
    assert "age" in {own.trait for own in tunesift.traits(kb, **quick).runs[0].findings}
    tunesift.portrait(kb, viewpoint="interval", max_length=2, **quick)
    assert tunesift.suspects(kb, by="genre", top=20)
    tunesift.families(kb)
    about = {"title": "Songs <1>", "author": ["B. Second", "A. First"], "license": LICENCE}
    return kb, tunesift.export(kb, folder / "study.zip", **about)


def unpacked(deposit, folder):
    shutil.unpack_archive(deposit, folder / "crate")
    return folder / "crate"


def test_it_is_an_ro_crate_with_true_checksums_and_nothing_private(study, tmp_path):
    folder = unpacked(study[1], tmp_path)
    crate = ROCrate(folder)
    assert (crate.name, crate.license.id) == ("Songs <1>", LICENCE)
    assert [own["name"] for own in crate.root_dataset["author"]] == ["B. Second", "A. First"]
    assert all((folder / own.id).exists() for own in crate.data_entities)
    listed = dict(
        line.split("  ")[::-1] for line in (folder / "SHA256SUMS").read_text().splitlines()
    )
    files = [own for own in folder.rglob("*") if own.is_file() and own.name != "SHA256SUMS"]
    digests = {
        f.relative_to(folder).as_posix(): hashlib.sha256(f.read_bytes()).hexdigest() for f in files
    }
    assert listed == digests
    text = (folder / "kb.ttl").read_text("utf-8")
    assert [word for word in ("Mary", "mary", "book of", "garden", '"125') if word in text] == []
    assert "--permutations 100" in (folder / "questions.txt").read_text("utf-8")


def test_alone_and_with_an_empty_cache_it_checks_as_the_same(study, tmp_path, monkeypatch):
    monkeypatch.setenv("TUNESIFT_CACHE", str(tmp_path / "cache"))
    (alone := tmp_path / "referee").mkdir()
    deposit = shutil.copy(study[1], alone)
    rivals = column(unpacked(deposit, tmp_path) / "kb.ttl", "SELECT DISTINCT ?r { [] ts:rival ?r }")
    assert sorted(rivals) == ["singer", "source"]
    repeated = tunesift.rerun(deposit, check=True)
    assert [own for own in repeated if not own.is_same] == []
    assert [own.stayed > 0 for own in repeated] == [True] * 5
    assert [own.read_bytes() for own in alone.iterdir()] == [study[1].read_bytes()]


def test_with_one_label_altered_it_does_not(study, tmp_path):
    folder = unpacked(study[1], tmp_path)
    text = (kb := folder / "kb.ttl").read_text("utf-8")
    kb.write_text(
        text.replace("hasGenre :label_genre_jig", "hasGenre :label_genre_reel", 1), "utf-8"
    )
    assert kb.read_text("utf-8") != text
    again = shutil.make_archive(tmp_path / "again", "zip", tmp_path, "crate")
    done = run("rerun", again, "--check")
    said = done.stdout
    assert done.returncode == 1
    assert "altered or missing: kb.ttl" in said
    assert "NOT the same: findings by genre" in said


def test_what_is_no_deposit_or_could_not_be_checked_is_refused(study, small, tmp_path):
    (other := tmp_path / "other.zip").write_bytes(study[1].read_bytes()[:5000])
    with pytest.raises(InputError, match="no ZIP file"):
        tunesift.rerun(other, check=True)
    zipfile.ZipFile(other, "w").close()
    with pytest.raises(InputError, match="is no deposit"):
        tunesift.rerun(other, check=True)
    with pytest.raises(InputError, match="worked in since"):
        tunesift.export(small, other)
    with pytest.raises(UsageError, match="--check"):
        tunesift.rerun(study[1])
    tunesift.label(small, "tunes-1", {"genre": "Reel"})
    with pytest.raises(InputError, match="tunesift rerun"):
        tunesift.export(small, tmp_path / "new.zip")


def test_title_authors_and_licence_are_remembered(study, tmp_path):
    query = "SELECT ?v { [] a void:Dataset ; dcterms:title|dcterms:creator|dcterms:license ?v }"
    tunesift.export(study[0], tmp_path / "once.ttl", license="Only this once")
    found = column(tunesift.export(study[0], tmp_path / "out.ttl"), query)
    assert sorted(found) == ["B. Second; A. First", "Songs <1>", LICENCE]


def test_two_collections_never_share_iris_and_each_keeps_its_own(tmp_path):
    def iris(name, *melodies):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        (folder / "a.abc").write_text("".join(abc_tune(n, m) for n, m in enumerate(melodies, 1)))
        tunesift.add(folder / "kb.ttl", folder / "a.abc")
        return {
            *column(
                tunesift.export(folder / "kb.ttl", folder / "out.ttl"), "SELECT ?t { ?t a ts:Tune }"
            )
        }

    ours, theirs = iris("ours", "CDEF"), iris("theirs", "GABc")
    assert ours.isdisjoint(theirs)
    assert ours < iris("ours", "CDEF", "EDCD")
    assert "example.org" not in (tmp_path / "ours" / "out.ttl").read_text("utf-8")
