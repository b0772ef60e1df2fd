"""Motifs at a position, runs of phrases, and tonics where files give none."""

from itertools import pairwise
from statistics import mean

import pytest

import tunesift
from support import brute_force, owl_api
from support.corpora import append_turtle
from support.running import column, concept_members, run, run_json
from support.songs import write_songs
from tunesift import InputError, UsageError
from tunesift.model.melody.tonics import tonic_named

DEGREES = "1 b2 2 b3 3 4 #4 5 b6 6 b7 7".split()  # noqa: SIM905
POSITIONS = ("start", "end", "phrase-start", "phrase-end")


def phrases_of(record):
    return [record["pitches"][a:b] for a, b in pairwise([*record["phrases"], None])]


def contour(pitches):
    first, last = pitches[0], pitches[-1]
    middle = mean(pitches[1:-1]) if pitches[2:] else first
    if middle > max(first, last) or middle < min(first, last):
        return "arch" if middle > first else "trough"
    return ["level", "rising", "falling"][(last > first) - (last < first)]


def parts_of(record, viewpoint, at, tonic=60):
    by_note = {
        "interval": lambda own: [f"{b - a:+}" if a != b else "0" for a, b in pairwise(own)],
        "scale-degree": lambda own: [DEGREES[(pitch - tonic) % 12] for pitch in own],
    }
    by_phrase = {
        "phrase-degree": lambda own: DEGREES[(own[-1] - tonic) % 12],
        "phrase-contour": contour,
        "phrase-length": lambda own: str(len(own)),
    }
    if viewpoint in by_phrase:
        return [list(map(by_phrase[viewpoint], phrases_of(record)))]
    parts = phrases_of(record) if "phrase" in (at or "") else [record["pitches"]]
    return list(map(by_note[viewpoint], parts))


def assert_equal_to_brute_force(kb, viewpoint, at, alpha, **options):
    records = [r for r in tunesift.notes(kb).as_records() if "genre" in r["labels"]]
    found = tunesift.mine(
        kb,
        by="genre",
        viewpoint=viewpoint,
        at=at,
        correction="none",
        alpha=alpha,
        max_length=5,
        **options,
    )
    parts = [parts_of(r, viewpoint, at, r["pitches"][-1] if options else 60) for r in records]
    genres = [set(record["labels"]["genre"]) for record in records]
    ancestors = {genre: set() for own in genres for genre in own}
    expected = brute_force.findings(
        parts if at else [p[0] for p in parts], genres, ancestors, alpha, 5, at
    )
    assert expected
    assert {
        (f.kind, f.pattern, f.class_label): (f.in_class, f.in_background) for f in found.findings
    } == {key: figures[1:] for key, figures in expected.items()}
    return found.findings, records, parts


CASES = [
    *((viewpoint, at) for viewpoint in ("interval", "scale-degree") for at in POSITIONS),
    *(
        (f"phrase-{name}", at)
        for name in ("degree", "contour", "length")
        for at in (None, "start", "end")
    ),
]


def test_findings_equal_brute_force_and_hermit_derives_their_members(songs):
    expected = {}
    tunesift.mine(songs, by="genre", viewpoint="interval", correction="none", alpha=1e-4)
    for viewpoint, at in CASES:
        findings, records, parts = assert_equal_to_brute_force(songs, viewpoint, at, 0.01)
        for f in findings:
            expected[f.concept] = {
                record["id"]
                for record, own in zip(records, parts, strict=True)
                if f.class_label in record["labels"]["genre"]
                if f.pattern
                in (brute_force.anchored_runs(own, 5, at) if at else brute_force.runs(own[0], 5))
            }
    members = concept_members(songs)
    assert {concept: members[concept] for concept in expected} == expected
    assert tunesift.reason(songs).differences == []
    assert tunesift.validate(songs) == owl_api.dl_violations(songs) == []


@pytest.mark.slow
def test_real_tunes_with_inferred_phrases_equal_brute_force(data, tmp_path):
    tunesift.add(tmp_path / "kb.ttl", data / "tunes" / "ceol-rince" / "tunes.abc")
    for at in POSITIONS:
        assert_equal_to_brute_force(tmp_path / "kb.ttl", "interval", at, 1e-4)


def test_the_default_test_finds_what_was_planted_where_it_was(songs):
    found = run_json("mine", songs, "--by", "genre", "--at", "start", "--at", "Phrase End")
    favoured = {
        (f["class"], f["viewpoint"], f["at"], f["pattern"]) for f in found if f["kind"] == "pattern"
    }
    assert {
        ("love", "interval", "start", "[+12]"),
        ("war", "interval", "phrase-end", "[-7]"),
    } <= favoured
    assert ("war", "interval", "start", "[-7]") not in favoured
    form = tunesift.find(songs, "aaba", viewpoint="phrase-form", by="genre").classes
    assert {row.label: row.in_class for row in form if row.verdict == "favours"} == {"love": 40}


