"""Each test really causes its fault, in a process of its own where the fault would end it."""

import gzip
import multiprocessing
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from support import COMMAND, corpus_xml, in_mount_namespace, snapshot, write

import pipeline
from pipeline.corpus.sources import SAMPLE
from pipeline.data import filling
from pipeline.errors import ResourceError
from pipeline.parsing.builtin import BuiltinParser
from pipeline.runtime.outputs import whole_file

resource = pytest.importorskip("resource")
ANALYSED = Path(__file__).with_name("stored") / "format-1" / "corpus.xml"


def start(work):
    """Fork, so that the child need not import everything and load machine code again."""

    def on_one_core():
        with pipeline.jobs(1):
            work()

    process = multiprocessing.get_context("fork").Process(target=on_one_core)
    process.start()
    return process


def exit_code(work):
    process = start(work)
    process.join(120)
    return process.exitcode


def die_at_step(step, cache):
    """Have this process killed just before its n-th change to the cache."""
    changes = []

    def hook(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        moves = event in ("os.mkdir", "os.rename", "os.remove", "shutil.rmtree")
        is_idle = event == "os.mkdir" and os.path.isdir(arguments[0])
        if (writes or moves) and not is_idle and str(arguments[0]).startswith(str(cache)):
            changes.append(event)
            if len(changes) > step:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


@pytest.mark.parametrize("verb", ["parse", "gram"])
def test_a_kill_at_any_step_loses_and_corrupts_nothing(verb, cache):
    def work():
        if verb == "parse":
            pipeline.parse(ANALYSED, parser="corpus", name="new")
        else:
            pipeline.gram("corpus", "st")

    pipeline.parse(ANALYSED, parser="corpus")
    pipeline.gram(kernels="sl")
    shutil.copytree(cache, "before")
    work()
    expected = snapshot(cache)
    for step in range(100):
        shutil.rmtree(cache)
        shutil.copytree("before", cache)
        code = exit_code(lambda step=step: (die_at_step(step, cache), work()))
        if code == 0:
            break
        assert code == -signal.SIGKILL
        assert snapshot("before").items() <= snapshot(cache).items()
        assert "damaged" not in {stored.state for stored in pipeline.verify_cache()}
        work()
        assert snapshot(cache) == expected
    assert 8 < step < 99


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


@pytest.mark.parametrize("fault", [signal.SIGXFSZ, MemoryError, ResourceError, KeyboardInterrupt])
def test_an_interrupted_gram_resumes(sample, cache, monkeypatch, fault):
    monkeypatch.setattr("pipeline.kernels.kernel.BLOCK_VALUES", 1)
    [whole] = pipeline.gram("sample", "sl")
    expected, size = snapshot(cache), whole.matrix.stat().st_size
    pipeline.remove_from_cache(kernels="sl")
    firsts = []

    def rows_from(job, first):
        firsts.append(first)
        for block in filling.rows_from(job, first):
            yield block
            if first == 0 and fault != signal.SIGXFSZ:
                raise fault

    def die_in_mid_write():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        limited(resource.RLIMIT_CORE, 0)()
        limited(resource.RLIMIT_FSIZE, size // 2)()
        pipeline.gram("sample", "sl")

    monkeypatch.setattr("pipeline.data.grams.rows_from", rows_from)
    if fault == signal.SIGXFSZ:
        assert exit_code(die_in_mid_write) == -signal.SIGXFSZ
    else:
        with pytest.raises(fault):
            pipeline.gram("sample", "sl")
    assert sorted(stored.state for stored in pipeline.list_cache()) == ["ok", "ok", "unfinished"]
    pipeline.gram("sample", "sl")
    assert firsts[-1] == 64
    assert snapshot(cache) == expected


def test_a_killed_parse_resumes_with_the_same_bytes(cache, monkeypatch):
    monkeypatch.setattr("pipeline.data.chunks.CHUNK_CHARACTERS", 2500)
    chunks, parse, test_process = [], BuiltinParser.parse, os.getpid()

    def parse_or_die(parser, chunk):
        chunks.append(chunk)
        if len(chunks) == 3 and os.getpid() != test_process:
            os.kill(os.getpid(), signal.SIGKILL)
        return parse(parser, chunk)

    monkeypatch.setattr(BuiltinParser, "parse", parse_or_die)
    with pipeline.jobs(1):
        pipeline.parse(SAMPLE, cache="fresh")
        every_chunk = chunks.copy()
        chunks.clear()
        assert exit_code(lambda: pipeline.parse(SAMPLE)) == -signal.SIGKILL
        pipeline.parse(SAMPLE)
    assert chunks == every_chunk[2:]
    assert snapshot(cache) == snapshot("fresh")


def test_four_processes_share_one_cache(cache):
    def work(folder=None):
        pipeline.parse(cache=folder)
        pipeline.gram(kernels="st", cache=folder)

    work("alone")
    processes = [start(work) for _ in range(4)]
    for process in processes:
        process.join(120)
    assert [process.exitcode for process in processes] == [0] * 4
    assert snapshot(cache) == snapshot("alone")


def test_a_killed_writers_draft_goes_with_the_next_write():
    def die_while_writing():
        with whole_file(Path("out/first.tsv")) as draft:
            draft.write_text("half")
            os.kill(os.getpid(), signal.SIGKILL)

    write("out/first.tsv", "old")
    assert exit_code(die_while_writing) == -signal.SIGKILL
    assert len(snapshot("out")) > 1
    with whole_file(Path("out/second.tsv")) as live, whole_file(Path("out/third.tsv")) as draft:
        live.write_text("2")
        draft.write_text("3")
    assert snapshot("out") == {"first.tsv": b"old", "second.tsv": b"2", "third.tsv": b"3"}


@pytest.mark.parametrize("verb", ["gram", "parse"])
def test_a_failed_write_leaves_the_cache_as_it_was(sample, cache, verb):
    def work():
        limited(resource.RLIMIT_FSIZE, 20_000)()
        with pytest.raises(OSError, match="too large"):
            if verb == "gram":
                pipeline.gram("sample", "st:decay=0.5")
            else:
                pipeline.parse(SAMPLE, name="again")

    pipeline.gram("sample", "st")
    before = snapshot(cache)
    assert exit_code(work) == 0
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


@pytest.mark.skipif(sys.platform != "linux", reason="it reads its size from /proc")
@pytest.mark.parametrize("kind", HOSTILE)
def test_limits_hold_under_a_cap_on_memory_and_time(kind, cache):
    make, message = HOSTILE[kind]

    def parse_under_a_cap():
        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        limited(resource.RLIMIT_DATA, data_pages * resource.getpagesize() + 2**30)()
        limited(resource.RLIMIT_CPU, 20)()
        with pytest.raises(pipeline.InputError, match=message) as refusal:
            pipeline.parse("c.xml", strict=True)
        assert "the secret" not in str(refusal.value)

    write("private.txt", "the secret")
    write("c.xml", make())
    assert exit_code(parse_under_a_cap) == 0
    assert not snapshot(cache)
