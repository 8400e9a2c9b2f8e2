from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from trodden.readers import read_path


@pytest.fixture
def site():
    """Serves pages on loopback: `site(index="<p>...")` gives the address of `index`."""
    pages = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = pages.get(self.path.partition("?")[0].strip("/"), "<p>Nothing here</p>")
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(f"<!doctype html>{body}".replace("PORT", str(server.server_port)).encode())

        def log_message(self, *args):
            pass

    def serve(**named):
        pages.update(named)
        return f"http://127.0.0.1:{server.server_port}/index"

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield serve
        server.shutdown()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "recordings"


@pytest.fixture
def saved(folder):
    """The one recording in the folder, as the pipeline reads it."""

    def read():
        [recording] = read_path(folder)
        return recording

    return read


@pytest.fixture
def on_disk(folder):
    return lambda: b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
