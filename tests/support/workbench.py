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


def go(page, place, tab=""):
    """To a place of the menu, and to one of its pages."""
    choose(page, page.locator("header").get_by_role("link", name=place, exact=True))
    if tab:
        choose(page, page.locator(".tabs").get_by_role("link", name=tab).first)


def follow(page, words, **options):
    choose(page, page.get_by_role("link", name=words, **options).first)


def stage(page, field, files):
    """Choose a folder or files on the page Add files. Returns what the page says of them."""
    with page.expect_response(
        lambda response: "previews/files" in response.url and "batch" in response.url
    ):
        page.set_input_files(f"#{field}", files)
    return previewed(page)


def previewed(page):
    return page.wait_for_selector(".preview[aria-busy=false]:not(:empty)").inner_text()


def press(page, words, outcome="done", within=None):
    """A button that begins a step. Returns the text of its result, once it has ended so."""
    with page.expect_response(lambda response: "/do/" in response.url) as asked:
        (within or page).get_by_role("button", name=words, exact=True).first.click()
    assert asked.value.ok, asked.value.text()
    return ended(page, outcome, asked.value.json()["step"])


def ended(page, outcome="done", number=""):
    box = f".result[data-state]:has([data-number='{number}'])" if number else ".result[data-state]"
    result = page.wait_for_selector(box, timeout=120_000)
    assert result.get_attribute("data-state") == outcome, result.inner_text()
    return result.inner_text()


def choose(page, link):
    with page.expect_event("load", timeout=60_000):
        link.click()


def commands(page):
    go(page, "History")
    steps = page.locator("#results li").all()
    return [own.get_attribute("data-command") for own in steps if own.inner_text().endswith("done")]
