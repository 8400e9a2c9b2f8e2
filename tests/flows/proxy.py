"""A loopback proxy before the tests' S3 server, which misbehaves on request."""

import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def misbehaving(endpoint, fault):
    """`fault(request)` gives None, "unavailable", "lose the answer" or "ignore the condition"."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            wanted = fault(self)
            if wanted == "unavailable":
                return self.answer(503, [], b"<Error><Code>ServiceUnavailable</Code></Error>")
            upstream = HTTPConnection(endpoint.removeprefix("http://"))
            upstream.request(self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Expect"})
            reply = upstream.getresponse()
            content = reply.read()
            upstream.close()
            if wanted == "lose the answer":
                self.close_connection = True
                return None
            if wanted == "ignore the condition" and reply.status == 412:
                return self.answer(200, [], b"")
            return self.answer(reply.status, reply.getheaders(), content)

        def answer(self, status, headers, content):
            self.send_response_only(status)
            given = {name.title(): value for name, value in headers if name.lower() != "transfer-encoding"}
            for name, value in ({"Content-Length": len(content)} | given).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else content)

        do_GET = do_PUT = do_HEAD = do_DELETE = relay
        disable_nagle_algorithm = True

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
