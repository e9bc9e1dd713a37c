"""On a real scheduler with two worker processes, all on loopback."""

import os
import signal
import socket

import pytest
from support import snapshot

import pipeline
from pipeline.runtime import executor

distributed = pytest.importorskip("distributed")


def parse_and_gram(folder):
    pipeline.parse(cache=folder)
    pipeline.parse(name="other", cache=folder)
    pipeline.gram("sample", ["sl", "sst"], cache=folder)
    pipeline.gram("sample", "kbsps:combine=max", against="other", cache=folder)
    return snapshot(folder)


def test_results_equal_a_local_runs_although_workers_are_killed(monkeypatch):
    monkeypatch.setattr("pipeline.data.chunks.CHUNK_CHARACTERS", 1200)
    monkeypatch.setattr("pipeline.data.filling.TASK_VALUES", 1)
    monkeypatch.setattr("pipeline.kernels.kernel.BLOCK_VALUES", 1)
    with pipeline.jobs(1):
        expected = parse_and_gram("local")
    killed, in_order = [], executor.in_order

    def killing_a_worker(*arguments):
        for result in in_order(*arguments):
            if not killed and hasattr(result, "shape"):  # the first block of a matrix
                killed.append(max(executor.dask_client.get().run(os.getpid).values()))
                os.kill(killed[0], signal.SIGKILL)
            yield result

    monkeypatch.setattr(executor, "in_order", killing_a_worker)
    with pipeline.jobs(2), pipeline.scheduler("local"):
        assert parse_and_gram("remote") == expected
    assert killed


def test_an_unreachable_scheduler_gets_a_clear_error(monkeypatch):
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        refusal = pytest.raises(pipeline.InputError, match="No Dask scheduler answers")
        with refusal, pipeline.scheduler(address):
            pass
