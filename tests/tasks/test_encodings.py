import re
import shutil
from pathlib import Path

import pytest

import tunesift
from support.corpora import abc_tune
from support.running import column, counts, run

CASES = Path(__file__).parents[1] / "cases" / "encodings"
LEGACY = ("cp1250", "cp1251", "mac_roman", "shift_jis")


def titles(kb):
    return set(column(kb, "SELECT ?t { [] ts:title ?t }"))


def written_titles(name, encoding):
    return {
        line[2:]
        for line in (CASES / name).read_text(encoding).splitlines()
        if line.startswith("T:")
    }


@pytest.mark.parametrize("name", [*LEGACY, "mixed"])
def test_text_that_is_not_unicode_is_shown_as_it_was_read(name):
    result = tunesift.notes(CASES / f"{name}.abc")
    (notice,) = result.warnings
    assert "read as cp1252" in notice.message
    assert "--encoding" in notice.message
    assert re.search("“(.*)”;", notice.message)[1] in result.tunes[0].title


@pytest.mark.parametrize("encoding", LEGACY)
def test_the_option_leaves_unicode_alone_and_is_remembered(tmp_path, encoding):
    kb, folder = tmp_path / "kb.ttl", tmp_path / "tunes"
    folder.mkdir()
    for name in (f"{encoding}.abc", "utf8.abc"):
        shutil.copy(CASES / name, folder)
    assert len(tunesift.add(kb, folder).encodings) == 1
    tunesift.add(kb, folder, encoding=encoding)
    right = written_titles(f"{encoding}.abc", encoding) | written_titles("utf8.abc", "utf-8")
    assert titles(kb) == right
    moved = folder.rename(tmp_path / "moved")
    result = tunesift.add(kb, moved / f"{encoding}.abc", labels=CASES / f"{encoding}.csv")
    assert titles(kb) == right
    assert [notice.message.split()[7] for notice in result.encodings] == [
        f"{encoding.replace('_r', '-r')},"
    ] * 2
    assert (CASES / f"{encoding}.csv").read_text(encoding).splitlines()[1].split(",")[1] in counts(
        kb
    )


def test_each_file_keeps_its_own_encoding(tmp_path):
    kb, words = tmp_path / "kb.ttl", {None: "Bourrée", "cp1250": "Łódź", "cp1251": "Калинка"}
    for number, (encoding, word) in enumerate(words.items()):
        (path := tmp_path / f"{number}.abc").write_text(
            abc_tune(1, "CDE" * (number + 1), T=word), encoding or "cp1252"
        )
        tunesift.add(kb, path, encoding=encoding)
    for path in tmp_path.glob("*.abc"):
        path.write_bytes(path.read_bytes() + b"% edited\n")
    assert "Not Unicode (3)" in run("add", kb, tmp_path).stderr
    assert titles(kb) == set(words.values())


def test_the_option_for_one_file_of_a_folder_spares_those_that_have_had_theirs(tmp_path):
    kb, right = tmp_path / "kb.ttl", set()
    for encoding in ("cp1250", "cp1251"):
        shutil.copy(CASES / f"{encoding}.abc", tmp_path)
        right |= written_titles(f"{encoding}.abc", encoding)
        for named in (None, encoding, encoding):
            tunesift.add(kb, tmp_path, encoding=named)
        assert titles(kb) == right
    tunesift.add(kb, tmp_path / "cp1250.abc", encoding="cp1251")
    assert titles(kb) >= written_titles("cp1250.abc", "cp1251")


def test_an_accent_at_the_very_end_is_not_taken_for_unicode(small):
    small.with_name("s.csv").write_bytes("id,genre\ntunes-1,frappé".encode("cp1252"))
    assert "frappé" in tunesift.add(small, labels=small.with_name("s.csv")).encodings[0].message
    assert "frappé" in counts(small)
