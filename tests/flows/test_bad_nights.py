"""An outage is never a verdict, an accident is never a decision, and neither passes in silence."""

import json
import os
import signal
import subprocess
import sys
import time

import duckdb
import pytest

from tests.conftest import free_ports
from tests.flows.shop import by_tool, computed, drive, levels, recording, settings, some, stored_text, write
from tests.flows.test_decisions import forget
from trodden import flows, induction, runtime
from trodden.core.errors import UsageError
from trodden.flows import history, server
from trodden.flows.driver import Driver
from trodden.flows.graph import InProcess
from trodden.storage import Store, sql
from trodden.storage.upkeep import check
from trodden.tasks.work import Request


@pytest.fixture
def checks(tmp_path):
    def using(body, workers=1, **more):
        (tmp_path / "checks.py").write_text(f"import os, time, pathlib\ndef ok(r):\n    return {body}\n")
        own = {"kind": "python", "function": "checks:ok", **more}
        return settings(evaluators=[own, {"kind": "reward"}], pipeline={"workers": workers}).but(folder=tmp_path)

    return using


@pytest.mark.parametrize("unjudged", ["True", "r.id > 'status-1'"])
def test_an_evaluator_that_is_down_revokes_nothing_and_is_tried_again(store, inbox, checks, monkeypatch, unjudged):
    write(inbox / "a.jsonl", some())
    first = drive(store, inbox, using=checks("True"))
    using = checks(f"1 / 0 if 'DOWN' in os.environ and {unjudged} else r.id != 'status-7'")
    monkeypatch.setenv("DOWN", "1")
    for request in ({"kind": "backfill"}, {"kind": "rerun", "stage": "verify"}):
        summary = drive(store, using=using, **request)
        assert "ZeroDivisionError" in summary["errors"][0] and summary["stages"]["verify"]["failed"] == 1
        assert (summary["memory_digest"], summary["trajectories"]) == (first["memory_digest"], first["trajectories"])
    errors = sql.query(Store.open(store).view(), "SELECT count(*) AS n FROM verdicts WHERE status = 'error'")[1]
    assert errors == [{"n": 0 if unjudged == "True" else 6}]
    monkeypatch.delenv("DOWN")
    summary = drive(store, using=using, kind="backfill")
    assert (summary["errors"], summary["trajectories"]["failed"], summary["flips"]) == ([], 1, 1)


def test_an_evaluators_fault_is_told_of_once(store, inbox, checks):
    places = [(app, f"2025-03-0{day}") for app in ("depot", "shop") for day in (1, 2, 3)]
    write(inbox / "a.jsonl", [recording(n, app=app, day=day) for n, (app, day) in enumerate(places)])
    summary = drive(store, inbox, using=checks("1 / 0"))
    [error] = summary["errors"]
    assert "could not judge 1 recording of 2025-03-01" in error and "5 other days, of depot, shop" in error
    assert summary["stages"]["verify"]["failed"] == 6


@pytest.mark.parametrize("fault", ["1 / 0", "r.id < 'status-2' or 1 / 0", "lost task"])
@pytest.mark.parametrize("rewriting", ["forget", "masking"])
def test_an_outage_while_rows_are_rewritten_revokes_nothing(store, inbox, checks, monkeypatch, fault, rewriting):
    write(inbox / "a.jsonl", some(count=10, who="ann@example.org"))
    using = checks(f"({fault.replace('lost task', 'True')}) if 'DOWN' in os.environ else r.id != 'status-8'")
    first = drive(store, inbox, using=using)
    request = Request("forget", forget=history.to_forget(Store.open(store), {"status-9"}, {})[0])
    if rewriting == "masking":
        request, using = Request("backfill"), using.but(privacy=using.privacy.but(emails=True))

    class Losing(InProcess):
        def result(self, future):
            if fault == "lost task" and future.result().label == "shop 2025-03-01":
                if any(stage == "verify" for stage, _ in future.result().report.computed):
                    raise TimeoutError
            return super().result(future)

    monkeypatch.setenv("DOWN", "1")
    during = Driver(Store.open(store), using, request).drive(Losing())
    history.erase(Store.open(store), 0)
    assert ("status-9" if rewriting == "forget" else "ann@") not in stored_text(store)
    monkeypatch.delenv("DOWN")
    after = drive(store, inbox, using=using)
    assert (len(during["errors"]), after["errors"]) == (1, [])
    assert (during["trajectories"], during["trajectories"]["failed"]) == (after["trajectories"], 1)
    assert during["memory_digest"] == after["memory_digest"] == first["memory_digest"] and first["workflows"]["served"]
    assert computed(drive(store, inbox, using=using)) == {}


