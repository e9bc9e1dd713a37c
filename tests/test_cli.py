import numpy as np
import pytest
from support import corpus_xml, run, run_json, snapshot, write
from test_parsing import ANALYSES

import pipeline


def test_bare_parse_and_gram_use_the_sample(monkeypatch, cache):
    monkeypatch.delenv("PIPELINE_CACHE")
    [parsed] = run_json("parse")
    assert (parsed["name"], parsed["documents"], parsed["skipped"]) == ("sample", 30, {})
    [made] = run_json("gram", "--kernel", "kbsps")
    assert made["matrix"].startswith(str(cache))
    assert np.load(made["matrix"]).shape == (parsed["pairs"],) * 2
    assert f"sample kbsps (cached): {made['matrix']}" in run("gram", "--kernel", "kbsps").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("parse good.xml bad.xml", "bad.xml:3: cannot be read as XML"),
        ("parse absent.xml", "absent.xml does not exist"),
        ("parse good.xml --parser berkeley", "no parser named 'berkeley'"),
        ("parse good.xml --offsets both", "inclusive or exclusive"),
        ("parse good.xml --parser corpus", "has no tokens"),
        ("parse good.xml --cache good.xml", "is a file"),
        ("gram flat --kernel sl --kernel tree", "no kernel named 'tree'"),
        ("gram flat --kernel sl:size=1", "no parameter 'size'"),
        ("gram flat --kernel sl --kernel st", "st needs trees, and flat@corpus-two has none"),
        ("gram absent --kernel sl", "'absent' is not in"),
        ("gram flat", "No kernel was named"),
    ],
)
def test_bad_input_gets_a_clear_error_and_changes_nothing(arguments, message, cache):
    write("good.xml", corpus_xml("[A] binds [B]."))
    write("bad.xml", "<corpus>\n<document>\n</corpus>")
    pipeline.parse(
        write("flat.xml", corpus_xml("[Bcr]-[Abl] (", inside=ANALYSES)), parser="corpus:two"
    )
    before = snapshot(cache)
    done = run(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert snapshot(cache) == before


def test_parses_of_one_corpus_coexist():
    path = write("c.xml", corpus_xml("[Bcr]-[Abl] (", inside=ANALYSES))
    assert [pipeline.parse(path, parser=p)[0].name for p in ("builtin", "corpus")] == [
        "c",
        "c@corpus",
    ]
    with pytest.raises(pipeline.InputError, match="Choose from: c@builtin, c@corpus"):
        pipeline.gram("c", "sl")
    with pytest.raises(pipeline.InputError, match="different parsers"):
        pipeline.gram("c@builtin", "sl", against="c@corpus")
    assert [made.name for made in pipeline.gram(kernels="sl")] == ["c@builtin", "c@corpus"]


def test_the_version_and_the_listings():
    assert run("--version").stdout == f"ppi-kernels {pipeline.__version__}\n"
    kernels = {entry["name"]: entry for entry in run_json("kernels")}
    assert any(line.startswith("q_max=2") for line in kernels["kbsps"]["parameters"])
    assert "rule=mean" in run("methods").stdout
