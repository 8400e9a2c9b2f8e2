"""What a data engineer sees on a real Prefect server: the graph, its logs and states, deployments and events."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from tests.conftest import ROOT, free_ports
from tests.flows.shop import levels, some, write
from trodden.flows.server import NO_TELEMETRY

pytestmark = pytest.mark.slow
PREFECT, TRODDEN = [sys.executable, "-m", "prefect"], [sys.executable, "-m", "trodden.cli"]
SETTINGS = 'sources = ["inbox"]\n[induction]\nreads = ["get_*", "list_*"]\n[pipeline]\nworkers = {}\n[[evaluators]]\n'
CHECKS = """
import time
from pathlib import Path

def ok(recording):
    if recording.app == "down":
        raise ConnectionError("the service is down")
    while recording.app == "slow" and not list(Path(".trodden/tables").glob("tested/*")):
        time.sleep(0.1)  # until another app has been through transfer
    return True
"""


def until(look, seconds=240):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if found := look():
                return found
        except httpx.TransportError:
            pass
        time.sleep(0.3)
    pytest.fail("it never happened")


class Server:
    def __init__(self, home):
        [self.port] = free_ports(1)
        url = f"http://127.0.0.1:{self.port}/api"
        self.api, self.log = httpx.Client(base_url=url, timeout=60), home / "log"
        quick = {"PREFECT_RUNNER_POLL_FREQUENCY": "1", "PREFECT_WORKER_QUERY_SECONDS": "1"}
        self.variables = os.environ | NO_TELEMETRY | quick | {"PREFECT_API_URL": url, "PREFECT_HOME": str(home)}

    @contextmanager
    def running(self, *command, cwd):
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                command, cwd=cwd, env=self.variables, stdout=log, stderr=log, start_new_session=True
            )
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def command(self, *words, cwd, **variables):
        return subprocess.run(words, cwd=cwd, env=self.variables | variables, capture_output=True, text=True)

    def post(self, path, **body):
        """A busy SQLite makes the server answer 503, and Prefect's own client then tries again too."""
        return until(lambda: (reply := self.api.post(path, json=body)).status_code < 500 and reply)

    def of_run(self, what, run):
        return self.post(f"/{what}/filter", **{what: {"flow_run_id": {"any_": [run]}}}).json()

    def deployment(self, flow, name):
        return until(
            lambda: (reply := self.api.get(f"/deployments/name/trodden-{flow}/{name}")).is_success and reply
        ).json()

    def run(self, flow, name, **parameters):
        """The run's final state, and its funnel."""
        path = f"/deployments/{self.deployment(flow, name)['id']}/create_flow_run"
        run = self.post(path, parameters=parameters).json()["id"]
        [state] = until(
            lambda: {self.api.get(f"/flow_runs/{run}").json().get("state_type")} & {"COMPLETED", "FAILED", "CRASHED"}
        )
        artifacts = {artifact["key"]: artifact["data"] for artifact in self.of_run("artifacts", run)}
        assert artifacts.keys() >= {"trodden-funnel", "trodden-summary"}, self.log.read_text()[-5000:]
        return state, artifacts["trodden-funnel"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(home := tmp_path_factory.mktemp("prefect"))
    start = ["server", "start", "--host", "127.0.0.1", "--port", str(server.port), "--no-ui"]
    with server.running(*PREFECT, *start, cwd=home), server.api:
        until(lambda: server.api.get("/health").is_success)
        yield server


def test_the_graph_has_edges_names_logs_and_red_states(server, inbox, tmp_path):
    slow = [item for day in (1, 2, 3) for item in some(start=8 * day, app="slow", day=f"2025-03-0{day}")]
    write(inbox / "a.jsonl", slow + some("stock") + some(app="down"))
    (tmp_path / "checks.py").write_text(CHECKS)
    (tmp_path / "trodden.toml").write_text(
        SETTINGS.format(2) + 'kind = "python"\nfunction = "checks:ok"\ntimeout = 120'
    )
    done = server.command(*TRODDEN, "run", "--json", cwd=tmp_path, PREFECT_RESULTS_PERSIST_BY_DEFAULT="true")
    [error] = json.loads(done.stdout)["errors"]  # the slow app would have timed out, had it held up the others
    assert done.returncode == 1 and "verify of down" in error and "Traceback" not in done.stderr

    [run] = server.post("/flow_runs/filter", sort="START_TIME_DESC", limit=1).json()
    assert run["state_type"] == "FAILED" and "service is down" in run["state"]["message"]

    def recorded():
        tasks = {task["name"]: task for task in server.of_run("task_runs", run["id"])}
        return "publish" in tasks and all(task["end_time"] for task in tasks.values()) and tasks

    tasks = until(recorded)
    names = {task["id"]: name for name, task in tasks.items()}
    above = {
        name: {names[edge["id"]] for edges in task["task_inputs"].values() for edge in edges}
        for name, task in tasks.items()
    }
    chain = [
        "ingest batch 1",
        "filter shop 2025-03-01",
        "verify shop 2025-03-01",
        "induce shop",
        "dedup shop",
        "transfer shop",
    ]
    assert [above[name] for name in chain[1:]] == [{name} for name in chain[:-1]]
    assert above["induce slow"] == {f"verify slow 2025-03-0{day}" for day in (1, 2, 3)}
    assert above["induce down"] == {"verify down 2025-03-01"}
    assert above["publish"] == {"transfer shop", "transfer slow", "transfer down"}
    assert [name for name, task in tasks.items() if task["state_type"] != "COMPLETED"] == ["verify down 2025-03-01"]
    assert tasks["verify down 2025-03-01"]["state_type"] == "FAILED"

    said = {(names.get(log["task_run_id"]), log["message"]) for log in server.of_run("logs", run["id"])}
    assert ("verify shop 2025-03-01", "2025-03-01: 8 pass (why: new recordings)") in said
    assert not [message for _, message in said if "worker thread" in message]
    assert {name for name, message in said if " computed, " in message} >= tasks.keys()
    assert {artifact["type"] for artifact in server.of_run("artifacts", run["id"])} >= {"markdown", "table"}


def test_schedule_serves_the_deployments(server, inbox, tmp_path):
    write(inbox / "a.jsonl", some("status") + some("stock", reward=0.5))
    config = SETTINGS.format(1) + 'kind = "reward"\nat_least = '
    (tmp_path / "trodden.toml").write_text(config + "0.001")
    with server.running(*TRODDEN, "schedule", "--cron", "0 3 29 2 *", "--name", "served", cwd=tmp_path):
        assert server.deployment("nightly", "served")["schedules"][0]["schedule"]["cron"] == "0 3 29 2 *"
        rerun = server.deployment("rerun", "served")["id"]
        for wrong in ({"stage": "polish"}, {"stage": "verify", "app": 3}):
            assert server.post(f"/deployments/{rerun}/create_flow_run", parameters=wrong).is_client_error

        assert "16  successes" in server.run("nightly", "served")[1]
        (tmp_path / "trodden.toml").write_text(config + "1.0")
        state, funnel = server.run("backfill", "served", since="2025-03-01")
        assert state == "COMPLETED" and "flipped  8 verdicts" in funnel
    assert levels(tmp_path / ".trodden") == {"get_order": "hint", "get_stock": "revoked"}


@contextmanager
def pager(messages):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}"
        listener.shutdown()


