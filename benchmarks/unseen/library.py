"""Eight procedures in Flask-Admin, judged in its database."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from random import Random
from typing import Any

from playwright.sync_api import Locator, Page

from benchmarks.admin.rows import phone, word
from benchmarks.scripted.app import Task, serving, trial
from benchmarks.scripted.command import main
from benchmarks.scripted.person import Person
from benchmarks.unseen import library_site as site
from trodden.transfer import Episode

Book = dict[str, Any]
Job = tuple[str, Callable[[Person], str | None], str | None]  # the instruction, the hands, and the answer
SUBJECTS = ("Gardens", "Rivers", "Letters", "Voyages")


def invent_book(random: Random, readers: dict[str, str], shelves: Sequence[str]) -> Book:
    book = {"title": f"{word(random)} {random.choice(SUBJECTS)}", "code": f"B{random.randrange(10**5, 10**6)}"}
    return book | {"shelf": random.choice(shelves), "reader": random.choice(list(readers)), "lost": False}


def search(random: Random, readers: dict[str, str], books: list[Book]) -> Job:
    book = books[0]

    def perform(person: Person) -> str:
        return _found(person, book["code"]).locator(".col-reader").inner_text().strip()

    return f"Who has the book with the code {book['code']}?", perform, book["reader"]


def count(random: Random, readers: dict[str, str], books: list[Book]) -> Job:
    shelf = books[0]["shelf"]

    def perform(person: Person) -> str:
        _filter(person, shelf)
        return f"{person.page.locator('.col-title').count() - 1}"

    return f"How many books are on shelf {shelf}?", perform, str(sum(book["shelf"] == shelf for book in books))


def create(random: Random, readers: dict[str, str], books: list[Book]) -> Job:
    books.append(book := invent_book(random, readers, [None]))

    def perform(person: Person) -> None:
        _open(person, "Books")
        person.click(person.page.get_by_role("link", name="Create"))
        person.type(person.page.locator("#title"), book["title"])
        person.type(person.page.locator("#code"), book["code"])
        _choose_reader(person, book["reader"])
        _save(person)

    return f'Add the book "{book["title"]}" with the code {book["code"]}, lent to {book["reader"]}.', perform, None


def edit(random: Random, readers: dict[str, str], books: list[Book]) -> Job:
    book = books[0]
    book["shelf"] = f"Z{random.randrange(10, 99)}"

    def perform(person: Person) -> None:
        person.click(_found(person, book["title"]).get_by_title("Edit Record"))
        person.type(person.page.locator("#shelf"), book["shelf"])
        _save(person)

    return f'Move "{book["title"]}" to shelf {book["shelf"]}.', perform, None


def bulk_action(random: Random, readers: dict[str, str], books: list[Book]) -> Job:
    shelf = books[0]["shelf"]
    for book in books:
        book["lost"] = book["shelf"] == shelf

    def perform(person: Person) -> None:
        _filter(person, shelf)
        person.click(person.page.locator(".action-rowtoggle"))
        person.click(person.page.get_by_text("With selected"))
        _confirm(person, person.page.get_by_text("Mark as lost", exact=True))

    return f"Mark every book of shelf {shelf} as lost.", perform, None


def later_page(random: Random, readers: dict[str, str], books: list[Book]) -> Job:
    name = random.choice(sorted(readers)[6:])
    readers[name] = phone(random)

    def perform(person: Person) -> None:
        _open(person, "Readers")
        while not (row := person.page.locator("tbody tr", has_text=name)).count():
            person.click(person.page.locator(".pagination").get_by_text(">", exact=True))
        person.click(row.get_by_title("Edit Record"))
        person.type(person.page.locator("#phone"), readers[name])
        _save(person)

    return f"The reader {name} has a new phone number: {readers[name]}.", perform, None


def related_record(random: Random, readers: dict[str, str], books: list[Book]) -> Job:
    book = books[0]
    book["reader"] = random.choice([name for name in readers if name != book["reader"]])

    def perform(person: Person) -> None:
        person.click(_found(person, book["title"]).get_by_title("Edit Record"))
        _choose_reader(person, book["reader"])
        _save(person)

    return f'Lend "{book["title"]}" to {book["reader"]}.', perform, None


def delete(random: Random, readers: dict[str, str], books: list[Book]) -> Job:
    title = books.pop(0)["title"]
    return (
        f'Delete the book "{title}".',
        lambda person: _confirm(person, _found(person, title).get_by_title("Delete Record")),
        None,
    )


JOBS = (search, count, create, edit, bulk_action, later_page, related_record, delete)
PROCEDURES = {job.__name__: job for job in JOBS}


def _open(person: Person, name: str) -> None:
    menu = person.page.locator(".navbar")
    person.detour(menu.get_by_text("Readers" if name == "Books" else "Books"), menu.get_by_text("Home"))
    person.click(menu.get_by_text(name))


def _found(person: Person, text: str) -> Locator:
    _open(person, "Books")
    person.type(person.page.locator("[name=search]"), text)
    person.submit(person.page.get_by_role("button", name="Search"))
    return person.page.locator("tbody tr", has_text=text).first


def _filter(person: Person, shelf: str) -> None:
    _open(person, "Books")
    person.click(person.page.get_by_text("Add Filter"))
    person.click(person.page.locator(".field-filters").get_by_text("Shelf"))
    person.type(person.page.locator("input.filter-val"), shelf)
    person.click(person.page.get_by_role("button", name="Apply"))


def _choose_reader(person: Person, name: str) -> None:
    person.click(person.page.locator("#s2id_reader .select2-chosen"))
    person.click(person.page.locator(".select2-result-label", has_text=name))


def _confirm(person: Person, button: Locator) -> None:
    person.page.once("dialog", lambda dialog: dialog.accept())
    with person.page.expect_navigation():
        person.click(button)


def _save(person: Person) -> None:
    person.click(person.page.get_by_role("button", name="Save", exact=True))


class Library:
    name = "library"
    start = f"http://{site.HOST}/admin/"
    procedures: Sequence[str] = tuple(PROCEDURES)
    changes: Sequence[str] = ()

    def serve(self) -> AbstractContextManager[int]:
        return serving(site.application)

    def prepare(self, procedure: str, change: str, random: Random) -> Task:
        readers = {f"{word(random)} {word(random)}": phone(random) for _ in range(20)}
        shelves = [f"{letter}{random.randrange(10, 99)}" for letter in "ABCDE"]
        books = [invent_book(random, readers, shelves) for _ in range(30)]
        site.load(readers, random.sample(books, len(books)))
        readers, books = deepcopy((readers, books))
        instruction, perform, answer = PROCEDURES[procedure](random, readers, books)
        return Task(instruction, perform, (readers, sorted(books, key=lambda book: book["title"])), answer)

    def sign_in(self, page: Page) -> None:
        """It has no accounts."""

    def database(self) -> Any:
        return site.dump()


def episode(app: str, seed: int) -> AbstractContextManager[Episode | None]:
    return trial(Library(), app, seed)


if __name__ == "__main__":
    main(Library(), environment="benchmarks.unseen.library:episode")
