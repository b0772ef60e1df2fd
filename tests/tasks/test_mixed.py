"""Motifs with gaps and several viewpoints: typed, mined, stored and shown."""

import random
import shutil

import pytest

import tunesift
from support import browser
from support.corpora import SCALE, abc_tune
from support.running import column, concept_members, run, run_json
from tunesift import UsageError
from tunesift.kb import Snapshot, tune_class_name
from tunesift.kb.reasoning.entailments import entail
from tunesift.kb.results.motifs import stored_motifs
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.readers.pattern import placed_pattern


def book(count=90):
    """Every tune has an octave leap and a note three times as long. Only in the airs does the one
    come two notes after the other. Every ninth tune has no key."""
    rng = random.Random(0)
    for number in range(count):
        notes = rng.choices(SCALE[:7], k=24)
        leap, genre = rng.randint(6, 12), ("air", "reel")[number % 2]
        notes[leap] = notes[leap - 1].lower()
        notes[leap + (2 if genre == "air" else rng.choice([-4, -3, 6, 7]))] += "3"
        yield abc_tune(number, "".join(notes), R=genre, K="C" if number % 9 else "none")


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    (folder / "tune.abc").write_text("".join(book()))
    tunesift.add(kb := folder / "kb.ttl", folder / "tune.abc")
    tunesift.mine(kb, viewpoint="interval", permutations=100)
    return kb, run_json("mine", kb, "--viewpoint", "mixed", "--permutations", 100, "--top", 4)


@pytest.mark.parametrize(
    ("typed", "viewpoint", "name"),
    [
        ("[+2,*,-2]", None, "mixed [interval=+2,*,interval=-2]"),
        ("+2 ? −2", None, "mixed [interval=+2,*,interval=-2]"),
        ("[+2,-,+]", None, "mixed [interval=+2,contour=-,contour=+]"),
        ("[+2,3:1]", None, "mixed [interval=+2,duration-ratio=3:1]"),
        ("[Interval = 2, *, duration_ratio=2/1 contour=-]", None, "mixed [interval=+2,*,(duration-ratio=2:1 contour=-)]"),
        ("longer * scale-degree=1&last", None, "mixed [duration-contour=longer,*,(scale-degree=1 phrase-place=last)]"),
        ("[(interval=+2 contour=+),+]", None, "mixed [interval=+2,contour=+]"),
        ("[(+2 1:1),*,(0 *)]", None, "mixed [(interval=+2 duration-ratio=1:1),*,interval=0]"),
        ("[5,*,1]", "scale-degree", "mixed [scale-degree=5,*,scale-degree=1]"),
        ("A*A", "phrase-form", "mixed [phrase-form=A,*,phrase-form=A]"),
        ("[interval=+2,interval=-2]", None, "interval [+2,-2]"),
        ("[+,-]", None, "contour [+,-]"),
        ("K:C C=FG", None, "interval [+5,+2]"),
    ],
)  # fmt: skip
def test_a_typed_pattern_may_have_gaps_and_several_viewpoints(typed, viewpoint, name):
    assert placed_pattern(typed, viewpoint, None, None).name == name


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ("[*,*]", "no gap"),
        ("[intervall=2,*]", "no viewpoint 'intervall'"),
        ("[scale-degree=9,*]", "no feature of scale-degree"),
        ("[interval=+2&contour=-]", "no note can be"),
        ("[phrase-length=4,+2]", "not of both"),
    ],
)
def test_a_wrong_mixed_pattern_is_told_why(typed, problem):
    with pytest.raises(UsageError, match=problem):
        placed_pattern(typed, None, None, None)


def test_a_gapped_motif_is_found_where_its_parts_are_in_every_tune(mined):
    kb, found = mined
    sound = [f for f in found if f["class"] == "air" and f["kind"] == "pattern"]
    forms = [form for f in sound for form in (f, f["sharper"]) if form]
    assert any(
        (f["in_class"], f["in_background"]) == (45, 0) and "*" in f["pattern"] for f in forms
    )
    assert len(sound) <= 4
    assert {f["viewpoint"] for f in found} == {"mixed"}
    members = concept_members(kb)
    for finding in found:
        rows = run_json("find", kb, finding["pattern"])
        (own,) = (row for row in rows if row.get("class") == finding["class"])
        counts = ("in_class", "class_size", "in_background", "background_size")
        assert [own[name] for name in counts] == [finding[name] for name in counts]
        assert len(members[finding["concept"]]) == finding["in_class"]


def test_tunes_without_a_key_neither_have_nor_avoid_a_degree(tmp_path):
    rng = random.Random(0)
    tunes = (
        abc_tune(
            n,
            "".join(rng.choices(SCALE[:7], k=20)),
            R="ab"[n % 2],
            K="none" if n % 2 and n % 10 > 1 else "C",
        )
        for n in range(120)
    )
    (tmp_path / "tune.abc").write_text("".join(tunes))
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "tune.abc")
    assert (
        tunesift.mine(
            tmp_path / "kb.ttl", viewpoint="mixed", max_length=2, permutations=100
        ).findings
        == []
    )
    result = tunesift.find(tmp_path / "kb.ttl", "[scale-degree=1,*,+]")
    assert (result.left_out, {c.label: c.class_size for c in result.classes}) == (
        48,
        {"a": 60, "b": 12},
    )
    table = tunesift.table(tmp_path / "kb.ttl", "motifs", motif="[scale-degree=1,*,+]")
    cells = [row[table.columns[-1]] for row in table.rows]
    assert (cells.count(None), sum(filter(None, cells))) == (48, len(result.occurrences))


