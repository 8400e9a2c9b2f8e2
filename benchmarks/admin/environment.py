"""Django's admin as an app under test, with its three hostile changes."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from random import Random
from typing import Any

from playwright.sync_api import Page

from benchmarks.admin import rows as invented
from benchmarks.admin import site
from benchmarks.admin.procedures import PROCEDURES
from benchmarks.admin.rows import Row, Rows
from benchmarks.scripted.app import DENIAL, DUPLICATE, LAYOUT, Task, serving, trial
from trodden.transfer import Episode


class Admin:
    name = "admin"
    start = f"http://{site.HOST}/admin/"
    procedures: Sequence[str] = tuple(PROCEDURES)
    changes: Sequence[str] = (DUPLICATE, DENIAL, LAYOUT)

    def serve(self) -> AbstractContextManager[int]:
        return serving(site.application())

    def prepare(self, procedure: str, change: str, random: Random) -> Task:
        rows = invented.invent(random)
        wanted = deepcopy(rows)
        job = PROCEDURES[procedure](random, wanted)
        if change == DUPLICATE:
            _add_namesake(random, rows, *job.subject)
        permissions: tuple[str, ...] = ("view", "add", "change")
        if change == DENIAL:
            permissions = ("view",) if job.result is None else ()
        site.load(rows, permissions, changed_layout=change == LAYOUT)
        return Task(job.instruction, job.perform, invented.comparable(wanted), job.result)

    def sign_in(self, page: Page) -> None:
        page.context.add_cookies([{"name": "sessionid", "value": site.session_cookie(), "url": f"http://{site.HOST}"}])

    def database(self) -> Any:
        return invented.comparable(site.dump())


def _add_namesake(random: Random, rows: Rows, table: str, subject: Row) -> None:
    """A second record that the instruction fits just as well. In a list of pages, it may be on the next one."""
    twin = next(row for row in rows[table] if row["id"] == subject["id"]) | {"id": 9001}
    if table == "machine":
        owners = [row["id"] for row in rows["employee"] if row["id"] != twin["owner_id"]]
        twin |= {"number": invented.number(random), "owner_id": random.choice(owners)}
    rows[table].append(twin)


def episode(app: str, seed: int) -> AbstractContextManager[Episode | None]:
    return trial(Admin(), app, seed)
