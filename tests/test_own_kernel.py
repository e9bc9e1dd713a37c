"""Kernels that users write: the manual's page, the digest of their code, and their mistakes."""

import json
import os
import pickle
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import msgspec
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from support import corpus_xml, run, write
from typer.testing import CliRunner

import pipeline
from pipeline import InputError, InputWarning, feature_kernel
from pipeline.cli import app
from pipeline.corpus.sources import SAMPLE
from pipeline.kernels import KERNELS, read_kernel, restore_kernel
from pipeline.kernels.encoder import REFERENCE
from pipeline.kernels.pair import pairs_of
from pipeline.parsing.parses import Parses

PAGE = (Path(__file__).parents[1] / "docs" / "own-kernel.md").read_text()
PARSES = Parses.load(REFERENCE)

CODE = """
import functools, math, re
import numpy as np
import pipeline

STOP = {"the", "of", "and", "a"}
LENGTHS = {word: len(word) for word in STOP}
RULES = {"ind": "binding", "n": "other"}
VECTOR = np.arange(3.0)
WORD = re.compile("[a-z]+")
seen = {}
calls = 0

class Scale:
    def __init__(self, factor):
        self.factor = factor
    def __call__(self, value):
        return self.factor * value

scale = Scale(2)

@pipeline.feature_kernel
def mine(pair, least=1):
    global calls
    calls += 1
    for word in pair.words:
        if word not in seen:
            seen[word] = len(seen)
    words = [w for w in pair.words if w not in STOP and w not in {"x", "y"} and WORD.match(w)]
    return {kind(w): scale(weight(w)) for w in words if LENGTHS.get(w, 9) > least}

@functools.cache
def weight(word):
    return math.sqrt(len(word)) + np.sum(VECTOR)

def kind(word):
    return next((name for part, name in RULES.items() if part in word), word)
"""


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(KERNELS, "added", {})


def examples(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def defined(code):
    variables = {}
    exec(code, variables)
    return variables


def cosines(vectors):
    vectors = np.array(vectors, float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-300)
    return vectors @ vectors.T


def test_the_manuals_python_equals_literal_computations():
    variables = defined("\n".join(examples("python")))
    inputs = pipeline.load("sample").inputs
    words, gaps, tags = [], [], []
    for parse in map(inputs.sentence, range(len(inputs.columns.token_starts) - 1)):
        for a, b in parse.pairs:
            last, first = max(parse.mentions[a]), min(parse.mentions[b])
            words.append(set(parse.words[last + 1 : first]))
            gaps.append(first - last)
    for pair in pairs_of(inputs):
        on_path = [pair.tags[token] for token in pair.path]
        tags.append([sum(t.startswith(c) for t in on_path) for c in ("NN", "VB", "IN", "JJ")])
    vocabulary = set().union(*words)
    expected = {
        "between": cosines([[word in row for word in vocabulary] for row in words]),
        "path_tags": cosines(tags),
        "gap:gamma=0.5": [[np.exp(-0.5 * (x - y) ** 2) for y in gaps] for x in gaps],
    }
    for spec, matrix in expected.items():
        [gram] = pipeline.gram("sample", spec)
        assert gram.cached
        np.testing.assert_allclose(gram.load(), matrix, atol=1e-6)

    kernels = [variables["between"], variables["path_tags"], variables["Gap"](gamma=0.5)]
    pipeline.parse(write("new.xml", corpus_xml("[A] binds to [B] but not to [C].")))
    [evaluated] = pipeline.evaluate("sample", kernels, "rbmkl:C=1", test="new")
    pipeline.train("sample", kernels, "rbmkl:C=1", out="model")
    pipeline.predict("model", "new.xml", out="o.tsv")
    np.testing.assert_allclose(pd.read_csv("o.tsv", sep="\t").score, evaluated.scores, atol=1e-4)


def test_the_manuals_commands_and_a_model_in_a_fresh_process(sample):
    write("mine.py", examples("python")[0].partition("pipeline.parse()")[0])
    for line in examples("sh")[0].splitlines():
        result = CliRunner().invoke(app, shlex.split(line)[1:])
        assert result.exit_code == 0, result.output
    pipeline.predict("mine.model", SAMPLE, out="here.tsv")
    done = run("predict", "mine.model", SAMPLE, "--out", "fresh.tsv", "--code", "mine.py")
    assert done.returncode == 0, done.stderr
    assert Path("fresh.tsv").read_text() == Path("here.tsv").read_text()

    pipeline.load_code(write("mine.py", Path("mine.py").read_text().replace("1.0", "2.0")))
    with pytest.raises(InputError, match=r"'between' has changed .* --code"):
        pipeline.load_model("mine.model")
    KERNELS.added.clear()
    with pytest.raises(InputError, match=r"needs the kernel 'between'. .* --code"):
        pipeline.load_model("mine.model")


def test_a_pairs_path_is_a_shortest_one_and_its_lists_are_its_own():
    for pair in pairs_of(PARSES):
        graph = pair.graph.to_undirected()
        assert pair.path[0] in pair.first and pair.path[-1] in pair.second
        assert pair.path == min(nx.all_shortest_paths(graph, pair.path[0], pair.path[-1]))
        assert pair.tree.leaves() == pair.words
        pair.words.clear()


def test_the_digest_is_the_same_wherever_the_code_stands():
    variables = defined(CODE)
    digest = read_kernel("mine").code
    read_kernel("mine").matrix(PARSES)
    assert variables["seen"] and variables["calls"]
    assert read_kernel("mine").code == digest, "after it has run"

    cells = {"__name__": "__main__"}
    for number, cell in enumerate(CODE.split("\n\n")):
        exec(compile(cell, f"<cell {number}>", "exec"), cells)
    assert read_kernel("mine").code == digest, "in cells"

    commented = CODE.replace(
        "    global calls", '    """Words."""\n\n    # Count.\n    global calls'
    )
    pipeline.load_code(write("mine.py", commented))
    assert read_kernel("mine").code == digest, "in a file, with comments"

    script = CODE + "print(mine.kernel().code)"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip()
        == digest
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("> least", ">= least"),
        ("least=1", "least=2"),
        ('"x", "y"', '"x", "z"'),
        ('"and", "a"', '"and"'),
        ("len(word) for", "1 for"),
        ('"ind": "binding", "n": "other"', '"n": "other", "ind": "binding"'),
        ("arange(3.0)", "arange(1.0, 4.0)"),
        ("[a-z]+", "[a-y]+"),
        ("math.sqrt", "math.log"),
        ("import numpy as np", "import numpy as np; import cmath as math"),
        ("Scale(2)", "Scale(3)"),
        ("factor * value", "factor + value"),
        ("part in word", "part == word"),
        ("seen = {}", "seen = {'the': 5}"),
        ("feature_kernel", "feature_kernel(revision=2)"),
    ],
)
def test_any_edit_changes_the_identity(old, new):
    before = read_kernel(defined(CODE)["mine"]).identity
    assert read_kernel(defined(CODE.replace(old, new))["mine"]).identity != before


