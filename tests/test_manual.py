"""The manual's examples, run as they stand."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import read, write

from pipeline.evaluation.presets import PRESETS
from pipeline.kernels import KERNELS

ROOT = Path(__file__).parent.parent


def blocks(page, heading):
    section = (ROOT / "docs" / page).read_text().split(f"# {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^```(\w+)\n(.*?)^```", section, re.MULTILINE | re.DOTALL)


def follow(page, heading):
    """Run a section's examples, and return the variables that they leave."""
    variables, path = {}, f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, code in blocks(page, heading):
        if language == "python":
            exec(code, variables)
        else:
            subprocess.run(["sh", "-ec", code], check=True, env={**os.environ, "PATH": path})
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


def test_the_manual_names_every_parameter_and_preset():
    kernels, learning = (
        (ROOT / "docs" / page).read_text() for page in ("kernels.md", "learning.md")
    )
    for kernel in KERNELS.values():
        assert all(f"`{word}" in kernels for word in (kernel.name, *kernel.fields()))
    for preset in PRESETS.values():
        assert all(f"`{spec}`" in learning for spec in (*preset.kernels, *preset.methods))
