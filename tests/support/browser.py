"""Headless Chromium, which records errors and refuses any request that leaves the site."""

import shutil
from contextlib import contextmanager
from unittest.mock import patch

import pytest

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Keeps each note that is played, with its start in seconds.
LISTENING = (
    "const start = OscillatorNode.prototype.start; window.heard = []; window.starts = [];"
    "OscillatorNode.prototype.start = function (time) { starts.push(time);"
    "heard.push(Math.round(69 + 12 * Math.log2(this.frequency.value / 440))); start.call(this, time); };"
)


def marked_heads(page, within=".score"):
    """The places of the marked note heads in the first score."""
    return page.locator(f"{within} .heads").first.evaluate(
        "all => [...all.children].flatMap((head, n) => head.matches('.marked') ? [n] : [])"
    )


def serious_faults(page):
    """What axe-core finds."""
    from axe_playwright_python.base import AXE_SCRIPT

    page.evaluate(AXE_SCRIPT)
    found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
    serious = (fault for fault in found if fault["impact"] in ("serious", "critical"))
    return [(page.url, fault["id"], fault["nodes"][0]["html"]) for fault in serious]


def _until_loaded(kind):
    """Playwright's click returns when the next page begins, before that page's scripts have run."""
    click = kind.click

    def waiting(self, *arguments, **options):
        click(self, *arguments, **options)
        getattr(self, "page", self).wait_for_load_state()

    return patch.object(kind, "click", waiting)


@contextmanager
def visiting(root, width=1100, *, options=(), expected=(), **settings):
    """A page. On leaving, there must have been no error and no request outside `root`.
    Errors with an `expected` text are none."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    from playwright.sync_api import Locator, Page, sync_playwright

    faults = []

    def guard(route):
        faults.append(route.request.url)
        route.abort()

    def note(message):
        if message.type == "error" and not any(text in message.text for text in expected):
            faults.append(message.text)

    with sync_playwright() as playwright, _until_loaded(Locator), _until_loaded(Page):
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*QUIET, *options]
        )
        context = browser.new_context(viewport={"width": width, "height": 900}, **settings)
        context.set_default_timeout(30_000)
        context.route(lambda url: not url.startswith(root), guard)
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page
        browser.close()
    assert faults == [], faults
