import re
from itertools import pairwise
from pathlib import PureWindowsPath
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

import tunesift
from support.browser import LISTENING, marked_heads, serious_faults, visiting
from support.corpora import abc_tune, write_small
from support.waiting import until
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
        abc_tune(4, "GABc", T="Røros Pols\nT:Paddy’s Return", K="A"),
        abc_tune(5, "GABd", T="A major minor", K="Dmaj"),
        abc_tune(6, "GABe", T="Paddy's Flat", K="Ab"),
    ]
    (folder / "AUX.abc").write_text(abc_tune(1, "GABf"))
    (folder / "a.abc").write_text("".join(extra), "utf-8")
    kb = folder / "kb.ttl"
    tunesift.add(
        kb,
        [write_small(folder), folder / "a.abc", folder / "AUX.abc"],
        taxonomy={"genre": folder / "genres.txt"},
        title=HOSTILE,
    )
    tunesift.mine(
        kb,
        viewpoint=["interval", "duration-ratio", "metre", "contour"],
        correction="none",
        alpha=1e-2,
    )
    tunesift.suspects(kb)
    return tunesift.report(kb, out=folder / "site", keep="ids").parent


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
        page.locator("h3").get_by_role("link", name="Tied").click()
        page.wait_for_selector(".controls input")
        assert marked_heads(page) == [2, 3, 4, 5, 6]
        assert page.locator(".heads use").count() == 7
        assert "played 3 times" in page.inner_text(".score")
        page.goto(page.url.partition("#")[0] + "#interval=+2")
        page.wait_for_function("document.querySelectorAll('.marked').length === 2")
        assert marked_heads(page) == [0, 1]
        with page.expect_download() as saved:
            page.get_by_role("link", name="Score as SVG").click()
        figure = ElementTree.parse(saved.value.path()).getroot()
    used = [use.get("{http://www.w3.org/1999/xlink}href") for use in figure.findall(".//{*}use")]
    assert {*used} == {f"#{path.get('id')}" for path in figure.findall("{*}defs/{*}path")}
    assert figure.find("{*}path[@class='band']").get("d")


@pytest.mark.slow
def test_a_tune_plays_its_repeats_follows_the_speed_and_can_be_stopped(site):
    with visiting(site.as_uri(), width=360) as page:
        page.add_init_script(LISTENING)
        page.goto((site / "tunes" / "a-1.html").as_uri())
        page.fill("[type=range]", "1")
        page.focus(".play")
        page.keyboard.press("Enter")
        page.wait_for_function("heard.length === 10")
        assert page.evaluate("heard") == [60, 62, 67, 79, 60, 62, 67, 79, 60, 72]
        page.set_viewport_size({"width": 360, "height": 240})
        page.goto((site / "tunes" / "tunes-2.html").as_uri())
        page.fill("[type=range]", "-1")
        page.click(".play")
        page.wait_for_function("heard.length >= 2")
        page.fill("[type=range]", "1")
        page.wait_for_function("heard.length >= 12")
        gaps = [later - earlier for earlier, later in pairwise(page.evaluate("starts"))]
        assert gaps[0] / min(gaps) == pytest.approx(4, rel=0.1)
        assert page.locator(".halves > svg").count() > 1
        page.evaluate("scrollTo(0, 1)")
        page.wait_for_function("heard.length >= 30")
        assert page.evaluate("scrollY") == 1
        page.get_by_role("button", name="Stop").click()
        assert page.locator(".sounding, [aria-pressed=true], .halt:visible").count() == 0


def test_a_tune_plays_from_a_note_and_is_paused_and_looped(site):
    with visiting(site.as_uri()) as page:
        page.add_init_script(LISTENING)
        page.goto((site / "tunes" / "a-1.html").as_uri())
        page.fill("[type=range]", "1")
        box = page.locator(".heads use").nth(5).bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.get_by_label("Loop").check()
        page.wait_for_function("heard.length >= 4")
        page.get_by_role("button", name="Pause").click()
        assert page.evaluate("heard.slice(0, 4)") == [60, 72, 60, 72]
        count = page.evaluate("heard.length")
        page.wait_for_timeout(700)
        assert (page.evaluate("heard.length"), page.locator(".sounding").count()) == (count, 1)
        page.get_by_role("button", name="Go on").click()
        page.wait_for_function("count => heard.length > count", arg=count)


