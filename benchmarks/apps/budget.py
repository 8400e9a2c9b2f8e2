"""Six procedures in "I hate money", a shared budget that its server draws, judged in its database."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Locator, Page

from benchmarks.apps.site import TOOLS, Job, Names, SiteWithLogin, process
from benchmarks.scripted.app import DUPLICATE, Inapplicable
from benchmarks.scripted.command import main
from benchmarks.scripted.person import Person

Data = dict[str, Any]  # "members": each one's weight; "bills": [what, payer, amount]
PYTHON = TOOLS / "ihatemoney/bin/python"
GOODS = ("groceries", "tickets", "rent", "dinner", "fuel")
# It would fetch exchange rates, and allows three logins a minute.
SERVER = """
import sys
from ihatemoney.currency_convertor import CurrencyConverter
CurrencyConverter.get_rates = lambda self: {"XXX": 1.0}
from ihatemoney.run import create_app
from ihatemoney.models import Project, db
from werkzeug.security import generate_password_hash
app = create_app()
with app.app_context():
    code = generate_password_hash("flat", "pbkdf2:sha256:1")
    db.session.add(Project(id="flat", name="Flat", password=code, default_currency="XXX"))
    db.session.commit()
app.run("127.0.0.1", int(sys.argv[1]))
"""
SETTINGS = """
SQLALCHEMY_DATABASE_URI = "sqlite:///{}"
SECRET_KEY = "benchmark"
SESSION_COOKIE_SECURE = RATELIMIT_ENABLED = False
SEND_FILE_MAX_AGE_DEFAULT = 3600
"""


def add_member(names: Names, data: Data) -> Job:
    data["members"][name := names.of()] = 1

    def perform(person: Person) -> None:
        _wander(person)
        person.type(person.page.get_by_placeholder("Add participant"), name)
        person.submit(person.page.get_by_role("button", name="Add", exact=True))

    wordings = ['Add "{}" to the budget.', "{} has moved in, so make them a participant", "New participant: {}"]
    return Job([each.format(name) for each in (*wordings, "Please put {} on the list of participants.")], perform)


def add_bill(names: Names, data: Data) -> Job:
    bill = [names.of(*GOODS), names.random.choice(list(data["members"])), _amount(names)]
    data["bills"] = sorted([*data["bills"], bill])

    def perform(person: Person) -> None:
        person.click(person.page.get_by_text("Add a new bill"))
        form = person.page.locator("#bill-form")
        entries = [
            lambda: person.select(form.locator("#payer"), bill[1]),
            lambda: person.type(form.locator("#what"), bill[0]),
        ]
        for enter in person.random.sample(entries, 2):
            enter()
        person.type(form.locator("#amount"), str(bill[2]))
        person.submit(form.locator("#submit"))

    wordings = ['{1} paid {2} for "{0}". Add the bill.', 'Add a bill "{0}" of {2}, paid by {1}.']
    wordings += ['Record an expense of {2} by {1} for "{0}"', 'New bill: "{0}", payer {1}, amount {2}']
    return Job([each.format(*bill) for each in wordings], perform)


def correct_bill(names: Names, data: Data) -> Job:
    bill = names.random.choice(data["bills"])
    bill[2] = _amount(names)

    def perform(person: Person) -> None:
        _wander(person)
        person.click(_row(person, bill[0]).get_by_title("edit"))
        person.type(person.page.locator("#amount"), str(bill[2]))
        person.submit(person.page.locator("#submit"))

    wordings = ['Change the amount of the bill "{0}" to {2}.', '"{0}" really cost {2}, please correct it']
    wordings += ['Set the amount to {2} on "{0}".', 'Correct the bill "{0}": it should be {2}']
    return Job([each.format(*bill) for each in wordings], perform, record=bill[0])


def delete_bill(names: Names, data: Data) -> Job:
    what = data["bills"].pop(names.random.randrange(len(data["bills"])))[0]

    def perform(person: Person) -> None:
        person.misclick(person.page.get_by_text("How much?").last)
        for _ in range(2):  # the button turns into a question
            person.click(_row(person, what).locator(".delete-bill button"))

    wordings = ['Delete the bill "{}".', 'Remove "{}" from the bills', '"{}" was entered by mistake. Get rid of it.']
    return Job([each.format(what) for each in (*wordings, 'Please delete "{}"')], perform, record=what)


def set_weight(names: Names, data: Data) -> Job:
    name = names.random.choice(list(data["members"]))
    data["members"][name] = weight = names.random.randint(2, 9)

    def perform(person: Person) -> None:
        row = person.page.locator(".balance tr", has_text=name)
        row.hover()
        person.click(row.locator(".edit button"))
        person.type(person.page.locator("#weight"), str(weight))
        person.submit(person.page.get_by_role("button", name="Save"))

    wordings = ["Set the weight of {} to {}.", "{} should count as {} shares", "Give {} a weight of {}"]
    return Job(
        [each.format(name, weight) for each in (*wordings, "Change the weight for {}: {}")], perform, record=name
    )


def who_paid(names: Names, data: Data) -> Job:
    what, payer, _ = names.random.choice(data["bills"])

    def perform(person: Person) -> str:
        person.click(person.page.locator("#toggle-filters"))
        person.type(person.page.locator("#search"), what)
        person.submit(person.page.get_by_role("button", name="Filter", exact=True))
        return _row(person, what).locator("td").nth(1).inner_text()

    wordings = ['Who paid for "{}"?', 'Who is the payer of the bill "{}"?', 'Tell me who paid "{}".']
    return Job([each.format(what) for each in (*wordings, 'By whom was "{}" paid?')], perform, payer, what)


def _amount(names: Names) -> float:
    return names.random.choice([names.random.randint(11, 400), names.random.randint(11, 400) + 0.25])


def _row(person: Person, what: str) -> Locator:
    return person.page.locator("#bill_table tbody tr", has_text=what)


def _wander(person: Person) -> None:
    menu = person.page.locator(".navbar")
    person.detour(menu.get_by_text("Statistics"), menu.get_by_text("Bills"))


class Budget(SiteWithLogin):
    name, start = "budget", "http://budget.localhost/flat/"
    jobs = {job.__name__: job for job in (add_member, add_bill, correct_bill, delete_bill, set_weight, who_paid)}
    changes = (*SiteWithLogin.changes, DUPLICATE)

    @contextmanager
    def serve(self) -> Iterator[int]:
        with TemporaryDirectory() as folder:
            self.file, settings = Path(folder, "budget.db"), Path(folder, "settings.cfg")
            settings.write_text(SETTINGS.format(self.file))
            variables = os.environ | {"IHATEMONEY_SETTINGS_FILE_PATH": str(settings)}
            with process(lambda port: [PYTHON, "-c", SERVER, str(port)], env=variables) as port:
                yield port

    def invent(self, names: Names) -> Data:
        members = {names.of(): 1 for _ in range(names.random.randint(3, 6))}
        count = names.random.randint(4, 9)
        bills = [[names.of(*GOODS), names.random.choice(list(members)), _amount(names)] for _ in range(count)]
        return {"members": members, "bills": sorted(bills)}

    def rename(self, data: Data, old: str, new: str) -> None:
        data["members"] = {new if name == old else name: weight for name, weight in data["members"].items()}
        data["bills"] = [[new if part == old else part for part in bill] for bill in data["bills"]]

    def duplicate(self, data: Data, name: str) -> None:
        if name in data["members"]:
            raise Inapplicable  # the app allows no two of one name
        payer = next(bill[1] for bill in data["bills"] if bill[0] == name)
        data["bills"].append([name, next(other for other in data["members"] if other != payer), 7])

    def load(self, data: Data) -> None:
        with closing(sqlite3.connect(self.file)) as database, database:
            database.executescript("delete from billowers; delete from bill; delete from person")
            person = "insert into person (project_id, name, activated, weight) values ('flat', ?, 1, ?)"
            ids = {each[0]: database.execute(person, each).lastrowid for each in data["members"].items()}
            for what, payer, amount in data["bills"]:
                columns = "what, payer_id, amount, converted_amount, date, creation_date"
                day = f"2026-03-{1 + int(amount) % 28:02}"
                values = (what, ids[payer], amount, amount, day, day)
                bill = database.execute(f"insert into bill ({columns}) values (?, ?, ?, ?, ?, ?)", values).lastrowid
                database.executemany("insert into billowers values (?, ?)", [(bill, each) for each in ids.values()])

    def log_in(self, page: Page) -> None:
        page.goto(self.start)
        page.locator("#password").fill("flat")
        with page.expect_navigation():
            page.keyboard.press("Enter")

    def database(self) -> Data:
        with closing(sqlite3.connect(self.file)) as database:
            bills = database.execute("select what, name, amount from bill join person on person.id = payer_id")
            members = database.execute("select name, weight from person where activated")
            return {"members": dict(members), "bills": sorted(map(list, bills))}


if __name__ == "__main__":
    main(Budget(), recordings=4)
