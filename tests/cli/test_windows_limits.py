"""Limits and habits of Windows that can be imitated elsewhere."""

import os
import subprocess
import sys
import threading
import tracemalloc
from types import SimpleNamespace

import pytest

import tunesift
from tunesift.pages.notation import engraver
from tunesift.readers.text import read_bytes
from tunesift.support import commands


def test_a_query_asks_for_no_more_stack_than_windows_gives(small, monkeypatch):
    sizes, stack_size = [], threading.stack_size
    monkeypatch.setattr(threading, "stack_size", lambda n: sizes.append(n) or stack_size(n))
    assert tunesift.query(small, "SELECT ?s { ?s ?p ?o } LIMIT 1").rows
    assert 0 < max(sizes) < 256 * 2**20


@pytest.mark.parametrize("size", [0, 100, 2**16 - 1, 2**16, 2**16 + 1])
def test_a_file_is_read_whole_and_a_small_one_in_little_memory(tmp_path, size):
    (file := tmp_path / "tune.abc").write_bytes(b"x" * size)
    tracemalloc.start()
    try:
        assert read_bytes(file) == b"x" * size
        assert size >= 2**16 or tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


def test_verovio_looks_for_its_fonts_by_names_in_utf_8(monkeypatch):
    chosen = []
    monkeypatch.setattr(engraver, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(engraver.locale, "setlocale", lambda _, name: chosen.append(name))
    engraver._toolkit.__wrapped__()
    assert chosen == [".UTF-8"]


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"étude\kb.ttl", r"étude\kb.ttl"),
        (r"C:\My tunes\kb.ttl", r'"C:\My tunes\kb.ttl"'),
        ("range>=15", '"range>=15"'),
        ("[+2,-2&last]", '"[+2,-2&last]"'),
        ("O'Neill", '"O\'Neill"'),
        ('a "b"', r'"a \"b\""'),
        ("My tunes\\", r'"My tunes\\"'),
        ("", '""'),
    ],
)
def test_a_shown_command_can_be_typed_at_the_command_prompt(monkeypatch, word, typed):
    monkeypatch.setattr(commands, "os", SimpleNamespace(name="nt"))
    assert commands.command_line(["tunesift", word]) == f"tunesift {typed}"


def test_work_is_shared_though_the_temporary_folder_has_an_accent(tmp_path):
    (folder := tmp_path / "José").mkdir()
    # Without the second, joblib would take Linux's shared memory.
    names = dict.fromkeys(["TMPDIR", "JOBLIB_TEMP_FOLDER"], str(folder))
    code = "from tunesift.support.parallel import map_in_order as m; print(*m(abs, [-1, -2]))"
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | names, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("1 2\n", "")
