"""Papers, read back as Word reads them, against the commands' JSON."""

import json
import re
import shutil
import subprocess

import docx
import pytest
from PIL import Image

import tunesift
from tunesift import InputError

NUMBER = r"(?<![\w.])[−+]?\d[\d,]*(?:\.\d+)?(?:e-\d+)?"


def numbers(text):
    return [float(own.replace("−", "-").replace(",", "")) for own in re.findall(NUMBER, text)]


def agrees(shown, exact):
    """Whether a text has just these numbers, each as far as its digits go."""
    texts = re.findall(NUMBER, shown)
    slacks = (
        0.501 * 10 ** -len(own.partition(".")[2]) + ("<" in shown or ">" in shown) for own in texts
    )
    return len(texts) == len(exact) and all(
        abs(a - b) <= slack for a, b, slack in zip(numbers(shown), exact, slacks, strict=True)
    )


def expected(record):
    if "effect" in record:
        scale = 100 if record["value"] else 1
        effect = [record[name] for name in ("effect", "effect_low", "effect_high")]
        return [
            [scale * record["in_class"]],
            [scale * record["elsewhere"]],
            effect,
            [record["p_adjusted"]],
        ]
    odds = (
        [[record[n] for n in ("odds_ratio", "odds_low", "odds_high")]]
        if "odds_low" in record
        else []
    )
    return [
        [100 * record["class_rate"], record["in_class"], record["class_size"]],
        [100 * record["background_rate"], record["in_background"], record["background_size"]],
        *odds,
        [record["p_adjusted"]] if record["p_adjusted"] else [],
    ]


def tables_of(file):
    """Each table's class, and its rows' cells."""
    document = docx.Document(file)
    captions = [own.text for own in document.paragraphs if own.style.name == "Table Caption"]
    return [
        (
            re.search("What sets (.*) apart", caption)[1],
            [[c.text for c in r.cells] for r in table.rows[1:]],
        )
        for caption, table in zip(captions, document.tables, strict=True)
    ]


@pytest.fixture(scope="module")
def demo(ryans, tmp_path_factory):
    kb = shutil.copy(ryans.kb, tmp_path_factory.mktemp("paper"))
    answers = {"mine": ryans.mined, "traits": ryans.traits, "portrait": ryans.portraits}
    return kb, {name: json.loads(json.dumps(own.as_records())) for name, own in answers.items()}


@pytest.mark.parametrize("command", ["portrait", "mine", "traits"])
def test_each_number_is_that_of_the_json(demo, tmp_path, command):
    kb, records = demo[0], demo[1][command]
    file = tunesift.paper(kb, tmp_path / "a.docx", question=records[0]["question"], top=2)
    tables, text = tables_of(file), " ".join(p.text for p in docx.Document(file).paragraphs)
    assert len(tables) >= 4
    for name, rows in tables:
        own = [record for record in records if record["class"] == name]
        for words, *cells in rows:
            (record,) = [
                r
                for r in own
                if r["words"].lower() in words.lower().partition("\n")[0]
                if not r.get("pattern") or f"{r['pattern']}." in words
            ][:1]
            assert all(map(agrees, cells, expected(record))), (cells, record)
            assert len(cells) == len(expected(record))
        size = re.search(rf"{name} This class has ([\d,]+) tunes", text)[1]
        assert numbers(size) == [own[0]["class_size"]]
        if command == "portrait":
            told = re.search(rf"{name} This class has .*? right one (\d+) times", text)[1]
            assert agrees(told, [100 * own[-1]["auc"]])
            first = re.search(rf"{name}: {re.escape(own[0]['words'])} (\(.*?\))", text)[1]
            assert agrees(first, [100 * own[0]["class_rate"], 100 * own[0]["background_rate"]])
    assert f"Among {records[0]['class_size'] + records[0]['background_size']:,} tunes" in text
    for said in ("repeats and endings were played out", "cannot rule out", "tunesift 0.", "(1993)"):
        assert said in text


def test_chosen_findings_come_with_figures_to_print(demo, tmp_path):
    kb, (finding, *_) = demo[0], demo[1]["mine"]
    file = tunesift.paper(kb, tmp_path / "My paper.docx", finding=finding["concept"])
    ((name, [row]),) = tables_of(file)
    assert (name, finding["pattern"] in row[0]) == (finding["class"], True)
    pictures = sorted((tmp_path / "my-paper-figures").glob("[a-z]*"))
    assert [own.suffix for own in pictures] == [".pdf", ".png", ".svg"] * 3
    assert pictures[1].stem == "figure-1-share-of-tunes-with-each-feature-by-genre"
    grid = Image.open(pictures[1])
    assert (round(grid.info["dpi"][0]), round(grid.width / 600 * 25.4)) == (600, 85)
    # The grid's first row has the finding's own rate, underlined.
    assert f'underline">{100 * finding["class_rate"]:.0f}<' in pictures[2].read_text("utf-8")
    assert "#d4d4d4" in pictures[5].read_text("utf-8")
    with pytest.raises(InputError, match="Hornpipe"):
        tunesift.paper(kb, file, classes="Hornpype")


def test_a_paper_that_was_worked_in_stays(demo, tmp_path):
    for _ in range(2):
        file = tunesift.paper(demo[0], tmp_path / "a.docx", classes="Clog")
    document = docx.Document(file)
    document.add_paragraph("My own conclusion.")
    document.save(file)
    with pytest.raises(InputError, match="worked in since"):
        tunesift.paper(demo[0], file)
    assert docx.Document(file).paragraphs[-1].text == "My own conclusion."


def test_latex_has_the_same_content_and_keeps_text_as_text(demo, tmp_path):
    kb = shutil.copy(demo[0], tmp_path)
    asked = {"classes": "Clog", "title": r"50% & \input{x}_1 <b>"}
    word, tex = (tunesift.paper(kb, tmp_path / name, **asked) for name in ("a.docx", "a.tex"))
    text, document = tex.read_text("utf-8"), docx.Document(word)
    assert document.paragraphs[0].text.startswith(asked["title"])
    assert r"\input" not in text
    assert text.count("includegraphics") == len(document.inline_shapes)
    assert all(
        cell.replace("%", r"\%") in text
        for row in tables_of(word)[0][1]
        for cell in row[1:3]
        if "<" not in cell
    )
    if shutil.which("pdflatex"):
        subprocess.run(
            ["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, capture_output=True
        )


def test_the_corpus_section_counts_what_was_left_out(tmp_path):
    tunes = [
        f"X:{n}\nR:{'jig' if n % 2 else 'reel'}\nK:C\n{'CDEFGAB'[: n % 6 + 1]}c{n}|\n\n"
        for n in range(1, 9)
    ]
    (tmp_path / "a.abc").write_text("".join(tunes) + "X:9\nK:C\n\nX:10\nK:C\nCEG|\n")
    tunesift.add(kb := tmp_path / "kb.ttl", tmp_path / "a.abc")
    with pytest.raises(InputError, match="tunesift portrait"):
        tunesift.paper(kb, tmp_path / "a.tex")
    tunesift.remove(kb, "a-1")
    tunesift.label(kb, "a-2", {"genre": "jig"})
    tunesift.mine(kb, by="genre", permutations=50)
    text = tunesift.paper(kb, tmp_path / "a.tex").read_text("utf-8")
    for said in (
        "holds 8 tunes",
        "1 that could not be read. Some were removed",
        "want of a genre: 1 tune",
        "genre of 1 tune was corrected",
        "No difference passed",
    ):
        assert said in text
