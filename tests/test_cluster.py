"""On a real scheduler with two worker processes, all on loopback."""

import os
import socket
from pathlib import Path

import pytest
from support import corpus_xml, run, run_json, snapshot, write

import pipeline

distributed = pytest.importorskip("distributed")
KERNELS = ["sl", "sst", "kbsps:combine=max"]


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr("pipeline.workflow.parse.CHUNK_CHARACTERS", 600)
    monkeypatch.setattr("pipeline.data.filling.TASK_VALUES", 1)
    monkeypatch.setattr("pipeline.kernels.kernel.BLOCK_VALUES", 1)


def everything(folder):
    pipeline.parse(cache=folder)
    pipeline.gram("sample", KERNELS, cache=folder)
    pipeline.train("sample", "sl", "svm", out=f"{folder}/model", cache=folder)
    pipeline.predict(f"{folder}/model", pipeline.corpus.sources.SAMPLE, out=f"{folder}/out.tsv")
    return snapshot(folder)


@pytest.mark.parametrize("kill", [False, True])
def test_results_equal_a_local_runs(cluster, small_pieces, monkeypatch, kill):
    with pipeline.jobs(1):
        expected = everything("local")
    results, in_order = [], pipeline.runtime.executor.in_order
    with distributed.Client(cluster, set_as_default=False) as client:
        pids = set(client.run(os.getpid).values())

        def watched(*arguments):
            for result in in_order(*arguments):
                results.append(result)
                if kill and len(results) in (3, 15):  # once in `parse`, and once in `gram`
                    client.wait_for_workers(2)
                    os.kill(max(client.run(os.getpid).values()), 9)
                yield result

        monkeypatch.setattr("pipeline.runtime.executor.in_order", watched)
        with pipeline.scheduler(cluster.scheduler_address):
            assert everything("remote") == expected
        assert len(results) > 30
        assert (set(client.run(os.getpid).values()) != pids) == kill


def test_the_command_line_starts_a_local_cluster():
    pipeline.parse(write("c.xml", corpus_xml("[A] binds [B] and [C].")))
    [made] = run_json("gram", "--kernel=st", "--scheduler=local", "--jobs=2")
    remote = Path(made["matrix"]).read_bytes()
    pipeline.remove_from_cache(kernels="st")
    assert pipeline.gram("c", "st")[0].matrix.read_bytes() == remote


def test_an_unreachable_scheduler_gets_a_clear_error(cache):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        done = run("parse", f"--scheduler=tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert (done.returncode, "No Dask scheduler answers" in done.stderr) == (2, True)
    assert not cache.exists()
