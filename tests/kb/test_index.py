"""The index changes how long an answer takes, and never the answer."""

import os
import pickle
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tunesift
from support.corpora import append_turtle, walk, write_book
from support.running import COMMAND, counts
from support.waiting import until
from tunesift.kb.file import storage
from tunesift.kb.file.draft import Draft
from tunesift.kb.file.index import Index, program_digest
from tunesift.kb.rdf.turtle import to_turtle
from tunesift.kb.reasoning import derivations
from tunesift.support import cache


@pytest.fixture
def folder(small, tmp_path, monkeypatch):
    """A cache of its own, but for HermiT's answers."""
    own = tmp_path / "cache"
    shutil.copytree(
        Path(os.environ["TUNESIFT_CACHE"], "hermit"),
        own / "hermit",
        ignore=shutil.ignore_patterns("*.draft"),
    )
    monkeypatch.setenv("TUNESIFT_CACHE", str(own))
    return own


def answers(kb):
    return (
        tunesift.info(kb),
        tunesift.find(kb, "[+12]"),
        tunesift.similar(kb, "tunes-2"),
        [tunesift.query(kb, name).rows for name in ("tunes", "class-counts", "tune-findings")],
    )


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_with_the_index_built_the_file_is_not_even_loaded(small, monkeypatch):
    first = answers(small)
    monkeypatch.delattr(storage.FileState, "load")
    assert answers(small) == first


@pytest.mark.parametrize("streamed_from", [0, 2**26])
def test_an_edit_that_keeps_the_size_and_the_date_is_seen(small, monkeypatch, streamed_from):
    monkeypatch.setattr(storage, "_WORTH_STREAMING", streamed_from)
    answers(small)
    state = small.stat()
    with small.open("r+b") as stream:
        stream.write(small.read_bytes().replace(b"Tune 12", b"Tune XY"))
    os.utime(small, ns=(state.st_atime_ns, state.st_mtime_ns))
    assert "Tune XY" in [row["title"] for row in tunesift.query(small, "tunes").rows]
    assert tunesift.similar(small, "Tune XY")[0].query == "Tune XY"


def test_a_melody_edited_in_another_program_loses_its_motifs(small):
    append_turtle(small, ':TuneWith_interval_up12 rdfs:comment "Mine." .')
    head, tail = small.read_text("utf-8").split("\n:tune_tunes-42 ")
    flat = re.sub(r'pitches "[^"]*"', f'pitches "{" ".join(["60"] * 40)}"', tail, count=1)
    leaps = "ASK { :tune_tunes-42 a :TuneWith_interval_up12 }"
    assert tunesift.query(small, leaps).answer is True
    small.write_text(f"{head}\n:tune_tunes-42 {flat}", "utf-8")
    assert tunesift.query(small, leaps).answer is False
    tunesift.label(small, "tunes-1", confirm="genre")
    assert tunesift.query(small, leaps).answer is False


def test_damage_to_any_one_file_of_the_store_is_noticed(small, folder):
    everything = "SELECT * { ?s ?p ?o FILTER(!isBlank(?s) && !isBlank(?o)) } ORDER BY ?s ?p ?o"
    right = tunesift.query(small, everything).rows
    count = len(list(folder.glob("index/*/*.sst")))
    assert count
    for place in range(count):
        flip(damaged := sorted(folder.glob("index/*/*.sst"))[place])
        content = damaged.read_bytes()
        assert tunesift.query(small, everything).rows == right
        assert not damaged.exists() or damaged.read_bytes() != content


