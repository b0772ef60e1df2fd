import os
import shutil
from pathlib import Path

import pytest

import tunesift


def pytest_addoption(parser):
    parser.addoption(
        "--data", type=Path, help="folder of real collections; see docs/development.md"
    )


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["TUNESIFT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data(request):
    folder = request.config.getoption("--data")
    if folder is None:
        pytest.skip("needs --data")
    return folder.resolve()


@pytest.fixture(scope="session")
def ryans(tmp_path_factory):
    """The mined demo. Tests that change a knowledge base take `ryans_copy`."""
    return tunesift.demo(out=tmp_path_factory.mktemp("demo"), report=False)


@pytest.fixture
def ryans_copy(ryans, tmp_path):
    return Path(shutil.copy(ryans.kb, tmp_path / "kb.ttl"))


@pytest.fixture
def small(tmp_path):
    """A mined knowledge base of jigs, slides and reels from two places."""
    from support.corpora import write_small

    kb = tmp_path / "kb.ttl"
    tunesift.add(kb, write_small(tmp_path), taxonomy={"genre": tmp_path / "genres.txt"})
    tunesift.mine(kb, by="genre")
    return kb
