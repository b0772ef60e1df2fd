import re
import shlex
from pathlib import Path

from support.running import run

ROOT = Path(__file__).parents[1]


def test_the_first_tour_runs(tmp_path):
    tour = re.search(
        r"```sh\n(.*?)```", (ROOT / "docs" / "commands.md").read_text("utf-8"), re.DOTALL
    )
    for line in tour[1].splitlines():
        done = run(*shlex.split(line)[1:], cwd=tmp_path)
        assert done.returncode == 0, (line, done.stderr)
        assert "0 rows" not in done.stderr


def test_the_manuals_links_lead_to_files():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!https://)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).is_file(), (page.name, target)