def flip(path):
    if data := bytearray(path.read_bytes()):
        state = path.stat()
        data[len(data) // 3] ^= 1
        path.write_bytes(data)
        os.utime(path, ns=(state.st_atime_ns, state.st_mtime_ns))


@pytest.mark.parametrize(
    "damage",
    [Path.unlink, flip, lambda path: os.truncate(path, path.stat().st_size // 2)],
    ids=["deleted", "flipped", "cut"],
)
def test_a_damaged_index_gives_the_same_answers(small, folder, damage):
    right = answers(small)
    for share in (1, 0.3):
        files = files_in(folder / "index")
        assert round(share * len(files))
        for path in random.Random(0).sample(sorted(files), round(share * len(files))):
            damage(path)
        assert answers(small) == right


def test_with_no_usable_cache_the_answers_are_the_same(small, tmp_path, monkeypatch):
    right = tunesift.query(small, "class-counts").rows
    monkeypatch.setenv("TUNESIFT_CACHE", str(tmp_path / "tunes.abc" / "cache"))
    assert tunesift.query(small, "class-counts").rows == right


def test_processes_that_build_one_index_at_once_or_are_killed_leave_it_right(small, folder):
    command = [*COMMAND, "query", small, "class-counts", "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as doomed:
        until(lambda: doomed.poll() is not None or any(folder.glob("index/*store*.draft")), pause=0)
        doomed.kill()
    with ThreadPoolExecutor(2) as pool:
        outputs = {*pool.map(subprocess.check_output, [command] * 3)}
    assert (len(outputs), b"genre,Reel,30" in outputs.pop()) == (1, True)


def test_what_is_saved_with_the_index_equals_what_is_parsed_without(small, tmp_path):
    (tmp_path / "s.csv").write_text("id,genre,genre wikidata\ntunes-1,waltz,Q7\ntunes-2,air,Q8\n")
    book = write_book(tmp_path / "new.abc", (1, "New", " ".join(walk(random.Random(5), 30))))
    for change in (
        lambda: tunesift.add(small, labels=tmp_path / "s.csv"),
        lambda: tunesift.add(small, book),
        lambda: tunesift.label(small, "new", {"genre": "Reel"}),
        lambda: tunesift.rerun(small),
        lambda: tunesift.remove(small, "tunes-1"),
    ):
        change()
        parsed = storage.parsed(small.read_bytes(), small)
        assert to_turtle(storage.load(small).graph) == to_turtle(parsed.graph)
        assert b"".join(Draft(parsed, None, []).parts) == small.read_bytes()


def test_adding_or_relabelling_one_tune_decodes_no_other(small, tmp_path, monkeypatch):
    from tunesift.kb.collection import tunes

    decoded, parse = [], tunes.parsed_melody
    monkeypatch.setattr(tunes, "parsed_melody", lambda text: decoded.append(1) or parse(text))
    tunesift.add(small, write_book(tmp_path / "new.abc", (1, "New", "CEGc GEC2")))
    tunesift.label(small, "tunes-3", {"genre": "Reel"})
    (tmp_path / "s.csv").write_text("id,genre\ntunes-4,slide\n")
    tunesift.add(small, labels=tmp_path / "s.csv")
    assert (len(decoded), counts(small)["Jig"]) == (1, 19)


def test_concepts_that_outlast_an_addition_have_their_true_members(small, tmp_path):
    mined = tunesift.mine(small, viewpoint="scale-degree", correction="none", alpha=0.05)
    motifs = [(f.viewpoint, f.notation) for f in mined.findings[:5]]
    (tmp_path / "one.abc").write_text("X:1\nT:One\nR:reel\nK:C\nCcCc DdEe GFED|\n")
    (tmp_path / "tonics.csv").write_text(
        "id,tonic\n" + "".join(f"tunes-{n},F#\n" for n in range(1, 30))
    )
    assert tunesift.add(small, tmp_path / "one.abc").withdrawn
    tunesift.add(small, labels=tmp_path / "tonics.csv")
    text = (
        "SELECT * { [] ts:viewpoint ?v ; ts:notation ?n ; ts:tuneClass ?c . [] a ?c ; ts:id ?id }"
    )
    rows = tunesift.query(small, text).rows
    assert motifs
    for viewpoint, notation in [*motifs, ("interval", "[+12]")]:
        found = tunesift.find(small, notation, viewpoint=viewpoint).occurrences
        stated = {row["id"] for row in rows if (row["v"], row["n"]) == (viewpoint, notation)}
        assert stated == {own.id for own in found}


def test_digests_that_follow_labels_as_they_come_and_go_equal_fresh_ones(
    small, tmp_path, monkeypatch
):
    (outline := tmp_path / "more.txt").write_text(
        "Dance\n  Quick\n    Reel\n    Polka\n  Jig\n    Slide\n"
    )
    for change in (
        lambda: tunesift.label(small, "tunes-1", {"genre": "Polka"}),
        lambda: tunesift.label(small, "tunes-1", {"genre": "Waltz"}),
        lambda: tunesift.add(small, taxonomy={"genre": outline}),
    ):
        change()
        assert [own.question for own in tunesift.rerun(small)]
        with monkeypatch.context() as patched:
            patched.setattr(Index, "get", lambda *_: None)
            assert not tunesift.rerun(shutil.copy(small, tmp_path / "copy.ttl"))


def test_storing_traits_leaves_nothing_to_entail_again(small, monkeypatch):
    tunesift.traits(small, permutations=20)
    monkeypatch.setattr(derivations, "entail", None)
    assert tunesift.mine(small, by="genre").findings


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_the_cache_is_private_and_keeps_nothing_of_a_deleted_file(small, folder, tmp_path):
    (folder / "index").mkdir(0o777)
    append_turtle(small, ':tune_tunes-1 rdfs:comment "In confidence." .')
    answers(small)
    assert {path.stat().st_mode & 0o077 for path in folder.iterdir()} == {0}
    assert any(b"In confidence" in path.read_bytes() for path in files_in(folder))
    small.unlink()
    tunesift.add(tmp_path / "other.ttl", tmp_path / "tunes.abc")
    assert not any(b"In confidence" in path.read_bytes() for path in files_in(folder))


def test_the_cache_keeps_to_its_limit_and_to_its_own_files(ryans, folder, monkeypatch):
    monkeypatch.setenv("TUNESIFT_CACHE_MB", "3")
    (mine := folder / "hermit" / "thesis.txt").write_text("Mine")
    assert len(tunesift.query(ryans.kb, "SELECT * { ?tune a ts:Tune }").rows) == 1059
    assert sum(path.stat().st_size for path in files_in(folder)) <= 3_000_004
    assert mine.read_text() == "Mine"


def test_an_entry_can_run_no_code(tmp_path):
    class Planted:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    index = Index(tmp_path / "kb.ttl")
    cache.write(index.place_of("x"), f"{program_digest()} key\n".encode() + pickle.dumps(Planted()))
    assert (index.value("x", "key", lambda: 7), (tmp_path / "ran").exists()) == (7, False)
