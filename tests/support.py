"""Small corpora written inline, and the command line as a user runs it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
from threadpoolctl import threadpool_info

from pipeline.corpus.options import reading_options
from pipeline.corpus.reader import read_candidates
from pipeline.corpus.tally import Tally

COMMAND = [sys.executable, "-m", "pipeline"]


def unmark(marked):
    """ "[A] binds [B]" gives its text and the spans of its mentions, which may nest."""
    text, spans, unclosed = "", [], []
    for character in marked:
        if character == "[":
            unclosed.append(len(spans))
            spans.append([len(text), None])
        elif character == "]":
            spans[unclosed.pop()][1] = len(text)
        else:
            text += character
    return text, spans


def sentence_xml(name, marked, inclusive=True, inside=None):
    """Unless `inside` says otherwise, the first two mentions interact."""
    text, spans = unmark(marked)
    lines = [f'<sentence id="{name}" text={quoteattr(text)}>']
    lines += [
        f'<entity id="{name}.e{n}" charOffset="{a}-{b - inclusive}" text={quoteattr(text[a:b])}/>'
        for n, (a, b) in enumerate(spans)
    ]
    if inside is None:
        inside = f'<interaction id="{name}.i0" e1="{name}.e0" e2="{name}.e1"/>'
    return "\n".join([*lines, inside, "</sentence>"])


def corpus_xml(*marked, **options):
    """One document a sentence."""
    documents = [
        f'<document id="d{n}">\n{sentence_xml(f"d{n}.s0", text, **options)}\n</document>'
        for n, text in enumerate(marked)
    ]
    return "\n".join(["<corpus>", *documents, "</corpus>\n"])


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def candidates(*sources, **options):
    """Each document's candidates, and the tally."""
    tally = Tally()
    return list(read_candidates(sources, reading_options(**options), tally)), tally


def read(*sources, **options):
    """The sentences that have a pair, and the tally."""
    documents, tally = candidates(*sources, **options)
    return [sentence for document in documents for sentence in document.sentences], tally


def run(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def run_json(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def blas_threads():
    """The thread counts of the loaded BLAS libraries, less CVXPY's, which has no threads."""
    pools = [pool for pool in threadpool_info() if pool.get("threading_layer") != "disabled"]
    return {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"}


def snapshot(folder):
    """Every file's bytes and every folder's name."""
    paths = sorted(Path(folder).rglob("*"))
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in paths}


def in_mount_namespace(script, **options):
    """Run a shell script whose mounts no other process sees."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("this system gives no private mount namespace")
    return subprocess.run([*unshare, "sh", "-c", script], capture_output=True, text=True, **options)
