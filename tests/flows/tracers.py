"""Two tracing services behind one face: Phoenix itself, and a stand-in that follows the spec of Langfuse's API."""

import base64
import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx

from tests.conftest import ROOT, free_ports, lacking
from tests.readers import samples

KEYS = {"LANGFUSE_PUBLIC_KEY": "pk-lf-public", "LANGFUSE_SECRET_KEY": "sk-lf-secret"}
GROUPS = {
    "core": ("id", "traceId", "startTime", "endTime", "projectId", "parentObservationId", "type"),
    "basic": ("name", "level", "userId", "sessionId"),
    "time": ("createdAt", "updatedAt"),
    "io": ("input", "output"),
    "metadata": ("metadata",),
}
PAGE = 25  # the spec lets a page be shorter than was asked, and even empty


class Langfuse(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.source = f"langfuse+http://127.0.0.1:{self.server_port}/shop"
        self.observations, self.scores = [], {}
        self.trouble = lambda query: None  # gives the status with which a request fails

    def add(self, tasks, session=None):
        self.observations += [row | {"sessionId": session} for task in tasks for row in samples.langfuse_rows(task)]

    def score(self, task, value, of="trace", session=None):
        subject = {
            "kind": of.replace("span", "observation"),
            "id": {"trace": task.id, "span": "0", "session": session}[of],
        }
        times = dict.fromkeys(("timestamp", "createdAt", "updatedAt"), "2026-01-01T00:00:00Z")
        self.scores[task.id] = {
            **{"id": task.id, "projectId": "p", "name": "resolved", "source": "API", "environment": "default", **times},
            **{
                "dataType": "NUMERIC",
                "value": value,
                "subject": subject | ({"traceId": task.id} if of == "span" else {}),
            },
        }

    def answer(self, path, query):
        if path == "/api/public/projects":
            return 200, {
                "data": [{"id": "p", "name": "shop", "organization": {"id": "o", "name": "o"}, "metadata": {}}]
            }
        if path == "/api/public/v2/observations" and int(query.get("limit", 50)) <= 1000:
            return 200, self._page(self._observations(query), query)
        if path == "/api/public/v3/scores" and int(query.get("limit", 50)) <= 100:
            return 200, self._page(self._scores(query), query)
        return 400, {"message": "Invalid request"}

    def _observations(self, query):
        names = [name for group in ("core", *query.get("fields", "basic").split(",")) for name in GROUPS[group]]
        start = datetime.fromisoformat(query.get("fromStartTime", "2020-01-01T00:00Z"))
        end = datetime.fromisoformat(query.get("toStartTime", "9999-01-01T00:00Z"))
        rows = (row for row in self.observations if start <= datetime.fromisoformat(row["startTime"]) < end)
        return [{name: row.get(name) for name in names} for row in sorted(rows, key=lambda r: r["startTime"])[::-1]]

    def _scores(self, query):
        def is_wanted(subject):
            ids = query.get("sessionId" if subject["kind"] == "session" else "traceId", "")
            return subject.get("traceId", subject["id"]) in ids.split(",")

        hidden = {} if "subject" in query.get("fields", "") else {"subject": None}
        return [score | hidden for score in self.scores.values() if is_wanted(score["subject"])]

    def _page(self, rows, query):
        at = int(base64.b64decode(query["cursor"])) if "cursor" in query else -PAGE
        more = {"cursor": base64.b64encode(b"%d" % (at + PAGE)).decode()} if at + PAGE < len(rows) else {}
        return {"data": rows[max(at, 0) : at + PAGE], "meta": {"limit": int(query.get("limit", 50)), **more}}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, server = urlsplit(self.path), self.server
        query = dict(parse_qsl(address.query))
        is_known = (
            self.headers["Authorization"] == "Basic " + base64.b64encode(":".join(KEYS.values()).encode()).decode()
        )
        failure = server.trouble(query) if is_known else 401
        status, body = (failure, {"message": "No"}) if failure else server.answer(address.path, query)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def langfuse_server():
    with Langfuse() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def until(holds, server, log):
    deadline = time.monotonic() + 300
    while not holds():
        assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-2000:]
        time.sleep(0.1)


class Phoenix:
    def __init__(self, url, until):
        from phoenix.client import Client

        self.url, self.source, self.client, self.until = url, f"phoenix+{url}/shop", Client(base_url=url), until

    def add(self, tasks, session=None):
        spans = [
            {
                "name": "span",
                "context": {"trace_id": task.id, "span_id": f"{task.id[:15]}{at}"},
                "parent_id": f"{task.id[:15]}0" if at else None,
                "span_kind": each["attributes"].pop("openinference.span.kind"),
                **{"start_time": task.time(at), "end_time": task.time(at + 1), "status_code": "OK"},
                "attributes": each["attributes"] | ({"session.id": session} if session else {}),
            }
            for task in tasks
            for at, each in enumerate(samples.openinference(task))
        ]
        self.client.spans.log_spans(project_identifier="shop", spans=spans)
        query = {"trace_id": [task.id for task in tasks], "limit": 1000}
        self.until(lambda: len(self._get("v1/projects/shop/spans", query).get("data", ())) == len(spans))

    def score(self, task, value, of="trace", session=None):
        id = {"trace": task.id, "span": f"{task.id[:15]}0", "session": session}[of]
        add = getattr(getattr(self.client, f"{of}s"), f"add_{of}_annotation")
        add(**{f"{of}_id": id}, annotation_name="resolved", score=value, explanation="GROUND TRUTH", sync=True)

    def _get(self, path, query=None):
        try:
            return httpx.get(f"{self.url}/{path}", params=query, timeout=60).raise_for_status().json()
        except httpx.HTTPError:
            return {}


@contextmanager
def phoenix_server(folder):
    if not (program := ROOT / ".tools/phoenix/bin/phoenix").exists():
        lacking("Phoenix")
    port, grpc_port = free_ports(2)
    variables = {"HOST": "127.0.0.1", "PORT": port, "GRPC_PORT": grpc_port, "WORKING_DIR": folder}
    variables |= dict.fromkeys(("TELEMETRY_ENABLED", "ALLOW_EXTERNAL_RESOURCES", "ENABLE_MCP_SERVER"), "false")
    variables |= {"DISABLE_AGENT_ASSISTANT": "true", "ALLOWED_SANDBOX_PROVIDERS": "NONE"}
    environment = {"PATH": os.environ["PATH"], **{f"PHOENIX_{name}": str(value) for name, value in variables.items()}}
    with (log := folder / "log").open("wb") as file:
        server = subprocess.Popen([program, "serve"], cwd=folder, env=environment, stdout=file, stderr=file)
    try:
        phoenix = Phoenix(f"http://127.0.0.1:{port}", lambda holds: until(holds, server, log))
        phoenix.until(lambda: phoenix._get("v1/projects"))
        yield phoenix
    finally:
        server.kill()
        server.wait()
