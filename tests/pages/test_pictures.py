"""What is drawn and played of a motif is an instance of it, and occurs in its class."""

import json
import re
import shutil
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import tunesift
from support.latex import assert_compiles
from support.running import run
from support.viewpoints import WORDLESS
from tunesift.kb import Snapshot
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.pages.figures import Rate, shade_of
from tunesift.pages.notation.mei import mei_of
from tunesift.pages.site import Site
from tunesift.serving.site_data import StoredMusic, collection_of
from tunesift.tasks.demo import corpus_folder

NAMES = [
    *(name for name in WORDLESS if name != "tune-place"),  # Every tune has its three values.
    *("interval+duration", "contour+metric-position", "duration-ratio+scale-degree"),
    *("scale-degree from final at end", "duration-ratio at phrase-start"),
]
NATURALS = (0, 2, 4, 5, 7, 9, 11)
ALTERATIONS = {"E260": -1, "E261": 0, "E262": 1, "E263": 2, "E264": -2}
LINK = "{http://www.w3.org/1999/xlink}href"


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    kb, files = (
        tmp_path_factory.mktemp("pictures") / "kb.ttl",
        sorted(corpus_folder("ryansMammoth").glob("*.abc")),
    )
    tunesift.add(
        kb, [f for kind in ("Jig", "Hornpipe") for f in [f for f in files if kind in f.name][:25]]
    )
    tunesift.mine(kb, by="genre", viewpoint=NAMES, correction="none", max_length=8, alpha=0.3)
    collection = collection_of(snapshot := Snapshot(kb))
    return kb, Site(collection, StoredMusic(snapshot, ())), tunesift.notes(kb).as_records()


