"""Six procedures in Transmission, a single-page download manager, judged by what its daemon holds."""

import json
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha1
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from playwright.sync_api import Locator, Page, Route

from benchmarks.apps.site import Job, Names, Site, process
from benchmarks.scripted.app import DENIAL, DUPLICATE
from benchmarks.scripted.command import main
from benchmarks.scripted.person import Person

Queue = list[dict[str, Any]]  # in the order of downloading
KINDS = ("lectures", "maps", "installer", "photos", "podcast")
READS = ("session-get", "session-stats", "torrent-get", "free-space")
OFF = ("dht", "lpd", "pex", "utp", "port-forwarding", "download-queue")  # and no torrent has a tracker
SETTINGS = {f"{each}-enabled": False for each in OFF} | {
    "bind-address-ipv4": "127.0.0.1",
    "bind-address-ipv6": "::1",
    "rpc-bind-address": "127.0.0.1",
    "rpc-host-whitelist": "downloads.localhost",
    "peer-port-random-on-start": True,
}


def add(names: Names, queue: Queue) -> Job:
    name = names.of(*KINDS)
    link = f"magnet:?xt=urn:btih:{names.random.randbytes(20).hex()}&dn={quote(name)}"
    queue.append({"name": name, "comment": "", "paused": False})

    def perform(person: Person) -> None:
        person.click(person.page.get_by_title("Open Torrent"))
        person.type(person.page.get_by_label("Or enter a URL"), link)
        _confirm(person, "Upload")

    wordings = ["Download {}", "Add the torrent {} to the list.", "Here is a magnet link to fetch: {}"]
    return Job([each.format(link) for each in (*wordings, "Please start a new download from {}")], perform)


def rename(names: Names, queue: Queue) -> Job:
    torrent, new = names.random.choice(queue), names.of(*KINDS)
    old, torrent["name"] = torrent["name"], new

    def perform(person: Person) -> None:
        _menu(person, old, "Rename")
        person.type(person.page.get_by_label("Enter new name"), new)
        _confirm(person, "Rename")

    wordings = ['Rename "{0}" to "{1}".', 'The download "{0}" should be called "{1}"']
    wordings += ['Use "{1}" as the name of "{0}".', 'Change the name of the torrent "{0}" to "{1}"']
    return Job([each.format(old, new) for each in wordings], perform, record=old)


def pause(names: Names, queue: Queue) -> Job:
    (torrent := names.random.choice([each for each in queue if not each["paused"]]))["paused"] = True

    def perform(person: Person) -> None:
        person.click(_find(person, torrent["name"]))
        person.click(person.page.get_by_title("Pause Selected Torrents"))
        person.page.wait_for_timeout(400)

    wordings = ['Pause "{}".', 'Put the download "{}" on hold', 'Stop fetching "{}" for now.']
    wordings += ['The torrent "{}" can wait, pause it']
    return Job([each.format(torrent["name"]) for each in wordings], perform, record=torrent["name"])


def move_to_top(names: Names, queue: Queue) -> Job:
    queue.insert(0, queue.pop(names.random.randrange(1, len(queue))))
    name = queue[0]["name"]
    wordings = ['Move "{}" to the top of the queue.', 'I need "{}" first', 'Put the download "{}" ahead of the rest.']
    wordings += ['Send the torrent "{}" to the front']
    return Job([each.format(name) for each in wordings], lambda person: _menu(person, name, "Move to Top"), record=name)


def remove(names: Names, queue: Queue) -> Job:
    name = queue.pop(names.random.randrange(len(queue)))["name"]

    def perform(person: Person) -> None:
        person.click(_find(person, name))
        person.click(person.page.get_by_title("Remove Selected Torrents"))
        _confirm(person, "Remove")

    wordings = ['Remove "{}".', 'Take the download "{}" off the list', 'I no longer want "{}", delete it.']
    return Job([each.format(name) for each in (*wordings, 'Drop the torrent "{}"')], perform, record=name)


def read_comment(names: Names, queue: Queue) -> Job:
    torrent = names.random.choice(queue)

    def perform(person: Person) -> str:
        steps = [_find(person, torrent["name"]), person.page.get_by_title("Toggle Inspector")]
        for step in reversed(steps) if person.slips() else steps:
            person.click(step)
        person.page.wait_for_timeout(600)
        return person.page.locator("#inspector-info-comment").inner_text()

    wordings = ['What is the comment on "{}"?', 'Read me the note that came with "{}".']
    wordings += ['What does the comment of the torrent "{}" say?', 'Look up the comment for the download "{}"']
    return Job([each.format(torrent["name"]) for each in wordings], perform, torrent["comment"], torrent["name"])


