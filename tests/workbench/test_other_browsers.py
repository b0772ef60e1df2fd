"""A shorter pass through the workbench in Firefox and in WebKit."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.running import counts
from support.waiting import until
from support.workbench import fetched, started
from workbench.test_jobs import write_collection

pytestmark = pytest.mark.slow
webdriver = pytest.importorskip("selenium.webdriver")


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox") or program("firefox-esr")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    options, path = webdriver.WebKitGTKOptions(), program("WebKitWebDriver")
    options.binary_location = str(max(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1200x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(path, env=os.environ | display)
            with webdriver.WebKitGTK(options, service) as driver:
                yield driver
        finally:
            screen.terminate()


@pytest.mark.parametrize("browser", [firefox, webkit])
def test_from_files_to_a_paper(browser, tmp_path):
    from selenium.common import WebDriverException

    def retried(action):
        """A page may be made anew at any moment."""

        def attempt():
            try:
                return action()
            except WebDriverException:
                return None

        return until(attempt, pause=0.1, seconds=60)

    def shown(selector, words=""):
        script = "return [...document.querySelectorAll(arguments[0])].find(e => e.textContent.includes(arguments[1]))"
        return retried(lambda: driver.execute_script(script, selector, words))

    def click(selector, words=""):
        def clicked():
            driver.execute_script(
                "arguments[0].scrollIntoView({block: 'center'})", found := shown(selector, words)
            )
            return found.click() or True

        retried(clicked)

    write_collection(tmp_path)
    files = [*(tmp_path / "my tunes").rglob("t*.abc"), tmp_path / "sheet.csv"]
    with browser() as driver, started(tmp_path) as (address, _):
        driver.get(address)
        click("a", "Add your files")
        shown("#files").send_keys("\n".join(map(str, files)))
        shown(".matched", "62 of 62 tunes get a row")
        click("button.main", "Add")
        click(".result button", "Use dance")
        click(".result a", "Ask a question")
        click("label", "Which motifs does each")
        click("button.main", "Ask")
        shown(".result .card", "up an octave").find_element("css selector", ".pick").click()
        click("label", "Where does a motif occur")
        for key in ("G4", "G5"):
            click(f".keyboard [value={key}]")
        shown(".preview b", "up an octave")
        assert shown(".preview .score > svg").size["width"] > 40

        driver.get(address + "align.html?tune=t4")
        assert shown(".staves > svg").size["height"] > 100
        driver.get(address + "tunes/t1.html")
        click(".score .play")
        click(".halt button", "Pause")
        shown(".halt button", "Go on")
        click(".halt button", "Stop")
        shown("[data-spot='label dance'] [name=label]").send_keys("reel")
        click("button", "Save the dance")
        shown(".result", "is now reel")
        assert counts(tmp_path / "kb.ttl", "dance")["reel"] == 29
        click(".result button", "Undo")
        shown(".result", "Took back")

        click("header a", "Publish")
        shown(".preview", "Published: 62 tunes")
        shown(".pictured", "up an octave")
        click("button", "Write the paper")
        assert fetched(shown(".result a", "Download it").get_attribute("href"))[1][:2] == b"PK"
    assert counts(tmp_path / "kb.ttl", "dance")["reel"] == 28