def test_a_recording_that_hangs_its_evaluator_waits_alone(store, inbox, checks, monkeypatch):
    write(inbox / "a.jsonl", some())
    using = checks("time.sleep(600) if r.id == os.environ['HANGS'] else True", timeout=1)
    monkeypatch.setenv("HANGS", "status-3")
    summary = drive(store, inbox, using=using)
    assert "status-3: it ran past its timeout" in summary["errors"][0]
    assert (summary["trajectories"]["verified"], summary["trajectories"]["unknown"]) == (7, 1)  # despite its reward
    monkeypatch.setenv("HANGS", "")
    assert drive(store, inbox, using=using)["trajectories"]["verified"] == 8


def test_an_episode_that_hangs_could_not_be_tested(store, inbox, tmp_path):
    (tmp_path / "stuck.py").write_text("import time\ndef episode(app, seed):\n    time.sleep(600)\n")
    using = settings(transfer={"environment": "stuck:episode", "timeout": 0.1}).but(folder=tmp_path)
    summary = drive(store, write(inbox / "a.jsonl", some()), using=using)
    assert "timeout of 0.1 s" in summary["notes"][0] and levels(store) == {"get_order": "hint"}


def test_a_plug_in_that_exits_fails_only_its_own_work(store, inbox, checks, prefect_server):
    write(inbox / "a.jsonl", some(app="bad") + some("stock"))
    summary = flows.run(inbox, store=store, settings=checks("r.app != 'bad' or os._exit(0)"))
    assert (
        summary["stages"]["verify"]["failed"] == 1 and "verify of bad failed: its process died" in summary["errors"][0]
    )
    assert (summary["trajectories"]["read"], levels(store)) == (16, {"get_stock": "hint"})


def test_prefect_ends_a_task_that_takes_too_long(store, inbox, checks, prefect_server):
    drive(store, write(inbox / "a.jsonl", some()))
    using = checks("time.sleep(600)")
    summary = flows.backfill(store=store, settings=using.but(pipeline=using.pipeline.but(task_timeout=2)))
    assert "verify of shop failed: TaskRunTimeoutError" in summary["errors"][0] and levels(store) == {
        "get_order": "hint"
    }


