"""What the benchmark measures. Each section runs in a scratch folder, with its own cache."""

import importlib.util
import os
import shlex
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import spacy
from scipy import sparse
from sklearn.feature_selection import SelectKBest
from sklearn.metrics.pairwise import linear_kernel
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import pipeline
from benchmarking import peers
from benchmarking.generated import generate
from benchmarking.measure import Cost, call, heading, line, median, process, verb
from pipeline.corpus.download import PUBLISHED, fetch
from pipeline.corpus.reader import read_corpus
from pipeline.corpus.reading import Reading
from pipeline.corpus.records import Options
from pipeline.data.datasets import Dataset
from pipeline.kernels import Kernel, read_kernel
from pipeline.kernels.engines.features import number_keys
from pipeline.learn import BayesianKernelClassifier
from pipeline.parsing.builtin import BuiltinParser, spacy_pipeline
from pipeline.parsing.parser import stem
from pipeline.parsing.tokens import split_word
from pipeline.runtime.executor import on_threads
from pipeline.workflow.parse import chunks_of

CORE = ("sl", "st", "kbsps")
KERNELS = (*CORE, "kbsps:combine=max", "sst", "pt", "spt", "cosine", "edit", "apg")
METHODS = ("svm:C=1", "rbmkl:C=1", "abmkl:C=1", "bmkl:C=1", "bayes:warmup=100,thin=1")
Files = dict[str, Path]


def published(folder: Path) -> Files:
    return {name: fetch(name, folder) for name in PUBLISHED}


def five(files: Files) -> Dataset:
    pipeline.parse([files[name] for name in PUBLISHED], name="five")
    return pipeline.load("five")


def fresh_gram(name: str, kernel: str, *options: str) -> Cost:
    pipeline.remove_from_cache(name, kernels=kernel)
    return verb("gram", name, "--kernel", kernel, *options)


def gram(files: Files) -> None:
    """`gram` as a whole process. The floor starts Python, loads one Numba function and saves."""
    Path("floor.py").write_text(peers.FLOOR)
    for name, kernels in (("aimed", KERNELS), ("bioinfer", CORE)):
        [parsed] = pipeline.parse(files[name])

        def floor(pairs: int = parsed.pairs) -> Cost:
            Path("floor.npy").unlink(missing_ok=True)
            return process("floor.py", "floor.npy", pairs)

        costs = {"the floor": median(floor)}
        for kernel in kernels:
            peer, runs = ("the floor", 5) if kernel in CORE else ("sl", 1)
            costs[kernel] = median(fresh_gram, name, kernel, runs=runs)
            line(f"{name} {kernel}", costs[kernel], {peer: costs[peer]})
            pipeline.remove_from_cache(name, kernels=kernel)


def whole_matrix(kernel: Kernel, prepared: object, n: int) -> np.ndarray:
    out, fill = np.empty((n, n), np.float32), kernel.compare(prepared, prepared, np.float32)
    starts = kernel.block_starts((n, n))
    list(on_threads(lambda first: fill(first, out[first : first + starts.step]), starts))
    return out


def product(files: Files) -> None:
    """The product alone, from sparse features to a full matrix in memory, on all five corpora."""
    others = {"scikit-learn": linear_kernel}
    for library in Path(sys.prefix, "lib").glob("libmkl_rt.so*"):
        os.environ.setdefault("MKL_RT", str(library))
        from sparse_dot_mkl import dot_product_mkl

        others["Intel MKL"] = lambda X: dot_product_mkl(X, X.T.tocsr(), dense=True)
    inputs = five(files).inputs
    n = len(inputs)
    filling = median(call, np.ones, (n, n), np.float32, runs=3)
    for kernel in map(read_kernel, CORE):
        vectors = kernel.prepare(inputs)
        parts = (
            vectors.values.astype(np.float32),
            number_keys(vectors.keys)[0],
            vectors.starts.astype(np.int32),
        )
        X = sparse.csr_array(parts).sorted_indices()
        against = {name: median(call, other, X, runs=1) for name, other in others.items()}
        line(
            str(kernel),
            median(call, whole_matrix, kernel, vectors, n, runs=3),
            {**against, "filling the array": filling},
        )