def test_a_printed_list_names_its_filter(site):
    with visiting(site.as_uri()) as page:
        page.goto((site / "tunes.html").as_uri() + "?within=classes/genre-slide&text=tune")
        page.emulate_media(media="print")
        assert "Filtered by: Search “tune”; Class “Slide”" in page.inner_text("#count")
    for file in site.rglob("*.html"):
        text = file.read_text("utf-8")
        assert text.count("<table") == text.count("<thead>"), file


def test_a_motif_plays_its_example(site):
    with visiting(site.as_uri()) as page:
        page.add_init_script(LISTENING)
        page.goto((site / "findings.html").as_uri() + "?text=reel+[%2B12]")
        page.locator(".card:visible .play").click()
        page.wait_for_function("heard.length === 2")
        assert page.evaluate("heard[1] - heard[0]") == 12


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
        for notes in ("D4 D5", "bb3, Bb4", "genre reel"):
            page.fill("[name=text]", notes)
            assert page.locator(".card:visible", has_text="Reel ▲ favours: up an octave").count()
            assert not page.locator(".card:visible", has_text="Slide ▲").count()


def test_search_finds_what_people_type(site):
    with visiting(site.as_uri()) as page:
        page.goto((site / "tunes.html").as_uri())
        for typed, titles in {
            "roros": ["Røros Pols"],
            "paddy's": ["Paddy's Flat", "Røros Pols"],
            "PADDY’S return": ["Røros Pols"],
            "A major": ["Røros Pols"],
            "a flat major paddys": ["Paddy's Flat"],
            "the pols, rorros": ["Røros Pols"],
            "no such tune": [],
        }.items():
            page.fill("[name=text]", typed)
            assert page.locator("#rows a").all_inner_texts() == titles
        page.get_by_role("button", name="Clear the filters").click()
        assert page.locator("#rows a").count() == 77


def test_filters_live_in_the_address_and_every_list_leads_on(site):
    with visiting(site.as_uri()) as page:
        page.goto((site / "findings.html").as_uri())
        page.select_option("[name=within]", "classes/genre-jig")
        page.get_by_text("More filters").click()
        page.select_option("[name=caveat]", "is uneven")
        shown = page.locator(".card:visible").all_inner_texts()
        assert shown
        assert all("Jig ▼" in text and "caveat: uneven" in text for text in shown)
        page.locator(".card:visible", has_text="[+12]").get_by_role("link").click()
        page.get_by_role("link", name=re.compile(r"And \d+ more")).click()
        page.get_by_text("29 of 31 tunes").wait_for()
        page.set_viewport_size({"width": 900, "height": 400})
        page.locator("#rows a").last.scroll_into_view_if_needed()
        place = page.evaluate("scrollY")
        page.locator("#rows a").last.click()
        page.wait_for_selector(".marked")
        page.go_back()
        page.wait_for_function("place => scrollY === place", arg=place)
        assert place > 0
        for _ in range(2):
            page.go_back()
        assert until(lambda: page.locator(".card:visible").all_inner_texts() == shown)


def test_a_tunes_weaker_findings_unfold_and_mark_their_notes(site):
    weaker = next(
        file for file in sorted(site.glob("tunes/*")) if "weaker" in file.read_text("utf-8")
    )
    with visiting(site.as_uri()) as page:
        page.goto(weaker.as_uri())
        (summary := page.locator("details summary").first).click()
        page.locator("details .mark").last.click()
        page.wait_for_selector(".marked")
        assert (
            summary.inner_text()
            == f"And {page.locator('details').first.locator('li').count()} weaker"
        )


