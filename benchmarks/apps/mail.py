"""Six procedures in Mailpit, a single-page mailbox, judged by what its server holds."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.apps.site import TOOLS, Job, Names, Site, ask, process
from benchmarks.scripted.app import DUPLICATE
from benchmarks.scripted.command import main
from benchmarks.scripted.person import Person

Mails = list[dict[str, Any]]
TOPICS = ("invoice", "report", "order", "reminder")
PROGRAM = (TOOLS / "mailpit/bin/mailpit", "--disable-version-check", "--smtp", "127.0.0.1:0")


def delete(names: Names, mails: Mails) -> Job:
    subject = mails.pop(names.random.randrange(len(mails)))["subject"]

    def perform(person: Person) -> None:
        _open(person, subject)
        _finish(person, "Delete")

    wordings = ['Delete the mail "{}".', 'Remove the message with the subject "{}"', '"{}" is spam, get rid of it.']
    return Job([each.format(subject) for each in (*wordings, 'Throw "{}" away')], perform, record=subject)


def mark_unread(names: Names, mails: Mails) -> Job:
    (mail := names.random.choice(mails))["read"] = False

    def perform(person: Person) -> None:
        _open(person, mail["subject"])
        _finish(person, "Mark unread")

    wordings = ['Mark "{}" as unread.', 'Make the mail "{}" unread again', 'I have not read "{}" yet, so flag it.']
    wordings += ['Set the message "{}" to unread']
    return Job([each.format(mail["subject"]) for each in wordings], perform, record=mail["subject"])


def tag(names: Names, mails: Mails) -> Job:
    mail, label = names.random.choice(mails), Names(names.random, odd=False).of()  # it allows few signs in a tag
    mail["tags"] = sorted([*mail["tags"], label])

    def perform(person: Person) -> None:
        _open(person, mail["subject"])
        person.type(person.page.get_by_role("combobox", name="Type a value"), label)
        person.page.keyboard.press("Enter")
        person.page.wait_for_timeout(500)

    wordings = ['Tag "{0}" with {1}.', 'Add the tag {1} to the mail "{0}"', 'File "{0}" under {1}']
    wordings += ['The message "{0}" should get the label {1}.']
    return Job([each.format(mail["subject"], label) for each in wordings], perform, record=mail["subject"])


def delete_from(names: Names, mails: Mails) -> Job:
    sender = names.random.choice(mails)["sender"]
    mails[:] = [mail for mail in mails if mail["sender"] != sender]

    def perform(person: Person) -> None:
        _search(person, f"from:{sender}")
        _finish(person, "Delete all")
        person.click(person.page.get_by_role("dialog").get_by_role("button", name="Delete"))
        person.page.wait_for_timeout(500)

    wordings = ["Delete all mail from {}.", "Clear out everything that {} sent", "Remove every message by {}"]
    return Job([each.format(sender) for each in (*wordings, "I want nothing from {} in the inbox.")], perform)


def who_sent(names: Names, mails: Mails) -> Job:
    mail = names.random.choice(mails)

    def perform(person: Person) -> str:
        _open(person, mail["subject"])
        return person.page.get_by_role("row").filter(has_text="From").get_by_role("link").inner_text()

    wordings = ['Who sent "{}"?', 'From which address did the mail "{}" come?', 'Find the sender of "{}".']
    wordings += ['What is the address behind "{}"?']
    return Job([each.format(mail["subject"]) for each in wordings], perform, mail["sender"], mail["subject"])


def read(names: Names, mails: Mails) -> Job:
    mail = names.random.choice(mails)

    def perform(person: Person) -> str:
        _open(person, mail["subject"])
        return person.page.get_by_role("tabpanel").inner_text().strip()

    wordings = ['What does the mail "{}" say?', 'Read me "{}".', 'What is the text of "{}"?', 'Quote the message "{}"']
    return Job([each.format(mail["subject"]) for each in wordings], perform, mail["text"], mail["subject"])


def _search(person: Person, text: str) -> None:
    person.type(person.page.get_by_placeholder("Search mailbox"), text)
    person.page.keyboard.press("Enter")
    person.page.wait_for_timeout(400)


def _open(person: Person, subject: str) -> None:
    if person.slips():  # some search first
        _search(person, subject)
    person.click(person.page.get_by_text(subject, exact=True).first)
    person.page.wait_for_timeout(400)


def _finish(person: Person, button: str) -> None:
    person.click(person.page.get_by_role("button", name=button))
    person.page.wait_for_timeout(600)


class Mailbox(Site):
    name, start = "mail", "http://mail.localhost/"
    jobs = {job.__name__: job for job in (delete, mark_unread, tag, delete_from, who_sent, read)}
    changes = (*Site.changes, DUPLICATE)

    @contextmanager
    def serve(self) -> Iterator[int]:
        with process(lambda port: [*PROGRAM, "--listen", f"127.0.0.1:{port}"]) as self.port:
            yield self.port

    def invent(self, names: Names) -> Mails:
        senders = [f"{Names(names.random, odd=False).of().lower()}@example.org" for _ in range(4)]
        mails = [
            {"subject": names.of(*TOPICS), "sender": names.random.choice(senders), "read": True}
            | {"text": f"Please call {names.of()} back", "tags": names.random.choice([[], ["work"]])}
            for _ in range(names.random.randint(6, 10))
        ]
        return sorted(mails, key=lambda mail: mail["subject"])

    def rename(self, data: Mails, old: str, new: str) -> None:
        next(mail for mail in data if mail["subject"] == old)["subject"] = new

    def duplicate(self, data: Mails, name: str) -> None:
        data.append({"subject": name, "sender": "other@example.org", "text": "Another one", "tags": []})

    def load(self, data: Mails) -> None:
        ask(self.port, "DELETE", "api/v1/messages")
        for mail in data:
            addresses = {"From": {"Email": mail["sender"]}, "To": [{"Email": "noor@example.org"}]}
            ask(
                self.port,
                "POST",
                "api/v1/send",
                addresses | {key.title(): mail[key] for key in ("subject", "text", "tags")},
            )
        ask(self.port, "PUT", "api/v1/messages", {"Read": True})

    def database(self) -> Mails:
        mails = [
            {"subject": mail["Subject"], "sender": mail["From"]["Address"], "read": mail["Read"]}
            | {"text": mail["Snippet"], "tags": sorted(mail["Tags"])}
            for mail in json.loads(ask(self.port, "GET", "api/v1/messages"))["messages"]
        ]
        return sorted(mails, key=lambda mail: mail["subject"])


if __name__ == "__main__":
    main(Mailbox(), recordings=4)
