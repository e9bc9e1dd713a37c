"""Installed outside the checkout. The libraries are this environment's."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import in_mount_namespace, snapshot, write

ROOT = Path(__file__).parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]
USE = (
    f"{sys.executable} -c 'import pipeline; print(pipeline.__file__)' && "
    f"{sys.executable} -m pipeline parse && {sys.executable} -m pipeline gram --kernel st"
)
TWICE = """
import json, sys
import pipeline
from pipeline.runtime.jit import compiled

@compiled
def twice(number):
    return 2 * number

print(pipeline.__file__, *(twice(json.loads(text)) for text in sys.argv[1:]))
"""


def install(source):
    """From a copy of the project, as a wheel or as a git repository."""
    shutil.copytree(
        ROOT / "pipeline", "project/pipeline", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, "project")
    if source == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "./project"], check=True)
        [target] = Path().glob("*.whl")
    else:
        if not shutil.which("git"):
            pytest.skip("git is not installed")
        commit = "git -c user.name=test -c user.email=test@example.org commit -qm test"
        subprocess.run(
            f"git init -q && git add . && {commit}", shell=True, cwd="project", check=True
        )
        target = "git+" + Path("project").absolute().as_uri()
    subprocess.run([*PIP, "install", *OFFLINE, "--target=site", target], check=True)
    return {**os.environ, "PYTHONPATH": str(Path("site").absolute())}


def assert_works(done):
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(Path("site/pipeline").absolute()))
    assert Path(done.stdout.rpartition("sample st: ")[2].strip()).is_file()
    assert "Compiling" in done.stderr


@pytest.mark.skipif(not os.environ.get("CI"), reason="it compiles afresh, so it waits for CI=true")
def test_from_a_git_url():
    assert_works(
        subprocess.run(USE, shell=True, env=install("git"), capture_output=True, text=True)
    )


def test_from_a_wheel_with_the_install_and_the_home_folder_read_only():
    environment = {**install("wheel"), "HOME": str(Path("home").absolute())}
    for variable in ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        environment.pop(variable, None)
    assert snapshot("project/pipeline").items() <= snapshot("site/pipeline").items()
    write("twice.py", TWICE)
    seal = "mkdir home; for d in site home; do mount --bind -o ro $d $d && ! touch $d/x || exit 9; done"
    done = in_mount_namespace(f"{seal}; {sys.executable} twice.py 21", env=environment)
    assert done.stdout.split() == [str(Path("site/pipeline/__init__.py").absolute()), "42"]
    assert "set NUMBA_CACHE_DIR" in done.stderr


def test_processes_that_compile_at_once_leave_code_that_loads_without_the_compiler():
    def start(*numbers):
        command = [sys.executable, "-X", "importtime", "twice.py", *numbers]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env={**os.environ, "NUMBA_CACHE_DIR": "code"}, **pipes)

    write("twice.py", TWICE)
    for process in [start("21"), start("0.25")]:
        assert "Later runs reuse" in process.communicate()[1]
    output, log = start("21", "0.25").communicate()
    assert output.split()[1:] == ["42", "0.5"]
    assert "Compiling" not in log
    assert "scipy.linalg" not in log
