"""Six procedures in TiddlyWiki, a single-page notebook, judged by what its server holds."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from urllib.parse import quote

from playwright.sync_api import Error, Locator, Page

from benchmarks.apps.site import TOOLS, Job, Names, Site, ask, process
from benchmarks.scripted.command import main
from benchmarks.scripted.person import Person

Notes = dict[str, dict[str, str]]  # the text and the tags, by title
TOPICS = ("plan", "minutes", "recipe", "survey", "draft")
ALL_SENT = "!$tw.syncer.isDirty() && !$tw.wiki.getSizeOfTiddlerEventQueue()"
PROGRAM = TOOLS / "tiddlywiki/node_modules/.bin/tiddlywiki"


def create(names: Names, notes: Notes) -> Job:
    title, text = names.of(*TOPICS), _sentence(names)
    notes[title] = {"text": text, "tags": ""}

    def perform(person: Person) -> None:
        person.click(person.page.get_by_title("Create a new tiddler"))
        person.type(person.page.locator("input.tc-titlebar"), title)
        person.type(_editor(person), text)
        _save(person)

    wordings = ['Create a note "{0}" with the text "{1}".', 'New tiddler called "{0}", saying "{1}"']
    wordings += ['Write "{1}" in a new note titled "{0}".', 'Please add a note: title "{0}", body "{1}"']
    return Job([each.format(title, text) for each in wordings], perform)


def rewrite(names: Names, notes: Notes) -> Job:
    title = names.random.choice(list(notes))
    notes[title]["text"] = text = _sentence(names)

    def perform(person: Person) -> None:
        _edit(person, title)
        person.type(_editor(person), text)
        _save(person)

    wordings = ['Replace the text of "{0}" with "{1}".', 'The note "{0}" should now read "{1}"']
    wordings += ['Put "{1}" into "{0}" in place of what it says.', 'Rewrite "{0}" as "{1}"']
    return Job([each.format(title, text) for each in wordings], perform, record=title)


def tag(names: Names, notes: Notes) -> Job:
    title, label = names.random.choice(list(notes)), names.of()
    notes[title]["tags"] += f" [[{label}]]" if " " in label else f" {label}"

    def perform(person: Person) -> None:
        _edit(person, title)
        person.type(person.page.get_by_placeholder("tag name"), label)
        person.submit(person.page.locator(".tc-add-tag-button button"))
        _save(person)

    wordings = ['Tag "{0}" with "{1}".', 'Add the tag "{1}" to the note "{0}"', '"{0}" needs the tag "{1}"']
    return Job(
        [each.format(title, label) for each in (*wordings, 'Label the note "{0}" as "{1}".')], perform, None, title
    )


def rename(names: Names, notes: Notes) -> Job:
    old, new = names.random.choice(list(notes)), names.of(*TOPICS)
    notes[new] = notes.pop(old)

    def perform(person: Person) -> None:
        _edit(person, old)
        person.type(person.page.locator("input.tc-titlebar"), new)
        _save(person)

    wordings = ['Rename "{0}" to "{1}".', 'Change the title of the note "{0}" to "{1}"']
    wordings += ['"{1}" is the new title for "{0}".', 'Please retitle "{0}" as "{1}"']
    return Job([each.format(old, new) for each in wordings], perform, record=old)


def delete(names: Names, notes: Notes) -> Job:
    del notes[title := names.random.choice(list(notes))]

    def perform(person: Person) -> None:
        person.click(_opened(person, title).get_by_title("More actions"))
        person.page.once("dialog", lambda dialog: dialog.accept())
        person.click(person.page.locator(".tc-drop-down").get_by_title("Delete this tiddler"))

    wordings = ['Delete the note "{}".', 'Remove "{}" from the wiki', 'We no longer need "{}", delete it.']
    return Job([each.format(title) for each in (*wordings, 'Get rid of the tiddler "{}"')], perform, record=title)


def read(names: Names, notes: Notes) -> Job:
    title = names.random.choice(list(notes))
    wordings = [
        'What does the note "{}" say?',
        'Read me "{}".',
        'What is the text of "{}"?',
        'What is written in "{}"?',
    ]
    return Job(
        [each.format(title) for each in wordings],
        lambda person: _opened(person, title).locator(".tc-tiddler-body").inner_text(),
        notes[title]["text"],
        title,
    )


def _sentence(names: Names) -> str:
    return f"{names.random.choice(('Ask', 'Visit', 'Thank'))} {names.of()} before {names.random.randint(2, 28)} May"


def _opened(person: Person, title: str) -> Locator:
    person.misclick(person.page.locator(".tc-site-subtitle"))
    person.type(person.page.locator(".tc-search input"), title)
    person.click(person.page.locator(".tc-search-drop-down").get_by_role("link", name=title).first)
    person.page.wait_for_timeout(500)  # it slides in
    return person.page.locator(".tc-tiddler-view-frame", has_text=title)


def _edit(person: Person, title: str) -> None:
    person.click(_opened(person, title).get_by_title("Edit this tiddler"))


def _editor(person: Person) -> Locator:
    return person.page.frame_locator("iframe.tc-edit-texteditor").locator("textarea")


def _save(person: Person) -> None:
    person.click(person.page.get_by_title("Confirm changes to this tiddler"))
    person.page.wait_for_timeout(500)


class Wiki(Site):
    name, start = "wiki", "http://wiki.localhost/"
    jobs = {job.__name__: job for job in (create, rewrite, tag, rename, delete, read)}
    page: Page | None = None

    @contextmanager
    def serve(self) -> Iterator[int]:
        self.page = None
        with TemporaryDirectory() as folder:
            subprocess.run([PROGRAM, folder, "--init", "server"], check=True, capture_output=True)
            with process(lambda port: [PROGRAM, folder, "--listen", "host=127.0.0.1", f"port={port}"]) as self.port:
                yield self.port

    def invent(self, names: Names) -> Notes:
        tags = ("home", "work", "later")
        return {names.of(*TOPICS): {"text": _sentence(names), "tags": names.random.choice(tags)} for _ in range(8)}

    def rename(self, data: Notes, old: str, new: str) -> None:
        data[new] = data.pop(old)

    def load(self, data: Notes) -> None:
        if self.page:
            self.page.goto("about:blank")
        for note in self._notes():
            ask(self.port, "DELETE", f"bags/default/tiddlers/{quote(note['title'], safe='')}")
        for title, note in data.items():
            ask(self.port, "PUT", f"recipes/default/tiddlers/{quote(title, safe='')}", note | {"title": title})

    def sign_in(self, page: Page) -> None:
        self.page = page
        super().sign_in(page)

    def database(self) -> Notes:
        """Once the page has sent what it will. An open draft is no note."""
        if self.page and self.page.url.startswith("http"):
            with suppress(Error):
                self.page.wait_for_function(ALL_SENT, timeout=2500)
        notes = self._notes()
        return {
            note["title"]: {"text": note.get("text", ""), "tags": note.get("tags", "")}
            for note in notes
            if "draft.of" not in note
        }

    def _notes(self) -> list[dict[str, str]]:
        return json.loads(ask(self.port, "GET", "recipes/default/tiddlers.json?exclude=bag"))


if __name__ == "__main__":
    main(Wiki(), recordings=4)
