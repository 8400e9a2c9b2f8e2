"""Each job makes its files in an empty folder, and says what that should hold afterwards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from benchmarks.admin.rows import word
from benchmarks.desktop.person import Person

DELIBERATELY = 400  # xdotool's delay; the calculator ignores one whose button is still down
EDITOR = ("mousepad", "--disable-server")


@dataclass
class Job:
    command: Sequence[str | Path]
    wordings: Sequence[str]
    perform: Callable[[Person], None]
    changed: dict[str, bytes] = field(default_factory=dict)  # files, by name
    answer: int | None = None
    creates: Path | None = None


def write_note(random: Random, folder: Path) -> Job:
    text, path = _sentence(random), folder / _name(random)

    def perform(person: Person) -> None:
        person.type(text)
        person.keys("ctrl+s")
        person.dialog("Save As")
        person.type(str(path))
        person.confirm("Save")

    wordings = ['Write "{0}" and save it as {1}', 'Make a note {1} that says "{0}"']
    wordings += ['Put "{0}" into a new file, {1}', 'Create {1} with the text "{0}"']
    return Job(EDITOR, [each.format(text, path) for each in wordings], perform, {path.name: text.encode()}, None, path)


def replace_word(random: Random, folder: Path) -> Job:
    old, new, path = word(random), word(random), folder / _name(random)
    path.write_text(text := f"{_sentence(random)}\nAsk {old} first.\n{_sentence(random)}, says {old}.\n", "utf-8")

    def perform(person: Person) -> None:
        person.menu("Search", "Find and Replace...")
        person.dialog("Find and Replace")
        person.type(old)
        person.keys("Tab") if person.likes_keys else person.click("text_field")
        person.type(new)
        person.click("check_box", "Replace all in:")
        person.click("button", "Replace All")
        person.click("button", "Close")
        person.keys("ctrl+s")

    wordings = ['Replace "{0}" with "{1}" everywhere and save.', 'Change every "{0}" to "{1}"']
    wordings += ['Put "{1}" in place of "{0}", then save the file.', 'In this document, "{0}" should be "{1}"']
    changed = {path.name: text.replace(old, new).encode()}
    return Job([*EDITOR, path], [each.format(old, new) for each in wordings], perform, changed)


def add_line(random: Random, folder: Path) -> Job:
    paths = [folder / _name(random) for _ in range(random.randint(4, 7))]
    for each in paths:
        each.write_text(f"{_sentence(random)}\n", "utf-8")
    line, path = _sentence(random), random.choice(paths[1:])

    def perform(person: Person) -> None:
        person.menu("File", "Open...")
        person.dialog("Open File")
        person.click("table_cell", path.name, times=2)
        person.look()
        person.keys("ctrl+End")
        person.type(line)
        person.keys("ctrl+s")

    wordings = ['Add the line "{0}" to {1}', 'Open {1} and append "{0}"']
    wordings += ['At the end of {1}, write "{0}"', 'Append "{0}" to the file {1} and save it']
    changed = {path.name: path.read_bytes() + line.encode()}
    return Job([*EDITOR, paths[0]], [each.format(line, path.name) for each in wordings], perform, changed)


def save_copy(random: Random, folder: Path) -> Job:
    original, copy, encoding = folder / _name(random), folder / _name(random), "ISO-8859-15"
    original.write_text(text := f"Café {word(random)}\n", "utf-8")

    def perform(person: Person) -> None:
        person.menu("File", "Save As...")
        person.dialog("Save As")
        person.click("combo_box", "Default (UTF-8)")
        person.click("menu_item", encoding)
        person.click("text_field")
        person.keys("ctrl+a")
        person.type(str(copy))
        person.confirm("Save")

    wordings = ["Save this as {0} in {1}", "Make a copy, {0}, with the encoding {1}"]
    wordings += ["Convert it to {1} and store it as {0}", "Write the document to {0}, encoded as {1}"]
    changed = {copy.name: text.encode(encoding)}
    return Job([*EDITOR, original], [each.format(copy, encoding) for each in wordings], perform, changed, None, copy)


def multiply(random: Random, folder: Path) -> Job:
    left, right = random.sample(range(11, 999), 2)

    def perform(person: Person) -> None:
        person.type(f"{left}*{right}", DELIBERATELY)
        person.keys("Return")

    wordings = [
        "What is {} times {}?",
        "Multiply {} by {}.",
        "Work out the product of {} and {}",
        "How much is {} x {}?",
    ]
    return Job(["galculator"], [each.format(left, right) for each in wordings], perform, answer=left * right)


def square_root(random: Random, folder: Path) -> Job:
    root = random.randint(12, 999)

    def perform(person: Person) -> None:
        person.type(str(root**2), DELIBERATELY)
        person.click("switch", "sqrt")

    wordings = ["What is the square root of {}?", "Take the root of {}.", "Which number squared gives {}?"]
    return Job(
        ["galculator"], [each.format(root**2) for each in (*wordings, "Find the square root of {}")], perform, {}, root
    )


JOBS = {job.__name__: job for job in (write_note, replace_word, add_line, save_copy, multiply, square_root)}


def _name(random: Random) -> str:
    return f"{word(random).lower()}{random.choice(('', '-2', '_old'))}.txt"


def _sentence(random: Random) -> str:
    deed, when = random.choice(("Call", "Pay", "Meet")), random.choice(("at", "by", "after"))
    return f"{deed} {word(random)} {when} {random.randint(1, 12)}"
