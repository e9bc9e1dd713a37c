"""Benchmarks of `parse` and `gram`."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
from scipy import sparse

import pipeline
from benchmarking import peers
from benchmarking.inputs import Inputs
from benchmarking.measure import Cost, call, line, median, process, verb
from pipeline.arrays import Floats
from pipeline.kernels import Kernel, read_kernel
from pipeline.kernels.engines.keys import number_keys
from pipeline.runtime.executor import on_threads

CORE = ("sl", "st", "kbsps")
CORE_OPTIONS = [f"--kernel={kernel}" for kernel in CORE]
OTHERS = ("cues", "subword", "spt", "cosine", "edit", "sst", "apg", "pt")


def whole(inputs: Inputs) -> None:
    """`parse`, then `gram` for sl, st and kbsps, from XML, as whole processes."""

    def both_verbs(run: Callable[..., Cost], name: str) -> Cost:
        shutil.rmtree("fresh", ignore_errors=True)
        parsing = run("parse", inputs.corpus(name), "--cache=fresh")
        computing = run("gram", name, *CORE_OPTIONS, "--cache=fresh")
        return Cost(
            parsing.seconds + computing.seconds, max(parsing.megabytes, computing.megabytes)
        )

    for name in ("hprd50", "aimed", "bioinfer"):
        peer = inputs.released and median(both_verbs, inputs.released_verb, name, runs=1)
        line(name, median(both_verbs, verb, name, runs=3), {"the last release": peer})
    shutil.rmtree("fresh")


def fresh_gram(name: str, kernel: str, *options: str) -> Cost:
    cost = verb("gram", name, "--kernel", kernel, *options)
    pipeline.remove_from_cache(name, kernels=kernel)
    return cost


def gram(inputs: Inputs) -> None:
    """`gram` on AIMed as a whole process. The floor loads one Numba function and saves an array."""
    inputs.parsed("aimed")
    Path("floor.py").write_text(peers.FLOOR)

    def floor() -> Cost:
        Path("floor.npy").unlink(missing_ok=True)
        return process("floor.py", "floor.npy", len(pipeline.load("aimed")))

    def released(kernel: str) -> Cost:
        cost = inputs.released_verb("gram", "aimed", "--kernel", kernel)
        inputs.released_verb("cache", "remove", "aimed", "--kernel", kernel)
        return cost

    if inputs.released:
        inputs.released_verb("parse", inputs.corpus("aimed"))
    least = median(floor, runs=3)
    costs = {kernel: median(fresh_gram, "aimed", kernel, runs=3) for kernel in CORE}
    for kernel in CORE:
        peer = inputs.released and median(released, kernel, runs=3)
        line(kernel, costs[kernel], {"the floor": least, "the last release": peer})
    for kernel in OTHERS:
        line(kernel, median(fresh_gram, "aimed", kernel, runs=1), {"sl": costs["sl"]})


def whole_matrix(kernel: Kernel, prepared: object, rows: int) -> Floats:
    out = np.empty((rows, rows), np.float32)
    fill = kernel.against(prepared, np.float32)(prepared)
    starts = kernel.block_starts((rows, rows))
    list(on_threads(lambda first: fill(first, out[first : first + starts.step]), starts))
    return out


def product(inputs: Inputs) -> None:
    """The sparse product alone, from features to a matrix in memory, on 17,080 pairs."""
    for library in Path(sys.prefix, "lib").glob("libmkl_rt.so*"):
        os.environ.setdefault("MKL_RT", str(library))
    from sparse_dot_mkl import dot_product_mkl

    parses = inputs.five().inputs
    rows = len(parses)
    filling = median(call, np.ones, (rows, rows), np.float32, runs=3)
    for kernel in map(read_kernel, CORE):
        vectors = kernel.prepare(parses)
        columns = number_keys(vectors.keys)[0]
        parts = vectors.values.astype(np.float32), columns, vectors.starts.astype(np.int32)
        X = sparse.csr_array(parts).sorted_indices()
        mkl = median(call, lambda X=X: dot_product_mkl(X, X.T.tocsr(), dense=True), runs=3)
        ours = median(call, whole_matrix, kernel, vectors, rows, runs=3)
        line(str(kernel), ours, {"Intel MKL": mkl, "filling the array": filling})


def large(inputs: Inputs) -> None:
    """`gram` on generated pairs: a square matrix of 14 GB, and more and more rows against LLL."""
    name = inputs.generated(60_000)
    writing = call(peers.write_ones, Path("ones"), len(pipeline.load(name)))
    Path("ones").unlink()
    for kernel in ("sl", "apg"):
        line(f"{kernel}, 60,000 pairs", fresh_gram(name, kernel), {"writing such a file": writing})
    inputs.parsed("lll")
    for pairs in (20_000, 200_000):
        cost = fresh_gram(inputs.generated(pairs), "sl", "--against=lll")
        line(f"sl, {pairs:,} rows against LLL", cost)


def encoder(inputs: Inputs) -> None:
    """The encoder's matrix, at the precision that this machine chooses."""

    def fresh(name: str, spec: str) -> Cost:
        inputs.parsed("lll", name)
        pipeline.gram("lll", spec)  # loads the model
        cost = call(pipeline.gram, name, spec)
        pipeline.remove_from_cache("lll")
        pipeline.remove_from_cache(name)
        return cost

    for name in ("hprd50", "aimed"):
        line(name, fresh(name, "encoder"), {"float32": fresh(name, "encoder:precision=float32")})


def start(inputs: Inputs) -> None:
    """Start-up, and the first run after installing, when Numba compiles."""
    line("`--help`", median(verb, "--help"), {"bare Python": median(process, "-c", "")})
    commands = (("parse", inputs.corpus("lll"), "--name=first"), ("gram", "first", "--kernel=sl"))
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        for arguments in (*commands, ("evaluate", "first", "--preset=fast")):
            line(f"the first `{arguments[0]}`", verb(*arguments))
    line("`gram`, cached", median(verb, *commands[1]))


SECTIONS = (whole, gram, product, large, encoder, start)
