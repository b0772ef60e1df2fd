"""Suggested merges, and the shortcut."""

import os
import shlex
import subprocess
import sys
from configparser import ConfigParser

import pytest

from tunesift.model.labels.dimension import Dimension, TuneClass
from tunesift.prose.outline import with_synonym
from tunesift.workbench.shortcut import launcher
from tunesift.workbench.spellings import slips_in


def test_slips_are_suggested_and_different_classes_are_not():
    sizes = {"Ballad": 40, "Balad": 2, "Polka": 30, "Polska": 20, "Reel": 9, "Reels": 8, "Jig": 9}
    sizes |= {"Mode 1": 30, "Mode 2": 1, "Book II": 9, "Book III": 1, "Şarkı": 9, "Rag": 1}
    sizes |= {"Henneberry, Ben": 6, "Ben Henneberry": 5, "Bourrée": 3, "Bourree": 3}
    sizes |= {"Reel in A major": 30, "Reel in A minor": 2}
    members = {
        f"{n}-{k}": frozenset([n]) for n, size in enumerate(sizes.values()) for k in range(size)
    }
    classes = tuple(TuneClass(name, name) for name in sizes)
    slips = slips_in(Dimension("genre", classes, members), Dimension("genre", classes, {}))
    assert {(own.name, own.heir) for own in slips} == {
        ("Balad", "Ballad"),
        ("Reels", "Reel"),
        ("Ben Henneberry", "Henneberry, Ben"),
        ("Bourree", "Bourrée"),
    }


def test_a_merge_keeps_the_other_spellings_of_both():
    outline = '# genre\nSong  # 5\n  Ballad = Lay  # 4\n"Balad, a" = Bld  # 1\n'
    merged = '# genre\nSong  # 5\n  Ballad = Lay, "Balad, a", Bld  # 0\n'
    assert with_synonym(outline, "Balad, a", "Ballad") == merged
    assert with_synonym(outline, "Balad", "Ballad") is None


@pytest.mark.skipif(os.name != "posix", reason="runs a shell script")
def test_a_shortcut_passes_an_awkward_path_whole(tmp_path, monkeypatch):
    (folder := tmp_path / "Ó'Neill's \"100%\" $HOME `x` & co").mkdir()
    (python := tmp_path / "my python").write_text('#!/bin/sh\npwd; printf "%s\\n" "$@"\n')
    python.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(python))
    words = ["-m", "tunesift", "open", str(kb := folder / "kb.ttl")]
    done = subprocess.run(
        ["sh"], input=launcher(kb, "darwin")[1], capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines() == [str(folder), *words]

    (entry := ConfigParser(interpolation=None)).read_string(launcher(kb, "linux")[1])
    line = entry["Desktop Entry"]["Exec"].replace("\\\\", "\\").replace("%%", "%")
    unquoted = [own.replace("\\$", "$").replace("\\`", "`") for own in shlex.split(line)]
    assert unquoted == [str(python), *words]
    assert "100%%" in launcher(kb, "win32")[1]
