"""The manual's examples, run as they stand."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import read, write

import pipeline
import pipeline.learn
from pipeline.evaluation.presets import PRESETS
from pipeline.kernels import BUILT_IN
from pipeline.learn.methods import METHODS
from pipeline.specs import write_value

ROOT = Path(__file__).parent.parent


def blocks(page, heading):
    section = (ROOT / "docs" / page).read_text().split(f"# {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^```(\w+)\n(.*?)^```", section, re.MULTILINE | re.DOTALL)


def in_shell(code):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.check_output(["sh", "-ec", code], text=True, env={**os.environ, "PATH": path})


def follow(page, heading):
    """Run a section's examples, and return the variables that they leave."""
    variables = {}
    for language, code in blocks(page, heading):
        if language == "python":
            exec(code, variables)
        else:
            in_shell(code)
    return variables


def test_python_api():
    variables = follow("commands.md", "Python")
    assert len(variables["matrix"]) == len(variables["labels"])
    assert variables["tree"].leaves() == variables["parse"].words
    follow("commands.md", "Looking at a pair")
    assert Path("pair.png").exists()
    assert follow("learning.md", "In scikit-learn")["weights"].sum() == pytest.approx(1)


def test_the_xml_example():
    [(_, xml)] = blocks("corpora.md", "Formats")
    assert read(write("c.xml", xml))[1].positives == 1


def test_scikit_learn_on_aimed(published, monkeypatch):
    monkeypatch.setenv("PIPELINE_CACHE", str(published))
    assert follow("exports.md", "scikit-learn")["auc"].mean() >= 0.87


def test_libsvm(sample):
    if not shutil.which("svm-train"):
        pytest.skip("LIBSVM's svm-train is not installed")
    follow("exports.md", "LIBSVM")
    assert set(Path("fold1.predicted").read_text().split()) == {"1", "-1"}


def test_mklpy(sample):
    pytest.importorskip("MKLpy")
    variables = follow("exports.md", "MKLpy")
    labels, scores = variables["saved"]["labels"][variables["test"]], variables["scores"]
    assert scores[labels > 0].mean() > scores[labels < 0].mean()


def test_golub(data):
    for path in (data / "expression").iterdir():
        shutil.copyfile(path, path.name)
    results = follow("bayesian.md", "Example: Golub's leukaemia data")["results"]
    assert len(results) == 4
    assert all(errors <= 2 and rhat < 1.05 for errors, rhat, _ in results.values())


def test_the_regressor():
    variables = follow("bayesian.md", "The semiparametric kernel machine")
    assert abs(variables["effect"] - 2) < 3 * variables["error"]
    assert variables["p_value"] < 0.01


def test_the_tutorial_prints_what_it_shows():
    """Figures may differ in their last digit between processors, so only the words must match."""
    page = (ROOT / "docs" / "tutorial.md").read_text()
    printed = ""
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if language == "sh":
            printed = in_shell(code)
        else:
            words = [re.findall(r"[A-Za-z]\S*", text) for text in (code, printed)]
            remaining = iter(words[1])
            assert all(word in remaining for word in words[0]), printed


def test_searches_and_comparisons(sample):
    follow("learning.md", "Comparing two systems")
    assert "F1" in Path("difference.tex").read_text()


@pytest.mark.parametrize(
    ("specs", "pages"),
    [(BUILT_IN, ["kernels.md"]), (METHODS.values(), ["learning.md", "bayesian.md"])],
)
def test_the_manual_names_every_parameter_with_its_default(specs, pages):
    text = "".join((ROOT / "docs" / page).read_text() for page in pages)
    for spec in specs:
        assert f"`{spec.name}`" in text
        for name, field in spec.fields().items():
            default = "" if field.default in (None, "") else write_value(field.default)
            assert re.search(
                rf"`{name}={re.escape(default)}" if default else rf"`{name}[=`]", text
            ), name


def test_the_manual_names_the_presets_kernels():
    text = (ROOT / "docs" / "learning.md").read_text()
    for preset in PRESETS.values():
        assert all(f"`{spec}`" in text for spec in (*preset.kernels, *preset.typed_kernels))


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"


@pytest.mark.parametrize("module", [pipeline, pipeline.learn])
def test_every_public_name_has_a_docstring_with_an_example(module):
    for name in module.__all__:
        public = getattr(module, name)
        assert ">>>" in public.__doc__, name
        if inspect.isfunction(public):
            for parameter in inspect.signature(public).parameters:
                assert re.search(rf"^ *(\w+, )*{parameter}(, \w+)*( :|$)", public.__doc__, re.M), (
                    name,
                    parameter,
                )
