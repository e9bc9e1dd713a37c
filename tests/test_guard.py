"""No output destroys a user's file."""

import os
from pathlib import Path

import pytest
from support import corpus_xml, snapshot, write

import pipeline
from pipeline import InputError
from pipeline.cli import app
from pipeline.data.guard import OutputGuard
from pipeline.runtime.outputs import whole_file


def save(path, text="ours"):
    with whole_file(path) as draft:
        draft.write_text(text)


@pytest.fixture
def guard():
    pipeline.parse(write("my.xml", corpus_xml("[A] binds [B].")))
    pipeline.parse(write("corpus/part/a.xml", corpus_xml("[A] binds [B].")).parents[1])
    inputs = [write("a.npy", "input"), write("in/deep/a.txt", "input").parents[1]]
    Path("in/linked.txt").symlink_to(write("elsewhere/b.txt", "input").absolute())
    Path("in/circle").symlink_to(".")
    Path("soft").symlink_to("my.xml")
    Path("hard").hardlink_to("a.npy")
    Path("alias").symlink_to("in")
    return OutputGuard(inputs, None)


def test_inputs_sources_and_the_cache_are_refused(guard):
    reasons = {
        "a.npy": "is an input",
        "hard": "is an input",
        "my.xml": "source of the data set my@builtin",
        "soft": "source of the data set my@builtin",
        "corpus/part/a.xml": "source of the data set corpus@builtin",
        "in/deep/a.txt": "lies in in",
        "in/deep/../linked.txt": "lies in in",
        "cache/my@builtin/current.json": "lies in the cache",
        "cache/my@builtin/new/file": "lies in the cache",
        "in": "is a folder",
    }
    for name, reason in reasons.items():
        with pytest.raises(InputError, match=reason):
            guard.file(name)
        guard.outputs.clear()
    for name in ("alias/deep/a.txt", "elsewhere/b.txt"):
        with pytest.raises(InputError, match="lies in in"):
            guard.file(name)
    with pytest.raises(InputError, match="lies in the cache"):
        OutputGuard([], "another").folder("cache/my@builtin")


def test_a_path_through_a_missing_folder_hides_nothing(guard):
    with pytest.raises(InputError, match="is an input"):
        guard.file("missing/../a.npy")


def test_a_named_file_may_be_replaced_but_not_by_two_outputs(guard):
    write("result.tsv", "old").chmod(0o600)
    save(guard.file("result.tsv"))
    assert (Path("result.tsv").read_text(), Path("result.tsv").stat().st_mode & 0o777) == (
        "ours",
        0o600,
    )
    with pytest.raises(InputError, match="two outputs"):
        guard.file("in/../result.tsv")


def test_a_result_in_a_folder_of_inputs_may_be_written_again():
    write("in/a.txt", "input")
    for text in ("first", "second"):
        save(OutputGuard([Path("in")], None).file("in/pairs.tsv"), text)
    assert Path("in/pairs.tsv").read_text() == "second"


def test_a_file_that_we_name_replaces_only_our_own():
    def rows():
        return OutputGuard([], None).inside(Path("out"), "rows.tsv")

    write("out/rows.tsv", "theirs")
    with pytest.raises(InputError, match="did not write it"):
        rows()
    assert snapshot("out") == {"rows.tsv": b"theirs"}
    os.remove("out/rows.tsv")
    save(rows(), "first")
    save(rows(), "second")
    write("out/rows.tsv", "second, with their notes")
    with pytest.raises(InputError, match="has been edited"):
        rows()


@pytest.mark.skipif(not Path("/dev/fd").exists(), reason="this system has no /dev/fd")
@pytest.mark.parametrize(("mode", "expected"), [("ab", "earlier ours later"), ("wb", "ours later")])
def test_a_stream_that_the_shell_opened_is_written_to_and_not_replaced(mode, expected):
    with write("all.tsv", "earlier ").open(mode, buffering=0) as stream:
        Path("stdout").symlink_to(f"/dev/fd/{stream.fileno()}")
        save(OutputGuard([], None).file("stdout"))
        stream.write(b" later")
    assert Path("all.tsv").read_text() == expected


def test_a_file_of_kernels_is_an_input():
    pipeline.load_code(write("mine.py", "import pipeline"))
    with pytest.raises(InputError, match="is an input"):
        OutputGuard([], None).file("mine.py")


@pytest.mark.skipif(not Path("/dev/fd").exists(), reason="this system has no /dev/fd")
@pytest.mark.parametrize("verb", ["tag a.txt", "export my --format penn"])
def test_a_summary_stays_out_of_an_output_on_stdout(guard, verb, capfd):
    write("a.txt", "MDM2 binds p53.")
    app([*verb.split(), "--out", "file"], standalone_mode=False)
    capfd.readouterr()
    app([*verb.split(), "--out", "/dev/stdout"], standalone_mode=False)
    assert capfd.readouterr().out == Path("file").read_text()