def test_a_constant_that_changes_after_the_definition_makes_a_new_entry(sample):
    variables = defined(CODE)
    [first] = pipeline.gram("sample", "mine")
    assert pipeline.gram("sample", variables["mine"])[0].cached
    variables["STOP"].add("binds")
    [second] = pipeline.gram("sample", "mine")
    assert not second.cached and not np.allclose(first.load(), second.load())


def test_an_ignored_variable_is_no_part_of_the_digest():
    code = CODE.replace("feature_kernel", "feature_kernel(ignore='scale')")
    before = read_kernel(defined(code)["mine"]).code
    assert read_kernel(defined(code.replace("Scale(2)", "Scale(3)"))["mine"]).code == before


@pytest.mark.parametrize("where", ["import helpers\n{}", "{}    import helpers\n"])
def test_the_digest_covers_the_users_other_modules(where, monkeypatch):
    monkeypatch.syspath_prepend(
        write("lib/helpers.py", "N = 1\ndef f(): return N").parent.resolve()
    )
    head = "import pipeline\n@pipeline.feature_kernel\ndef mine(pair):\n"
    defined(where.format(head) + "    return [helpers.f()]")
    before = read_kernel("mine").code
    sys.modules["helpers"].N = 2
    assert read_kernel("mine").code != before
    del sys.modules["helpers"]


def test_a_kernel_from_a_notebook_reaches_a_fresh_process():
    defined(CODE)
    defined(
        "from __future__ import annotations\nimport numpy as np, pipeline\n"
        + examples("python")[2].partition("pipeline.gram")[0]
    )
    kernels = [read_kernel("mine"), read_kernel("gap:gamma=0.3")]
    expected = [float(kernel.matrix(PARSES).sum()) for kernel in kernels]
    write("sent", pickle.dumps((kernels, PARSES)))
    script = """
import json, pickle
from pipeline.kernels import restore_kernel
kernels, parses = pickle.load(open("sent", "rb"))
print(json.dumps([float(restore_kernel(k.record(), {}).matrix(parses).sum()) for k in kernels]))
"""
    assert json.loads(subprocess.check_output([sys.executable, "-c", script])) == expected


def test_a_kernel_runs_on_a_cluster(sample):
    pytest.importorskip("distributed")
    mine = defined(CODE)["mine"]
    with pipeline.jobs(1), pipeline.scheduler("local"):
        [gram] = pipeline.gram("sample", mine)
    assert not mine.__globals__["calls"]
    np.testing.assert_array_equal(gram.load(), read_kernel(mine).matrix(sample.inputs))