def _find(person: Person, name: str) -> Locator:
    person.misclick(person.page.locator("#filter-count"))
    if person.slips():  # some filter first
        person.type(person.page.get_by_placeholder("Filter"), name)
        person.page.wait_for_timeout(400)
    return person.page.locator("#torrent_list").get_by_text(name, exact=True)


def _menu(person: Person, name: str, entry: str) -> None:
    _find(person, name).click(button="right")
    person.page.wait_for_timeout(300)
    person.click(person.page.get_by_role("menuitem", name=entry))
    person.page.wait_for_timeout(300)


def _confirm(person: Person, button: str) -> None:
    person.click(person.page.get_by_role("link", name=button, exact=True))
    person.page.wait_for_timeout(400)


def _metainfo(name: str, comment: str) -> str:
    """A torrent file of one piece, which nobody has."""
    title, note, piece = name.encode(), comment.encode(), sha1((name + comment).encode()).digest()
    info = b"d6:lengthi16384e4:name%d:%b12:piece lengthi16384e6:pieces20:%be" % (len(title), title, piece)
    return b64encode(b"d7:comment%d:%b4:info%be" % (len(note), note, info)).decode()


class Downloads(Site):
    name, start = "downloads", "http://downloads.localhost/transmission/web/"
    jobs = {job.__name__: job for job in (add, rename, pause, move_to_top, remove, read_comment)}
    changes = (*Site.changes, DUPLICATE)
    session, visited = "", False

    @contextmanager
    def serve(self) -> Iterator[int]:
        with TemporaryDirectory() as folder:
            Path(folder, "settings.json").write_text(json.dumps(SETTINGS | {"download-dir": folder}))
            program = ("transmission-daemon", "--foreground", "--config-dir", folder)
            with process(lambda port: [*program, "--port", str(port)]) as self.port:
                yield self.port

    def invent(self, names: Names) -> Queue:
        queue = [
            {"name": names.of(*KINDS), "comment": f"Shared by {names.of()}", "paused": False}
            for _ in range(names.random.randint(5, 8))
        ]
        for torrent in names.random.sample(queue, 2):
            torrent["paused"] = True
        return queue

    def rename(self, data: Queue, old: str, new: str) -> None:
        next(torrent for torrent in data if torrent["name"] == old)["name"] = new

    def duplicate(self, data: Queue, name: str) -> None:
        data.append({"name": name, "comment": "Another one", "paused": False})

    def load(self, data: Queue) -> None:
        self._call("torrent-remove")
        while self._torrents():
            time.sleep(0.05)
        for torrent in data:
            self._call("torrent-add", metainfo=_metainfo(torrent["name"], torrent["comment"]), paused=torrent["paused"])
        self.visited = False
        while [each["status"] for each in self._torrents()] != [0 if each["paused"] else 4 for each in data]:
            time.sleep(0.05)  # each is checked before it starts

    def sign_in(self, page: Page) -> None:
        """This app also reads by POST, and a denial is of writes only."""

        def let_read(route: Route) -> None:
            if json.loads(route.request.post_data or "{}").get("method") in READS:
                route.continue_()
            else:
                route.fallback()

        super().sign_in(page)
        self.visited = True
        if self.change == DENIAL:
            page.route("**/rpc", let_read)

    def database(self) -> Queue:
        if self.visited:
            time.sleep(0.6)  # it pauses a torrent at its next half-second tick
        return [
            {"name": each["name"], "comment": each["comment"], "paused": each["status"] == 0}
            for each in self._torrents()
        ]

    def _torrents(self) -> Queue:
        torrents = self._call("torrent-get", fields=["name", "comment", "status", "queuePosition"])["torrents"]
        return sorted(torrents, key=lambda each: each["queuePosition"])

    def _call(self, method: str, **arguments: Any) -> Any:
        body = json.dumps({"method": method, "arguments": arguments}).encode()
        headers = {"X-Transmission-Session-Id": self.session}
        try:
            with urlopen(Request(f"http://127.0.0.1:{self.port}/transmission/rpc", body, headers)) as answer:
                return json.load(answer)["arguments"]
        except HTTPError as error:
            if error.code != 409:  # which hands out the session
                raise
            self.session = error.headers["X-Transmission-Session-Id"]
            return self._call(method, **arguments)


if __name__ == "__main__":
    main(Downloads(), recordings=4)