def test_a_class_without_findings_says_why(small, tmp_path):
    tunesift.label(small, "tunes-1", {"genre": "Dance > Polka"})
    tunesift.rerun(small)
    folder = tunesift.report(small, out=tmp_path / "site", keep="genre").with_name("classes")
    for name, why in {
        "genre-dance": "it holds every tune that has a genre",
        "genre-polka": "could not be tested",
        "place-clare": "has not been mined",
    }.items():
        assert why in (folder / f"{name}.html").read_text("utf-8")
    tunesift.mine(small, by="place")
    tunesift.report(small, out=tmp_path / "site")
    assert "no motif sets it apart" in (folder / "place-clare.html").read_text("utf-8")


def test_no_file_has_a_name_that_windows_keeps(site):
    assert (site / "tunes" / "aux_.html").is_file()
    assert not [file for file in site.rglob("*") if PureWindowsPath(file.name).is_reserved()]


def test_every_kind_of_page_fits_a_phone_and_keeps_text_as_text(site):
    finding = min((site / "findings").glob("*.html")).relative_to(site)
    with visiting(site.as_uri(), width=360, color_scheme="dark") as page:
        for name in (
            "index",
            "findings",
            "tunes",
            "suspects",
            "tables",
            "tables/paper-genre-interval",
            "classes/genre-reel",
            finding.with_suffix(""),
            "tunes/a-2",
        ):
            page.goto((site / f"{name}.html").as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
            assert page.inner_text(".name") == HOSTILE
            assert page.eval_on_selector_all(
                ".stacked td", "all => all.every(td => td.getBoundingClientRect().right <= 360)"
            )
            assert serious_faults(page) == []
        assert page.inner_text("h1") == HOSTILE
        assert (
            page.eval_on_selector(".heads", "notes => getComputedStyle(notes).fill")
            == "rgb(230, 230, 226)"
        )
    assert "\"'=1+1" in (site / "tables" / "tunes.csv").read_text("utf-8")


def test_a_tune_that_cannot_be_engraved_says_so(site):
    assert "cannot be engraved" in (site / "tunes" / "a-3.html").read_text("utf-8")
    assert "cannot be engraved" not in (site / "tunes" / "a-1.html").read_text("utf-8")


def test_every_link_leads_to_a_file_and_no_path_is_published(site):
    files = list(site.rglob("*.*"))
    assert {".html", ".svg"} <= {file.suffix for file in files}
    for file in files:
        text = file.read_text("utf-8")
        assert str(site.parent) not in text
        assert "tunes.abc" not in text
        if file.suffix == ".svg":
            ElementTree.fromstring(text)
        for target in (
            re.findall(r'(?:href|src|data-sound)="(?!data:)([^"#?]+)', text)
            if file.suffix == ".html"
            else ()
        ):
            assert (file.parent / unquote(target)).is_file(), (file, target)


def test_a_new_report_replaces_the_old_one_and_nothing_else(small, tmp_path):
    out = tmp_path / "site"
    tunesift.report(small, out=out)
    (out / "notes.txt").write_text("mine")
    tunesift.remove(small, "tunes-1")
    pages = len([*out.glob("tunes/*")])
    tunesift.report(small, out=out, force=True)
    assert len([*out.glob("tunes/*")]) == pages - 1
    assert not list((out / "findings").glob("*"))
    assert (out / "notes.txt").exists()
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="not part of an earlier report"):
        tunesift.report(small, out=tmp_path)


def test_an_interrupted_report_leaves_the_earlier_one_whole(small, tmp_path):
    def interrupt(activity, done, total):
        if done > 20:
            raise KeyboardInterrupt

    out = tunesift.report(small, out=tmp_path / "site").parent
    before = sorted(out.rglob("*"))
    with pytest.raises(KeyboardInterrupt):
        tunesift.report(small, out=out, progress=interrupt)
    assert sorted(out.rglob("*")) == before


def test_findings_in_a_notebook(small):
    result = tunesift.mine(small, by="genre", viewpoint=["interval", "metre"])
    assert result._repr_html_().count("data:image/svg+xml") == sum(
        not f.caveats for f in result.findings
    )
    assert list(result.to_dataframe()["p"]) == [finding.p for finding in result.findings]
    assert tunesift.query(small, "tunes").to_dataframe()["id"].nunique() == 70
