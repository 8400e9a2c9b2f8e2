"""Whatever fails, readers see a whole snapshot, and the next run finishes without redoing finished work.

With TRODDEN_THOROUGH=1 every write fails in turn on S3 too, and the run is killed at 50 moments.
"""

import errno
import itertools
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.flows.proxy import misbehaving
from tests.flows.shop import STAGES, computed, drive, levels, run_with, settings, some, write
from trodden import flows
from trodden.core.errors import TroddenError
from trodden.flows import history
from trodden.flows.driver import Driver
from trodden.flows.graph import InProcess
from trodden.flows.workers import Workers
from trodden.storage import Store, leases
from trodden.storage.upkeep import check
from trodden.tasks.work import Request

THOROUGH = bool(os.environ.get("TRODDEN_THOROUGH"))


class Crash(BaseException):
    """Like a power cut, nothing can handle it."""


@pytest.fixture
def nights(inbox, tmp_path):
    """Two nights' folders, and the summaries of running them undisturbed."""
    write(inbox / "1" / "a.jsonl", some("status"))
    write(inbox / "2" / "b.jsonl", [*some("stock", day="2025-03-02"), *some("carrier", app="depot"), {"messages": 1}])
    return [(inbox / night, drive(tmp_path / "calm", inbox / night)) for night in "12"]


def after_first_night(location, number, first):
    drive(place := f"{location}/{number}", first)
    return place


def assert_recovers(place, nights, crashed):
    """Of the work that has a receipt, none is done again."""
    (_, before), (folder, after) = nights
    store = Store.open(place)
    assert store.snapshot().summary["memory_digest"] in (before["memory_digest"], after["memory_digest"])
    sizes = [each["workflows"]["served"] + each["workflows"]["guides"] for each in (before, after)]
    assert len(store.entries()) in sizes
    assert check(store)[1] == []

    finished = {blob.key: blob.stamp for blob in store.blobs.list("receipts")}
    driver = Driver(store, settings(), Request("run", (str(folder),)))
    summary = driver.if_idle() or driver.drive(InProcess())
    redone = {f"receipts/{unit}.json" for _, unit in driver.report.computed} & finished.keys()
    assert (summary["memory_digest"], summary["trajectories"]) == (after["memory_digest"], after["trajectories"]), (
        crashed
    )
    assert (redone, summary["errors"], check(store)[1]) == (set(), [], []), crashed


@pytest.mark.slow
def test_a_crash_before_or_after_any_write(location, nights, monkeypatch, tmp_path):
    """What a crash after one write leaves is what a crash before the next one leaves."""
    kind, remote = type(Store.open(location).blobs), location.startswith("s3")
    first = after_first_night(tmp_path, "first", nights[0][0])
    for moment in itertools.count(0, 12 if remote and not THOROUGH else 1):
        if remote:
            place = after_first_night(location, moment, nights[0][0])
        else:
            place = shutil.copytree(first, f"{location}/{moment}")
        writes = itertools.count()

        def failing(write, moment=moment, writes=writes):
            def attempt(*arguments):
                if next(writes) >= moment:
                    raise Crash
                return write(*arguments)

            return attempt

        with monkeypatch.context() as patch:
            for name in ("put", "create"):
                patch.setattr(kind, name, failing(getattr(kind, name)))
            try:
                drive(place, nights[1][0])
                break
            except Crash:
                pass
        assert_recovers(place, nights, moment)
    assert moment > 20


def written(place):
    return sum(1 for folder in ("tables", "receipts") for _ in Store.open(place).blobs.list(folder))


def test_kill_9_in_the_midst_of_real_work(location, nights, prefect_server, tmp_path):
    processes = multiprocessing.get_context("forkserver")  # so that Prefect is imported once, not for every kill
    processes.set_forkserver_preload(["trodden.flows.orchestration", "trodden.flows.launch"])
    kills, killed, whole = 50 if THOROUGH else 3, 0, written(tmp_path / "calm")
    for number in range(kills):
        place = after_first_night(location, number, nights[0][0])
        start, blobs = written(place), Store.open(place).blobs
        moment = start + 1 + (whole - start) * (2 * number + 1) // (2 * kills)
        process = processes.Process(target=run_with, args=(dict(os.environ), place, nights[1][0]))
        process.start()
        while process.is_alive() and sum(1 for folder in ("tables", "receipts") for _ in blobs.list(folder)) < moment:
            time.sleep(0.005)
        process.kill()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL)
        killed += process.exitcode != 0
        assert_recovers(place, nights, moment)
        assert history.collect(Store.open(place), keep=1)["oldest"] > 1  # the dead run's lease holds nothing up
    assert killed >= kills * 2 // 3
    print(f"{killed} of {kills} kills came before the run had ended")


