import gc
import os
import pickle
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

import tunesift

# Each core has a worker, so the linear algebra's own threads would only wait for one another.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
# With the libraries' many objects in memory, frequent collections would be a cost of their own.
gc.set_threshold(100_000)


def pytest_addoption(parser):
    parser.addoption(
        "--data", type=Path, help="folder of real collections; see docs/development.md"
    )
    parser.addoption("--slow", action="store_true", help="also run the long tests")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("needs --slow")


def shared_folder(factory):
    folder = factory.getbasetemp()
    return folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder


def made_once(factory, name, make):
    """By whichever worker needs it first, in a folder of its own."""
    folder = shared_folder(factory) / f"shared-{name}"
    with FileLock(folder.with_suffix(".lock")):
        if not (kept := folder.with_suffix(".pickle")).exists():
            folder.mkdir(exist_ok=True)
            kept.write_bytes(pickle.dumps(make(folder)))
    return pickle.loads(kept.read_bytes())


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """One for all of pytest's workers, so that HermiT is asked each question once."""
    os.environ["TUNESIFT_CACHE"] = str(shared_folder(tmp_path_factory) / "cache")


@pytest.fixture(scope="session")
def data(request):
    folder = request.config.getoption("--data")
    if folder is None:
        pytest.skip("needs --data")
    return folder.resolve()


@pytest.fixture(scope="session")
def ryans(tmp_path_factory):
    """The mined demo. Tests that change a knowledge base take `ryans_copy`."""
    return made_once(tmp_path_factory, "demo", lambda out: tunesift.demo(out=out, report=False))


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

    return [
        made_once(tmp_path_factory, write.__name__, write) for write in (write_worked, write_sung)
    ]