@pytest.mark.parametrize("at", POSITIONS)
def test_find_gives_the_first_note_of_each_occurrence(songs, at):
    expected = []
    for record in tunesift.notes(songs).as_records():
        edges = [*(record["phrases"] if "phrase" in at else [0]), len(record["pitches"])]
        for start, stop in pairwise(edges):
            first = start if at.endswith("start") else stop - 2
            if stop - start > 1 and record["pitches"][first] - record["pitches"][first + 1] == 2:
                expected.append((record["id"], first + 1))
    assert expected
    assert [(o.id, o.note) for o in tunesift.find(songs, [-2], at=at).occurrences] == expected


def test_new_phrase_marks_outdate_only_what_read_them(songs):
    tunesift.mine(songs, by="genre", viewpoint="interval", at=["anywhere", "end", "phrase-end"])
    song = songs.parent / "songs" / "s0.krn"
    song.write_text(song.read_text().replace("}\n{", "\n", 1))
    assert tunesift.add(songs, song).updated == ["s0"]
    assert [a.settings or a.kind for a in tunesift.info(songs).analyses if a.is_outdated] == [
        "--viewpoint interval --at phrase-end",
        "families",
    ]
    assert {repeated.error for repeated in tunesift.rerun(songs)} == {None}
    assert {analysis.state for analysis in tunesift.info(songs).analyses} == {"current"}


def test_a_users_class_of_an_anchored_motif_keeps_its_members(songs):
    tunesift.mine(songs, by="genre", viewpoint="interval", at="start")
    append_turtle(
        songs, ":Octave a owl:Class ; owl:equivalentClass :TuneWith_interval-at-start_up12 ."
    )
    opening = {o.id for o in tunesift.find(songs, "+12", at="start").occurrences}
    tunesift.remove(songs, "s1")
    assert set(column(songs, "SELECT ?id { [] a :Octave ; ts:id ?id }")) == opening - {"s1"}


def test_a_collection_with_no_keys_takes_its_finals_or_a_sheets_tonics(tmp_path):
    kb, (files, sheet) = tmp_path / "kb.ttl", write_songs(tmp_path, 60, key=None)
    tunesift.add(kb, files, labels=sheet)
    for refused in (
        lambda: tunesift.mine(kb, viewpoint="scale-degree"),
        lambda: tunesift.find(kb, "1", viewpoint="phrase-degree"),
    ):
        with pytest.raises(InputError, match="--tonic final"):
            refused()
    assert_equal_to_brute_force(kb, "scale-degree", "phrase-end", 0.01, tonic="final")
    rows = [f"s{n};{['C', 'c major', 'C4', '60'][n % 4]}" for n in range(60)]
    (tmp_path / "tonics.csv").write_text("\n".join(["ID;Tonic", *rows]))
    assert tunesift.add(kb, labels=tmp_path / "tonics.csv").withdrawn == []
    assert_equal_to_brute_force(kb, "scale-degree", "phrase-end", 0.01)
    (tmp_path / "tonics.csv").write_text("\n".join(["ID;Tonic", "s0;low", *rows[1:]]))
    added = tunesift.add(kb, labels=tmp_path / "tonics.csv")
    assert ("'low' of s0" in str(added.warnings[0]), added.withdrawn) == (True, ["genre"])


@pytest.mark.parametrize(
    ("texts", "pitch"),
    [
        (
            [
                "Bb",
                "B-",
                "b- minor",
                "B-3",
                "B♭",
                "bb",
                "B-flat",
                "B flat major",
                "A#",
                "Bb3",
                "B-Dur",
                "Ais",
                "70",
                "Bbm",
            ],
            10,
        ),
        (["B", "b", "H", "h-Moll", "B-minor", "Bm", "B dorian", "Cb", "71.0"], 11),
        (["Eb", "Es", "D♯", "dis", "E flat mix"], 3),
        (["A", "Am", "a minor", "Amix", "A4", "Ador"], 9),
        (["", "?", "low", "G or D", "5", "Aa"], None),
    ],
)
def test_tonics_as_people_write_them(texts, pitch):
    assert {None if (f := tonic_named(text)) is None else 7 * f % 12 for text in texts} == {pitch}


@pytest.mark.parametrize(
    "options",
    [
        {"at": "middle"},
        {"viewpoint": "phrase-form", "at": "phrase-end"},
        {"viewpoint": "phrase-form+interval"},
        {"tonic": "G"},
        {"tonic": "final", "viewpoint": "interval"},
    ],
)
def test_what_cannot_be_asked_is_refused(songs, options):
    with pytest.raises(UsageError):
        tunesift.mine(songs, **options)


def test_a_table_counts_each_motif_in_each_tune(songs):
    frame = tunesift.table(songs, "motifs", motif="[-7]", at="phrase-end").to_dataframe()
    counts = frame.set_index("id")["interval at phrase-end [-7]"]
    assert counts.to_dict() == {
        r["id"]: sum(own[-1:] == ["-7"] for own in parts_of(r, "interval", "phrase-end"))
        for r in tunesift.notes(songs).as_records()
    }
    assert "run `tunesift mine`" in run("table", songs, "motifs").stderr
    shown = [f for f in tunesift.mine(songs, by="genre").findings if not f.caveats]
    frame = tunesift.table(songs, "motifs").to_dataframe()
    for f in shown:
        assert (
            frame[frame.genre == f.class_label][f"{f.viewpoint} {f.notation}"] > 0
        ).sum() == f.in_class
