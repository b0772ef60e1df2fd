"""Each of a scholar's jobs in a real browser, from an empty folder."""

import csv
import random
import shlex
import shutil
import zipfile
from pathlib import Path

import docx
import numpy as np
import pytest
import rdflib
import soundfile

import tunesift
from support.browser import marked_heads, serious_faults, visiting
from support.corpora import abc_tune, walk
from support.performing import RATE, blown, timed
from support.running import counts, run
from support.sounds import music, write_archive
from support.waiting import until
from support.workbench import (
    REFUSED,
    choose,
    commands,
    ended,
    fetched,
    follow,
    go,
    press,
    previewed,
    stage,
    started,
)

OUTSIDE = Path(__file__).parents[1] / "linking" / "outside.ttl"
MISLABELLED = ("t1", "t2")


def write_collection(folder):
    """Reels leap an octave, and are in 4/4. Two are labelled as jigs, and t5 is a variant of t4."""
    rng, rows = random.Random(3), [("File", "Dance", "Place", "Informant")]
    (folder / "my tunes" / "more").mkdir(parents=True)
    melodies = {}
    for number, dance in enumerate(["reel"] * 30 + ["jig"] * 15 + ["Jigg"] * 3 + ["slide"] * 14, 1):
        notes = walk(rng, 48)
        notes[20:22] = [notes[19], notes[19] + "'" * (dance == "reel")]
        notes = melodies[number] = (
            [*melodies[4][:30], "C", "b", "C", *melodies[4][33:]] if number == 5 else notes
        )
        size, metre = (8, "4/4") if dance == "reel" else (6, "6/8")
        bars = "|".join("".join(notes[n : n + size]) for n in range(0, 48, size))
        (folder / "my tunes" / ("more" if number % 2 else "") / f"t{number}.abc").write_text(
            abc_tune(1, bars, T=f"Tune {number}", M=metre)
        )
        place = "Germany > Hesse > Frankfurt" if number % 2 else "Scotland > Perth"
        rows.append(
            (f"t{number}.abc", "jig" if f"t{number}" in MISLABELLED else dance, place, "private")
        )
    (folder / "my tunes" / "broken.abc").write_text("X:1\nT:Nothing\nK:C\n")
    (folder / "my tunes" / "scan.pdf").write_text("Not music.")
    with (folder / "sheet.csv").open("w", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows([*rows, ("lost.abc", "reel", "", "")])
    return melodies


def add_and_arrange(page, source):
    follow(page, "Add your files")
    stage(page, "folder", source / "my tunes")
    matched = stage(page, "files", source / "sheet.csv")
    assert ("62 of 62 tunes get a row" in matched, "line 64: no tune has" in matched) == (
        True,
        True,
    )
    assert serious_faults(page) == []
    told = press(page, "Add")
    assert "62 tunes added, 1 skipped" in told
    assert "broken.abc, line 1" in told
    assert "sheet.csv, line 64" in told
    assert "such as Jigg beside jig" in press(page, "Use dance")
    go(page, "Collect", "Labels")
    assert page.get_by_role("region", name="Your columns").locator(
        "tbody th"
    ).all_inner_texts() == ["informant"]
    press(page, "Merge Jigg into jig")
    follow(page, "Arrange the classes of dance")
    for label in ("jig", "slide"):
        page.locator("#classes label").filter(has_text=label).first.click()
    page.fill("#target", "Triple, or = 6/8")
    page.get_by_role("button", name="Put under it").click()
    assert serious_faults(page) == []
    press(page, "Save")


def ask(page):
    go(page, "Ask")
    page.get_by_label("Compare by").select_option("dance")
    assert "What sets each dance apart?" in (told := press(page, "Ask"))
    assert "told apart" in told
    assert serious_faults(page) == []
    page.get_by_label("Which motifs does each").check()
    page.get_by_text("Rule out other causes").click()
    assert not page.get_by_label("within each class of dance").is_visible()
    page.get_by_label("within each class of place").check()
    assert "reel ▲ favours: up an octave" in press(page, "Ask")
    page.locator(".card", has_text="reel ▲ favours: up an octave").first.locator(".pick").click()
    page.get_by_label("within each class of place").uncheck()
    page.get_by_label("Do they differ in range").check()
    page.locator("[name=class]:visible").select_option("reel")
    page.locator("[name=against]:visible").select_option("slide")
    assert "does reel differ from slide?" in press(page, "Ask")
    page.get_by_label("Where does a motif occur").check()
    for length in ("dotted quarter", "8th"):
        page.get_by_role("button", name=length, exact=True).click()
    page.locator(".preview", has_text="long–short").locator(".heads use").first.wait_for()
    assert page.input_value("[name=pattern]") == "1:3"
    for key in ("G4", "F sharp 4", "E4"):
        page.get_by_role("button", name=key, exact=True).click()
    page.locator(".preview", has_text="down a semitone, down a tone").wait_for()
    page.get_by_label("Where in the tune").select_option("phrase-end")
    assert "down a tone, at the end of a phrase\n" in press(page, "Ask")
    assert serious_faults(page) == []
    go(page, "Read", "Side by side")
    assert page.locator(".sides h2").count() == 2
    assert serious_faults(page) == []


COUNT_SOUND = """() => {
  const start = MediaRecorder.prototype.start;
  window.secondsHeard = 0;
  MediaRecorder.prototype.start = function () {
    start.call(this);
    const track = this.stream.getAudioTracks()[0];
    const count = new WritableStream({ write: (sound) => { window.secondsHeard += sound.duration / 1e6; sound.close(); } });
    new MediaStreamTrackProcessor({ track }).readable.pipeTo(count);
  };
}"""


def search_and_align(page, melodies):
    go(page, "Browse", "Find a tune")
    page.fill("[name=notes]", " ".join(melodies[4][24:36]))
    choose(page, page.locator("button.main"))
    assert (
        page.locator(".hits h3").first.inner_text().startswith("Tune 4 12 of 12 notes, from bar 4")
    )
    assert len(marked_heads(page, ".hits")) == 12
    # A busy machine is slow to open the microphone, so the sound itself is counted.
    page.evaluate(COUNT_SOUND)
    page.get_by_role("button", name="Sing, hum or play").click()
    until(lambda: page.evaluate("window.secondsHeard") >= 6.5, pause=0.1)
    page.get_by_role("button", name="Stop and search").click()
    assert "What was heard" in ended(page)
    assert page.locator(".result .hits h3 > a").first.inner_text() == "Tune 40"
    assert page.locator(".result .whole .heads use").count() > 15
    assert fetched(page.locator(".result audio").evaluate("audio => audio.src"))[1][:4] == b"RIFF"
    go(page, "Browse", "Align")
    page.locator("[name=tune]").first.fill("the TUNE, 4")
    choose(page, page.locator("button.main"))
    assert {*page.locator(".aligned a").all_inner_texts()} == {"Tune 4", "Tune 5"}
    assert 2 * 43 <= page.locator(".staves .in").count() <= 2 * 46
    wide = page.locator(".staves > svg").count()
    page.set_viewport_size({"width": 360, "height": 900})
    until(lambda: page.locator(".staves > svg").count() > wide)
    page.set_viewport_size({"width": 1100, "height": 900})
    assert serious_faults(page) == []


def review(page):
    go(page, "Collect", "Doubtful labels")
    page.select_option("[name=by]", "dance")
    press(page, "Look for doubtful labels")
    first, second = (page.locator(f"[id='tunes/{tune}']") for tune in MISLABELLED)
    assert "up an octave" in first.inner_text()
    assert first.locator(".marked").count() >= 2
    assert serious_faults(page) == []
    assert "is now reel" in press(page, "Change to reel", within=first)
    assert first.locator(".result").get_by_role("button", name="Undo").is_visible()
    for words in ("Change to reel", "Take back", "Keep jig"):
        press(page, words, within=second)
    assert "Corrected from jig to reel" in first.inner_text()
    page.emulate_media(media="print")
    assert first.locator(".evidence svg").first.is_visible()
    page.emulate_media(media="screen")
    assert "0 new, 0 gone, and 2 found again" in press(page, "Run them again")


def link(page):
    go(page, "Collect", "Links")
    page.get_by_label("In a file of RDF").check()
    page.set_input_files("[name=graph]", OUTSIDE)
    press(page, "Look for links")
    perth = page.locator("form", has_text="entity/Q26")
    press(page, "Accept", within=perth)
    go(page, "Browse", "Places")
    assert "Perth 31 tunes · -31.95, 115.86" in page.inner_text("main")
    go(page, "Collect", "Links")
    press(page, "Take back", within=perth)
    press(page, "Reject", within=perth)
    assert serious_faults(page) == []


def export(page):
    def downloaded(words):
        with page.expect_download() as saved:
            page.get_by_role("link", name=words).first.click()
        return saved.value.path()

    go(page, "Publish")
    assert "Sheet columns left out: informant" in previewed(page)
    assert serious_faults(page) == []
    press(page, "Write the paper")
    (table,) = (paper := docx.Document(downloaded("Download it"))).tables
    assert any("the authors chose 1 to show" in own.text for own in paper.paragraphs)
    assert [row.cells[0].text.split("\n")[0] for row in table.rows[1:]] == ["Favours: up an octave"]
    page.get_by_text("A report for the web").click()
    press(page, "Write the report")
    with zipfile.ZipFile(downloaded("Download it as a ZIP")) as report:
        assert b"private" not in b"".join(map(report.read, report.namelist()))
        assert b"data-do" not in report.read("report/suspects.html")
    page.get_by_text("A deposit for a journal").click()
    page.get_by_label("Format").select_option("Turtle")
    press(page, "Export it")
    graph = rdflib.Graph().parse(downloaded("Download it"), format="turtle")
    assert len(graph.query("SELECT ?t { ?t a <https://w3id.org/tunesift#Tune> }")) == 62
    go(page, "Publish", "Tables and figures")
    assert b"<svg" in downloaded("Motifs by dance: intervals").read_bytes()
    assert "[+12]" in downloaded("findings.csv").read_text("utf-8")
    follow(page, "Intervals by dance", exact=True)
    assert r"\begin{tikzpicture}" in downloaded("LaTeX with notation").read_text("utf-8")


def held(kb):
    info = tunesift.info(kb)
    return (
        counts(kb, "dance"),
        [(f.class_label, f.notation, f.in_class) for run in info.runs for f in run.findings],
        [(a.name, a.settings, a.state) for a in info.analyses],
        [(link.id, link.match[-3:], link.status) for link in tunesift.links(kb)],
    )


def test_from_a_folder_and_a_sheet_to_a_published_result(tmp_path):
    source, home = tmp_path / "source", tmp_path / "empty"
    melodies, rng = write_collection(source), np.random.default_rng(0)
    played = timed(tunesift.notes(source / "my tunes" / "t40.abc").tunes[0].melody, rng, pace=0.25)
    soundfile.write(tmp_path / "tape.wav", blown(played, rng) / 20, RATE)
    microphone = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={tmp_path / 'tape.wav'}",
    ]
    home.mkdir()
    with visiting("http://127.0.0.1:", options=microphone) as page:
        with started(home) as (address, _):
            page.goto(address)
            add_and_arrange(page, source)
            ask(page)
            search_and_align(page, melodies)
            review(page)
            link(page)
            export(page)
            shown = commands(page)
            page.goto("about:blank")
        with started(home) as (again, _):
            assert again.split("/")[3] != address.split("/")[3]
            page.goto(again + "suspects.html")
            assert "Confirmed as jig" in page.inner_text("[id='tunes/t2']")
            page.goto("about:blank")
    classes, findings, analyses, links = held(home / "kb.ttl")
    assert classes == {"Triple, or = 6/8": 33, "jig": 19, "slide": 14, "reel": 29}
    assert ("reel", "[+12]", 29) in findings
    assert ("findings by dance", "--viewpoint interval --control place", "current") in analyses
    assert [own for own in links if own[1] == "Q26"] == [("place/perth", "Q26", "rejected")]
    assert not list(home.glob(".tunesift-*"))

    shutil.copytree(home / "kb-files", tmp_path / "typed" / "kb-files")
    for command in (shlex.split(line)[1:] for line in shown):
        if command[0] not in ("search", "report", "paper"):
            done = run(*command, cwd=tmp_path / "typed")
            assert done.returncode == 0, (command, done.stderr)
    assert held(tmp_path / "typed" / "kb.ttl") == held(home / "kb.ttl")