def test_a_work_pool_runs_a_night_and_its_holding_back_pages_someone(server, inbox, tmp_path):
    write(inbox / "a.jsonl", some(reward=None))
    (tmp_path / "labels.csv").write_text("id,ok\n" + "".join(f"status-{n},1\n" for n in range(8)))
    (config := tmp_path / "trodden.toml").write_text(
        'store = "memory"\n' + SETTINGS.format(1) + 'kind = "labels"\nfile = "labels.csv"'
    )
    (tmp_path / "prefect.yaml").write_text((ROOT / "prefect.yaml").read_text().replace("0 3 * * *", "0 3 29 2 *"))
    messages = []
    with ExitStack() as stack:
        stack.enter_context(server.running(*PREFECT, "worker", "start", "-p", "trodden", "-t", "process", cwd=inbox))
        until(lambda: server.api.get("/work_pools/trodden").is_success)
        done = server.command(*PREFECT, "--no-prompt", "deploy", "--all", cwd=tmp_path, TRODDEN_CONFIG=str(config))
        assert done.returncode == 0, done.stdout + done.stderr

        kind = server.api.get("/block_types/slug/custom-webhook").json()["id"]
        schema = server.post("/block_schemas/filter", block_schemas={"block_type_id": {"any_": [kind]}}).json()[0]["id"]
        hook = {"name": "pager", "url": stack.enter_context(pager(messages)), "json_data": {"text": "{{body}}"}}
        block = server.post(
            "/block_documents/", name="pager", block_type_id=kind, block_schema_id=schema, data=hook
        ).json()
        (tmp_path / "page.yaml").write_text(
            (ROOT / "configs/automation.yaml").read_text().replace("BLOCK_ID", block["id"])
        )
        done = server.command(*PREFECT, "automation", "create", "--from-file", "page.yaml", cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr

        assert server.run("nightly", "trodden")[0] == "COMPLETED" and not messages
        (tmp_path / "labels.csv").write_text("")
        assert server.run("nightly", "trodden")[0] == "FAILED"
        assert "labels is empty" in until(lambda: messages)[0]
        until(
            lambda: server.post("/events/filter", filter={"event": {"name": ["trodden.publish.held-back"]}}).json()[
                "total"
            ]
        )
    assert levels(tmp_path / "memory") == {"get_order": "hint"}
