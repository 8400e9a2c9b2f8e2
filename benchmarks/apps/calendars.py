"""Six procedures in Radicale, a calendar server with a single-page interface, judged in its files."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import radicale
from playwright.sync_api import Locator

from benchmarks.apps.site import Job, Names, Site
from benchmarks.scripted.app import DUPLICATE, serving
from benchmarks.scripted.command import main
from benchmarks.scripted.person import Person

Calendars = list[list[str]]  # each with its title, description and type
TOPICS = ("shifts", "holidays", "chores", "birthdays")
TYPES = {"calendar": "VEVENT", "journal": "VJOURNAL", "tasks": "VTODO"}
PROPERTIES = ("D:displayname", "C:calendar-description", "C:supported-calendar-component-set")


def create(names: Names, calendars: Calendars) -> Job:
    calendars.append(new := _invent(names))

    def perform(person: Person) -> None:
        person.click(person.page.get_by_title("Create a new addressbook or calendar"))
        person.select(_shown(person, "type"), new[2].title())
        person.type(_shown(person, "displayname"), new[0])
        person.type(_shown(person, "description"), new[1])
        _submit(person)

    wordings = [
        'Create "{0}" of the type {2}, described as "{1}".',
        'New {2} collection "{0}" with the description "{1}"',
    ]
    wordings += ['Add a collection called "{0}" ({2}). Its description is "{1}".', 'For "{1}", set up "{0}" as {2}']
    return Job([each.format(*new) for each in wordings], perform)


def retitle(names: Names, calendars: Calendars) -> Job:
    calendar = names.random.choice(calendars)
    old, calendar[0] = calendar[0], names.of(*TOPICS)

    def perform(person: Person) -> None:
        person.click(_card(person, old).get_by_title("Edit"))
        person.type(_shown(person, "displayname"), calendar[0])
        _submit(person)

    wordings = ['Rename "{0}" to "{1}".', 'Give the collection "{0}" the title "{1}"']
    wordings += ['Use "{1}" as the title of "{0}".', 'The calendar "{0}" should be called "{1}"']
    return Job([each.format(old, calendar[0]) for each in wordings], perform, record=old)


def describe(names: Names, calendars: Calendars) -> Job:
    calendar = names.random.choice(calendars)
    calendar[1] = _description(names)

    def perform(person: Person) -> None:
        person.click(_card(person, calendar[0]).get_by_title("Edit"))
        person.type(_shown(person, "description"), calendar[1])
        _submit(person)

    wordings = ['Describe "{0}" as "{1}".', 'Change the description of "{0}" to "{1}"']
    wordings += ['Write "{1}" in the description of the calendar "{0}".', '"{0}" needs a new description: "{1}"']
    return Job([each.format(*calendar) for each in wordings], perform, record=calendar[0])


def retype(names: Names, calendars: Calendars) -> Job:
    calendar = names.random.choice(calendars)
    calendar[2] = names.random.choice([each for each in TYPES if each != calendar[2]])

    def perform(person: Person) -> None:
        person.click(_card(person, calendar[0]).get_by_title("Edit"))
        person.select(_shown(person, "type"), calendar[2])
        person.click(_shown(person, "submit"))
        person.page.wait_for_timeout(300)

    wordings = ['Change the type of "{0}" to {2}.', 'Turn "{0}" into {2}', 'From now on "{0}" holds {2} only.']
    wordings += ['Set type {2} for the collection "{0}"']
    return Job([each.format(*calendar) for each in wordings], perform, record=calendar[0])


def delete(names: Names, calendars: Calendars) -> Job:
    title = calendars.pop(names.random.randrange(len(calendars)))[0]

    def perform(person: Person) -> None:
        person.click(_card(person, title).get_by_title("Delete"))
        person.type(person.page.locator("input:visible"), "DELETE")
        person.click(_shown(person, "delete"))
        person.page.wait_for_timeout(300)

    wordings = ['Delete the collection "{}".', 'Remove "{}"', 'Nobody uses "{}" any more, so delete it.', 'Drop "{}"']
    return Job([each.format(title) for each in wordings], perform, record=title)


def purpose(names: Names, calendars: Calendars) -> Job:
    title, description, _ = names.random.choice(calendars)

    def perform(person: Person) -> str:
        person.click(person.page.get_by_title("Refresh"))
        return _card(person, title).locator("[data-name=description]").inner_text()

    wordings = ['What is the description of "{}"?', 'What is "{}" for?', 'Tell me how "{}" is described.']
    return Job(
        [each.format(title) for each in (*wordings, 'Look up the description of "{}"')], perform, description, title
    )


def _invent(names: Names) -> list[str]:
    return [names.of(*TOPICS), _description(names), names.random.choice(list(TYPES))]


def _description(names: Names) -> str:
    return f"{names.random.choice(('Kept by', 'Shared with', 'Ask'))} {names.of()}"


def _shown(person: Person, name: str) -> Locator:
    return person.page.locator(f"[data-name={name}]:visible")


def _card(person: Person, title: str) -> Locator:
    (card := person.page.locator("article:visible", has_text=title)).hover()
    return card


def _submit(person: Person) -> None:
    person.submit(_shown(person, "submit"))
    person.page.wait_for_timeout(300)


class Server(Site):
    name, start = "calendars", "http://calendars.localhost/.web/"
    jobs = {job.__name__: job for job in (create, retitle, describe, retype, delete, purpose)}
    changes = (*Site.changes, DUPLICATE)

    @contextmanager
    def serve(self) -> Iterator[int]:
        with TemporaryDirectory() as folder:
            self.home, settings = Path(folder, "collection-root/noor"), radicale.config.load()
            settings.update({"auth": {"type": "remote_user"}, "storage": {"filesystem_folder": folder}}, "benchmark")
            radicale.log.logger.disabled = True
            application = radicale.Application(settings)
            with serving(lambda request, respond: application(request | {"REMOTE_USER": "noor"}, respond)) as port:
                yield port

    def invent(self, names: Names) -> Calendars:
        return sorted(_invent(names) for _ in range(names.random.randint(3, 6)))

    def prepare(self, *arguments: Any) -> Any:
        (task := super().prepare(*arguments)).wanted.sort()
        return task

    def rename(self, data: Calendars, old: str, new: str) -> None:
        next(each for each in data if each[0] == old)[0] = new

    def duplicate(self, data: Calendars, name: str) -> None:
        data.append([name, "Another one", "tasks"])

    def load(self, data: Calendars) -> None:
        shutil.rmtree(self.home, ignore_errors=True)
        for number, (title, description, kind) in enumerate(data):
            (folder := self.home / f"c{len(title) * 7919 + number}").mkdir(parents=True)
            properties = dict(zip(PROPERTIES, (title, description, TYPES[kind]), strict=True))
            (folder / ".Radicale.props").write_text(json.dumps(properties | {"tag": "VCALENDAR"}))

    def database(self) -> Calendars:
        kinds = {component: kind for kind, component in TYPES.items()}
        stored = (json.loads(path.read_text()) for path in self.home.glob("*/.Radicale.props"))
        rows = ([each.get(name, "") for name in PROPERTIES] for each in stored)
        return sorted([title, description, kinds.get(kind, kind)] for title, description, kind in rows)


if __name__ == "__main__":
    main(Server(), recordings=4)
