import os
import shutil
from pathlib import Path

import pytest

import tunesift

# Each core has a worker, so the linear algebra's own threads would only wait for one another.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")


def pytest_addoption(parser):
    parser.addoption(
        "--data", type=Path, help="folder of real collections; see docs/development.md"
    )


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """One for all of pytest's workers, so that HermiT is asked each question once."""
    folder = tmp_path_factory.getbasetemp()
    shared = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    os.environ["TUNESIFT_CACHE"] = str(shared / "cache")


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


@pytest.fixture(scope="session")
def small_folder(tmp_path_factory):
    from support.corpora import write_small

    folder = tmp_path_factory.mktemp("small")
    tunesift.add(folder / "kb.ttl", write_small(folder), taxonomy={"genre": folder / "genres.txt"})
    tunesift.mine(folder / "kb.ttl", by="genre")
    return folder


@pytest.fixture
def small(small_folder, tmp_path):
    """A mined knowledge base of jigs, slides and reels from two places."""
    return shutil.copytree(small_folder, tmp_path, dirs_exist_ok=True) / "kb.ttl"


@pytest.fixture(scope="session")
def songs_folder(tmp_path_factory):
    from support.songs import write_songs

    folder = tmp_path_factory.mktemp("songs")
    files, sheet = write_songs(folder)
    tunesift.add(folder / "kb.ttl", files, labels=sheet, label="tribe")
    return folder


@pytest.fixture
def songs(songs_folder, tmp_path):
    """A knowledge base of war, love and game songs of two tribes, with marked phrases."""
    return shutil.copytree(songs_folder, tmp_path, dirs_exist_ok=True) / "kb.ttl"


@pytest.fixture(scope="session")
def varied(tmp_path_factory):
    """Not to be changed."""
    from support.varied import write_sung, write_worked

    return [write(tmp_path_factory.mktemp("varied")) for write in (write_worked, write_sung)]
