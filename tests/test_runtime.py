"""The executor and the limits on threads."""

import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np  # noqa: F401  (loads BLAS)
import pytest
from support import blas_threads, write
from threadpoolctl import threadpool_limits

import pipeline
from pipeline.runtime import cores
from pipeline.runtime.executor import (
    check_cancelled,
    job_count,
    map_tasks,
    on_threads,
    one_blas_thread,
)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        ({}, 64),
    ],
)
def test_jobs_keep_within_a_containers_quota(files, expected, tmp_path, monkeypatch):
    for name, content in files.items():
        write(name, content)
    monkeypatch.setattr(cores, "CONTROL_GROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert job_count() == expected


@pytest.mark.parametrize("limit", [one_blas_thread, lambda: pipeline.jobs(1)])
def test_limits_that_overlap_on_two_threads_end_with_the_last(limit):
    entered, may_leave = threading.Event(), threading.Event()

    def other():
        with limit():
            entered.set()
            may_leave.wait(60)

    variables = dict(os.environ)
    with threadpool_limits(2, "blas"):
        thread = threading.Thread(target=other)
        with limit():
            thread.start()
            entered.wait(60)
        during = blas_threads()
        may_leave.set()
        thread.join()
        assert (during, blas_threads()) == ({1}, {2})
    assert dict(os.environ) == variables


def test_a_library_that_loads_under_a_limit_is_freed_with_it():
    script = (
        "import pipeline, threadpoolctl\n"
        "def show(): print(threadpoolctl.threadpool_info()[0]['num_threads'])\n"
        "with pipeline.jobs(1): import numpy; show()\n"
        "show()"
    )
    environment = {**os.environ, **dict.fromkeys(cores.THREAD_VARIABLES, "2")}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"1\n2\n"


def test_ctrl_c_ends_the_tasks_that_are_running():
    finished = []

    def slow(number):
        for step in range(3000):
            if (number, step) == (1, 5):
                os.kill(os.getpid(), signal.SIGINT)
            check_cancelled()
            time.sleep(0.01)
        finished.append(number)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pipeline.jobs(2), pytest.raises(KeyboardInterrupt):
            list(on_threads(slow, range(4)))
    finally:
        signal.signal(signal.SIGINT, previous)
    assert finished == []


def test_a_task_that_kills_its_worker():
    def square(number):
        if number == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    with pipeline.jobs(2):
        with pytest.raises(pipeline.InputError, match="worker process died"):
            list(map_tasks(square, [1, 2]))
        assert list(map_tasks(square, [2, 3], if_killed=str)) == ["2", 9]
