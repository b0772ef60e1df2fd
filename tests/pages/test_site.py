import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

import tunesift
from support.browser import visiting
from support.corpora import abc_tune, write_small
from tunesift import InputError

HOSTILE = '=1+1 <img src=x onerror=alert(1)> "q" </script> & {{7*7}}'
# Played: C D | G~G g | C D | G~G g | C c, so [+12] is notes 2-3, 6-7 and 8-9.
TIED_AND_REPEATED = "|:C2 D2 G4-|G4 g4:|C4 c4|]"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    extra = [
        abc_tune(1, TIED_AND_REPEATED, T="Tied", R="jig"),
        abc_tune(2, "CDEF", T=HOSTILE, R="reel", O="<b>Nowhere"),
        abc_tune(3, "(17:16CDEFGABcdefgabc'd'e'", T="Seventeen", R="jig"),
    ]
    (folder / "a.abc").write_text("".join(extra))
    kb = folder / "kb.ttl"
    tunesift.add(
        kb,
        [write_small(folder), folder / "a.abc"],
        taxonomy={"genre": folder / "genres.txt"},
        title=HOSTILE,
    )
    tunesift.mine(
        kb, viewpoint=["interval", "duration-ratio", "metre"], correction="none", alpha=1e-3
    )
    tunesift.suspects(kb)
    return tunesift.report(kb, out=folder / "site").parent


def marked(page):
    return page.eval_on_selector_all(
        ".note.marked", "notes => notes.map(note => +note.dataset.note)"
    )


def test_from_the_overview_to_exactly_the_matching_notes(site):
    with visiting(site.as_uri()) as page:
        page.goto((site / "index.html").as_uri())
        page.locator(".tree").get_by_role("link", name="Jig", exact=True).click()
        page.get_by_text("with a caveat").first.click()
        page.locator(".card", has_text="[+12]").get_by_role("link").click()
        assert "only 2 of the 22 tunes of Jig" in page.inner_text(".lead")
        assert (
            page.eval_on_selector(
                ".figure img", "image => image.decode().then(() => image.naturalWidth)"
            )
            > 50
        )
        page.get_by_role("link", name="Tied").click()
        page.wait_for_selector(".controls input")
        assert marked(page) == [2, 2, 3, 6, 6, 7, 8, 9]
        assert (page.locator(".note").count(), page.locator(".tie").count()) == (12, 2)
        page.goto(page.url.partition("#")[0] + "#interval=+2")
        page.wait_for_function("document.querySelectorAll('.marked').length === 4")
        assert marked(page) == [0, 1, 4, 5]


def test_a_tune_plays_its_pitches_from_the_keyboard(site):
    with visiting(site.as_uri()) as page:
        page.add_init_script(
            "const start = OscillatorNode.prototype.start; window.heard = [];"
            "OscillatorNode.prototype.start = function (time) { heard.push(Math.round(69 + 12 * Math.log2(this.frequency.value / 440))); start.call(this, time); };"
        )
        page.goto((site / "tunes" / "a-2.html").as_uri())
        page.focus(".play")
        page.keyboard.press("Enter")
        page.wait_for_function("heard.length === 4")
        assert page.evaluate("heard") == [60, 62, 64, 65]


def test_search_and_filters(site):
    with visiting(site.as_uri()) as page:
        page.goto((site / "tunes.html").as_uri())
        page.select_option("[name=within]", "classes/genre-slide")
        assert page.locator("#rows tr").count() == 20
        page.select_option("[name=within]", "")
        page.fill("[name=text]", "ONERROR")
        assert page.locator("#rows a").all_inner_texts() == [HOSTILE]
        page.goto((site / "findings.html").as_uri())
        page.fill("[name=text]", "reel [+12]")
        assert page.locator(".card:visible").count() == 1


def test_every_kind_of_page_fits_a_phone_and_keeps_text_as_text(site):
    finding = next((site / "findings").glob("*.html")).relative_to(site)
    with visiting(site.as_uri(), width=360) as page:
        for name in (
            "index",
            "findings",
            "tunes",
            "suspects",
            "classes/genre-reel",
            finding.with_suffix(""),
            "tunes/a-2",
        ):
            page.goto((site / f"{name}.html").as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
            assert page.inner_text("nav a") == HOSTILE
        assert page.inner_text("h1") == HOSTILE
    assert "\"'=1+1" in (site / "tables" / "tunes.csv").read_text("utf-8")


def test_a_tune_that_cannot_be_engraved_says_so(site):
    assert "cannot be engraved" in (site / "tunes" / "a-3.html").read_text("utf-8")
    assert "cannot be engraved" not in (site / "tunes" / "a-1.html").read_text("utf-8")


def test_every_link_leads_to_a_file_and_no_path_is_published(site):
    for file in site.rglob("*.*"):
        text = file.read_text("utf-8")
        assert str(site.parent) not in text
        assert "tunes.abc" not in text
        if file.suffix == ".svg":
            ElementTree.fromstring(text)
        for target in (
            re.findall(r'(?:href|src)="(?!data:)([^"#]+)', text) if file.suffix == ".html" else ()
        ):
            assert (file.parent / unquote(target)).is_file(), (file, target)


def test_a_new_report_replaces_the_old_one_and_nothing_else(small, tmp_path):
    out = tmp_path / "site"
    tunesift.report(small, out=out)
    (out / "notes.txt").write_text("mine")
    tunesift.remove(small, "tunes-1")
    tunesift.report(small, out=out)
    assert not (out / "tunes" / "tunes-1.html").exists()
    assert not list((out / "findings").glob("*"))
    assert (out / "notes.txt").exists()
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="not part of an earlier report"):
        tunesift.report(small, out=tmp_path)


def test_findings_in_a_notebook(small):
    result = tunesift.mine(small, by="genre", viewpoint=["interval", "metre"])
    assert result._repr_html_().count("data:image/svg+xml") == sum(
        not f.caveats for f in result.findings
    )
    assert list(result.to_dataframe()["p"]) == [finding.p for finding in result.findings]
    assert tunesift.query(small, "tunes").to_dataframe()["id"].nunique() == 70
