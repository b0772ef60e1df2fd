"""Sheets whose headings do not say which column names the tunes, and titles as people type them."""

import random

import openpyxl
import pytest

import tunesift
from support.corpora import abc_tune, walk
from support.running import run

TITLES = ["The Lark", "Bríd's Fancy", "Barbara Allen", "Barbara Allen", "Over the Moor", "Sailor"]
KINDS = ["Air", "Reel", "Ballad", "Lament", "Reel", "Shanty"]


@pytest.fixture
def book(tmp_path):
    tunes = (
        abc_tune(n, " ".join(walk(random.Random(n), 24)), T=own) for n, own in enumerate(TITLES, 1)
    )
    (file := tmp_path / "book.abc").write_text("\n".join(tunes), "utf-8")
    return file


def labelled(book, rows, **options):
    kb, sheet = book.with_name("kb.ttl"), book.with_name("sheet.csv")
    sheet.write_text("\n".join(";".join(map(str, row)) for row in rows), "utf-8")
    tunesift.add(kb, book, labels=sheet, label="type", **options)
    return ["".join(own.sheet.get("type", ())) for own in tunesift.notes(kb).tunes]


def test_titles_are_found_under_any_heading_and_numbers_tell_namesakes_apart(book):
    rows = [*zip(range(1, 7), map(str.upper, TITLES), KINDS, strict=True)]
    assert labelled(book, [["My songs"], [], ["No.", "Song", "Type"], *rows[::-1]]) == KINDS


def test_numbers_that_are_the_sheets_own_do_not_mislead(book):
    rows = [(n, TITLES[own], KINDS[own]) for n, own in enumerate((5, 4, 1, 0), 1)]
    assert labelled(book, [["No.", "Song", "Type"], *rows]) == [*KINDS[:2], "", "", *KINDS[4:]]


def test_bare_numbers_are_taken_only_when_they_are_named(book):
    rows = [["No.", "Type"], *enumerate(KINDS, 1)]
    with pytest.raises(
        tunesift.InputError, match=r"If 'no\.' has their numbers, name it with --key"
    ):
        labelled(book, rows)
    with pytest.raises(tunesift.InputError, match="no column 'Nr'"):
        labelled(book, rows, key="Nr")
    assert labelled(book, rows, key="NO.") == KINDS


def test_a_named_key_overrules_a_heading_and_a_missing_header_is_said(book):
    rows = [
        (7 - n, title, kind) for n, (title, kind) in enumerate(zip(TITLES, KINDS, strict=True), 1)
    ]
    with pytest.raises(tunesift.InputError, match="has no header row"):
        labelled(book, rows)
    del rows[2:4]
    assert labelled(book, [["ID", "Song", "Type"], *rows], key="Song") == [
        *KINDS[:2],
        "",
        "",
        *KINDS[4:],
    ]


def test_a_workbooks_longest_tab_is_taken(book):
    workbook = openpyxl.Workbook()
    for row in (["Singer", "Born"], ["A", 1900]):
        workbook.active.append(row)
    tab = workbook.create_sheet("Songs")
    for row in (
        ["Name", "Genre"],
        *zip(TITLES[:2] + TITLES[4:], KINDS[:2] + KINDS[4:], strict=True),
    ):
        tab.append(row)
    workbook.save(sheet := book.with_name("songs.xlsx"))
    assert tunesift.add(book.with_name("kb.ttl"), book, labels=sheet).tunes_with_row == 4


def test_a_title_is_matched_loosely_but_a_change_needs_all_of_it(book):
    tunesift.add(kb := book.with_name("kb.ttl"), book)
    for typed, title in (
        ("lark, the", "The Lark"),
        ("brids fancy", "Bríd's Fancy"),
        ("over moore", "Over the Moor"),
    ):
        assert [own.title for own in tunesift.notes(kb, tune=typed).tunes] == [title]
    assert "did you mean" in run("similar", kb, "barbara").stderr
    with pytest.raises(tunesift.InputError, match=r"did you mean book-5 \(Over the Moor\)"):
        tunesift.label(kb, "moor", {"genre": "Air"})


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        (["", "Song", "Type"], lambda n: [n, TITLES[n], KINDS[n]]),
        (["Song", "Type", "Checked"], lambda n: [TITLES[n], KINDS[n], "x" * (n == 1)]),
        (["Song", "Type", "Notes"], lambda n: [TITLES[n], KINDS[n], "A: slowly" + " on" * 100]),
    ],
)
def test_ordinary_oddities_do_not_hide_the_key(book, header, cells):
    assert labelled(book, [header, *map(cells, (0, 1, 4, 5))]) == [*KINDS[:2], "", "", *KINDS[4:]]


def test_two_columns_of_titles_that_differ_are_not_chosen_between(book):
    rows = [(TITLES[a], TITLES[b], KINDS[b]) for a, b in ((0, 1), (1, 4), (4, 5), (5, 0))]
    with pytest.raises(tunesift.InputError, match="'after' and 'song' both name tunes"):
        labelled(book, [["After", "Song", "Type"], *rows])


def test_a_column_that_also_names_the_files_stays_a_label(tmp_path):
    for kind in ("reel", "jig"):
        tunes = (
            abc_tune(n, " ".join(walk(random.Random(kind + t), 24)), T=t)
            for n, t in enumerate(("Lark", kind * 2), 1)
        )
        (tmp_path / f"{kind}.abc").write_text("\n".join(tunes))
    (sheet := tmp_path / "s.csv").write_text(
        "Tune,Genre\nLark,jig\nLark,reel\nreelreel,reel\njigjig,jig\n"
    )
    tunes = tunesift.notes([*tmp_path.glob("*.abc")], labels=sheet).tunes
    assert [own.sheet["genre"] for own in tunes] == [(own.id.split("-")[0],) for own in tunes]