def test_what_cannot_be_sent_to_a_worker_is_explained():
    defined(CODE.replace("Scale(2)", "Scale(__import__('threading').Lock())"))
    with pytest.raises(InputError, match="cannot be sent to a worker"):
        pickle.dumps(read_kernel("mine"))


def test_another_python_cannot_check_the_code_and_says_so():
    record = read_kernel(defined(CODE)["mine"]).record()
    with pytest.warns(InputWarning, match="trained under Python 3.0"):
        assert restore_kernel(msgspec.structs.replace(record, code="3.0-ab"), {}).name == "mine"


def test_an_entry_point_adds_kernels_and_a_broken_one_only_warns(monkeypatch):
    write("site/plugin_of_mine.py", CODE)
    write("site/plugin-1.dist-info/METADATA", "Name: plugin\nVersion: 1\n")
    entry_points = "[ppi_kernels.kernels]\nbroken = no_such_module\nmine = plugin_of_mine\n"
    write("site/plugin-1.dist-info/entry_points.txt", entry_points)
    monkeypatch.syspath_prepend(Path("site").resolve())
    monkeypatch.setattr(KERNELS, "plugins_loaded", False)
    with pytest.warns(InputWarning, match="no_such_module cannot be loaded"):
        assert read_kernel("mine").explain(PARSES, 0)["binding"] > 0


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("{'a': float('nan')}", "has the value nan for the feature 'a'"),
        ("{'a': 10**400}", "has the value 1000"),
        ("{'a': '1'}", "has the value '1'"),
        ("{frozenset('ab'): 1}", "has the feature frozenset"),
        ("None", "gives None. Return a dict"),
        ("['a', 'b']", r"gives \['a', 'b'\]"),
        ("[[1], [1, 2]]", "gives a list that is no vector"),
        ("[[1, 2]]", r"gives numbers in the shape \(1, 2\)"),
        ("[1, float('inf')]", "has the value inf at index 1"),
        ("[1, 2, 3]", "gives a vector of length 3, but an earlier pair a vector of length 2"),
        ("{}", "gives a dict, but an earlier pair a vector"),
        ("pair.word", "raises AttributeError at <string>:1: .* 'word'"),
    ],
)
def test_a_bad_result_names_the_pair(result, message):
    pipeline.parse(write("c.xml", corpus_xml("[A] binds [B].", "[A] lacks [B].")))
    function = eval(f"lambda pair: {result} if 'lacks' in pair.words else [1, 2]")
    pair = re.escape(pipeline.load("c").rows.ids[1])
    with pytest.raises(InputError, match=f"Under bad, pair '{pair}' of c {message}"):
        pipeline.gram("c", feature_kernel(name="bad")(function))


def test_features_that_print_alike_stay_apart():
    features = {"1": 1, 1: 2, "<1>": 3, ("a", np.int64(1)): 4, "zero": 0}
    kernel = read_kernel(feature_kernel(name="alike", normalize=False)(lambda pair: features))
    assert kernel.explain(PARSES, 0) == {"1": 1, "<1>": 2, "<'<1>'>": 3, "<('a', 1)>": 4}
    assert kernel.matrix(PARSES)[0, 0] == 30


def test_mistakes_in_a_definition_name_the_remedy():
    with pytest.raises(InputError, match="name of a built-in kernel"):
        feature_kernel(name="SL")(lambda pair: {})
    with pytest.raises(InputError, match="cannot be named '<lambda>'"):
        feature_kernel(lambda pair: {})
    with pytest.raises(InputError, match=r"mine\.py:2: ZeroDivisionError"):
        pipeline.load_code(write("mine.py", "\n1 / 0"))
    with pytest.raises(InputError, match="is not a file"):
        pipeline.load_code("absent.py")

    class Nameless(KERNELS["sl"]):
        pass

    class Hidden(pipeline.Kernel):
        name = "hidden"

        def __init__(self, gamma=1):
            self.gamma = gamma

    @dataclass(frozen=True, kw_only=True)
    class Listed(pipeline.Kernel):
        name = "listed"
        sizes: tuple = ()

    for kernel, message in (
        (Nameless(), "needs its own name"),
        (Hidden(2), "Hidden.gamma is not a field"),
        (Listed(), "Use bool, int, float, str or a Literal"),
    ):
        with pytest.raises(InputError, match=message):
            read_kernel(kernel)


def test_bad_values_of_a_class_are_refused(sample):
    @dataclass(frozen=True, kw_only=True)
    class Wrong(pipeline.Kernel):
        name = "wrong"
        shaped: bool = True

        def between(self, rows, columns):
            return np.full((len(rows), len(columns)), np.nan) if self.shaped else 1.0

    with pytest.raises(InputError, match=f"pair '{sample.rows.ids[0]}' of sample has a value"):
        pipeline.gram("sample", "wrong")
    with pytest.raises(InputError, match="must give numbers in the shape"):
        pipeline.gram("sample", Wrong(shaped=False))
