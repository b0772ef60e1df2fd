"""Marked words are planted in every private place, and must be in nothing that is published."""

import csv
import random
import re
import shutil
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import soundfile

import tunesift
from support import owl_api
from support.corpora import abc_tune, append_turtle
from support.performing import RATE, blown, timed
from support.running import column, run
from tunesift import InputError

MARK = "zqx"
GENRES = {"jig": "C c", "reel": "G ^c", "slide": "E E"}


def marked(rng):
    word = MARK + "".join(rng.choices("bcdfgklmnprstv", k=4))
    return rng.choice([word, word.title(), f"{word.title()} {word}", f"Ní {word}", f"12 {word} Rd"])


def write_archive(folder, rng):
    """Returns the folder of tunes and the sheet. The first two tunes share their title."""
    tunes = folder / marked(rng)
    informants, rows = [marked(rng) + str(n) for n in range(3)], []
    for number in range(54):
        genre = [*GENRES][number % 3]
        place = rng.choice(["Clare", "Kerry"]) if number > 8 else f"Clare > {marked(rng)}{number}"
        notes = " ".join(rng.choices("CDEFGAB", k=14) + [GENRES[genre]] * 5)
        if number % 18 == 4:
            notes = rows[-1]["notes"] + " A"  # A relative, and of another genre.
        genre = "reel" if number in (21, 30) else genre
        title = "" if number % 10 == 3 else f"Song {max(number, 1)}"
        file = tunes / marked(rng) / f"{rng.choice(['', 'AB12 '])}{marked(rng)} {number}.abc"
        file.parent.mkdir(parents=True, exist_ok=True)
        text = abc_tune(1, notes, T=title, R=genre, S=marked(rng), N=marked(rng), Z=marked(rng))
        file.write_text(text if title else re.sub(r"T:.*\n", "", text), "utf-8")
        rows.append(
            {"file": file.name, "notes": notes, "place": place, "artist": marked(rng)}
            | {"informant": informants[number // 3 % 3], "collector": informants[number % 2]}
            | {"household": f"{marked(rng)}{number}", marked(rng): marked(rng)}
        )
    names = [*dict.fromkeys(name for row in rows for name in row if name != "notes")][:9]
    with (sheet := folder / f"{marked(rng)}.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return tunes, sheet, rows


def work_on(folder, rng):
    """What a scholar does before publishing, mistakes included."""
    kb, (tunes, sheet, rows) = folder / "kb.ttl", write_archive(folder, rng)
    labels = ["informant", "collector", "household", "source", "folder"]
    tunesift.add(kb, tunes, labels=sheet, label=labels)
    wrong = folder / "catalogue.csv"
    wrong.write_text("title,year,singer\n" + "".join(f"{marked(rng)},19{n},{marked(rng)}\n" for n in range(10, 30)), "utf-8")  # fmt: skip
    for arguments in ({"paths": wrong}, {"taxonomy": {"genre": wrong}}):
        with suppress(InputError):
            tunesift.add(kb, arguments.get("paths", ()), taxonomy=arguments.get("taxonomy"))
    merged, renamed = (rows[n]["place"].partition("> ")[2] for n in (0, 1))
    (outline := folder / f"{marked(rng)}.txt").write_text(f"Clare = {merged}\n  Ennis = {renamed}\nKerry = {marked(rng)}\n  {marked(rng)}\n", "utf-8")  # fmt: skip
    tunesift.add(kb, taxonomy={"place": outline})
    ids = [tune.id for tune in tunesift.notes(kb).tunes]
    tunesift.label(kb, ids[5], {"informant": rows[0]["informant"], "place": "Kerry"})
    tunesift.remove(kb, ids[-1])
    graph = folder / f"{marked(rng)}.ttl"
    graph.write_text('<http://example.org/reel> a <http://www.w3.org/2004/02/skos/core#Concept> ; <http://www.w3.org/2004/02/skos/core#prefLabel> "reel" .')  # fmt: skip
    tunesift.link(kb, graph=graph, profile="skos", only="genre")
    quick = {"viewpoint": "interval", "correction": "none", "max_length": 2}
    tunesift.mine(kb, by=["genre", "place"], control="informant", **quick)
    tunesift.mine(kb, by="genre", without={"informant": rows[0]["informant"]}, **quick)
    tunesift.traits(kb, by="genre", control="informant", family="household", permutations=100)
    tunesift.suspects(kb, by="genre")
    append_turtle(kb, f':note_{ids[0]}_1 a owl:NamedIndividual ; rdfs:comment "A long note." .')
    return kb


@pytest.fixture(scope="module", params=[0])
def archive(request, tmp_path_factory):
    return work_on(tmp_path_factory.mktemp("archive"), random.Random(request.param))


def all_text(file):
    if file.suffix in (".png", ".pdf"):
        return ""  # Each is drawn from the SVG file beside it.
    if file.suffix not in (".zip", ".docx"):
        return file.read_text("utf-8")
    with zipfile.ZipFile(file) as packed:
        names = (name for name in packed.namelist() if not name.endswith((".png", ".jpeg")))
        return " ".join(f"{name} {packed.read(name).decode()}" for name in names)


def leaks(path):
    """Each marked word in a file or folder, or in their names, with the text around it."""
    files = [file for file in (path, *path.rglob("*")) if file.is_file()]
    texts = [f"{file.relative_to(path.parent)} {all_text(file)}" for file in files]
    return [
        f"{file.name}: {text[max(found.start() - 70, 0) : found.end() + 20]}"
        for file, text in zip(files, texts, strict=True)
        for found in re.finditer(MARK, text, re.IGNORECASE)
    ][:10]


def test_a_report_has_no_marked_word(archive, tmp_path):
    site = tunesift.report(archive, out=tmp_path / "site").parent
    assert leaks(site) == []
    assert "informant 1" in (site / "tables" / "groups.csv").read_text("utf-8")
    assert len([*site.glob("tunes/*")]) == 53
    assert len([*site.glob("families/*")]) > 0


@pytest.mark.parametrize(
    "options", [{"inferred": True, "notes": True}, {"classes": "jig"}, {"classes": "place=Kerry"}]
)
def test_an_export_has_no_marked_word(archive, tmp_path, options):
    assert leaks(tunesift.export(archive, tmp_path / "public.ttl", **options)) == []


@pytest.mark.parametrize("name", ["paper.docx", "paper.tex"])
def test_a_paper_has_no_marked_word(archive, tmp_path, name):
    questions = [own.question.id for own in tunesift.info(archive).analyses]
    tunesift.paper(archive, tmp_path / name, question=questions, top=1)
    assert leaks(tmp_path) == []
    assert "Song " in all_text(tmp_path / name)


def test_a_deposit_has_no_marked_word_and_checks_as_the_same(archive, tmp_path):
    deposit = tunesift.export(archive, tmp_path / "deposit.zip")
    assert leaks(deposit) == []
    repeated = tunesift.rerun(deposit, check=True)
    assert [own for own in repeated if not own.is_same] == []
    assert {own.analysis.split()[0] for own in repeated} >= {"findings", "traits", "suspects"}


def test_an_export_keeps_its_results_and_what_they_rest_on(archive, tmp_path):
    def figures(kb):
        runs = tunesift.info(kb).runs
        return sorted(
            (f.class_label, f.notation, f.in_class, [sorted(g.class_size for g in c.groups) for c in f.controls])
            for own in runs if own.dimension == "genre" for f in own.findings
        )  # fmt: skip

    public = tunesift.export(archive, tmp_path / "public.ttl")
    assert figures(public) == figures(archive) != []
    assert {analysis.state for analysis in tunesift.info(public).analyses} == {"current"}
    assert tunesift.validate(public) == owl_api.dl_violations(public) == []
    dimensions = column(public, "SELECT ?name { [] a ts:Dimension ; ts:dimension ?name }")
    assert sorted(dimensions) == ["genre", "household", "informant", "place"]
    quick = {"viewpoint": "interval", "correction": "none", "max_length": 2}
    tunesift.mine(public, by=["genre", "place"], control="informant", **quick)
    assert figures(public) == figures(archive)


def test_keep_all_gives_every_name_and_todays_ids(archive, tmp_path):
    public = tunesift.export(archive, tmp_path / "public.ttl", keep="all")
    for query in ("SELECT ?id { [] ts:id ?id }", "SELECT ?name { [] ts:groupName ?name }"):
        assert sorted(column(public, query)) == sorted(column(archive, query))


@pytest.mark.parametrize(
    ("keep", "place"),
    [("ids", "tunes/"), ("Informant", "tables/groups.csv"), ("z", "tunes/song"), ("artist", "classes/artist")],
)  # fmt: skip
def test_keep_publishes_what_it_names(archive, tmp_path, keep, place):
    public = tunesift.export(archive, tmp_path / "public.ttl", keep=keep)
    site = tunesift.report(public, out=tmp_path / "site", keep=keep).parent
    assert any(leaks(file) for file in site.glob(f"{place}*"))


def test_both_commands_say_what_went_out_and_what_stayed(archive, tmp_path):
    for arguments in (["report", "--out", tmp_path / "site"], ["export", tmp_path / "out.ttl"]):
        said = " ".join(run(arguments[0], archive, *arguments[1:]).stderr.split())
        assert "Published: 53 tunes" in said
        assert "Published by name in place: Clare, Kerry." in said
        assert "3 classes of informant" in said
        assert "Dimensions left out: artist, collector, folder, source." in said
        assert "Words of file names are left out of 53 ids" in said


def test_a_reports_sheet_of_suspects_can_be_handed_back(archive, tmp_path):
    shutil.copytree(archive.parent, tmp_path, dirs_exist_ok=True)
    kb, doubted = tmp_path / "kb.ttl", tunesift.suspects(archive, by="genre")
    sheet = tunesift.report(kb, out=tmp_path / "site").parent / "tables" / "suspects.csv"
    sheet.write_text(sheet.read_text("utf-8").replace("\n,", "\nyes,"), "utf-8")
    decided = tunesift.add(kb, labels=sheet).decisions
    assert {(own.id, own.after[0]) for own in decided} == {(s.id, s.proposed.label) for s in doubted} != set()  # fmt: skip


def test_recordings_and_their_results_have_no_marked_word(tmp_path):
    rng, kb, sounds = np.random.default_rng(0), tmp_path / "kb.ttl", tmp_path / f"{MARK} tapes"
    sounds.mkdir()
    rows = ["file,genre,artist,f1,f2,f3,f4,f5,f6"]
    for n in range(24):
        artist = f"{MARK}{n}" if n < 2 else f"Band {n % 4}"
        numbers = ",".join(f"{x:.4f}" for x in rng.normal(3 * (n % 2), 1, 6))
        rows.append(f"{MARK} tape {n}.wav,{['jazz', 'folk'][n % 2] * (n < 23)},{artist},{numbers}")
    (table := tmp_path / f"{MARK}.csv").write_text("\n".join(rows))
    tunesift.add(kb, table)
    tunesift.style_train(kb, by="genre", kernel="linear")
    tunesift.style_evaluate(kb, by="genre")
    tunesift.style_predict(kb, by="genre")
    tunesift.outliers(kb, by="artist")
    (score := tmp_path / "a.abc").write_text(abc_tune(1, "CDEF GABc dedc BAGF"))
    played = timed(tunesift.notes(score).tunes[0].melody, rng, pace=0.4)
    soundfile.write(sounds / f"sung by {MARK}.wav", blown(played, rng) / 20, RATE)
    other = tmp_path / "sung.ttl"
    assert tunesift.add(other, sounds, transcribe=True).transcribed
    for own in (other, kb):
        assert leaks(tunesift.report(own, out=tmp_path / own.stem).parent) == []
        assert leaks(public := tunesift.export(own, tmp_path / f"{own.stem}.owl")) == []
    asked = [own for own in tunesift.info(kb).analyses if own.kind != "style model"]
    assert (
        leaks(tunesift.paper(kb, tmp_path / "a.docx", question=[a.question.id for a in asked]))
        == []
    )
    assert leaks(deposit := tunesift.export(kb, tmp_path / "deposit.zip")) == []
    assert [own.is_same for own in tunesift.rerun(deposit, check=True)] == [True] * 3
    assert [p.label for p in tunesift.style_predict(public, by="genre").predictions] == ["folk"]
    assert tunesift.query(tmp_path / "sung.owl", "transcriptions").rows


@pytest.mark.parametrize(
    ("name", "title", "public"),
    [
        ("NLB072355_01", "", "nlb072355-01"),
        ("deut0567", "Es war ein König", "deut0567"),
        ("BWV 147", "Jesu", "bwv-147"),
        ("ONeillsFancy", "O'Neill's Fancy", "oneills-fancy"),
        ("Mná na hÉireann 2", "Mná na hÉireann", "mna-na-heireann-2"),
        ("sung by Mary Private", "The Bold Fisherman", r"the-bold-fisherman-\d{6}"),
        ("K12 ann", "Hannah", r"hannah-k12-\d{6}"),
        ("mary1962", "", r"tune-\d{6}"),
        ("mary01", "", r"tune-\d{6}"),
        ("Joe01", "", r"tune-\d{6}"),
        ("ANN 1962", "", r"tune-1962-\d{6}"),
        ("Ann b 12.03.1921", "", r"tune-\d{6}"),
        ("Мария", "", r"tune-([0-9a-f]{8}-)?\d{6}"),
    ],
)
def test_of_a_files_name_only_codes_and_the_titles_words_are_public(tmp_path, name, title, public):
    (file := tmp_path / f"{name}.abc").write_text(f"X:1\nT:{title}\nK:C\nCDEF|\n", "utf-8")
    tunesift.add(tmp_path / "kb.ttl", file)
    (tune,) = tunesift.notes(tunesift.export(tmp_path / "kb.ttl", tmp_path / "out.ttl")).tunes
    assert re.fullmatch(public, tune.id)
    assert tune.title == title if title else tune.title == name or tune.title.startswith("Tune ")
    assert "Мария" not in tune.title


@pytest.mark.parametrize("outline", ["Clare\n  {}\n  {}\n", "Clare = {}, {}\n"])
def test_what_a_sheet_once_said_stays_private_when_it_is_taken_back(tmp_path, outline):
    kb, sheet, homes = tmp_path / "kb.ttl", tmp_path / "s.csv", [f"{n} {MARK} Road" for n in (1, 2)]
    tunes = "".join(abc_tune(n, "CDEFGAB"[:n] + "c", O="Clare") for n in range(1, 7))
    (tmp_path / "a.abc").write_text(tunes)
    sheet.write_text("id,place\n" + "".join(f"{n},{homes[n % 2]}\n" for n in range(1, 3)))
    (tmp_path / "places.txt").write_text(outline.format(*homes))
    tunesift.add(kb, tmp_path / "a.abc", labels=sheet, taxonomy={"place": tmp_path / "places.txt"})
    tunesift.label(kb, "a-1", confirm="place")
    tunesift.remove(kb, sheet=sheet)
    append_turtle(kb, f':favours_place_{MARK}_interval_up2 a ts:FormerResult ; rdfs:label "{MARK} favours" ; skos:prefLabel "{MARK} favours" ; rdfs:comment "Odd." .')  # fmt: skip
    public = tunesift.export(kb, tmp_path / "public.ttl")
    assert (leaks(public), "Odd." in public.read_text("utf-8")) == ([], True)


def test_an_edited_page_does_not_stay_in_a_later_report(archive, tmp_path):
    site = tunesift.report(archive, out=tmp_path / "site", keep="all").parent
    page = min(site.glob("tunes/*"))
    page.write_bytes(edited := page.read_bytes() + b"Mine.")
    tunesift.report(archive, out=site)
    assert leaks(site) == []
    assert [file.read_bytes() for file in tmp_path.glob("site-edited/*")] == [edited]


def test_withdrawn_results_do_not_replace_a_whole_report_or_export(small, tmp_path):
    page, public = tunesift.report(small, out=tmp_path / "site"), tmp_path / "public.ttl"
    before = page.read_bytes(), tunesift.export(small, public).read_bytes()
    tunesift.label(small, "tunes-1", {"genre": "Reel"})
    with pytest.raises(InputError, match=r"would lack the findings by genre.*tunesift rerun"):
        tunesift.report(small, out=page.parent)
    with pytest.raises(InputError, match="would lack the findings by genre"):
        tunesift.export(small, public)
    assert (page.read_bytes(), public.read_bytes()) == before
    assert tunesift.report(small, out=page.parent, force=True).read_bytes() != before[0]


@pytest.mark.parametrize("is_corrected", [False, True])
def test_concepts_whose_run_was_undone_publish_no_dimension_and_hold_no_label(
    small, tmp_path, is_corrected
):
    def give(names):
        rows = (f"tunes-{n},{name}" for n, name in enumerate(names, 1))
        (sheet := tmp_path / "informants.csv").write_text("\n".join(["id,informant", *rows]))
        return sheet

    tunesift.add(small, labels=give(["Mary"] * 30 + ["Anne"] * 39), label="informant")
    assert tunesift.mine(small, by="informant", correction="none").findings
    mining = max(step.step for step in tunesift.history(small))
    if is_corrected:
        tunesift.label(small, "tunes-70", {"informant": "Anne"})
    else:
        tunesift.add(small, labels=give(["Mary"] * 30 + ["Anne"] * 40))
    tunesift.undo(small, mining)
    tunesift.families(small)
    assert "Example_informant" in small.read_text("utf-8")
    assert "_informant_" not in tunesift.export(small, tmp_path / "out.ttl").read_text("utf-8")
    tunesift.add(small, labels=give(["Anne"] * 70))
    assert not tunesift.query(small, 'SELECT * { ?label skos:prefLabel "Mary" }').rows
