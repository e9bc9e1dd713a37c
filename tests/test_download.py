import hashlib
import http.server
import threading
from pathlib import Path

import pytest
from support import corpus_xml, write

import pipeline
from pipeline.corpus import download

CORPUS = corpus_xml("[A] binds [B].").encode()
TARGET = Path("corpora/LLL-learning-format.xml")


@pytest.fixture
def server(monkeypatch):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", str(len(CORPUS)))
            self.end_headers()
            self.wfile.write(server.body)

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    server.body, server.requests = CORPUS, []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("PIPELINE_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    remote = download.PUBLISHED["lll"][0]
    monkeypatch.setitem(download.PUBLISHED, "lll", (remote, hashlib.sha256(CORPUS).hexdigest()))
    yield server
    server.shutdown()
    server.server_close()


def test_a_named_corpus_is_downloaded_once(server):
    assert [pipeline.parse(name)[0].name for name in ("lll", "LLL")] == ["lll", "lll"]
    assert server.requests == ["/LLL/LLL-learning-format.xml"]
    assert TARGET.read_bytes() == CORPUS


@pytest.mark.parametrize(
    "body", [CORPUS[:50], CORPUS.replace(b"binds", b"finds")], ids=["cut", "wrong"]
)
def test_a_bad_download_leaves_nothing(server, body):
    server.body = body
    with pytest.raises(pipeline.InputError, match="Could not download lll"):
        pipeline.parse("lll")
    assert not list(TARGET.parent.iterdir())


def test_offline_the_error_says_which_file_to_put_where(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(
        pipeline.InputError, match=f"LLL/LLL-learning-format.xml .* {TARGET.absolute()}"
    ):
        pipeline.parse("lll")


def test_an_edited_copy_is_not_overwritten(server):
    write(TARGET, CORPUS + b"\n")
    with pytest.raises(pipeline.InputError, match="SHA-256 differs"):
        pipeline.parse("lll")
    assert TARGET.read_bytes() == CORPUS + b"\n"


@pytest.mark.parametrize("name", download.PUBLISHED)
def test_the_pinned_hashes_are_those_of_the_published_files(data, name):
    assert (data / "corpora" / Path(download.PUBLISHED[name][0]).name).exists()
    assert download.fetch(name, data / "corpora").parent == data / "corpora"
