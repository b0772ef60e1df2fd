"""What is said about files besides their notes."""

import pytest

import tunesift
from support.corpora import abc_tune
from support.running import read_one, run


@pytest.mark.parametrize(
    ("notes", "said"),
    [
        ("C | CDEF | GABcd | CDEF | CDE |]", "bar 2 has 2.5/4 in a metre of 2/4"),
        ("CDEF | GAB | CDEF | CDEFG | CDEF", "bar 2 has 1.5/4 in a metre of 2/4, and 1 more"),
        ("CDEF | CDEFG", "bar 2 has 2.5/4"),
        ("C | CDEF | CDE :: C | CDEF | CDE :|", None),
        ("CDEF | CD | EF | CDEF", None),
        ("CDEF | CDE || CDEF | CDEF", None),
    ],
)
def test_a_bar_that_does_not_add_up_is_reported(tmp_path, notes, said):
    warnings = read_one(tmp_path, "a.abc", abc_tune(1, notes, M="2/4")).warnings
    assert [said in w.message and w.line == 1 for w in warnings] == [True] * bool(said)


def test_warnings_of_one_kind_take_one_line(tmp_path):
    for name in "ab":
        tunes = (abc_tune(n, f"CDEF | {'G' * (5 + n)} | CDEF", M="2/4") for n in range(20))
        (tmp_path / f"{name}.abc").write_text("".join(tunes))
    done = run("notes", tmp_path)
    assert (done.stderr.count("does not add up"), "40 times in 2 files" in done.stderr) == (1, True)
    assert len(tunesift.notes(tmp_path).warnings) == 40


def test_a_folders_files_of_other_formats_are_counted_with_how_to_convert_them(tmp_path):
    (folder := tmp_path / "scores").mkdir()
    for name in ("a.ly", "b.SIB", "c.musx", "d.mu2", *(f"{n}.pdf" for n in range(9)), "e.docx"):
        (folder / name).write_text("x")
    with pytest.raises(tunesift.InputError, match="Sibelius and export MusicXML"):
        tunesift.notes(folder)
    with pytest.raises(tunesift.InputError, match="LilyPond is not read"):
        tunesift.notes(folder / "a.ly")
    (folder / "t.abc").write_text(abc_tune(1, "CDEF"))
    done = run("add", tmp_path / "kb.ttl", folder, "--strict")
    assert "1 tune added, 13 not read." in done.stderr
    assert (done.stderr.count("is not read;"), "9 files, such as" in done.stderr) == (5, True)


def test_the_signs_of_the_bars_are_stored(tmp_path):
    (tmp_path / "a.abc").write_text(abc_tune(1, "|: C4 |1 D4 :|2 E4 || F4 |", M="2/4"))
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "a.abc")
    (record,) = tunesift.notes(tmp_path / "kb.ttl").as_records()
    assert record["bar_signs"] == {
        "0": ["repeat-start"],
        "1": ["ending-1", "repeat-end"],
        "2": ["repeat-start"],
        "3": ["ending-2", "double"],
    }
