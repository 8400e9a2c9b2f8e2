"""Six procedures in Gitea, a code host that its server draws, judged by what its API lists."""

import json
import os
import shutil
import sqlite3
import subprocess
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener, urlopen

from playwright.sync_api import Page

from benchmarks.apps.site import TOOLS, Job, Names, SiteWithLogin, process
from benchmarks.scripted.command import main
from benchmarks.scripted.person import Person

Repositories = list[dict[str, Any]]
PROGRAMS = TOOLS / "gitea/bin"
ME, PASSWORD = "noor", "repositories"
KINDS = ("api", "docs", "client", "tools")
SETTINGS = """[server]
HTTP_ADDR = 127.0.0.1
ROOT_URL = http://code.localhost/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[cron.update_checker]
ENABLED = false
"""
RESET = """update repository set name = :name, lower_name = lower(:name), description = :description,
is_archived = :archived, is_private = :private where id = :id"""


def create(names: Names, repositories: Repositories) -> Job:
    name, text = _name(names), _text(names)
    repositories.append(_repository(name, text))
    repositories.sort(key=_key)

    def perform(person: Person) -> None:
        person.click(person.page.locator("#navbar .dropdown", has=person.page.locator(".octicon-plus")).first)
        person.click(person.page.locator("#navbar").get_by_text("New Repository"))
        for field, value in person.random.sample([("#repo_name", name), ("#description", text)], 2):
            person.type(person.page.locator(field), value)
        _send(person, "Create Repository")

    wordings = ['Create a repository {0} with the description "{1}".', 'Start a new repo called {0}, about "{1}"']
    wordings += ['New repository: name {0}, description "{1}"', 'I need a repo for "{1}". Call it {0}.']
    return Job([each.format(name, text) for each in wordings], perform)


def rename(names: Names, repositories: Repositories) -> Job:
    repository = names.random.choice(repositories)
    old, new = repository["name"], _name(names)
    repository["name"] = new
    repositories.sort(key=_key)

    def perform(person: Person) -> None:
        _settings(person, old)
        person.type(person.page.get_by_role("textbox", name="Repository Name").first, new)
        person.submit(person.page.get_by_role("button", name="Update Settings").first)

    wordings = ["Rename the repository {0} to {1}.", "Change the name of {0} to {1}"]
    wordings += ["The repo {0} should be called {1} from now on.", "Use {1} as the new name for {0}"]
    return Job([each.format(old, new) for each in wordings], perform, record=old)


def describe(names: Names, repositories: Repositories) -> Job:
    repository = names.random.choice(repositories)
    name = repository["name"]
    repository["description"] = text = _text(names)

    def perform(person: Person) -> None:
        _settings(person, name)
        person.type(person.page.locator("#description"), text)
        _send(person, "Update Settings")

    wordings = ['Set the description of {0} to "{1}".', 'Describe the repository {0} as "{1}"']
    wordings += ['The blurb of {0} is out of date. Make it "{1}".', 'Put "{1}" as the description of the repo {0}']
    return Job([each.format(name, text) for each in wordings], perform, record=name)


def archive(names: Names, repositories: Repositories) -> Job:
    (repository := names.random.choice(repositories))["archived"] = True

    def perform(person: Person) -> None:
        _settings(person, repository["name"])
        person.click(person.page.get_by_role("button", name="Archive Repo"))
        with person.page.expect_navigation():
            person.click(person.page.locator("#archive-repo-modal .ok.button"))

    wordings = ["Archive the repository {}.", "Mark {} as archived", "Nobody works on {} any more, so archive it."]
    wordings += ["Please make the repo {} a read-only archive"]
    return Job([each.format(repository["name"]) for each in wordings], perform, record=repository["name"])


def delete(names: Names, repositories: Repositories) -> Job:
    name = repositories.pop(names.random.randrange(len(repositories)))["name"]

    def perform(person: Person) -> None:
        _settings(person, name)
        person.click(person.page.get_by_role("button", name="Delete This Repository"))
        person.type(person.page.locator("#delete-repo-modal").get_by_role("textbox"), name)
        with person.page.expect_navigation():
            person.submit(person.page.get_by_role("button", name="Delete Repository"))

    wordings = ["Delete the repository {}.", "Remove {} for good", "{} was only a test. Get rid of it."]
    return Job([each.format(name) for each in (*wordings, "Please drop my repo {}")], perform, record=name)


def read(names: Names, repositories: Repositories) -> Job:
    repository = names.random.choice(repositories)

    def perform(person: Person) -> str:
        _open(person, repository["name"])
        return person.page.locator(".repo-description").inner_text().strip()

    wordings = ["What is the description of {}?", "What is the repository {} for?", "Tell me what {} is about."]
    asked = [each.format(repository["name"]) for each in (*wordings, "Look up how the repo {} is described")]
    return Job(asked, perform, repository["description"], repository["name"])


def _repository(name: str, description: str, archived: bool = False, private: bool = False) -> dict[str, Any]:
    return {"name": name, "description": description, "archived": archived, "private": private}


def _key(repository: dict[str, Any]) -> str:
    return repository["name"]


