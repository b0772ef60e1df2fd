"""Install tunesift for one user, and open its workbench: python3 start.py [FOLDER]

It goes into the folder .venv beside this file, since many systems' own Python takes no packages.
Your work is kept in FOLDER, which is `tunesift-work` in your home folder unless you name another.
"""

import os
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
HOME = HERE / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
NO_PIP = "This Python cannot install anything. On Debian or Ubuntu: sudo apt install python3-venv"


def install() -> None:
    # Debian and Ubuntu leave out the part that gives a new environment its own pip.
    has_own_pip = find_spec("ensurepip") is not None
    if not (has_own_pip or find_spec("pip")):
        sys.exit(NO_PIP)
    print("Installing tunesift. This takes a few minutes, and is needed only once.", flush=True)
    venv.create(HOME, with_pip=has_own_pip)
    pip = (
        [PYTHON, "-m", "pip"] if has_own_pip else [sys.executable, "-m", "pip", "--python", PYTHON]
    )
    if subprocess.call([*pip, "install", "--quiet", ".[audio]"], cwd=HERE):
        sys.exit("It was not installed. The lines above say why; is the internet reachable?")
    (HOME / "installed").touch()


if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("tunesift needs Python 3.11 or later: https://www.python.org/downloads/")
if not (HOME / "installed").exists():
    install()
folder = Path(sys.argv[1]) if sys.argv[1:] else Path.home() / "tunesift-work"
folder.mkdir(parents=True, exist_ok=True)
try:
    sys.exit(subprocess.call([PYTHON, "-m", "tunesift", "open", "--shortcut"], cwd=folder))
except KeyboardInterrupt:
    sys.exit(0)