@pytest.mark.slow
def test_a_recordings_notes_follow_its_sound(tmp_path):
    write_collection(tmp_path)
    rng, melody = (
        np.random.default_rng(0),
        tunesift.notes(tmp_path / "my tunes" / "t40.abc").tunes[0].melody,
    )
    soundfile.write(tmp_path / "tape.wav", blown(timed(melody, rng, pace=0.25), rng) / 20, RATE)
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "tape.wav")
    with started(tmp_path) as (address, _), visiting(address) as page:
        page.goto(address + "recordings.html?id=tape")
        press(page, "Write down its melody")
        starts = [*map(float, page.get_attribute("#recording", "data-starts").split())]
        page.locator(".heads use").nth(20).click(force=True)
        page.wait_for_selector(".wave .sounding")
        time, lit = page.evaluate(
            "[document.querySelector('#recording audio').currentTime,"
            "[...document.querySelectorAll('.wave rect')].findIndex(own => own.matches('.sounding'))]"
        )
        assert (time >= starts[18], abs(starts[lit] - time) < 0.8) == (True, True)
        page.wait_for_selector(".heads .sounding")
        assert serious_faults(page) == []


@pytest.mark.slow
def test_recordings_are_listed_played_tested_and_predicted(tmp_path):
    (folder := tmp_path / "tapes").mkdir()
    write_archive(folder, count=6)
    soundfile.write(folder / "unknown.aiff", music("Reel", 77), 18_000)
    with (
        started(tmp_path) as (address, _),
        visiting(address, expected=[*REFUSED, "status of 404"]) as page,
    ):
        page.goto(address + "add.html")
        page.get_by_text("Read files where they are").click()
        page.fill("[name=paths]", f'"{folder}"')
        page.locator("[name=paths]").blur()
        assert "12 of 13 recordings get a row" in previewed(page)
        assert "13 recordings added" in press(page, "Add")
        for words in (
            "Test how well style can be told",
            "Learn the styles",
            "Predict those with no label",
        ):
            page.goto(address + "recordings.html")
            press(page, words)
        follow(page, "1 prediction")
        assert page.locator("td").all_inner_texts()[1:4] == ["unknown", "genre", "Reel"]
        page.get_by_role("button", name="Play unknown").click()
        page.wait_for_function("() => document.querySelector('audio').currentTime > 0.1")
        assert serious_faults(page) == []
        follow(page, "unknown")
        assert page.eval_on_selector(
            ".wave img", "image => image.decode().then(() => image.height)"
        )
        page.goto(address)
        (cell := page.locator("tr", has_text="Reel").last.locator("a").last).wait_for()
        number = cell.inner_text()
        cell.click()
        page.get_by_text(f"{number} of 13 recordings").wait_for()
        assert all(
            "Reel" in labels for labels in page.locator("#rows td:nth-child(3)").all_inner_texts()
        )
        name = page.locator("#rows .play").first.get_attribute("value")
        assert fetched(f"{address}sound/{name}")[0] == 200
        for file in folder.rglob("*.*"):
            file.write_text("Something private.")
        page.locator("#rows .play").first.click()
        page.get_by_text("Its file has changed").wait_for()
