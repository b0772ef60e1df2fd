"""Writes format-1.ttl here. Run it with the tunesift of commit eec7d9d, and PYTHONPATH=tests."""

import shutil
import tempfile
from pathlib import Path

import tunesift
from support.corpora import append_turtle, write_small
from support.midi import write_free_and_strict

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    kb, book = folder / "kb.ttl", write_small(folder)
    (folder / "s.csv").write_text("id,genre\ntunes-50,slide\n")
    tunesift.add(
        kb, [book, *write_free_and_strict(folder)], taxonomy={"genre": folder / "genres.txt"}
    )
    tunesift.add(kb, labels=folder / "s.csv")
    tunesift.mine(kb, by="genre", control="place")
    tunesift.suspects(kb)
    append_turtle(kb, ':favours_genre_reel_interval_up12 rdfs:comment "A note on a finding." .')
    shutil.copy(kb, Path(__file__).with_name("format-1.ttl"))
