"""The pages of anchored findings, subsets and traits."""

from xml.etree import ElementTree

import pytest

import tunesift
from support.browser import marked_heads, visiting
from support.songs import write_songs


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    files, sheet = write_songs(folder)
    sheet.write_text(sheet.read_text().replace("game", "<game & co"))
    tunesift.add(kb := folder / "kb.ttl", files, labels=sheet, label="tribe")
    tunesift.mine(
        kb, by="genre", viewpoint="interval", at=["start", "end", "phrase-start", "phrase-end"]
    )
    tunesift.mine(
        kb, viewpoint=["phrase-form", "phrase-degree"], class_="love", against="war", where="Ute"
    )
    tunesift.traits(kb)
    tunesift.traits(kb, class_="love", against="war")
    return tunesift.report(kb, out=folder / "site", keep="tribe").parent


@pytest.mark.parametrize(
    ("viewpoint", "at", "motif", "size"),
    [
        *(("interval", at, "-7", 2) for at in ("end", "phrase-end", "phrase-start")),
        ("interval", "start", "+12", 2),
    ],
)
def test_a_score_marks_a_motif_only_at_its_position(site, viewpoint, at, motif, size):
    found = tunesift.find(site.parent / "kb.ttl", motif, viewpoint=viewpoint, at=at).occurrences
    tune = found[0].id
    with visiting(site.as_uri()) as page:
        page.goto(f"{(site / 'tunes' / f'{tune}.html').as_uri()}#{viewpoint}%20at%20{at}={motif}")
        marked = marked_heads(page)
        assert set(marked) == {o.note - 1 + n for o in found if o.id == tune for n in range(size)}
        assert page.locator(".breath").count() == 3


def test_a_run_of_phrases_marks_them_whole_and_its_page_keeps_to_its_subset(site):
    (record,) = tunesift.notes(site.parent / "kb.ttl", tune="s4").as_records()
    with visiting(site.as_uri()) as page:
        page.goto(f"{(site / 'tunes' / 's4.html').as_uri()}#phrase-form=B,A")
        marked = marked_heads(page)
        assert set(marked) == set(range(record["phrases"][2], len(record["pitches"])))
        page.get_by_role("link", name="love favours: phrases in the form A, A").click()
        assert "20 of the 20 tunes of love" in page.inner_text(".lead")
        assert "love against war, where tribe is Ute" in page.inner_text(".lead")
        rates = (
            (site / "findings" / page.url.rpartition("/")[2])
            .with_suffix(".csv")
            .read_text("utf-8-sig")
        )
    assert {line.split(",")[0]: line.split(",")[2] for line in rates.splitlines()[1:]} == {
        "love": "20",
        "war": "20",
    }


def test_from_a_class_to_the_plot_of_its_trait(site):
    plots = list(site.glob("traits/*.svg"))
    assert plots
    for plot in plots:
        assert ElementTree.parse(plot).find("{*}title").text
    with visiting(site.as_uri()) as page:
        page.goto((site / "index.html").as_uri())
        page.locator(".tree").get_by_role("link", name="<game & co").click()
        page.get_by_role("link", name="range", exact=True).click()
        assert "40 of its 40 tunes have range ≤ 7" in page.inner_text("main")
        assert (
            page.eval_on_selector(
                "img.chart", "image => image.decode().then(() => image.naturalWidth)"
            )
            == 600
        )