def _name(names: Names) -> str:
    """It allows only ASCII letters, digits, dots, dashes and underscores."""
    name = Names(names.random, odd=False).of(*KINDS).lower().replace(" ", "-")
    return (
        names.random.choice(["{}_v2.0", "Old.{}", "{}-for-the-north-east-office"]).format(name) if names.odd else name
    )


def _text(names: Names) -> str:
    return names.random.choice(["Scripts for {}", "Notes on {}", "The website of {}"]).format(names.of())


def _open(person: Person, name: str) -> None:
    if person.slips():  # some search first
        person.type(person.page.get_by_placeholder("Search repos"), name)
        person.page.keyboard.press("Enter")
        person.page.wait_for_timeout(1000)
        person.page.wait_for_load_state()
    person.click(person.page.get_by_role("link", name=name, exact=True))


def _settings(person: Person, name: str) -> None:
    _open(person, name)
    tabs = person.page.locator(".secondary-nav")
    person.detour(tabs.get_by_role("link", name="Releases"), tabs.get_by_role("link", name="Code"))
    person.click(tabs.get_by_role("link", name="Settings"))


def _send(person: Person, button: str) -> None:
    with person.page.expect_navigation():
        person.click(person.page.get_by_role("button", name=button).first)


class CodeHost(SiteWithLogin):
    name, start = "repositories", f"http://code.localhost/{ME}"
    jobs = {job.__name__: job for job in (create, rename, describe, archive, delete, read)}

    @contextmanager
    def serve(self) -> Iterator[int]:
        with TemporaryDirectory() as folder:
            self.folder = Path(folder)
            (settings := Path(folder, "app.ini")).write_text(SETTINGS)
            (readme := Path(folder, "custom/options/readme/Empty")).parent.mkdir(parents=True)
            readme.write_text("Nothing here yet.\n")  # the usual one repeats the first name
            variables = {"PATH": f"{PROGRAMS}{os.pathsep}{os.defpath}", "HOME": folder}
            options: dict[str, Any] = {"cwd": folder, "env": variables}
            if os.getuid() == 0:  # it wants an ordinary user
                options["user"] = variables["USER"] = "nobody"
                for path in (folder, *self.folder.rglob("*")):
                    shutil.chown(path, "nobody")
            gitea = [PROGRAMS / "gitea", "--work-path", folder, "--config", settings]
            account = ["--username", ME, "--password", PASSWORD, "--email", f"{ME}@example.org"]
            for command in (["migrate"], ["admin", "user", "create", *account, "--must-change-password=false"]):
                subprocess.run([*gitea, *command], check=True, capture_output=True, **options)
            with process(lambda port: [*gitea, "web", "--port", str(port)], **options) as self.port:
                yield self.port

    def invent(self, names: Names) -> Repositories:
        unique = dict.fromkeys(_name(names) for _ in range(5))
        return sorted((_repository(name, _text(names)) for name in unique), key=_key)

    def rename(self, data: Repositories, old: str, new: str) -> None:
        next(each for each in data if each["name"] == old)["name"] = new.replace(" ", "-")

    def load(self, data: Repositories) -> None:
        """Making a repository is slow, so those that are there get new names."""
        listed = json.loads(self._ask("GET", "user/repos"))
        held = [each["name"] for each in sorted(listed, key=lambda each: each["empty"])]
        while len(held) > min(len(data), sum(not each["empty"] for each in listed)):  # a job makes an empty one
            self._ask("DELETE", f"repos/{ME}/{held.pop()}")
        while len(held) < len(data):
            held.append(f"spare-{len(held)}")
            self._ask("POST", "user/repos", {"name": held[-1], "auto_init": True, "readme": "Empty"})
        root = self.folder / "data/gitea-repositories" / ME
        with closing(sqlite3.connect(self.folder / "data/gitea.db")) as database, database:
            database.execute("delete from repo_redirect")
            database.execute("update repository set lower_name = id")
            rows = database.execute("select id, name from repository").fetchall()
            for (key, name), repository in zip(rows, data, strict=True):
                if not (root / str(key)).exists():
                    (root / f"{name.lower()}.git").rename(root / str(key))
                (link := root / f"{repository['name'].lower()}.git").unlink(missing_ok=True)
                link.symlink_to(str(key))  # old names stay, for requests that are still under way
                database.execute(RESET, repository | {"id": key})

    def log_in(self, page: Page) -> None:
        jar, form = HTTPCookieProcessor(), urlencode({"user_name": ME, "password": PASSWORD}).encode()
        build_opener(jar).open(f"http://127.0.0.1:{self.port}/user/login", form).close()
        for cookie in jar.cookiejar:
            page.context.add_cookies([{"name": cookie.name, "value": cookie.value or "", "url": self.start}])

    def database(self) -> Repositories:
        listed = json.loads(self._ask("GET", "user/repos"))
        fields = ("name", "description", "archived", "private")
        return sorted(({field: each[field] for field in fields} for each in listed), key=_key)

    def _ask(self, method: str, path: str, body: Any = None) -> bytes:
        login = b64encode(f"{ME}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        address = f"http://127.0.0.1:{self.port}/api/v1/{path}"
        with urlopen(Request(address, body and json.dumps(body).encode(), headers, method=method)) as answer:
            return answer.read()


if __name__ == "__main__":
    main(CodeHost(), recordings=4)
