"""Six procedures in Jupyter Notebook's file browser, a single page, judged by the folder that it serves."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Locator

from benchmarks.apps.site import TOOLS, Job, Names, Site, process
from benchmarks.scripted.command import main
from benchmarks.scripted.person import Person

Files = dict[str, int | None]  # the size in bytes by path, and None for a folder
TOPICS = ("notes", "letter", "recipe", "packing")
PROGRAM = (
    TOOLS / "notebook/bin/jupyter-notebook",
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--IdentityProvider.token=",
    "--ServerApp.local_hostnames=files.localhost",
    "--ServerApp.terminals_enabled=False",
    "--FileContentsManager.delete_to_trash=False",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
)


def new_folder(names: Names, files: Files) -> Job:
    files[name := names.of("photos", "papers", "trip")] = None

    def perform(person: Person) -> None:
        if person.slips():
            person.page.locator(".jp-DirListing-content").click(button="right", position={"x": 300, "y": 450})
        else:
            person.click(person.page.get_by_role("menuitem", name="New", exact=True))
        _choose(person, "New Folder")
        _name(person, name)

    wordings = ['Create a folder called "{}".', 'Make a new directory "{}"', 'I need a folder named "{}".']
    return Job([each.format(name) for each in (*wordings, 'Please add the folder "{}"')], perform)


def rename(names: Names, files: Files) -> Job:
    old, new = _pick(names, files), f"{names.of(*TOPICS)}.txt"
    files[new] = files.pop(old)

    def perform(person: Person) -> None:
        _command(person, old, "Rename")
        _name(person, new)

    wordings = ['Rename "{0}" to "{1}".', 'Change the name of the file "{0}" to "{1}"']
    wordings += ['"{0}" should be called "{1}" from now on.', 'Use "{1}" as the new name for "{0}"']
    return Job([each.format(old, new) for each in wordings], perform, record=old)


def delete(names: Names, files: Files) -> Job:
    del files[name := _pick(names, files)]

    def perform(person: Person) -> None:
        _command(person, name, "Delete")
        person.click(person.page.locator(".jp-Dialog").get_by_role("button", name="Delete"))
        person.page.wait_for_timeout(400)

    wordings = ['Delete the file "{}".', 'Remove "{}"', 'I am done with "{}", so erase it.', 'Get rid of "{}" please']
    return Job([each.format(name) for each in wordings], perform, record=name)


def copy(names: Names, files: Files) -> Job:
    name = _pick(names, files)
    first, rest = name.split(".", 1)
    files[f"{first}-Copy1.{rest}"] = files[name]

    def perform(person: Person) -> None:
        _command(person, name, "Duplicate")
        person.page.wait_for_timeout(400)

    wordings = ['Duplicate "{}".', 'Make a copy of the file "{}"', 'I want a second copy of "{}" next to it.']
    return Job([each.format(name) for each in (*wordings, 'Clone "{}" for me')], perform, record=name)


def move(names: Names, files: Files) -> Job:
    name, folder = _pick(names, files), names.random.choice([path for path in files if files[path] is None])
    files[f"{folder}/{name}"] = files.pop(name)

    def perform(person: Person) -> None:
        _row(person, name).click(button="right")
        _choose(person, "Cut")
        _row(person, folder).dblclick()
        person.page.wait_for_timeout(500)
        person.page.locator(".jp-DirListing-content").click(button="right")
        _choose(person, "Paste")
        person.page.wait_for_timeout(400)

    wordings = ['Move "{0}" into the folder "{1}".', 'Put the file "{0}" in "{1}"']
    wordings += ['"{0}" belongs in "{1}", so move it there.', 'The folder "{1}" is where "{0}" should go']
    return Job([each.format(name, folder) for each in wordings], perform, record=name)


def size(names: Names, files: Files) -> Job:
    name = _pick(names, files)

    def perform(person: Person) -> str:
        if person.slips():  # some select it first
            person.click(_row(person, name))
        return _row(person, name).locator(".jp-DirListing-itemFileSize").inner_text()

    wordings = ['How big is "{}"?', 'What is the size of the file "{}"?', 'How much space does "{}" take?']
    wordings += ['Look up the size of "{}".']
    return Job([each.format(name) for each in wordings], perform, f"{files[name]} B", name)


def _pick(names: Names, files: Files) -> str:
    return names.random.choice([path for path in files if files[path] is not None])


def _row(person: Person, name: str) -> Locator:
    return person.page.locator(".jp-DirListing-item", has_text=name)


def _choose(person: Person, command: str) -> None:
    person.click(person.page.locator(".lm-Menu").get_by_text(command, exact=True))


def _command(person: Person, name: str, command: str) -> None:
    """Most tick the file and use the toolbar, and some use its context menu."""
    if person.slips():
        _row(person, name).click(button="right")
        _choose(person, command)
    else:
        person.click(_row(person, name).locator(".jp-DirListing-checkboxWrapper"))
        person.click(person.page.locator(".jp-FileBrowser-toolbar").get_by_text(command, exact=True))


def _name(person: Person, name: str) -> None:
    """The app puts the cursor in the field."""
    person.page.locator(".jp-DirListing-editor").wait_for()
    person.page.keyboard.press("ControlOrMeta+a")
    person.page.keyboard.type(name)
    person.page.keyboard.press("Enter")
    person.page.wait_for_timeout(400)


class FileBrowser(Site):
    name, start = "files", "http://files.localhost/tree"
    jobs = {job.__name__: job for job in (new_folder, rename, delete, copy, move, size)}

    @contextmanager
    def serve(self) -> Iterator[int]:
        with TemporaryDirectory() as home:
            self.root = Path(home, "files")
            self.root.mkdir()
            environment = {"HOME": home, "PATH": os.defpath, "LANG": "C.UTF-8"}
            with process(lambda port: [*PROGRAM, f"--port={port}"], cwd=self.root, env=environment) as port:
                yield port

    def invent(self, names: Names) -> Files:
        files: Files = {names.of(): None for _ in range(3)}
        sizes = names.random.sample(range(20, 900), names.random.randint(5, 8))
        return files | {f"{names.of(*TOPICS)}.txt": size for size in sizes}

    def rename(self, data: Files, old: str, new: str) -> None:
        data[new] = data.pop(old)

    def load(self, data: Files) -> None:
        for path in self.root.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for name, size in data.items():
            (self.root / name).mkdir() if size is None else (self.root / name).write_text("x" * size)

    def database(self) -> Files:
        """The app's own checkpoints are not the user's files."""
        paths = (path for path in self.root.rglob("*") if ".ipynb_checkpoints" not in path.parts)
        return {str(path.relative_to(self.root)): None if path.is_dir() else path.stat().st_size for path in paths}


if __name__ == "__main__":
    main(FileBrowser(), recordings=4)
