"""Six procedures in Spirit, a forum that its server draws, judged in its database."""

import os
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Page

from benchmarks.apps.site import TOOLS, Job, Names, SiteWithLogin, process
from benchmarks.scripted.app import DUPLICATE
from benchmarks.scripted.command import main
from benchmarks.scripted.person import Person

Topics = list[dict[str, Any]]  # "posts": [author, text], the oldest first
PROGRAMS = TOOLS / "spirit/bin"
ME, MEMBERS = "noor", ("amara", "bastian", "chiyo", "dmitri", "esme", "farid")
CATEGORIES = ("Cooking", "Cycling", "Gardening", "Music", "Travel")
KINDS = ("meetup", "question", "tips", "review")
# It limits how often one may log in and post.
SETTINGS = """
ALLOWED_HOSTS = ["forum.localhost"]
ST_SITE_URL = "http://forum.localhost/"
ST_RATELIMIT_ENABLE = False
"""
SETUP = f"""
from django.contrib.auth.models import User
from spirit.category.models import Category
from spirit.user.models import UserProfile
for name in {(ME, *MEMBERS)}:
    User.objects.create_user(name, name + "@example.org", "forum")
UserProfile.objects.filter(user__username="{ME}").update(is_moderator=True)
for title in {CATEGORIES}:
    Category.objects.create(title=title)
"""
ADD_TOPIC = """insert into spirit_topic_topic (title, slug, date, last_active, reindex_at, is_pinned,
is_globally_pinned, is_closed, is_removed, view_count, comment_count, category_id, user_id)
values (:title, 'topic', :day, :day, :day, 0, 0, :closed, 0, 0, :count,
(select id from spirit_category_category where title = :category), (select id from auth_user where username = :by))"""
ADD_POST = """insert into spirit_comment_comment (comment, comment_html, action, date, is_removed, is_modified,
modified_count, likes_count, topic_id, user_id)
values (?, ?, 0, ?, 0, 0, 0, 0, ?, (select id from auth_user where username = ?))"""
TOPICS = """select t.id, t.title, c.title, t.is_closed, t.is_pinned or t.is_globally_pinned from spirit_topic_topic t
join spirit_category_category c on c.id = category_id where not t.is_removed"""
POSTS = """select username, comment from spirit_comment_comment c join auth_user u on u.id = user_id
where topic_id = ? and action = 0 and not is_removed order by c.id"""


def start_topic(names: Names, topics: Topics) -> Job:
    title, category, text = names.of(*KINDS), names.random.choice(CATEGORIES), _text(names)
    topics.append(_topic(title, category, [[ME, text]]))
    topics.sort(key=_title)

    def perform(person: Person) -> None:
        person.click(person.page.get_by_role("link", name="Create Topic"))
        entries = [
            lambda: person.type(person.page.locator("#id_title"), title),
            lambda: person.select(person.page.locator("#id_category"), category),
        ]
        for enter in person.random.sample(entries, 2):
            enter()
        _publish(person, text)

    wordings = ['Start a topic "{0}" in {1} that says "{2}".', 'Post "{2}" as a new thread in {1}, titled "{0}"']
    wordings += ['New topic in {1}: title "{0}", text "{2}"', 'Open a discussion "{0}" under {1} and write "{2}".']
    return Job([each.format(title, category, text) for each in wordings], perform)


def reply(names: Names, topics: Topics) -> Job:
    topic, text = names.random.choice(topics), _text(names)
    topic["posts"].append([ME, text])

    def perform(person: Person) -> None:
        _open(person, topic)
        _publish(person, text)

    wordings = ['Reply to "{0}" with "{1}".', 'Post "{1}" in the topic "{0}"', 'In the thread "{0}", answer "{1}".']
    wordings += ['Add a comment to "{0}" saying "{1}"']
    return Job([each.format(topic["title"], text) for each in wordings], perform, record=topic["title"])


def retitle(names: Names, topics: Topics) -> Job:
    old = dict(topic := names.random.choice(topics))
    topic["title"] = title = names.of(*KINDS)
    topics.sort(key=_title)

    def perform(person: Person) -> None:
        _open(person, old)
        person.click(person.page.locator("h1").get_by_role("link", name="edit"))
        person.type(person.page.locator("#id_title"), title)
        person.submit(person.page.get_by_role("button", name="Update"))

    wordings = ['Rename the topic "{0}" to "{1}".', 'Change the title of "{0}" to "{1}"']
    wordings += ['The thread "{0}" should be called "{1}".', 'Use "{1}" as the new title for "{0}"']
    return Job([each.format(old["title"], title) for each in wordings], perform, record=old["title"])


def close(names: Names, topics: Topics) -> Job:
    (topic := names.random.choice(topics))["closed"] = True
    wordings = ['Close the topic "{}".', 'Lock "{}"', '"{}" is settled, so allow no more replies.']
    wordings += ['Please mark the thread "{}" as closed']
    asked = [each.format(topic["title"]) for each in wordings]
    return Job(asked, lambda person: _moderate(person, topic, "Close topic"), record=topic["title"])


def delete(names: Names, topics: Topics) -> Job:
    topic = topics.pop(names.random.randrange(len(topics)))
    wordings = ['Delete the topic "{}".', 'Remove "{}" from the forum', '"{}" is spam. Take it down.']
    wordings += ['Get rid of the thread "{}"']
    asked = [each.format(topic["title"]) for each in wordings]
    return Job(asked, lambda person: _moderate(person, topic, "Delete topic"), record=topic["title"])


