"""`predict --out FOLDER/`: one task a file, resumed runs, and edges over all files."""

import gzip
import os
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest
import typer.testing
from predicting import pubmed, pubtator, read, trained
from support import write

import pipeline
from pipeline import InputError, InputWarning
from pipeline.cli import app
from pipeline.model import folder_run


@pytest.fixture
def papers():
    for number, name in enumerate("abc", 1):
        write(f"in/{name}.txt", pubtator(number, f"[{name.upper()}] binds [X] and [Y]."))


def predict(model=None, sources="in", **options):
    options = {"out": "out/", "edges": "edges.tsv", "min_probability": 0} | options
    return pipeline.predict(model or trained(), sources, **options)


def outputs(folder="out"):
    return {
        path.relative_to(folder).as_posix(): path.read_text()
        for path in sorted(Path(folder).rglob("*.tsv"))
    }


def test_a_folder_holds_what_one_file_would(papers):
    write("in/more/a.txt", "A binds D.")
    write("in/more/a.ann", "T1\tProtein 0 1\tA\nT2\tProtein 8 9\tD\n")
    write("in/README", "About these files.")
    with pytest.warns(InputWarning, match="README"):
        result = predict()
        whole = predict(out="all.tsv", edges="all-edges.tsv")
    assert list(outputs()) == ["a.txt.tsv", "b.txt.tsv", "c.txt.tsv", "more/a.txt.tsv"]
    joined = pd.concat([read(f"out/{name}") for name in outputs()], ignore_index=True)
    pd.testing.assert_series_equal(joined.score, read("all.tsv").score, atol=1e-5)
    pd.testing.assert_frame_equal(read("edges.tsv"), read("all-edges.tsv"), atol=1e-5)
    for field in ("documents", "sentences", "pairs", "positives", "skipped", "edge_count"):
        assert getattr(result, field) == getattr(whole, field)
    assert (result.files, result.failed) == (4, {})


def test_files_of_one_name_get_a_tsv_each():
    sources = [write(f"{year}/a.txt", pubtator(year, "[A] binds [B].")) for year in (2020, 2021)]
    assert predict(sources=sources).pairs == 2
    assert list(outputs()) == ["2020/a.txt.tsv", "2021/a.txt.tsv"]


def test_an_interrupted_run_resumes(papers, monkeypatch):
    expected = predict(out="whole/", edges="whole.tsv")
    write_pairs = folder_run.write_pairs

    def interrupted(path, *arguments):
        counts = write_pairs(path, *arguments)
        if path.name == "b.txt.tsv":
            raise KeyboardInterrupt
        return counts

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder_run, "write_pairs", interrupted)
        predict(edges=None)
    assert list(outputs()) == ["a.txt.tsv"]
    result = predict()
    assert (result.reused, result.pairs, result.documents) == (1, expected.pairs, 3)
    assert outputs() == outputs("whole")
    assert Path("edges.tsv").read_text() == Path("whole.tsv").read_text()


