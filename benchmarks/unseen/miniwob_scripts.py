"""How a person does 24 MiniWoB++ tasks, going by the instruction and by what the page shows."""

import re
from collections.abc import Callable

from playwright.sync_api import Locator

from benchmarks.scripted.person import Person

Script = Callable[..., None]
SCRIPTS: dict[str, tuple[str, Script]] = {}  # by task: its instruction's pattern, and a script that takes the groups


def script(task: str, pattern: str) -> Callable[[Script], Script]:
    return lambda function: SCRIPTS.setdefault(task, (pattern, function))[1]


def _showing(person: Person, selector: str, text: str) -> Locator:
    exactly = re.compile(rf"^\s*{re.escape(text)}\s*$")
    return person.page.locator(f"{selector}:visible").filter(has_text=exactly)


def _submit(person: Person) -> None:
    person.click(person.page.locator("#area").get_by_text("Submit", exact=True))


@script("click-option", r"Select (.+) and click Submit\.")
def option(person: Person, name: str) -> None:
    person.misclick(person.page.locator("#boxes input"))
    label = _showing(person, "label", name).first
    person.click(person.random.choice((label, label.locator("input"))))
    _submit(person)


@script("click-link", r'Click on the link "(.*)"\.')
def link(person: Person, text: str) -> None:
    person.click(_showing(person, ".alink", text).first)


@script("click-dialog-2", r'.* labeled "(.+)"\.')
def dialog(person: Person, label: str) -> None:
    person.click(
        person.page.locator(".ui-dialog-titlebar-close") if label == "x" else _showing(person, "button", label)
    )


@script("click-collapsible-2-nodelay", r'.* on the link "(.*)"\.')
def sections(person: Person, text: str) -> None:
    for heading in person.page.locator("#area h3").all():
        person.click(heading)
        if _showing(person, ".alink", text).count():
            return link(person, text)
    return None


@script("enter-password", r'Enter the password "(.+)" into .*')
def password(person: Person, text: str) -> None:
    person.type(person.page.locator("#password"), text)
    person.type(person.page.locator("#verify"), text)
    _submit(person)


@script("enter-text-2", r'Type "(.+)" in all (upper|lower) case .*')
def cased_text(person: Person, text: str, case: str) -> None:
    person.type(person.page.locator("#tt"), text.upper() if case == "upper" else text.lower())
    _submit(person)


@script("read-table", r"Enter the value of (.+) into the text field .*")
def table(person: Person, key: str) -> None:
    value = _showing(person, "td:first-child", key).locator("xpath=following-sibling::td").inner_text()
    person.type(person.page.locator("#tt"), value)
    _submit(person)


@script("phone-book", r"Find (.+) in the contact book and click on their (\w+).*")
def phone_book(person: Person, name: str, detail: str) -> None:
    while not _showing(person, ".name", name).count():
        person.click(_showing(person, "#pagination a", ">"))
    person.click(person.page.locator(f"#contact a.{detail}"))


@script("multi-orderings", r"Search for (.+) movies directed by (.+) from year (\d+)\.")
def movies(person: Person, genre: str, director: str, year: str) -> None:
    values = {"Genre": genre, "Director": director, "Year": year}
    for row in person.page.locator("#area tr").all():
        person.type(row.locator("input"), values[row.locator("th").inner_text()])
    _submit(person)


@script("social-media-some", r'Click the "(\w+)" button on (\d+) posts? by (\S+) and .*')
def posts(person: Person, action: str, count: str, user: str) -> None:
    for name in _showing(person, ".username", user).all()[: int(count)]:
        person.click(name.locator("xpath=../..").locator(f".{action.lower()}"))
    _submit(person)


@script("click-scroll-list", r"Select (.+) from the scroll list .*")
def scroll_list(person: Person, names: str) -> None:
    for item in person.page.locator("option").all():
        if f", {item.inner_text()}, " in f", {names}, ":
            item.click(modifiers=["ControlOrMeta"])
    _submit(person)


@script("navigate-tree", r'.* named "(.+)"\.')
def tree(person: Person, name: str) -> None:
    while not _showing(person, "#tree span", name).count():
        person.click(person.page.locator("#tree li.expandable:visible > span").first)
    person.click(_showing(person, "#tree span", name).first)


