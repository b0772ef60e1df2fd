"""Writes format-1-worked.ttl and .json here: a user's work, recordings and a style model, and what
that release answered. Run it with the tunesift of commit eec7d9d, and PYTHONPATH=tests."""

import json
import random
import shutil
import tempfile
from pathlib import Path

import tunesift
from support.corpora import append_turtle, write_small
from support.running import counts

HERE = Path(__file__).parent
rng = random.Random(0)

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    kb = folder / "kb.ttl"
    rows = ["title,artist,genre,tempo,loudness,duration"]
    for n in range(38):
        genre, tempo = ("jig", 110) if n % 2 else ("reel", 140)
        tempo = 300 if n == 5 else rng.gauss(tempo, 9)
        rows.append(
            f"Take {n},Band {n % 3},{genre * (n < 36)},{tempo:.1f},{rng.gauss(-9, 1):.1f},200"
        )
    (folder / "takes.csv").write_text("\n".join(rows))
    tunesift.add(
        kb, [write_small(folder), folder / "takes.csv"], taxonomy={"genre": folder / "genres.txt"}
    )
    (folder / "fixes.csv").write_text("id,genre\ntunes-50,slide\n")
    tunesift.add(kb, labels=folder / "fixes.csv")
    head, tail = kb.read_text("utf-8").split("\n:tune_tunes-2 ")
    kb.write_text(
        f"{head}\n:tune_tunes-2 {tail.replace(':label_genre_jig', ':label_genre_slide', 1)}",
        "utf-8",
    )
    append_turtle(
        kb,
        """:Triple a owl:Class ; rdfs:label "Triple time" ;
            owl:equivalentClass [ a owl:Class ; owl:unionOf (:Tunes_genre_jig :Tunes_genre_slide) ] .
        :tune_tunes-2 rdfs:comment "Played as a slide." .""",
    )
    (folder / "links.csv").write_text(
        "decision,id,candidate\nyes,genre/reel,Q10\nno,genre/jig,Q12\n"
    )
    tunesift.accept_links(kb, folder / "links.csv")
    tunesift.mine(kb, by="genre")
    tunesift.outliers(kb)
    tunesift.style_evaluate(kb)
    tunesift.style_train(kb)
    answers = {
        "scores": {p.title: p.scores for p in tunesift.style_predict(kb).predictions},
        "counts": counts(kb),
        **{
            name: tunesift.query(kb, name).rows
            for name in ("links", "outliers", "predictions", "families")
        },
    }
    shutil.copy(kb, HERE / "format-1-worked.ttl")
    (HERE / "format-1-worked.json").write_text(json.dumps(answers, indent=1))
