"""The workbench in a process of its own, and a user's moves in it."""

import re
import subprocess
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil

from support.running import COMMAND

REFUSED = ("status of 409", "status of 422")  # The browser logs these as errors.


@contextmanager
def started(folder, *arguments, **options):
    """Its address and its process. When it has been stopped, none of its workers may be left."""
    command = [*COMMAND, *(arguments or ("open", "--no-browser"))]
    with subprocess.Popen(
        command, cwd=folder, stderr=subprocess.PIPE, encoding="utf-8", **options
    ) as server:
        try:
            address = next(
                filter(None, (re.search(r"http://\S+/", line) for line in server.stderr))
            )
            yield address[0], psutil.Process(server.pid)
            workers = (
                psutil.Process(server.pid).children(recursive=True) if server.poll() is None else []
            )
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()
    assert still_running(workers) == []


def still_running(processes):
    left = psutil.wait_procs(processes, 0.2)[1]
    for _ in range(50):
        left = [
            own for own in psutil.wait_procs(left, 0.1)[1] if own.status() != psutil.STATUS_ZOMBIE
        ]
    return left


def fetched(address, data=None, **headers):
    """The status and the body."""
    try:
        with urlopen(Request(address, data, headers)) as response:
            return response.status, response.read()
    except HTTPError as error:
        return error.code, error.read()


def go(page, words):
    choose(
        page, page.get_by_role("navigation", name="The workbench").get_by_role("link", name=words)
    )


def follow(page, words, **options):
    choose(page, page.get_by_role("link", name=words, **options))


def press(page, words, outcome="done"):
    """A button that begins a step. Returns the text of the step's page, once that has ended so."""
    before = page.url
    page.get_by_role("button", name=words, exact=True).first.click()
    return ended(page, outcome, before)


def ended(page, outcome="done", before=""):
    page.wait_for_url(lambda url: "step.html" in url and url != before)
    heading = page.wait_for_selector("h1[data-state]:not([data-await])", timeout=120_000)
    assert heading.get_attribute("data-state") == outcome, page.inner_text("main")
    page.wait_for_load_state()
    return page.inner_text("main")


def choose(page, button):
    """Click, and wait for a page to load. After a decision is saved, that is the same one."""
    with page.expect_event("load", timeout=60_000):
        button.click()


def commands(page):
    go(page, "Steps")
    return [
        step.locator("+ pre").inner_text()
        for step in page.locator("h3").all()
        if step.inner_text().endswith("done")
    ]
