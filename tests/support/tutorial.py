"""Follows the tutorial in a browser, and takes its pictures: python -m support.tutorial"""

import tempfile
from pathlib import Path

from PIL import Image

from support.browser import visiting
from support.workbench import choose, follow, go, press, previewed, started

DOCS = Path(__file__).parents[2] / "docs"


def main(folder):
    def picture(name, height, first="h1"):
        page.evaluate("for (const image of document.images) image.loading = 'eager'")
        top = (
            page.locator(first).first.evaluate("e => e.getBoundingClientRect().top + scrollY") - 16
        )
        top *= first != "h1"
        page.evaluate("Promise.all([...document.images].map((image) => image.decode()))")
        page.wait_for_timeout(400)
        page.screenshot(
            path=(file := DOCS / name),
            full_page=True,
            clip={"x": 0, "y": top, "width": 900, "height": height},
        )
        Image.open(file).quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE).save(
            file, optimize=True
        )

    with started(folder) as (address, _), visiting(address, 900) as page:
        page.goto(address)
        choose(page, page.get_by_role("button", name="Try it with the practice tunes"))
        previewed(page)
        picture("tutorial/add.png", 800)
        press(page, "Add")
        press(page, "Use dance")
        go(page, "Collect", "Labels")
        follow(page, "Arrange the classes of dance")
        for child, parent in (
            ("clog", "hornpipe"),
            ("slip jig", "jig"),
            ("highland fling", "strathspey"),
        ):
            page.locator("#classes label").filter(has_text=child).click()
            page.fill("#target", parent)
            page.get_by_role("button", name="Put under it").click()
        picture("tutorial/hierarchy.png", 680)
        press(page, "Save")
        go(page, "Collection of tunes")
        press(page, "What sets each dance apart?")
        go(page, "Collection of tunes")
        picture("tutorial/portraits.png", 900)
        go(page, "Ask")
        page.get_by_label("Which motifs does each").check()
        press(page, "Ask")
        picture("tutorial/ask.png", 1150)
        follow(page, "reel ▲ favours: up a fifth, down a fifth")
        page.locator(".pick").first.click()
        picture("tutorial/finding.png", 560)
        go(page, "Collect", "Doubtful labels")
        press(page, "Look for doubtful labels")
        picture("tutorial/suspects.png", 390, "[id='tunes/jennings-champion-clog']")
        press(page, "Keep jig", within=page.locator("[id='tunes/old-national-theatre-jig']"))
        press(page, "Change to clog", within=page.locator("[id='tunes/jennings-champion-clog']"))
        press(page, "Run them again")
        go(page, "Publish")
        page.get_by_label("What sets each dance apart?").check()
        previewed(page)
        picture("tutorial/publish.png", 960)
        print(press(page, "Write the paper"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