@pytest.mark.slow
def test_a_killed_command_leaves_no_process_behind(store, nights, tmp_path):
    (tmp_path / "trodden.toml").write_text('[induction]\nreads = ["get_*", "list_*"]\n[pipeline]\nworkers = 2\n')
    place = after_first_night(store, 0, nights[0][0])
    start, command = written(place), [sys.executable, "-m", "trodden.cli", "run", nights[1][0], "--store", place]
    alone = {name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"}
    with subprocess.Popen(command, cwd=tmp_path, env=alone, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and written(place) < start + 6:
            time.sleep(0.01)
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    alive = psutil.wait_procs(children, timeout=30)[1]
    assert len(children) >= 3 and not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
    assert_recovers(place, nights, "killed")


def test_a_full_disk(store, nights, prefect_server, monkeypatch):
    place, room, sync = after_first_night(store, 0, nights[0][0]), iter(range(20)), os.fsync

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        patch.setattr(Workers, "perform", lambda _, job, work: job.perform(work))  # where the disk is full
        summary = flows.run(nights[1][0], store=place, settings=settings())
    assert "No space left" in summary["errors"][-1]
    assert (list(summary["stages"]), summary["snapshot"]) == (STAGES, 1)
    assert_recovers(place, nights, "full disk")


@pytest.fixture
def through_proxy(s3, s3_server, monkeypatch):
    def run(fault, action):
        with misbehaving(s3_server["AWS_ENDPOINT_URL"], fault) as url, monkeypatch.context() as patch:
            patch.setenv("AWS_ENDPOINT_URL", url)
            return action()

    return run


def test_an_outage_of_s3(s3, nights, through_proxy, prefect_server, monkeypatch):
    place, puts = after_first_night(s3, 0, nights[0][0]), []
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")

    def fault(request):
        puts.extend([request.path] * (request.command == "PUT"))
        return "unavailable" if len(puts) > 12 else None

    summary = through_proxy(fault, lambda: flows.run(nights[1][0], store=place, settings=settings()))
    assert "ServiceUnavailable" in summary["errors"][-1] and list(summary["stages"]) == STAGES
    assert_recovers(place, nights, "outage")


def test_passing_errors_of_s3_are_retried(s3, nights, through_proxy):
    requests = itertools.count(1)
    summary = through_proxy(
        lambda _: "unavailable" if next(requests) in (2, 9, 30) else None, lambda: drive(s3, nights[0][0])
    )
    assert (summary["memory_digest"], summary["errors"]) == (nights[0][1]["memory_digest"], [])


@pytest.mark.parametrize("attempts", ["1", "3"])
def test_a_conditional_write_whose_answer_is_lost_is_one_snapshot(s3, nights, through_proxy, monkeypatch, attempts):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", attempts)
    lost = []

    def fault(request):
        if request.command == "PUT" and "/log/" in request.path and not lost:
            lost.append(request.path)
            return "lose the answer"
        return None

    summary = through_proxy(fault, lambda: drive(s3, nights[0][0]))
    assert lost and summary["workflows"]["added"] and Store.open(s3).log.numbers() == [1]


def test_a_server_that_ignores_the_condition_is_refused(s3, nights, through_proxy):
    with pytest.raises(TroddenError, match="ignores If-None-Match"):
        through_proxy(lambda _: "ignore the condition", lambda: drive(s3, nights[0][0]))
    assert list(Store.open(s3).blobs.list("")) == []


def test_the_loser_of_a_race_plans_again_and_keeps_its_work(location, nights, monkeypatch):
    (first, _), (second, both) = nights
    begun = []

    class Overtaken(InProcess):
        def submit(self, job, node):
            begun.append(job.name)
            if begun.count("publish") == 1 and job.name == "publish":
                drive(location, first)
            return super().submit(job, node)

    receipts = []
    with monkeypatch.context() as patch:
        write_receipt = Store.write_receipt
        patch.setattr(
            Store, "write_receipt", lambda *given: receipts.append(given[1].fingerprint) or write_receipt(*given)
        )
        summary = Driver(Store.open(location), settings(), Request("run", (str(second),))).drive(Overtaken())
    assert (summary["snapshot"], summary["memory_digest"]) == (2, both["memory_digest"])
    assert begun.count("publish") == 2 and len(set(receipts)) == len(receipts)  # nothing was computed twice


def test_two_commands_at_once(location, nights, prefect_server, tmp_path):
    (tmp_path / "trodden.toml").write_text('[induction]\nreads = ["get_*", "list_*"]\n[pipeline]\nworkers = 1\n')

    def run(night):
        command = [sys.executable, "-m", "trodden.cli", "run", night[0], "--store", location, "--json"]
        return json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)

    with ThreadPoolExecutor() as pool:
        last = max(pool.map(run, nights), key=lambda summary: summary["snapshot"])
    assert (last["snapshot"], last["memory_digest"]) == (2, nights[1][1]["memory_digest"])
    assert check(Store.open(location))[1] == []


def test_gc_deletes_nothing_beside_a_running_flow(location, nights):
    drive(location, nights[0][0])
    store = Store.open(location)

    class WithGc(InProcess):
        def submit(self, job, node):
            with pytest.raises(leases.Busy):
                history.collect(store, keep=1)
            return super().submit(job, node)

    with leases.writing(store.blobs):
        Driver(store, settings(), Request("run", (str(nights[1][0]),))).drive(WithGc())
    assert history.collect(store, keep=1)["deleted"] > 0
    assert check(store)[1] == [] and len(levels(location)) == 3
    assert computed(drive(location, nights[1][0])) == {}
    with pytest.raises(TroddenError, match="deleted by gc"):
        store.entries(1)
