"""Time a call or a whole process, and print a line of a Markdown table."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

# A small go-between, because a child starts with its parent's peak memory on record. It also
# watches the child's anonymous memory, which leaves out mapped files. That needs Linux.
LAUNCHER = """
import json, re, resource, subprocess, sys, threading, time
start, peaks = time.perf_counter(), [0]
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
def watch():
    while child.returncode is None:
        try:
            status = open(f"/proc/{child.pid}/status").read()
        except OSError:
            return
        peaks.extend(map(int, re.findall(r"RssAnon:\\s*(\\d+)", status)))
        time.sleep(0.05)
threading.Thread(target=watch, daemon=True).start()
if child.wait():
    sys.exit(child.returncode)
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([seconds, usage.ru_maxrss * 1.024e-3, max(peaks) * 1.024e-3]))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0  # the peak of the largest process
    unmapped: float = 0  # the same for the main process, less its mapped files


def process(*arguments: object, environment: Mapping[str, str] | None = None) -> Cost:
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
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
    """Take the median of some runs, after one that compiles and warms up."""
    costs = [measure(*arguments) for _ in range(runs + 1)]
    return statistics.median_low(costs[1:])


def heading(title: str) -> None:
    print(f"\n{title}\n\n| Work | Seconds | Peak MB | Compared with |\n|---|---|---|---|")


def against(cost: Cost, name: str, peer: Cost) -> str:
    spent = f"{peer.seconds:.3g} s" + (f", {peer.megabytes:,.0f} MB" if peer.megabytes else "")
    if peer.seconds > cost.seconds:
        return f"{peer.seconds / cost.seconds:.1f} times faster than {name} ({spent})"
    return f"{cost.seconds / peer.seconds:.2f} times as long as {name} ({spent})"


def line(
    work: str, cost: Cost, peers: Mapping[str, Cost | None] | None = None, note: str = ""
) -> None:
    """Print a measurement. A peer that is not at hand is None."""
    remarks = [against(cost, name, peer) for name, peer in (peers or {}).items() if peer]
    memory = f"{cost.megabytes:,.0f}" if cost.megabytes else ""
    remark = "; ".join(filter(None, [*remarks, note]))
    print(f"| {work} | {cost.seconds:.3g} | {memory} | {remark} |", flush=True)