def maximum(files: Files) -> None:
    """kbsps:combine=max on AIMed, from walks to a full matrix in memory."""
    pipeline.parse(files["aimed"])
    kernel, inputs = read_kernel("kbsps:combine=max,normalize=false"), pipeline.load("aimed").inputs
    walks, n = kernel.prepare(inputs), len(inputs)
    numbered = kernel.compare(walks, walks, np.float32).rows

    def loop(size: int) -> np.ndarray:
        out = np.zeros((size, size), np.float32)
        for own in numbered:
            peers.add_largest_scores(own.starts, own.labels.T[own.members], out)
        return out

    np.testing.assert_array_equal(loop(300), whole_matrix(kernel, walks, n)[:300, :300])
    against = {"a compiled loop over pairs on one core": call(loop, n)}
    line("all cores", median(call, whole_matrix, kernel, walks, n), against)
    with pipeline.jobs(1):
        line("one core", median(call, whole_matrix, kernel, walks, n), against)


def parse(files: Files) -> None:
    """Parsing the five corpora's sentences on one core, with models loaded and no word seen."""
    sentences, parser = (
        list(read_corpus([files[name] for name in PUBLISHED], Reading(Options()))),
        BuiltinParser(),
    )
    against = {}
    if importlib.util.find_spec("en_core_web_sm"):
        nlp = spacy.load("en_core_web_sm", exclude=["ner"])
        nlp("Warm up.")
        with threadpool_limits(1):
            against["en_core_web_sm without NER"] = call(list, nlp.pipe(s.text for s in sentences))
    words = len(five(files).inputs.columns.word)
    spacy_pipeline.cache_clear()
    stem.cache_clear()
    split_word.cache_clear()
    parser.parse(sentences[:1])
    cost = call(list, map(parser.parse, chunks_of(sentences)))
    line(
        "builtin, with trees, stems and graphs",
        cost,
        against,
        f"{words / cost.seconds:,.0f} words a second",
    )


def start(files: Files) -> None:
    """Start-up, and the first run after installing, when Numba compiles."""
    line("`--help`", median(verb, "--help"), {"bare Python": median(process, "-c", "")})
    for arguments in (
        ("parse", files["lll"], "--name=first"),
        *(("gram", "first", f"--kernel={k}") for k in KERNELS),
        ("evaluate", "first"),
    ):
        with (
            tempfile.TemporaryDirectory() as empty,
            mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty),
        ):
            line(
                f"first `{arguments[0]}` {arguments[-1].partition('kernel=')[2]}", verb(*arguments)
            )
    line("`gram`, cached", median(verb, "gram", "first", "--kernel=sl"))
    pipeline.remove_from_cache("first")


def evaluate(files: Files) -> None:
    """The default `evaluate` on AIMed, with cached matrices."""
    pipeline.parse([files["aimed"], files["lll"]])
    pipeline.gram("aimed", CORE)
    pipeline.evaluate("lll")  # compiles the solver
    ours = call(pipeline.evaluate, "aimed")
    with mock.patch("pipeline.learn.margin_methods.Svm", peers.LibSvm):
        line("six methods, nested", ours, {"the same on SVC": call(pipeline.evaluate, "aimed")})


def bayes(files: Files) -> None:
    """One fit, all chains. The effective sample size is the least over the training rows."""
    pipeline.parse(files["lll"])
    problems = {
        "LLL, sl": (
            "precomputed",
            pipeline.gram("lll", "sl")[0].load(),
            pipeline.load("lll").rows.labels,
        )
    }
    if "golub" in files:
        frame = pd.read_csv(files["golub"], index_col="sample")
        y, X = frame.pop("label"), frame.clip(100, 16_000)
        X = np.log10(X.loc[:, (X.max() > 5 * X.min()) & (X.max() - X.min() > 500)])
        problems["Golub"] = "gaussian", SelectKBest(k=50).fit_transform(scale(X, axis=1), y), y
    BayesianKernelClassifier().fit([[0], [1], [2]], [0, 1, 1])
    for name, (kernel, X, y) in problems.items():
        for shrinkage in ("single", "multiple"):
            model = BayesianKernelClassifier(shrinkage=shrinkage, kernel=kernel, random_state=0)
            cost = call(model.fit, X, y)
            line(
                f"{name}, {shrinkage}",
                cost,
                note=f"{model.ess_ / cost.seconds:.0f} effective samples a second",
            )


