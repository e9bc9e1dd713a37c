"""Set up .venv with nothing but Python, then run the demonstration or the tests.

python scripts/run.py demo
python scripts/run.py test [PYTEST ARGUMENTS]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SAMPLE = ROOT / "pipeline" / "corpus" / "sample.xml"


def python(*arguments: object) -> None:
    status = subprocess.call([PYTHON, *map(str, arguments)], cwd=ROOT)
    if status:
        sys.exit(status)


def install(target: str) -> None:
    """Skip pip if this target was installed from the same pyproject.toml."""
    digest = hashlib.sha256(target.encode() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{digest[:16]}"
    if not stamp.exists():
        print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
        if not PYTHON.exists():
            venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        python("-m", "pip", "install", "--quiet", "--editable", target)
        stamp.touch()


def main(command: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ppi-kernels needs Python 3.11 or later.")
    if command == "demo":
        install(".")
        python("-m", "pipeline", "parse", SAMPLE)
        kernels = ("--kernel=sl", "--kernel=st", "--kernel=kbsps")
        python("-m", "pipeline", "gram", "sample@builtin", *kernels)
        python(ROOT / "scripts" / "demo.py")
    elif command == "test":
        install(".[dev]")
        python("-m", "pytest", "--numprocesses=2", "--dist=worksteal", *arguments)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