def drawn_pitches(svg):
    """Read from the heads' heights under a treble clef, and the signs before them."""
    uses = [
        (use.get(LINK)[1:], int(use.get("x")), int(use.get("y")))
        for use in svg.findall(".//{*}use")
    ]
    g_line = next(y for code, _, y in uses if code == "E050")
    heads = [(x, 39 + round((g_line - y) / 10)) for code, x, y in uses if code.startswith("E0A")]
    signs = [
        (x, 39 + round((g_line - y) / 10), ALTERATIONS[code])
        for code, x, y in uses
        if code in ALTERATIONS
    ]
    lines = [
        int(x)
        for x in re.findall(
            r"M(\d+) \d+v80(?!\d)",
            "".join(p.get("d") for p in svg.findall(".//{*}path[@stroke-width='3']")),
        )
    ]
    own = [
        (x, step, a)
        for x, step, a in signs
        if any(s == step and 0 < at - x < 40 for at, s in heads)
    ]
    key = {step % 7: a for x, step, a in signs if (x, step, a) not in own}
    pitches = []
    for at, step in heads:
        opening = max((x for x in lines if x < at), default=0)
        earlier = [a for x, s, a in own if s == step and opening < x < at]
        pitches.append(12 * (step // 7) + NATURALS[step % 7] + [key.get(step % 7, 0), *earlier][-1])
    return pitches


def drawn_durations(mei):
    """Of each head, and whether it is tied from the one before."""
    root = ElementTree.fromstring(mei)
    tied = {tie.get("endid") for tie in root.findall(".//{*}tie")}
    scale = {
        note: Fraction(int(t.get("numbase")), int(t.get("num")))
        for t in root.findall(".//{*}tuplet")
        for note in t.findall(".//{*}note")
    }
    return [
        (
            Fraction(4, int(note.get("dur")))
            * (2 - Fraction(1, 2 ** int(note.get("dots", 0))))
            * scale.get(note, 1),
            f"#{note.get('{http://www.w3.org/XML/1998/namespace}id')}" in tied,
        )
        for note in root.findall(".//{*}note")
    ]


@pytest.mark.parametrize("name", NAMES)
def test_a_picture_is_the_commonest_instance_in_its_class(mined, name):
    kb, site, records = mined
    view, tunes = viewpoint_named(name), {record["id"]: record for record in records}
    entries = [entry for entry in site.content.findings if entry.finding.viewpoint == name]
    assert entries
    for entry in (
        *entries[:2],
        max(entries, key=lambda e: (e.finding.in_class > 0, len(e.finding.pattern))),
    ):
        finding = entry.finding
        svg = ElementTree.fromstring(site.file(f"{entry.picture()}.svg")())
        if view.is_per_phrase:
            assert [text.text for text in svg.findall(".//{*}text")] == list(finding.pattern)
            assert site.file(f"{entry.picture()}.js") is None
            continue
        example = site.findings.example(entry, False)
        heads, pitches, durations = drawn_durations(mei_of(example.sheet())), [], []
        assert len(svg.findall(".//{*}g[@class='heads']/*")) == len(heads)
        if example.has_whole_bars:
            shade = svg.find("{*}rect[@rx]")
            left, width = (int(shade.get(own)) for own in ("x", "width"))
            places = (int(own.get("x")) for own in svg.findall(".//{*}g[@class='heads']/*"))
            heads = [
                own for own, x in zip(heads, places, strict=True) if left <= x <= left + width - 30
            ]
            melody, bars = example.melody, example.sheet().bars
            first = melody.bar_notes()[melody.bar_index(example.notes[0])]
            assert {*first} <= {symbol.note for symbol in bars[0].notes}
            assert not re.search(r"beat \d+\.\d", example.words + finding.words)
        for (duration, is_held), pitch in zip(
            heads, drawn_pitches(svg) if example.shows_pitch else [71] * len(heads), strict=True
        ):
            durations.append(duration + (durations.pop() if is_held else 0))
            pitches += [pitch] * (not is_held)
        size = len(finding.pattern) + view.notes_before
        members = entry.tune_class.dimension.members
        side = {
            t
            for t, own in members.items()
            if (entry.tune_class.number in own) == bool(finding.in_class)
        }
        forms = {
            (
                o.id,
                tuple(tunes[o.id]["pitches"][o.note - 1 :][:size])
                if example.shows_pitch
                else (71,) * size,
                tuple(map(Fraction, tunes[o.id]["durations"][o.note - 1 :][:size]))
                if example.shows_rhythm
                else (1,) * size,
            )
            for o in tunesift.find(kb, finding.notation, viewpoint=name).occurrences
            if o.id in side
        }
        counts = Counter(form[1:] for form in forms)
        assert counts[tuple(pitches), tuple(durations)] == max(counts.values()) == example.having
        assert (example.tune, tuple(pitches), tuple(durations)) in forms
        *_, played, _, lengths = json.loads(
            site.file(f"{entry.picture()}.js")().partition("(")[2].rpartition(")")[0]
        )
        assert played == pitches
        assert (
            len({length / duration for length, duration in zip(lengths, durations, strict=True)})
            == 1
        )


def test_a_caption_names_the_key_that_is_drawn(mined):
    site = mined[1]
    for entry in (e for e in site.content.findings if e.finding.viewpoint == "scale-degree"):
        example = site.findings.example(entry, False)
        key = example.melody.each_bar(example.melody.keys)[
            example.melody.bar_index(example.notes[-1])
        ]
        assert example.words.endswith(
            f"the tonic is {key.name.split()[0].replace('b', '♭').replace('#', '♯')}"
        )


def test_a_shade_follows_the_evidence_and_not_the_ratio(mined):
    finding = mined[1].content.findings[0].finding

    def shade(count, size, elsewhere, others):
        counts = {
            "in_class": count,
            "class_size": size,
            "in_background": elsewhere,
            "background_size": others,
        }
        return shade_of(Rate(None, "", count, size), replace(finding, **counts))

    assert [shade(0, 100, 20, 1000), shade(100, 100, 980, 1000), shade(3, 3, 300, 1000)] == [
        0,
        0,
        0,
    ]
    assert [shade(80, 100, 200, 1000), shade(20, 100, 800, 1000), shade(40, 100, 200, 1000)] == [
        3,
        -3,
        1,
    ]


def test_the_downloaded_map_has_the_pages_cells_and_notation(mined):
    site = mined[1]
    chosen = next(own for own in site.maps if own.run.viewpoint == "interval")
    svg = ElementTree.fromstring(site.file(chosen.file)())
    page = site.file("index.html")().partition("Map of interval motifs")[2].partition("</table>")[0]
    cells = [text.text for text in svg.findall(".//{*}text[@text-anchor='middle']")]
    assert cells == [
        text.replace("&nbsp;", " ").replace("&lt;", "<").replace("&gt;", ">")
        for text in re.findall(r">([^<>]*\d%)<", page)
    ]
    for (entry, _), picture in zip(chosen.rows, svg.findall("{*}g/{*}svg"), strict=True):
        assert len(picture.findall("{*}g[@class='heads']/*")) == len(entry.finding.pattern) + 1
    assert {use.get(LINK) for use in svg.findall(".//{*}use")} == {
        f"#{p.get('id')}" for p in svg.findall(".//{*}defs/*")
    }


def test_latex_shows_notation(small, tmp_path):
    latex = run("mine", small, "--by", "genre", "--format", "latex", "--notation").stdout
    site = tunesift.report(small, out=tmp_path / "site").parent
    assert (site / "tables" / "paper-genre-interval-notation.tex").read_text("utf-8") in latex
    assert latex.count(r"\begin{tikzpicture}") == latex.count("commonest form") > 0
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex, with TikZ")
    assert_compiles(latex, tmp_path, latex.partition("preamble: ")[2].partition("\n")[0])
