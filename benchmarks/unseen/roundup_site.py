"""The Roundup issue tracker with its classic template, in a temporary folder."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from roundup import instance
from roundup.admin import AdminTool
from roundup.cgi.wsgi_handler import RequestDispatcher

HOST = "tracker.localhost"
CLERK = "clerk"
_folder = TemporaryDirectory(prefix="trodden-roundup-")
HOME, EMPTY = Path(_folder.name, "tracker"), Path(_folder.name, "empty")
_alone = Lock()  # a late request must not meet a database that is being replaced


@cache
def application() -> Any:
    options = {
        "tracker_web": f"http://{HOST}/",
        "mail_domain": HOST,
        "mail_host": "localhost",
        "mail_debug": f"{_folder.name}/mail.txt",  # mail goes to this file, and nowhere else
        "password_pbkdf2_default_rounds": "1000",
    }
    with redirect_stdout(StringIO()):
        tool = AdminTool()
        tool.force = True
        tool.do_install(str(HOME), ["install", "classic", "sqlite", ",".join(map("=".join, options.items()))])
        tool.do_initialise(str(HOME), ["initialise", "unused"])
    shutil.copytree(HOME / "db", EMPTY)
    tracker = RequestDispatcher(str(HOME))

    def as_clerk(environ: dict[str, Any], respond: Any) -> Any:
        with _alone:
            return tracker(environ | {"REMOTE_USER": CLERK}, respond)

    return as_clerk


@contextmanager
def database(afresh: bool = False) -> Iterator[Any]:
    with _alone:
        if afresh:
            shutil.rmtree(HOME / "db")
            shutil.copytree(EMPTY, HOME / "db")
        with closing(_tracker().open("admin")) as opened:
            yield opened
            opened.commit()


@cache
def _tracker() -> Any:
    return instance.open(str(HOME), optimize=True)
