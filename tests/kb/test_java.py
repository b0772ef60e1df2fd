"""Starting Java from a folder whose name it cannot read, as happens on Windows."""

import subprocess

import pytest

from tunesift.errors import ReasonerError
from tunesift.kb.reasoning import hermit


def test_the_folder_is_blamed_and_not_the_ontology(monkeypatch):
    failed = subprocess.CompletedProcess([], 2, "", "Error: could not find java.dll\n")
    monkeypatch.setattr(hermit.subprocess, "run", lambda *_, **__: failed)
    with pytest.raises(ReasonerError, match="install tunesift in a folder"):
        hermit.inferred_edges([], remember=False)
