"""Time a call or a whole process, and print a line of a Markdown table."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

# A small go-between, because a child starts with its parent's peak memory on record.
LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)]))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float | None = None  # the peak of the largest process


def process(*arguments: object) -> Cost:
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*json.loads(done.stdout))


def verb(*arguments: object) -> Cost:
    return process("-m", "pipeline", *arguments)


def call(function: Callable[..., object], *arguments: object, **options: object) -> Cost:
    start = time.perf_counter()
    function(*arguments, **options)
    return Cost(time.perf_counter() - start)


def median(measure: Callable[..., Cost], *arguments: object, runs: int = 5) -> Cost:
    """After one run that compiles and warms up."""
    costs = [measure(*arguments) for _ in range(runs + 1)][1:]
    return statistics.median_low(costs)


def heading(title: str) -> None:
    print(
        f"\n{title}\n\n| Work | Seconds | Peak MB | Compared with |\n|---|---|---|---|", flush=True
    )


def line(work: str, cost: Cost, peers: dict[str, Cost] | None = None, note: str = "") -> None:
    ratios = [
        f"{peer.seconds / cost.seconds:.1f}× faster than {name} ({peer.seconds:.3g} s)"
        if peer.seconds > cost.seconds
        else f"{cost.seconds / peer.seconds:.2f}× {name} ({peer.seconds:.3g} s)"
        for name, peer in (peers or {}).items()
    ]
    memory = "" if cost.megabytes is None else f"{cost.megabytes:,.0f}"
    print(
        f"| {work} | {cost.seconds:.3g} | {memory} | {'; '.join(filter(None, [*ratios, note]))} |",
        flush=True,
    )
