"""What Windows does otherwise, imitated from its documentation: its shells pass wildcards on, and a
file that is open without FILE_SHARE_DELETE can be neither replaced, renamed nor deleted."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import tunesift
from support.running import counts, run
from tunesift import cli
from tunesift.support import atomic


def test_wildcards_are_expanded_and_nothing_else_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("tune", "changed")
    Path("tape [1]/deep").mkdir(parents=True)
    for name in ("b.abc", "a.abc", "-c.abc", "2", "tape [1]/d.abc", "tape [1]/deep/e.abc"):
        Path(name).touch()
    assert cli.with_wildcards(["add", "*.abc"]) == ["add", f".{os.sep}-c.abc", "a.abc", "b.abc"]
    assert cli.with_wildcards(["?.abc"]) == ["a.abc", "b.abc"]
    found = cli.with_wildcards(["tape [1]/**/*.abc"])
    assert [Path(name).name for name in found] == ["d.abc", "e.abc"]
    words = ["[+2]", "[+2,*,-2]", "SELECT * { $tune ?p ?o }", "Who?", "~", "*.mid", ""]
    assert cli.with_wildcards(words) == words


@pytest.mark.parametrize(("system", "given"), [("nt", ["a.abc"]), ("posix", ["*.abc"])])
def test_only_on_windows(tmp_path, monkeypatch, system, given):
    monkeypatch.chdir(tmp_path)
    Path("a.abc").touch()
    monkeypatch.setattr(cli, "os", SimpleNamespace(name=system, sep=os.sep, environ={}))
    monkeypatch.setattr(cli, "gc", SimpleNamespace(set_threshold=max, freeze=list))
    monkeypatch.setattr(cli, "run_command", (calls := []).append)
    monkeypatch.setattr(sys, "argv", ["tunesift", "notes", "*.abc"])
    cli.main()
    assert calls == [["notes", *given]]


@pytest.fixture
def held(monkeypatch):
    """The files that another program has open."""
    files = set()

    def refusing(function):
        def call(*paths, **options):
            if files & {Path(path) for path in paths}:
                raise PermissionError(13, "Access is denied", str(paths[0]))
            return function(*paths, **options)

        return call

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    while_waiting(monkeypatch, lambda: None)
    return files


def while_waiting(monkeypatch, action):
    monkeypatch.setattr(atomic, "time", SimpleNamespace(sleep=lambda pause: pause and action()))


def test_an_open_knowledge_base_is_kept_and_the_message_says_what_to_do(small, held):
    before, classes = small.read_bytes(), counts(small)
    held.add(small)
    done = run("label", small, "tunes-1", "genre=Waltz")
    assert (done.returncode, "close it there" in " ".join(done.stderr.split())) == (1, True)
    assert (small.read_bytes(), counts(small)) == (before, classes)
    assert not list(small.parent.glob(".*.draft"))
    held.clear()
    tunesift.label(small, "tunes-1", {"genre": "Waltz"})
    assert counts(small) != classes


def test_a_program_that_soon_lets_go_is_waited_for(tmp_path, held, monkeypatch):
    (file := tmp_path / "kb.ttl").write_text("old")
    (abandoned := tmp_path / ".kb.ttl.01234567.draft").touch()
    held |= {file, abandoned}
    while_waiting(monkeypatch, lambda: held.discard(file))
    atomic.replace_file(file, b"new")
    assert file.read_text() == "new"


def test_what_the_other_program_saves_as_it_lets_go_stands(tmp_path, held, monkeypatch):
    (file := tmp_path / "kb.ttl").write_text("old")
    held.add(file)
    while_waiting(monkeypatch, lambda: (file.write_text("edited"), held.clear()))
    with pytest.raises(tunesift.InputError, match="try again"):
        atomic.replace_file(file, b"new")
    assert file.read_text() == "edited"