def test_only_results_of_the_same_file_model_and_options_are_reused(papers):
    shutil.copy(trained(), "model")
    assert [predict("model").reused for _ in range(2)] == [0, 3]
    before = os.stat("in/a.txt")
    write("in/a.txt", Path("in/a.txt").read_text().replace("binds", "finds"))
    os.utime("in/a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert predict("model").reused == 2
    assert "finds" in outputs()["a.txt.tsv"]
    Path("out/b.txt.tsv").unlink()
    archive = Path("out/.done/c.txt.zip")
    archive.write_bytes(archive.read_bytes()[:90] + b"damage" + archive.read_bytes()[96:])
    assert predict("model").reused == 1
    shutil.copy(trained("svm:C=1,context=true"), "model")
    assert predict("model").reused == 0
    assert predict("model", min_probability=0.1).reused == 0
    assert predict("model", min_probability=0.1, entity_types="Gene").reused == 0


def test_the_folder_may_lie_among_the_sources_and_keeps_the_users_files(papers):
    assert [predict(out="in/out/", strict=True).reused for _ in range(2)] == [0, 3]
    write("out/b.txt.tsv", "mine")
    with pytest.raises(InputError, match="would be replaced"):
        predict()
    assert outputs() == {"b.txt.tsv": "mine"}


def test_a_failing_file_does_not_stop_the_others(papers):
    content = gzip.compress("".join(pubtator(n, "[B] binds [Z].") for n in range(10, 60)).encode())
    write("in/b.gz", content)
    predict()
    write("in/b.gz", content[:-30])
    arguments = ["predict", str(trained()), "in", "--out=out/", "--edges=edges.tsv"]
    with pytest.warns(InputWarning, match=r"1 of 4 files failed[^$]*b\.gz"):
        done = typer.testing.CliRunner().invoke(app, [*arguments, "--min-probability=0.0"])
    assert done.exit_code == 2
    assert "3 were done already and 1 failed" in done.output
    assert list(outputs()) == ["a.txt.tsv", "b.txt.tsv", "c.txt.tsv"]
    assert set(read("edges.tsv").target) == {"x", "y"}
    with pytest.raises(InputError, match="1 of 4 files failed"):
        predict(strict=True)


@pytest.mark.filterwarnings("ignore::pipeline.InputWarning")
@pytest.mark.parametrize("out", ["out/", "out.tsv"])
def test_a_pmid_counts_once_by_its_last_record(out):
    mdm2, brca1, nothing = "MDM2 binds p53.", "BRCA1 binds BARD1.", "Retracted."
    write("in/1.xml", pubmed(*[(pmid, mdm2) for pmid in range(1, 8)]))
    write("in/2.xml", pubmed((1, mdm2), (2, brca1), (3, nothing), (4, brca1), deleted=[4, 5, 6]))
    write("in/3.xml", pubmed((6, mdm2), (8, mdm2), (8, brca1)))
    predict(out=out)
    edges = read("edges.tsv")
    found = {edge.target_symbol: set(edge.pmids.split("|")) for edge in edges.itertuples()}
    assert found == {"TP53": {"1", "6", "7"}, "BRCA1": {"2", "8"}}
    assert edges.sentences.tolist() == edges.documents.tolist()


def test_a_cluster_survives_the_death_of_a_worker(papers):
    distributed = pytest.importorskip("distributed")
    write("in/d.txt", pubtator(2, "[B] binds [Z]."))
    predict(out="local/", edges="local.tsv")
    model, marker = trained(), Path("killed").absolute()

    def die_once_in_the_second_file():
        from pipeline.model import folder_run

        write_pairs = folder_run.write_pairs

        def dying(path, *arguments):
            if path.name == "b.txt.tsv" and not marker.exists():
                marker.touch()
                path.write_text("half a line")
                os.kill(os.getpid(), signal.SIGKILL)
            return write_pairs(path, *arguments)

        folder_run.write_pairs = dying

    Path("elsewhere").mkdir()
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        with distributed.Client(cluster, set_as_default=False) as client:
            client.run(os.chdir, os.path.abspath("elsewhere"))
            client.run(die_once_in_the_second_file)
        with pipeline.scheduler(cluster.scheduler_address):
            result = predict(model)
    assert marker.exists()
    assert (result.files, result.failed) == (4, {})
    assert outputs() == outputs("local")
    assert Path("edges.tsv").read_text() == Path("local.tsv").read_text()


@pytest.mark.parametrize("out", ["in/pairs.txt", "in/pairs/"])
def test_a_rerun_does_not_read_its_outputs_among_the_papers(papers, out):
    for _ in range(2):
        result = predict(out=out, edges="in/edges.tsv", network="in/page.html", strict=True)
        assert (result.documents, result.pairs) == (3, 9)


@pytest.mark.parametrize("out", ["out/", "pairs.tsv"])
def test_records_whose_evidence_is_replaced_are_counted(papers, out):
    write("in/d.txt", pubtator(2, "[B] binds [Z]."))
    assert predict(out=out).excluded == {"record that a later one replaces in the edges": 1}
