"""Six procedures in the Roundup issue tracker, judged in its database."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from random import Random
from typing import Any

from playwright.sync_api import Page

from benchmarks.admin.rows import word
from benchmarks.scripted.app import Task, serving, trial
from benchmarks.scripted.command import main
from benchmarks.scripted.person import Person
from benchmarks.unseen import roundup_site as site
from trodden.transfer import Episode

Issue = dict[str, Any]
Job = tuple[str, Callable[[Person], str | None], str | None]  # the instruction, the hands, and the answer

PRIORITIES = ("critical", "urgent", "bug", "feature", "wish")
STATUSES = ("deferred", "chatting", "need-eg", "in-progress", "testing")
FAULTS = ("crashes on start", "loses its settings", "prints blank pages", "is slow to load", "rejects valid dates")
NOTES = ("Seen again on", "Cannot be reproduced on", "A fix is being tried on", "Also affects")


def invent_issue(random: Random, users: list[str]) -> Issue:
    title = f"{word(random)} {random.choice(FAULTS)}"
    chosen = {"priority": PRIORITIES, "status": STATUSES, "assignedto": users}
    return {"title": title, "notes": []} | {name: random.choice(values) for name, values in chosen.items()}


def create(random: Random, issues: list[Issue], users: list[str]) -> Job:
    issue = invent_issue(random, users) | {"status": "unread", "assignedto": None}
    issues.append(issue)

    def perform(person: Person) -> None:
        person.click(person.page.get_by_role("link", name="Create New").first)
        person.type(person.page.locator("[name=title]"), issue["title"])
        person.select(person.page.locator("select[name=priority]"), issue["priority"])
        person.click(person.page.locator("[name=submit_button]"))

    return f'Report the issue "{issue["title"]}" with priority {issue["priority"]}.', perform, None


def resolve(random: Random, issues: list[Issue], users: list[str]) -> Job:
    issue = issues[0]
    issue["status"] = "resolved"
    return f'Close the issue "{issue["title"]}".', _setting(issue, "status"), None


def assign(random: Random, issues: list[Issue], users: list[str]) -> Job:
    issue = issues[0]
    issue["assignedto"] = random.choice([user for user in users if user != issue["assignedto"]])
    return f'Assign the issue "{issue["title"]}" to {issue["assignedto"]}.', _setting(issue, "assignedto"), None


def comment(random: Random, issues: list[Issue], users: list[str]) -> Job:
    issue, note = issues[0], f"{random.choice(NOTES)} {word(random)}"
    issue["notes"].append(note)

    def perform(person: Person) -> None:
        _open(person, issue)
        person.type(person.page.locator("textarea[name='@note']"), note)
        person.click(person.page.locator("[name=submit_button]"))

    return f'Add the comment "{note}" to the issue "{issue["title"]}".', perform, None


def look_up(random: Random, issues: list[Issue], users: list[str]) -> Job:
    issue = issues[0]

    def perform(person: Person) -> str:
        person.type(person.page.locator("#search-text"), issue["title"].split()[0])
        person.submit(person.page.locator("#searchbox [type=submit]"))
        return person.page.locator("table.list tr", has_text=issue["title"]).locator("td").last.inner_text().strip()

    return f'Who is working on the issue "{issue["title"]}"?', perform, issue["assignedto"]


def read_priority(random: Random, issues: list[Issue], users: list[str]) -> Job:
    issue = issues[0]

    def perform(person: Person) -> str:
        _open(person, issue)
        return person.page.locator("select[name=priority] option:checked").inner_text()

    return f'What priority does the issue "{issue["title"]}" have?', perform, issue["priority"]


PROCEDURES = {job.__name__: job for job in (create, resolve, assign, comment, look_up, read_priority)}


def _open(person: Person, issue: Issue) -> None:
    page = person.page
    person.detour(page.get_by_role("link", name="Your Issues"), page.get_by_role("link", name="Show All"))
    person.misclick(page.locator("h2"))
    person.click(page.get_by_role("link", name=issue["title"], exact=True))


def _setting(issue: Issue, field: str) -> Callable[[Person], None]:
    def perform(person: Person) -> None:
        _open(person, issue)
        person.select(person.page.locator(f"select[name={field}]"), issue[field])
        person.click(person.page.locator("[name=submit_button]"))

    return perform


class Tracker:
    name = "tracker"
    start = f"http://{site.HOST}/"
    procedures: Sequence[str] = tuple(PROCEDURES)
    changes: Sequence[str] = ()

    def serve(self) -> AbstractContextManager[int]:
        return serving(site.application())

    def prepare(self, procedure: str, change: str, random: Random) -> Task:
        users = [word(random).lower() for _ in range(5)]
        issues = [invent_issue(random, users) for _ in range(12)]
        wanted = deepcopy(issues)
        instruction, perform, answer = PROCEDURES[procedure](random, wanted, users)
        with site.database(afresh=True) as db:
            for user in (site.CLERK, *users):
                db.user.create(username=user, roles="User")
            for issue in random.sample(issues, len(issues)):
                db.issue.create(**{name: value for name, value in issue.items() if name != "notes"})
        return Task(instruction, perform, sorted(wanted, key=lambda issue: issue["title"]), answer)

    def sign_in(self, page: Page) -> None:
        """The server names the user, as a proxy in front of Roundup would."""

    def database(self) -> Any:
        with site.database() as db:
            issues = [
                {
                    "title": issue.title,
                    "notes": [db.msg.get(message, "content") for message in issue.messages],
                    "priority": issue.priority and db.priority.get(issue.priority, "name"),
                    "status": db.status.get(issue.status, "name"),
                    "assignedto": issue.assignedto and db.user.get(issue.assignedto, "username"),
                }
                for issue in map(db.issue.getnode, db.issue.list())
            ]
        return sorted(issues, key=lambda issue: issue["title"])


def episode(app: str, seed: int) -> AbstractContextManager[Episode | None]:
    return trial(Tracker(), app, seed)


if __name__ == "__main__":
    main(Tracker(), environment="benchmarks.unseen.tracker:episode")
