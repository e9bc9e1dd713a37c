"""Each test really causes its fault, in a process of its own."""

import gzip
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support import COMMAND, corpus_xml, in_mount_namespace, run, run_json, snapshot, write
from test_parsing import ANALYSES

import pipeline
from pipeline.corpus.sources import SAMPLE
from pipeline.kernels.engines.product import Product

resource = pytest.importorskip("resource")

# Runs the command line, and dies by SIGKILL just before the n-th change to the cache.
DIE_AT_STEP = """
import os, sys
left, cache = int(sys.argv.pop(1)), os.environ["PIPELINE_CACHE"]
def hook(event, arguments):
    global left
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    changes = event in ("os.mkdir", "os.rename", "os.remove", "shutil.rmtree")
    if (writes or changes) and str(arguments[0]).startswith(cache):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(hook)
from pipeline.cli import main
main()
"""


def many_sentences(count):
    return corpus_xml(
        *(f"[A] binds [B] in {n} cells, " + "and it stays there " * 12 + "." for n in range(count))
    )


@pytest.mark.parametrize("verb", ["parse c.xml --parser corpus", "gram c --kernel st"])
def test_a_kill_at_any_step_loses_and_corrupts_nothing(verb, cache):
    write("c.xml", corpus_xml("[Bcr]-[Abl] (", inside=ANALYSES))
    pipeline.parse("c.xml", parser="corpus", name="c" if "gram" in verb else "finished")
    pipeline.gram(kernels="sl")
    shutil.copytree(cache, "before")
    run_json(*verb.split())
    expected = snapshot(cache)
    for step in range(100):
        shutil.rmtree(cache)
        shutil.copytree("before", cache)
        done = subprocess.run([sys.executable, "-c", DIE_AT_STEP, str(step), *verb.split()])
        if done.returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL
        assert snapshot("before").items() <= snapshot(cache).items()
        assert "damaged" not in {stored.state for stored in pipeline.verify_cache()}
        if "gram" in verb:
            pipeline.gram("c", "st")
        else:
            pipeline.parse("c.xml", parser="corpus")
        assert snapshot(cache) == expected
    assert 8 < step < 99


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def test_a_gram_killed_in_mid_write_resumes(cache, monkeypatch):
    pipeline.parse(
        write("c.xml", corpus_xml(*(f"[A] binds {n} " + "[B] or " * 19 for n in range(8))))
    )
    [whole] = pipeline.gram("c", "sl")
    expected, size = snapshot(cache), whole.matrix.stat().st_size
    pipeline.remove_from_cache(kernels="sl")
    die = "import signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL); from pipeline.cli import main; main()"
    limit = limited(resource.RLIMIT_FSIZE, size // 2)
    done = subprocess.run(
        [sys.executable, "-B", "-c", die, "gram", "--kernel=sl"], preexec_fn=limit
    )
    assert done.returncode == -signal.SIGXFSZ
    assert sorted(stored.state for stored in pipeline.list_cache()) == ["ok", "unfinished"]
    firsts, fill = [], Product.__call__
    monkeypatch.setattr(Product, "__call__", lambda *a: firsts.append(a[1]) or fill(*a))
    pipeline.gram("c", "sl")
    assert 0 < min(firsts) <= len(pipeline.load("c")) // 2
    assert snapshot(cache) == expected


def test_a_long_parse_resumes_with_the_same_bytes(cache, monkeypatch):
    write("long.xml", many_sentences(2500))
    process = subprocess.Popen([*COMMAND, "parse", "long.xml", "--jobs=2"], stdout=subprocess.PIPE)
    while not list(cache.glob(".*.partial/resume/1.npz")):
        assert process.poll() is None
        time.sleep(0.002)
    process.kill()
    process.communicate(timeout=60)  # returns only when the workers have gone too
    assert cache.exists() and pipeline.cache.store.Cache().datasets() == []
    seen, parse = [], pipeline.parsing.parser.ModelParser.parse
    monkeypatch.setattr(
        "pipeline.parsing.parser.ModelParser.parse",
        lambda self, chunk: seen.extend(chunk) or parse(self, chunk),
    )
    with pipeline.jobs(1):
        pipeline.parse("long.xml")
    assert 0 < len(seen) < 2100
    run_json("parse", "long.xml", "--cache=fresh")
    assert snapshot(cache) == snapshot("fresh")


def test_four_cold_processes_share_one_cache(cache, tmp_path):
    script = (
        "import pipeline; pipeline.parse(); print(*(g.cached for g in pipeline.gram(kernels='st')))"
    )
    cold = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    processes = [subprocess.Popen([sys.executable, "-c", script], env=cold) for _ in range(4)]
    assert [process.wait(300) for process in processes] == [0] * 4
    pipeline.parse(cache="alone")
    pipeline.gram(kernels="st", cache="alone")
    assert snapshot(cache) == snapshot("alone")


def test_a_failed_write_leaves_the_cache_as_it_was(sample, cache):
    pipeline.gram("sample", "st")
    before = snapshot(cache)
    for verb in (["gram", "--kernel=st:decay=0.5"], ["parse", SAMPLE, "--name=again"]):
        done = run(*verb, preexec_fn=limited(resource.RLIMIT_FSIZE, 20_000))
        assert (done.returncode, "free disk space" in done.stderr) == (2, True)
        assert snapshot(cache) == before


def test_a_full_disk(sample, cache, tmp_path):
    (tmp_path / "small").mkdir()
    needed = sum(len(content or "") // 4096 + 1 for content in snapshot(cache).values()) * 4096
    command = " ".join(COMMAND)
    script = f"""
        mount -t tmpfs -o size={needed + 8192} none small && cp -r cache/* small || exit 9
        {command} gram --kernel sl --cache small; echo $?
        {command} parse {SAMPLE} --name again --cache small; echo $?
        diff -r cache small
    """
    done = in_mount_namespace(script)
    assert (done.returncode, done.stdout) == (0, "2\n2\n")
    assert "MB of disk space" in done.stderr
    assert "No space left on device" in done.stderr


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
HOSTILE = {
    "external entity": (
        lambda: (
            '<!DOCTYPE c [<!ENTITY x SYSTEM "private.txt">]>' + corpus_xml("[A] [B].", inside="&x;")
        ),
        "never expanded",
    ),
    "entity expansion": (
        lambda: (
            f'<!DOCTYPE c [<!ENTITY e0 "ha">{LAUGHS}]>'
            + corpus_xml("[A] [B] ?").replace("?", "&e10;")
        ),
        "never expanded",
    ),
    "gzip bomb": (
        lambda: (
            gzip.compress(b"<corpus>") + gzip.compress((b"<document/>" + b" " * 4000) * 4000) * 600
        ),
        "past the limit of 200 to 1",
    ),
    "one huge record": (
        lambda: b"<corpus>" + b"<a/>" * 2**22,
        "past the limit of 8 MiB for one record",
    ),
    "long sentence": (lambda: corpus_xml("[A] [B] " + "word " * 100_000), "limit of 10,000 tokens"),
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_limits_hold_under_a_cap_on_memory_and_time(kind, cache):
    def cap():
        limited(resource.RLIMIT_DATA, 2**30)()
        limited(resource.RLIMIT_CPU, 20)()

    make, message = HOSTILE[kind]
    write("private.txt", "the secret")
    done = run("parse", write("c.xml", make()), "--jobs=1", preexec_fn=cap)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert "the secret" not in done.stderr
    assert not snapshot(cache)