def large(files: Files) -> None:
    """`gram` on 60,000 generated pairs: a matrix of 14 GB."""
    [parsed] = pipeline.parse(generate(five(files).inputs, 60_000, Path("large.xml")))
    against = {"writing such a file": call(peers.write_ones, Path("ones"), parsed.pairs)}
    Path("ones").unlink()
    for kernel in CORE:
        line(kernel, fresh_gram("large", kernel), against)
        pipeline.remove_from_cache(kernels=kernel)


def both(
    work: str, command: str, function: Callable[[], object], reset: Callable[[], object] = list
) -> None:
    """The command, then the Python call in this process, where all is imported already."""
    cost = verb(*shlex.split(command))
    reset()
    line(work, cost, note=f"Python call: {call(function).seconds:.3g} s")


def three_sizes(files: Files) -> dict[str, list[Path]]:
    real = five(files)
    tenfold = generate(real.inputs, 10 * len(real), Path("tenfold.xml"))
    return {"small": [files["lll"]], "all": [files[n] for n in PUBLISHED], "tenfold": [tenfold]}


def streams(files: Files) -> None:
    """`parse`, and `predict` (fast): on LLL, all five corpora, and ten times their pairs."""
    pipeline.parse(files["lll"])
    pipeline.train("lll", out="model")
    pipeline.predict("model", files["lll"], out="out.tsv")  # compiles it
    for name, paths in three_sizes(files).items():
        sources, parsing = shlex.join(map(str, paths)), partial(pipeline.parse, paths, name=name)
        both(
            f"{name}: `parse`",
            f"parse {sources} --name {name}",
            parsing,
            partial(pipeline.remove_from_cache, name),
        )
        inputs = pipeline.load(name).inputs
        work = f"{name}: `predict`, {len(inputs):,} pairs, {len(inputs.columns.word):,} words"
        both(
            work,
            f"predict model {sources} --out out.tsv",
            partial(pipeline.predict, "model", paths, out="out.tsv"),
        )


def one_size(name: str, square: bool) -> None:
    dataset, against = pipeline.load(name), name if square else "lll"
    forget = partial(pipeline.remove_from_cache, name)
    for kernel in KERNELS if square else KERNELS[:-1]:
        pipeline.gram("lll", kernel)  # compiles it
        clear = partial(forget, kernels=kernel)
        command = f"gram {name} --kernel {kernel} --against {against}"
        both(
            f"{name}: `gram` {kernel}",
            command,
            partial(pipeline.gram, name, kernel, against=against),
            clear,
        )
        if kernel not in CORE:
            clear()
    pair = dataset.rows.ids[-1]
    both(f"{name}: `show`", f"show {name} {pair}", partial(pipeline.show, name, pair))
    exporting = partial(pipeline.export, name, "st", format="features", out="out")
    both(f"{name}: `export`", f"export {name} --kernel st --format features --out out", exporting)
    both(f"{name}: `cache verify`", f"cache verify {name}", partial(pipeline.verify_cache, name))
    for method in METHODS if square else ():
        kernels = CORE if "mkl" in method else CORE[:1]
        options = " ".join([*(f"--kernel {kernel}" for kernel in kernels), f"--method {method}"])
        if method == METHODS[0]:
            both(
                f"{name}: `evaluate` {method}",
                f"evaluate {name} {options}",
                partial(pipeline.evaluate, name, kernels, method),
            )
        training = partial(pipeline.train, name, kernels, method, out="out.model")
        both(f"{name}: `train` {method}", f"train {name} {options} --out out.model", training)
    forget()


def sizes(files: Files) -> None:
    """Every other verb, kernel and learner at those three sizes.

    A square matrix of the largest would take 117 GB, so its kernels are against LLL and no learner
    runs on it. Nor does apg, whose features would not fit in memory.
    """
    pipeline.parse(files["lll"])
    for name, paths in three_sizes(files).items():
        pipeline.parse(paths, name=name)
        one_size(name, square=name != "tenfold")
    if "golub" in files:
        command = f"table {shlex.quote(str(files['golub']))} --label label --id sample --name golub"
        reading = partial(pipeline.table, files["golub"], "label", id="sample", name="golub")
        both("Golub: `table`", command, reading, partial(pipeline.remove_from_cache, "golub"))


SECTIONS = {
    s.__name__: s
    for s in (gram, product, maximum, parse, start, evaluate, bayes, large, streams, sizes)
}


def run(name: str, files: Files) -> None:
    heading(str(SECTIONS[name].__doc__).partition("\n")[0])
    SECTIONS[name](files)
