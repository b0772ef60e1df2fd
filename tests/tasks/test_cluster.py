import json
import shutil
import subprocess
import sys
import threading
import time
from functools import partial

import pytest
import soundfile
from distributed import Client

import tunesift
from support.corpora import write_small
from support.running import column
from support.sounds import RATE, music
from tunesift.support import parallel
from tunesift.tasks.demo import corpus_folder


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address on loopback, and its two workers' processes."""

    def start(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host=127.0.0.1",
            "--no-dashboard",
            f"--scheduler-file={tmp_path / 'scheduler.json'}",
        ]
        return subprocess.Popen(
            [*command, "--dashboard-address=127.0.0.1:0"], cwd=tmp_path, stderr=subprocess.DEVNULL
        )

    processes = [
        start("scheduler", "--port=0"),
        *(start("worker", "--no-nanny", "--nthreads=1") for _ in range(2)),
    ]
    try:
        with Client(
            scheduler_file=str(tmp_path / "scheduler.json"), timeout=60, set_as_default=False
        ) as client:
            client.wait_for_workers(2, timeout=60)
            yield (
                json.loads((tmp_path / "scheduler.json").read_text())["address"],
                client,
                processes[1:],
            )
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_gives_the_local_results_also_when_a_worker_is_killed(cluster, tmp_path):
    address, client, workers = cluster
    soundfile.write(tmp_path / "take.wav", music("Reel", 1234), RATE)
    paths = [*sorted(corpus_folder("ryansMammoth").glob("*.abc"))[::3], tmp_path / "take.wav"]
    far, near = tmp_path / "far.ttl", tmp_path / "near.ttl"
    tunesift.add(far, paths, cluster=address)
    tunesift.add(near, paths)
    assert far.read_text() == near.read_text()
    assert column(far, "SELECT ?id { [] a ts:Recording ; ts:id ?id }") == ["take"]

    def kill_when_busy():
        deadline = time.monotonic() + 60
        while not all(client.processing().values()) and time.monotonic() < deadline:
            time.sleep(0.005)
        workers[0].kill()

    killer = threading.Thread(target=kill_when_busy)
    killer.start()
    mined = tunesift.mine(far, by="genre", cluster=address)
    assert workers[0].poll() is not None
    killer.join()
    assert mined.findings
    assert mined.runs == tunesift.mine(near, by="genre").runs


def test_every_kind_of_shuffle_runs_there_and_gives_the_local_results(cluster, songs, monkeypatch):
    address, sent, on_cluster = cluster[0], set(), parallel._on_cluster

    def noting(client, function, items):
        sent.add(function.func.__qualname__)
        return on_cluster(client, function, items)

    monkeypatch.setattr(parallel, "_on_cluster", noting)
    listed = tunesift.query(
        songs, "SELECT * { [] ts:id ?id ; ts:hasGenre/skos:prefLabel ?genre } ORDER BY ?id"
    ).rows
    rows = (f"{row['id']},{row['genre'] if n % 2 else 'other'}" for n, row in enumerate(listed))
    (sheet := songs.with_name("singers.csv")).write_text("\n".join(["id,singer", *rows]))
    tunesift.add(songs, labels=sheet, label="singer")
    near = shutil.copy(songs, songs.with_name("near.ttl"))
    for ask in (
        partial(tunesift.mine, viewpoint=["interval", "mixed"], max_length=3),
        partial(tunesift.traits, combine=2),
        partial(tunesift.portrait, viewpoint="metric-position"),
    ):
        runs = ask(songs, by="genre", permutations=100, cluster=address).runs
        assert runs == ask(near, by="genre", permutations=100).runs
        assert runs[0].rivals
    assert sent == {"_Batch.scanned", "_Deal._task", "_Scan.scanned", "_roots"}


def test_an_address_with_no_scheduler_is_a_clear_error(tmp_path):
    with pytest.raises(tunesift.InputError, match="no Dask scheduler answers"):
        tunesift.add(tmp_path / "kb.ttl", write_small(tmp_path), cluster="nonsense://127.0.0.1")
    assert not (tmp_path / "kb.ttl").exists()