@pytest.mark.slow
def test_sigterm_ends_a_hanging_run_cleanly_and_a_proxy_is_no_obstacle(store, inbox, checks, tmp_path):
    write(inbox / "a.jsonl", some())
    checks("pathlib.Path('hanging').touch() or time.sleep(600)")
    (tmp_path / "trodden.toml").write_text(
        '[[evaluators]]\nkind = "python"\nfunction = "checks:ok"\n[pipeline]\nworkers = 1'
    )
    variables = {
        name: value for name, value in os.environ.items() if name.upper() not in ("PREFECT_API_URL", "NO_PROXY")
    }
    variables["HTTP_PROXY"] = variables["http_proxy"] = f"http://127.0.0.1:{free_ports(1)[0]}"
    command = [sys.executable, "-m", "trodden.cli", "run", inbox, "--store", store]
    with subprocess.Popen(command, cwd=tmp_path, env=variables, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (tmp_path / "hanging").exists():
            time.sleep(0.05)
        process.terminate()
        said = process.communicate(timeout=120)[1]
    assert process.returncode == 128 + signal.SIGTERM and "interrupted" in said and "Traceback" not in said, said
    assert not list(Store.open(store).blobs.list("leases"))


@pytest.mark.slow
def test_where_the_private_server_does_not_start_prefects_own_does(inbox, tmp_path):
    """Also, the caller's own logging stays as it is."""
    script = (
        "import logging, trodden.flows.server as server\n"
        "server.__file__ = 'absent.py'\n"
        "from trodden import flows\n"
        "print(flows.run('inbox')['trajectories']['read'], logging.getLogger('prefect').level)"
    )
    write(inbox / "a.jsonl", some())
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    variables |= server.NO_TELEMETRY | {"PREFECT_HOME": str(tmp_path / "home")}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.stdout.split() == ["8", "20"] and (tmp_path / "home" / "prefect.db").exists(), done.stderr


def test_emptied_labels_are_held_back(store, inbox, tmp_path):
    write(inbox / "a.jsonl", some(reward=None))
    (labels := tmp_path / "labels.csv").write_text("id,ok\n" + "".join(f"status-{n},1\n" for n in range(8)))
    using = settings(evaluators=[{"kind": "labels", "file": str(labels)}])
    served = drive(store, inbox, using=using)["workflows"]["added"]
    labels.write_text("id,ok\n")
    for kind in ("run", "backfill"):
        summary = drive(store, inbox, using=using, kind=kind)
        assert summary["workflows"]["held_back"] == served and "labels is empty" in summary["errors"][0]
    assert drive(store, inbox, using=using, force=True)["workflows"]["revoked"] == served


def test_a_mistyped_prefix_is_named_and_an_emptied_one_is_not(s3, store, inbox):
    blobs = Store.open(s3).blobs
    blobs.put("logs/a.jsonl", write(inbox / "a.jsonl", some()).read_bytes())
    drive(store, f"{s3}/logs")
    blobs.delete("logs/a.jsonl")
    [error] = drive(store, f"{s3}/logs/", f"{s3}/log")["errors"]
    assert f"nothing at {s3}/log," in error


def test_looser_privacy_needs_an_explicit_word(store, inbox):
    drive(store, write(inbox / "a.jsonl", some()), using=settings(privacy={"emails": True, "fields": ["who"]}))
    write(inbox / "b.jsonl", some(start=8, who="ann@example.org"))
    drive(store, kind="backfill")
    with pytest.raises(UsageError, match=r"emails = false; fields = \[\]"):
        drive(store, inbox)
    assert "ann@" not in stored_text(store)
    drive(store, inbox, using=settings(privacy={"emails": False, "fields": []}))
    assert "ann@" in stored_text(store) and drive(store, inbox)["errors"] == []


@pytest.mark.parametrize("overwritten", [True, False])
def test_a_lost_artifact_is_reported_once_and_nights_go_on(store, inbox, overwritten):
    drive(store, write(inbox / "a.jsonl", some()))
    next((store / "tables" / "recordings").iterdir()).unlink()
    new = write(inbox / ("a.jsonl" if overwritten else "b.jsonl"), some(start=8))
    summary = drive(store, new)
    [error] = summary["errors"]
    assert "is lost, with 8 recordings" in error and summary["trajectories"]["read"] == (8 if overwritten else 16)
    assert drive(store, inbox)["errors"] == [] and check(Store.open(store))[1] == []


def customers(kind, email, **more):
    return some(kind, metadata={"customer": {"id": email, "tier": "gold"}}, **more)


@pytest.mark.parametrize("privacy", [{"emails": True}, {"fields": ["cust*"]}])
def test_a_nested_masked_field_splits_and_forgets(store, inbox, prefect_server, privacy):
    using = settings(privacy=privacy, reading={"split_by": ["metadata.customer.id"]})
    write(inbox / "a.jsonl", customers("status", "ann@x.org") + customers("stock", "zelda@x.org"))
    drive(store, inbox, using=using)
    write(inbox / "b.jsonl", customers("status", "ann@x.org", start=8))
    assert sorted(app["read"] for app in drive(store, inbox, using=using)["apps"]) == [8, 16]
    assert "@x.org" not in stored_text(store)
    assert forget(store, **{"metadata.customer.id": ["zelda@x.org"]})["trajectories"]["read"] == 16
    write(inbox / "c.jsonl", customers("stock", "zelda@x.org", start=8))
    assert drive(store, inbox, using=using)["trajectories"]["read"] == 16


def test_evaluators_read_nested_fields(store, inbox, tmp_path):
    write(inbox / "a.jsonl", customers("status", "c1") + customers("stock", "c2"))
    (tmp_path / "labels.csv").write_text("who,ok\nc1,1\nc2,0\n")
    labels = {"kind": "labels", "file": str(tmp_path / "labels.csv"), "key": "who", "on": "metadata.customer.id"}
    for number, evaluator in enumerate([labels, {"kind": "rules", "fields": {"metadata.customer.id": "c1"}}]):
        counts = drive(store / str(number), inbox, using=settings(evaluators=[evaluator]))["trajectories"]
        assert (counts["verified"], counts["failed"]) == (8, 8)


def test_forget_leaves_no_name_behind(store, inbox, prefect_server, monkeypatch):
    theirs, real = some(customer="zelda"), induction.induce

    def naming_her(*given, **more):
        drafts = real(*given, **more)
        return [
            d.but(explanations=tuple(e.but(workflow=e.workflow.but(name="status-for-zelda")) for e in d.explanations))
            for d in drafts
        ]

    with monkeypatch.context() as patch:
        patch.setattr(induction, "induce", naming_her)
        drive(store, write(inbox / "a.jsonl", theirs))
    drive(store, write(inbox / "b.jsonl", some(start=8, customer="ann")))
    history.decide(Store.open(store), "block", "status-for-zelda")
    summary = forget(store, customer=["zelda"])
    assert "zelda" not in stored_text(store).lower() and "prefect flow-run delete" in " ".join(summary["notes"])
    drive(store, write(inbox / "c.jsonl", some(start=16, customer="ann")))
    assert levels(store) == {"get_order": "revoked"}  # the block holds, under the new name


@pytest.mark.parametrize("versioned", [True, False])
def test_forget_says_what_a_versioned_bucket_keeps(s3, versioned):
    if versioned:
        client, name = Store.open(s3).blobs.client, s3.rpartition("/")[2]
        client.create_bucket(Bucket=name)
        client.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
        s3 = f"s3://{name}/store"
    Store.open(s3).publish([])
    assert ("NoncurrentVersionExpiration" in " ".join(history.erase(Store.open(s3), 0))) == versioned


def test_the_label_of_a_forgotten_recording_is_not_quoted(store, inbox, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("id,ok\nstatus-0,1\nstatus-1,1\n")
    using = settings(evaluators=[{"kind": "labels", "file": str(labels)}])
    drive(store, write(inbox / "a.jsonl", some(count=2)), using=using)
    drive(store, using=using, kind="forget", forget=history.to_forget(Store.open(store), {"status-1"}, {})[0])
    history.erase(Store.open(store), 0)
    assert "status-1" not in stored_text(store)


def test_a_new_runtime_tests_again(store, inbox, monkeypatch):
    drive(store, write(inbox / "a.jsonl", some()))
    monkeypatch.setattr(runtime, "VERSION", -1)
    assert computed(drive(store, inbox)) == {"transfer": 1}


@pytest.mark.parametrize("limits", [{"FEW_DAYS": 1}, {"TASK_ROWS": 3}])
def test_however_the_days_are_shared_out_the_result_is_the_same(store, inbox, monkeypatch, limits):
    for night in range(4):
        write(inbox / f"{night}.jsonl", some(start=8 * night, day=f"2025-03-0{1 + night // 3}"))
    whole, names = drive(store / "whole", inbox), []
    monkeypatch.setattr("trodden.tasks.ingest.BATCH_BYTES", 1)
    for name, value in limits.items():
        monkeypatch.setattr(f"trodden.flows.shares.{name}", value)

    class Noting(InProcess):
        def submit(self, job, node):
            names.append(job.name)
            return super().submit(job, node)

    summary = Driver(Store.open(store / "cut"), settings(), Request("run", (str(inbox),))).drive(Noting())
    assert (summary["memory_digest"], summary["trajectories"]) == (whole["memory_digest"], whole["trajectories"])
    assert ("verify shop 2025-03-01 to 2025-03-02" if "FEW_DAYS" in limits else "verify shop 2025-03-01 (3)") in names


def s3_file_system():
    """DuckDB's own httpfs is a download, so it reaches the bucket through Arrow."""
    from fsspec.implementations.arrow import ArrowFSWrapper
    from pyarrow.fs import S3FileSystem

    class S3(ArrowFSWrapper):
        protocol = "s3"
        root_marker = ""

    keys = {"access_key": os.environ["AWS_ACCESS_KEY_ID"], "secret_key": os.environ["AWS_SECRET_ACCESS_KEY"]}
    return S3(S3FileSystem(endpoint_override=os.environ["AWS_ENDPOINT_URL"], region="us-east-1", **keys))


def test_duckdb_alone_reads_a_store(location, inbox, tmp_path, monkeypatch):
    drive(location, write(inbox / "a.jsonl", [*some(), {"messages": 1}]))
    drive(location, write(inbox / "it's.jsonl", [*some(start=8, day="2025-03-02"), *some("stock"), {"messages": 1}]))
    blobs, copy = Store.open(location).blobs, Store.open(tmp_path / "copy").blobs
    for blob in blobs.list(""):
        copy.put(blob.key, blobs.get(blob.key))
    script = blobs.get("views/latest.sql").decode()
    for folder in (copy.root, tmp_path):  # from any other folder, it finds the store by its address
        monkeypatch.chdir(folder)
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            if location.startswith("s3") and folder == tmp_path:
                database.register_filesystem(s3_file_system())
            database.execute(script)
            queries = {
                "SELECT status, count(*) FROM recordings GROUP BY 1": [("pass", 24)],
                "SELECT count(*) FROM rejections": [(2,)],
                "SELECT snapshot, read, served, added, seconds > 0 FROM nights ORDER BY 1": [
                    (1, 8, 1, 1, True),
                    (2, 24, 2, 1, True),
                ],
                "SELECT app, served, agreement FROM app_nights WHERE snapshot = 2": [("shop", 2, 1.0)],
                "SELECT verdict FROM dedup ORDER BY 1": [("duplicate",), ("new",)],
            }
            assert {query: database.execute(query).fetchall() for query in queries} == queries


def test_why_and_the_report_give_dedups_verdict(cli, inbox):
    drive(".trodden", write(inbox / "a.jsonl", some()))
    drive(".trodden", write(inbox / "b.jsonl", some("stock")))
    old, new = (by_tool(".trodden")[tool].workflow.name for tool in ("get_order", "get_stock"))
    assert "Dedup: new" in cli("why", new).out
    assert json.loads(cli("why", old, "--json").out)["dedup"] == {"verdict": "duplicate", "other": old}
    assert "Dedup: new" in Store.open(".trodden").blobs.get("reports/2.html").decode()
