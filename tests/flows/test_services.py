"""Langfuse and Phoenix as sources."""

from datetime import timedelta
from functools import partial

import pytest

from tests.flows.shop import computed, drive, settings, some, stored_text, write
from tests.flows.tracers import KEYS, langfuse_server, phoenix_server
from tests.readers.samples import START, Task
from trodden.core.errors import UsageError
from trodden.flows import history, preview
from trodden.storage import Store, services
from trodden.storage.upkeep import check
from trodden.tasks import ingest
from trodden.tasks.work import Request


@pytest.fixture
def langfuse(monkeypatch):
    for name, value in KEYS.items():
        monkeypatch.setenv(name, value)
    with langfuse_server() as server:
        yield server


@pytest.fixture
def phoenix(tmp_path, monkeypatch):
    monkeypatch.setattr("trodden.storage.services.phoenix._PAGE", 3)
    with phoenix_server(tmp_path) as server:
        yield server


def on(day, *numbers, **later):
    return [Task(number, START + timedelta(days=day, **later)) for number in numbers]


def using(service, **reading):
    return settings(sources=[service.source], reading={"score": "resolved", **reading})


def counts(summary):
    assert summary["errors"] == []
    return summary["trajectories"]["read"], summary["trajectories"]["verified"]


def nights(service, store):
    def run(store=store, **request):
        return drive(store, using=using(service), **request)

    def to_read():
        return preview.plan(Request(), Store.open(store), using(service))["files"]

    old, recent = on(0, *range(6)), on(20, 6, 7, 8)
    service.add(old + recent)
    for task in old[1:]:
        service.score(task, 1, of="trace" if task.number % 2 else "span")
    assert (to_read()["to_read"], store.exists()) == (2, False)
    first = run()
    assert (counts(first), first["trajectories"]["actions"], first["workflows"]["served"]) == ((9, 5), 18, 1)
    assert to_read() == {"listed": 1, "to_read": 0, "bytes": 0}  # the old day lies behind the cursor
    assert computed(run()) == {}

    # Late scores, one of them too late for a night, and a session that goes on past midnight.
    before, after = on(20, 9, hours=11, minutes=59, seconds=58), on(21, 10)
    service.add(before, session="talk")
    service.score(recent[0], 1)
    service.score(recent[1], 1, of="span")
    service.score(old[0], 1)
    assert counts(run()) == (10, 7)
    service.add(after, session="talk")
    service.score(recent[0], 0)
    assert counts(run()) == (10, 6)
    service.score(after[0], 1, of="session", session="talk")
    assert counts(run()) == (10, 7)

    backfilled, rebuilt = run(kind="backfill"), run(store.with_name("rebuilt"))
    assert (counts(backfilled), backfilled["trajectories"]["actions"]) == ((10, 8), 22)
    assert all(backfilled[key] == rebuilt[key] for key in ("trajectories", "memory_digest"))

    run(kind="forget", forget=history.to_forget(Store.open(store), [recent[1].id, "talk"], {})[0])
    history.erase(Store.open(store), 0)
    service.score(recent[1], 0.5, of="span")
    service.add(on(22, 11), session="talk")
    assert counts(run()) == counts(run(kind="rerun", stage="ingest")) == (8, 6)
    text = stored_text(store)
    assert recent[0].instruction in text
    for gone in (recent[1].instruction, after[0].instruction, Task(11).instruction, "GROUND TRUTH", *KEYS.values()):
        assert gone not in text
    assert check(Store.open(store))[1] == []


def test_nights_of_langfuse(langfuse, store):
    nights(langfuse, store)


def test_the_stand_in_answers_as_the_client_of_the_spec_expects(langfuse):
    from langfuse.api.client import LangfuseAPI

    langfuse.add([task := Task()])
    langfuse.score(task, 1, of="span")
    public, secret = KEYS.values()
    api = LangfuseAPI(base_url=f"http://127.0.0.1:{langfuse.server_port}", username=public, password=secret)
    observations = partial(api.observations.get_many, fields="io", from_start_time=START + timedelta(seconds=6))
    assert [each.output for each in observations(cursor=observations().meta.cursor).data] == [
        langfuse.observations[3]["output"]
    ]
    scores = partial(api.scores.get_many, fields="subject", trace_id=f"a,{task.id}")
    assert [each.subject.trace_id for each in scores(cursor=scores().meta.cursor).data] == [task.id]
    assert api.projects.get().data[0].name == "shop"


def test_nights_of_phoenix(phoenix, store):
    nights(phoenix, store)
    [error] = drive(store, f"{phoenix.source}s")["errors"]
    assert "project's name" in error


def test_an_outage_is_failed_work_and_the_day_is_read_later(langfuse, store, inbox):
    langfuse.add(on(0, 0) + on(30, 1))
    langfuse.trouble = lambda query: 400 if query.get("toStartTime", "").startswith("2025-03-02") else None
    summary = drive(store, using=using(langfuse))
    assert (summary["trajectories"]["read"], "HTTP 400" in summary["errors"][0]) == (1, True)
    langfuse.trouble = lambda query: 401
    summary = drive(store, langfuse.source, write(inbox / "a.jsonl", some(count=1)), using=using(langfuse))
    assert (summary["trajectories"]["read"], "LANGFUSE_SECRET_KEY" in summary["errors"][0]) == (2, True)
    limited = iter([429])
    langfuse.trouble = lambda query: next(limited, None)
    assert counts(drive(store, using=using(langfuse)))[0] == 3


@pytest.mark.parametrize("lost", ["03-01", "03-31"])
def test_the_cursor_does_not_pass_a_day_whose_task_was_lost(langfuse, lost):
    langfuse.add(on(0, 0) + on(30, 1) + on(60, 2) + on(36500, 3))
    days = services.days(langfuse.source, {}, using(langfuse).reading, False)
    known = {day.name: day for day in days if not day.name.endswith(lost)}
    listed = services.days(langfuse.source, known, using(langfuse).reading, False)
    assert [day.name[-5:] for day in listed if known.get(day.name) != day] == [lost]


def test_what_the_service_has_deleted_stays_in_the_store(langfuse, store):
    langfuse.add(on(0, 0) + on(1, 1, 2))
    assert counts(drive(store, using=using(langfuse, first_day="2025-03-02"))) == (2, 0)
    del langfuse.observations[-6:]
    [error] = drive(store, using=using(langfuse), kind="rerun", stage="ingest")["errors"]
    assert "stays as it was" in error
    assert counts(drive(store, using=using(langfuse))) == (3, 0)
    assert ingest.reading_version(using(langfuse, late_days=1)) == ingest.reading_version(using(langfuse))


def test_bad_settings_name_their_remedy(langfuse, store, monkeypatch):
    cases = {f"{langfuse.source}s": "keys are of", langfuse.source.replace("//", "//a:hush@"): "in the environment"}
    for source, words in (cases | {langfuse.source.removesuffix("/shop"): "names no project"}).items():
        with pytest.raises(UsageError, match=words) as raised:
            drive(store, source)
        assert "hush" not in str(raised.value)
    monkeypatch.delenv("LANGFUSE_SECRET_KEY")
    with pytest.raises(UsageError, match="LANGFUSE_SECRET_KEY"):
        drive(store, langfuse.source)