def who_started(names: Names, topics: Topics) -> Job:
    topic = names.random.choice(topics)

    def perform(person: Person) -> str:
        _open(person, topic)
        return person.page.locator(".comment__info__username__link span").first.inner_text()

    wordings = ['Who started the topic "{}"?', 'Who wrote the first post in "{}"?', 'Find the author of "{}".']
    wordings += ['Which member opened the thread "{}"?']
    return Job([each.format(topic["title"]) for each in wordings], perform, topic["posts"][0][0], topic["title"])


def _topic(title: str, category: str, posts: list[list[str]], closed: bool = False, pinned: bool = False) -> Any:
    return {"title": title, "category": category, "posts": posts, "closed": closed, "pinned": pinned}


def _title(topic: dict[str, Any]) -> str:
    return topic["title"]


def _text(names: Names) -> str:
    return names.random.choice(["Ask {} about it", "I went with {} last year", "{} has a spare one"]).format(names.of())


def _open(person: Person, topic: dict[str, Any]) -> None:
    if person.slips():  # some go by its category
        person.click(person.page.locator(".dropdown_button", has_text="All Categories"))
        person.click(person.page.locator(".js-categories-content").get_by_text(topic["category"]))
    person.click(person.page.get_by_role("link", name=topic["title"], exact=True))
    person.misclick(person.page.locator(".comment__text"))


def _publish(person: Person, text: str) -> None:
    person.type(person.page.locator("#id_comment"), text)
    person.click(person.page.get_by_role("button", name="Publish"))


def _moderate(person: Person, topic: dict[str, Any], action: str) -> None:
    _open(person, topic)
    person.click(person.page.get_by_role("link", name="Moderate"))
    with person.page.expect_navigation():
        person.click(person.page.get_by_role("link", name=action))


class Forum(SiteWithLogin):
    name, start = "forum", "http://forum.localhost/"
    jobs = {job.__name__: job for job in (start_topic, reply, retitle, close, delete, who_started)}
    changes = (*SiteWithLogin.changes, DUPLICATE)

    @contextmanager
    def serve(self) -> Iterator[int]:
        variables = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
        with TemporaryDirectory() as folder:
            options: dict[str, Any] = {"cwd": folder, "env": variables, "check": True, "capture_output": True}
            subprocess.run([PROGRAMS / "spirit", "startproject", "forum"], **options)
            self.file, settings = Path(folder, "forum/db.sqlite3"), Path(folder, "forum/forum/settings/dev.py")
            settings.write_text(settings.read_text() + SETTINGS)
            manage = [PROGRAMS / "python", Path(folder, "forum/manage.py")]
            for command in (["migrate"], ["shell", "-c", SETUP]):
                subprocess.run([*manage, *command], **options)
            with process(lambda port: [*manage, "runserver", "--noreload", f"127.0.0.1:{port}"]) as port:
                yield port

    def invent(self, names: Names) -> Topics:
        random, topics = names.random, []
        for _ in range(random.randint(5, 9)):
            posts = [[random.choice(MEMBERS), _text(names)] for _ in range(random.randint(1, 3))]
            topics.append(_topic(names.of(*KINDS), random.choice(CATEGORIES), posts))
        return sorted(topics, key=_title)

    def rename(self, data: Topics, old: str, new: str) -> None:
        next(topic for topic in data if topic["title"] == old)["title"] = new

    def duplicate(self, data: Topics, name: str) -> None:
        topic = next(topic for topic in data if topic["title"] == name)
        author = next(member for member in MEMBERS if member != topic["posts"][0][0])
        data.append(_topic(name, topic["category"], [[author, "Another one"]]))

    def load(self, data: Topics) -> None:
        with closing(sqlite3.connect(self.file)) as database, database:
            for (table,) in database.execute("select name from sqlite_master where type = 'table'").fetchall():
                if table.startswith(("spirit_topic", "spirit_comment")):
                    database.execute(f"delete from {table}")
            for topic in data:
                posts, day = topic["posts"], f"2026-03-{1 + sum(map(ord, topic['title'])) % 28:02} 12:00:00"
                row = database.execute(ADD_TOPIC, topic | {"day": day, "count": len(posts), "by": posts[0][0]})
                for minute, (author, text) in enumerate(posts):
                    values = (text, f"<p>{escape(text)}</p>", f"{day[:-4]}{minute}:00", row.lastrowid, author)
                    database.execute(ADD_POST, values)

    def log_in(self, page: Page) -> None:
        page.goto(f"{self.start}user/login/")
        page.evaluate("localStorage.clear()")  # the drafts of the last episode
        page.locator("#id_username").fill(ME)
        page.locator("#id_password").fill("forum")
        with page.expect_navigation():
            page.keyboard.press("Enter")

    def database(self) -> Topics:
        with closing(sqlite3.connect(self.file)) as database:
            topics = [
                _topic(title, category, list(map(list, database.execute(POSTS, [key]))), bool(closed), bool(pinned))
                for key, title, category, closed, pinned in database.execute(TOPICS).fetchall()
            ]
            return sorted(topics, key=_title)


if __name__ == "__main__":
    main(Forum(), recordings=4)