def random_typed(rng, melody):
    names = (
        "interval",
        "contour",
        "step-leap",
        "duration-ratio",
        "scale-degree",
        "beat-strength",
        "phrase-place",
    )
    start, steps = rng.randint(1, 18), []
    for note in range(start, start + rng.randint(2, 4)):
        views = map(viewpoint_named, rng.sample(names[rng.choice([0, 1, 2]) :], 1))
        own = [
            f"{v.name}={(v.features(melody) or ['1'] * 24)[note - v.notes_before]}" for v in views
        ]
        steps.append(own[0] if rng.random() < 0.7 or note == start + 1 else "*")
    return ",".join(steps), rng.choice([None, None, None, "phrase-end", "start"])


def test_sparql_counts_what_find_does_for_200_random_mixed_patterns(mined):
    kb, rng = mined[0], random.Random(2)
    melodies = list(Snapshot(kb).melodies.values())
    results = [
        tunesift.find(kb, typed, at=at, family="none", by="genre")
        for typed, at in (random_typed(rng, rng.choice(melodies)) for _ in range(200))
    ]
    names = " ".join({result.tune_class for result in results})
    query = f"SELECT ?c (COUNT(?t) AS ?n) {{ VALUES ?c {{ {names} }} ?t a ?c }} GROUP BY ?c"
    counts = {":" + row["c"].rpartition("#")[2]: row["n"] for row in tunesift.query(kb, query).rows}
    assert len(counts) > 100
    for result in results:
        assert counts.get(result.tune_class, 0) == len({o.id for o in result.occurrences})


def test_hermit_derives_the_same_subsumptions_and_members(mined, tmp_path):
    kb = shutil.copy(mined[0], tmp_path / "kb.ttl")
    typed = [
        (text, at)
        for text in ("+12,*,3:1", "+leap,*,longer", "+,*", "*,+", "+12,-", "+12", "+")
        for at in (None, "start")
    ]
    typed += [("scale-degree=1&+,*", "start"), ("scale-degree=1,*", "start"), ("*,+12", "end")]
    names = [tune_class_name(placed_pattern(text, None, at, None)) for text, at in typed]
    with kb.open("a") as stream:
        stream.writelines(f"\n:{name} a owl:Class ; rdfs:comment 'Mine.' ." for name in names)
    tunesift.remove(kb, [f"tune-{number}" for number in range(10, 90)])
    assert tunesift.reason(kb).differences == []
    document = Snapshot(kb).workspace.document
    derived, classes = (
        entail(document, whole=True),
        {m.tune_class for m in stored_motifs(document.graph).values()},
    )
    rows = tunesift.query(kb, "SELECT ?a ?b { ?a rdfs:subClassOf ?b . [] ts:tuneClass ?a }").rows
    shown = {(row["a"], row["b"]) for row in rows if {row["a"], row["b"]} <= classes}
    assert shown == {(a, b) for a in classes for b in derived.superclasses(a) & classes if a != b}
    assert (document.base + names[0], document.base + names[2]) in shown


def test_mixed_findings_are_repeated_and_refused_without_a_correction(mined, tmp_path):
    kb = shutil.copy(mined[0], tmp_path / "kb.ttl")
    assert "by luck" in run("mine", kb, "--viewpoint", "mixed", "--correction", "none").stderr
    tunesift.label(kb, "tune-1", {"genre": "air"})
    assert max(one.stayed for one in tunesift.rerun(kb)) > 0
    assert "mixed" in column(kb, "SELECT DISTINCT ?v { [] ts:pattern/ts:viewpoint ?v }")


def test_the_report_pictures_what_is_fixed_and_marks_a_mixed_motif(mined, tmp_path):
    kb, found = mined
    tunesift.report(kb, out=tmp_path / "site")
    finding = next(f for f in found if "*" in f["pattern"] and f["in_class"])
    page_name = finding["concept"].rpartition("#")[2].lower()[:100]
    picture = (tmp_path / "site" / "findings" / f"{page_name}.motif.svg").read_text("utf-8")
    assert picture.count('"#E0A9"') == finding["pattern"].count("*")
    with browser.visiting("file:") as page:
        page.goto((tmp_path / "site" / "findings" / f"{page_name}.html").as_uri())
        page.locator("h3 a").first.click()
        tune = page.url.rpartition("/")[2].partition(".")[0]
        result = tunesift.find(kb, finding["pattern"])
        times = sum(own.id == tune for own in result.occurrences)
        assert f"played {'once' if times == 1 else f'{times} times'}" in page.inner_text(".score")
        assert len(browser.marked_heads(page)) >= len(result.motif)
