"""What the apps share: invented names, hostile changes, and a server in a process of its own."""

import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any
from urllib.request import Request, urlopen

from playwright.sync_api import Page, Route

from benchmarks.admin.rows import word
from benchmarks.scripted.app import DENIAL, DUPLICATE, EXPIRED, LONGER_NAME, ODD_VALUES, Inapplicable, Task
from benchmarks.scripted.person import Person

TOOLS = Path(__file__).parents[2] / ".tools"
ODD = (
    "{} – Nord-Ost (2. Teil)",
    "Отчёт {} за май",
    "{} & Söhne, Inc.",
    "{}'s long list of things to look at next week",
)


@dataclass
class Job:
    wordings: Sequence[str]
    perform: Callable[[Person], str | None]
    answer: str | None = None
    record: str | None = None  # the name of the one that it is about


class Names:
    def __init__(self, random: Random, odd: bool) -> None:
        self.random, self.odd = random, odd

    def of(self, *kinds: str) -> str:
        name = f"{word(self.random)} {self.random.choice(kinds)}" if kinds else word(self.random)
        return self.random.choice(ODD).format(name) if self.odd else name


class Site:
    """A job changes the data that it is given into what the app should hold afterwards."""

    jobs: Mapping[str, Callable[[Names, Any], Job]]
    changes: Sequence[str] = (ODD_VALUES, LONGER_NAME, EXPIRED, DENIAL)
    change = ""

    @property
    def procedures(self) -> Sequence[str]:
        return self.__dict__.get("only", tuple(self.jobs))

    @procedures.setter
    def procedures(self, only: Sequence[str]) -> None:
        self.only = only

    def invent(self, names: Names) -> Any:
        raise NotImplementedError

    def load(self, data: Any) -> None:
        raise NotImplementedError

    def rename(self, data: Any, old: str, new: str) -> None:
        raise NotImplementedError

    def duplicate(self, data: Any, name: str) -> None:
        raise Inapplicable

    def prepare(self, procedure: str, change: str, random: Random) -> Task:
        names = Names(random, change == ODD_VALUES)
        wanted = deepcopy(data := self.invent(names))
        job = self.jobs[procedure](names, wanted)
        if (change in (LONGER_NAME, DUPLICATE) and not job.record) or (change in (DENIAL, EXPIRED) and job.answer):
            raise Inapplicable
        if change == LONGER_NAME:
            self.rename(data, str(job.record), f"{job.record} two")
        elif change == DUPLICATE:
            self.duplicate(data, str(job.record))
        self.load(data)
        self.change = change
        return Task(job.wordings[0], job.perform, wanted, job.answer, job.wordings[1:])

    def sign_in(self, page: Page) -> None:
        """A proxy in front of the app refuses writes, or has forgotten the user."""

        def guard(route: Route) -> None:
            if self.change == EXPIRED:
                route.fulfill(status=401, content_type="text/html", body="<h1>Please sign in</h1>")
            elif route.request.method == "GET":
                route.fallback()
            else:
                route.fulfill(status=403, content_type="text/html", body="<h1>Forbidden</h1>")

        page.unroute_all()
        if self.change == DENIAL:
            page.route("**", guard)
        elif self.change == EXPIRED:  # once the first page is there
            page.once("load", lambda _: page.route("**", guard))


class SiteWithLogin(Site):
    def log_in(self, page: Page) -> None:
        raise NotImplementedError

    def sign_in(self, page: Page) -> None:
        """An expired login is the app's own: its cookie goes once the first page is there."""
        page.unroute_all()
        self.log_in(page)
        if self.change == EXPIRED:
            page.once("load", lambda _: page.context.clear_cookies())
        else:
            super().sign_in(page)


@contextmanager
def process(command: Callable[[int], Sequence[str | Path]], **options: Any) -> Iterator[int]:
    """Runs a server on a free port of loopback."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with subprocess.Popen(command(port), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as server:
        try:
            while not _answers(port):
                assert server.poll() is None, "The app did not start. docs/benchmarks/apps.md says how to install it."
                time.sleep(0.1)
            yield port
        finally:
            server.kill()


def ask(port: int, method: str, path: str, body: Any = None) -> bytes:
    headers = {"X-Requested-With": "TiddlyWiki"}  # which that app wants on every write
    request = Request(f"http://127.0.0.1:{port}/{path}", body and json.dumps(body).encode(), headers, method=method)
    with urlopen(request) as answer:
        return answer.read()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
