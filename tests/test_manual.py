import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from benchmarks.product.inputs import Collection
from benchmarks.product.jobs import chosen
from support.running import run
from tunesift.cli.app import app

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_tutorials_commands_run_and_give_what_it_says(tmp_path):
    text = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    (tmp_path / "dances.txt").write_text(re.search(r"```text\n(.*?)```", text, re.DOTALL)[1])
    told = {}
    for line in "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines():
        done = run(*shlex.split(line)[1:], cwd=tmp_path)
        assert done.returncode == 0, (line, done.stderr)
        told.setdefault(line.split()[1], done.stdout + done.stderr)
    assert "353 tunes added" in told["add"]
    figures = re.search(
        r"class (\d+%), elsewhere (\d+%).*?ratio (.*?) \|.*?p ([\d.]+)", text, re.DOTALL
    )
    row = next(
        line
        for line in told["mine"].splitlines()
        if re.match(r"reel +up a fifth, down a fifth ", line)
    )
    assert all(f" {figure}" in row for figure in figures.groups())
    assert "(jennings-champion-clog): labelled reel, perhaps clog" in told["suspects"]
    assert re.search(r"^[123]\. OLD NATIONAL THEATRE", told["suspects"], re.MULTILINE)
    assert (tmp_path / "report" / "tables" / "paper-dance-interval.tex").is_file()


def test_the_benchmark_has_a_job_for_every_command(tmp_path):
    assert run("--help").returncode == 0  # It loads the commands.
    (tmp_path / "clip.opus").touch()
    kinds = (Collection(tmp_path, "", is_sound=own) for own in (False, True))
    timed = {job.command.split()[0] for kind in kinds for job in chosen(kind)}
    commands = {*get_command(app).commands}
    # The demo is timed on a new install, and the servers by their pages.
    assert commands - timed == {"demo", "open", "serve"}
