"""Writes format-2.ttl here. Run it with the tunesift of commit 446c0a4, and PYTHONPATH=tests."""

import shutil
import tempfile
from pathlib import Path

import tunesift
from support.songs import write_songs

with tempfile.TemporaryDirectory() as name:
    files, sheet = write_songs(Path(name), 18)
    tunesift.add(kb := Path(name, "kb.ttl"), files, labels=sheet)
    tunesift.mine(kb, viewpoint=["interval", "scale-degree"], correction="none", alpha=1e-3)
    tunesift.mine(kb, viewpoint="contour")
    shutil.copy(kb, Path(__file__).with_name("format-2.ttl"))
