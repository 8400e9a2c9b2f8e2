"""The same flow on worker processes, on Dask, and as deployments of a real server."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import httpx
import pytest

from tests.conftest import free_ports
from tests.flows.shop import drive, levels, settings, some, write
from trodden import flows
from trodden.flows.server import NO_TELEMETRY
from trodden.storage import Store

TRODDEN = [sys.executable, "-m", "trodden.cli"]


def test_a_plug_in_that_kills_its_process_fails_only_its_own_work(store, inbox, tmp_path, prefect_server):
    (tmp_path / "fatal.py").write_text(
        "import os\ndef ok(recording):\n    return recording.app != 'bad' or os._exit(1)\n"
    )
    write(inbox / "a.jsonl", some(app="bad") + some("stock") + some("carrier", app="depot"))
    using = settings(evaluators=[{"kind": "python", "function": "fatal:ok"}], pipeline={"workers": 2})
    summary = flows.run(inbox, store=store, settings=using.but(folder=tmp_path))
    assert summary["stages"]["verify"]["failed"] == 1 and "verify of bad" in summary["errors"][0]
    assert levels(store) == {"get_stock": "hint", "get_parcel": "hint"}


def test_dask_workers_over_s3_give_the_same_memory(s3, inbox, tmp_path, prefect_server):
    write(inbox / "a.jsonl", some("status") + some("stock", app="depot") + some("carrier", day="2025-03-02"))
    Store.open(s3).blobs.put("inbox/a.jsonl", (inbox / "a.jsonl").read_bytes())
    (tmp_path / "where.py").write_text(
        "import distributed\nfrom trodden.core.verdict import Verdict\n"
        "def ok(recording):\n    return Verdict('pass', distributed.get_worker().address)\n"
    )
    (tmp_path / "trodden.toml").write_text(
        f'sources = ["{s3}/inbox"]\nstore = "{s3}/store"\n[[evaluators]]\nkind = "python"\nfunction = "where:ok"\n'
        '[induction]\nreads = ["get_*", "list_*"]\n[pipeline]\nrunner = "dask"\nworkers = 2\n'
    )
    done = subprocess.run([*TRODDEN, "run", "--json"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["memory_digest"] == drive(tmp_path / "local", inbox)["memory_digest"]
    assert len(levels(f"{s3}/store")) == 3
    view = Store.open(f"{s3}/store").view()
    assert all("tcp://127.0.0.1" in row["basis"] for row in view.find("status", ["pass"]))  # another process's worker


def until(look, seconds=180):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if found := look():
                return found
        except httpx.TransportError:
            pass
        time.sleep(0.5)
    pytest.fail("it never happened")


def test_the_deployments_run_on_a_real_server_and_leave_summaries(inbox, tmp_path):
    [port] = free_ports(1)
    url = f"http://127.0.0.1:{port}/api"
    own = {"PREFECT_API_URL": url, "PREFECT_HOME": str(tmp_path / "prefect"), "PREFECT_RUNNER_POLL_FREQUENCY": "1"}
    write(inbox / "a.jsonl", some("status") + some("stock", reward=0.5))
    config = 'sources = ["inbox"]\n[pipeline]\nworkers = 1\n[[evaluators]]\nkind = "reward"\nat_least = {}\n'
    (tmp_path / "trodden.toml").write_text(config.format(0.001))

    with ExitStack() as stack:
        api, log = stack.enter_context(httpx.Client(base_url=url, timeout=60)), tmp_path / "log"

        def start(*command):
            output, variables = stack.enter_context(log.open("ab")), os.environ | NO_TELEMETRY | own
            process = subprocess.Popen(
                command, cwd=tmp_path, env=variables, stdout=output, stderr=output, start_new_session=True
            )
            stack.callback(process.wait)
            stack.callback(os.killpg, process.pid, signal.SIGKILL)

        def run(name, **parameters):
            deployment = api.get(f"/deployments/name/trodden-{name}/trodden").json()["id"]
            started = api.post(f"/deployments/{deployment}/create_flow_run", json={"parameters": parameters}).json()[
                "id"
            ]
            ended = {"COMPLETED", "FAILED", "CRASHED"}
            assert until(lambda: {api.get(f"/flow_runs/{started}").json()["state_type"]} & ended) == {"COMPLETED"}, (
                log.read_text()
            )
            [artifact] = api.post("/artifacts/filter", json={"artifacts": {"flow_run_id": {"any_": [started]}}}).json()
            return artifact["data"]

        start(sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port), "--no-ui")
        until(lambda: api.get("/health").is_success)
        start(*TRODDEN, "schedule", "--cron", "0 3 29 2 *")
        until(lambda: api.post("/deployments/count").json() == 3)

        nightly, rerun = (api.get(f"/deployments/name/trodden-{name}/trodden").json() for name in ("nightly", "rerun"))
        assert nightly["schedules"][0]["schedule"]["cron"] == "0 3 29 2 *"
        for wrong in ({"stage": "polish"}, {"stage": "verify", "app": 3}):
            assert api.post(f"/deployments/{rerun['id']}/create_flow_run", json={"parameters": wrong}).is_client_error

        assert "16  successes" in run("nightly")
        (tmp_path / "trodden.toml").write_text(config.format(1.0))
        assert "flipped  8 verdicts" in run("backfill", since="2025-03-01")
        assert "| dedup | 1 |" in run("rerun", stage="dedup", app="shop")
    assert levels(tmp_path / ".trodden") == {"get_order": "hint", "get_stock": "revoked"}