@script("enter-text-dynamic", r'Enter "(.+)" into .*')
def text(person: Person, text: str) -> None:
    person.type(person.page.locator("#tt"), text)
    _submit(person)


@script("focus-text-2", r"Focus into the (\d)\w\w .*")
def nth_field(person: Person, place: str) -> None:
    person.click(person.page.locator("#area input").nth(int(place) - 1))


@script("click-checkboxes-transfer", r"Select (.+) and click Submit\.")
def boxes(person: Person, names: str) -> None:
    for name in names.split(", ") if names != "nothing" else ():
        label = _showing(person, "label", name).first
        person.click(person.random.choice((label, label.locator("input"))))
    _submit(person)


@script("click-menu", r"Select (.+)")
def menu(person: Person, path: str) -> None:
    *above, last = path.split(">")
    for name in above:
        _showing(person, "[role=menuitem]", name).last.hover()
        person.page.wait_for_timeout(400)
    person.click(_showing(person, "[role=menuitem]", last).last)


@script("click-tab-2-medium", r'.* on the link "(.*)"\.')
def tabs(person: Person, text: str) -> None:
    for tab in person.page.locator(".ui-tabs-anchor").all()[1:]:
        if not _showing(person, ".alink", text).count():
            person.click(tab)
    link(person, text)


@script("email-inbox-star-reply", r'Find the email by (\w+) and (?:reply .* "(.*)"\.|.*)')
def email(person: Person, sender: str, reply: str | None) -> None:
    thread = person.page.locator("#main .email-thread", has=_showing(person, ".email-sender", sender))
    if reply is None and not person.slips():
        return person.click(thread.locator(".star"))
    person.click(thread.locator(person.random.choice((".email-sender", ".email-subject", ".email-body"))))
    if reply is None:
        return person.click(person.page.locator("#email .star"))
    person.click(person.page.locator(".email-reply"))
    person.type(person.page.locator("#reply-text"), reply)
    return person.click(person.page.locator("#send-reply"))


@script("read-table-2", r"Enter the value that corresponds .*")
def labelled(person: Person) -> None:
    for row in person.page.locator("#form > div").all():
        key = _showing(person, "td:first-child", row.locator("label").inner_text().rstrip(":"))
        person.type(row.locator("input"), key.locator("xpath=following-sibling::td").inner_text())
    _submit(person)


@script("copy-paste-2", r"Copy the text from the (\d)\w\w .*")
def copied(person: Person, place: str) -> None:
    person.click(person.page.locator("textarea").nth(int(place) - 1))
    person.page.keyboard.press("ControlOrMeta+a")
    person.page.keyboard.press("ControlOrMeta+c")
    person.click(person.page.locator("#answer-input"))
    person.page.keyboard.press("ControlOrMeta+v")
    _submit(person)


@script("find-word", r"Find the (\w+) word .*")
def word(person: Person, place: str) -> None:
    words = re.findall(r"\w+", person.page.locator("#area p").inner_text())
    person.type(person.page.locator("#answer-input"), words[-1 if place == "last" else int(place[:-2]) - 1])
    _submit(person)


@script("use-slider", r"Select (-?\d+) with the slider .*")
def slider(person: Person, wanted: str) -> None:
    person.click(person.page.locator(".ui-slider-handle"))
    while shortfall := int(wanted) - int(person.page.locator("#val").inner_text()):
        person.page.keyboard.press("ArrowRight" if shortfall > 0 else "ArrowLeft")
    _submit(person)


@script("form-sequence-2", r'Check the (\d)\w\w radio button and enter the number "(.+)" into the (\d)\w\w .*')
def numbered_form(person: Person, radio: str, number: str, field: str) -> None:
    person.click(person.page.locator("[type=radio]").nth(int(radio) - 1))
    person.type(person.page.locator("[type=text]").nth(int(field) - 1), number)
    _submit(person)


@script("form-sequence-3", r'Choose (.+) from the dropdown, .* "(.+)"\.')
def styled_list(person: Person, choice: str, button: str) -> None:
    person.click(person.page.locator(person.random.choice((".selectric .label", ".selectric .button"))))
    person.click(_showing(person, "li", choice))
    person.click(_showing(person, "button", button))
