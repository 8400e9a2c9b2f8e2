"""What a page does in answer to an action: its requests, dialogs, tabs and downloads, also those that come late."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from trodden.runtime.flow import Flow, drive_for
from trodden.safety.results import failure_in
from trodden.safety.secrets import masked

_AWAITED = ("xhr", "fetch", "document")
_LOGIN = re.compile(r"^[^?]*[/_-](log|sign)[-_]?in\b", re.IGNORECASE)
_SESSION = re.compile(r"log[-_]?(in|out|off)|sign[-_]?(in|out|up)|session|register|password", re.IGNORECASE)


class Traffic:
    def __init__(self) -> None:
        self.loading: set[Any] = set()
        self.statuses: dict[tuple[str, str], int] = {}  # by method and address, the site's answers since the action
        self.replies: dict[tuple[str, str], Any] = {}  # those of them that answer a write with JSON
        self.answered = 0.0  # when the last of them came
        self.opened: list[Any] = []
        self.downloads: list[Any] = []
        self.unforeseen: list[str] = []  # what dialogs asked, and got a no for
        self.confirms = False  # the action's own "are you sure?" gets a yes

    @contextmanager
    def heard(self, page: Any) -> Iterator[None]:
        """Only for as long as Trodden has the page, which is the caller's."""
        listeners: dict[str, Callable[[Any], None]] = {
            "request": lambda request: self.loading.add(request) if request.resource_type in _AWAITED else None,
            "requestfinished": lambda request: self.loading.discard(request),
            "requestfailed": lambda request: self.loading.discard(request),
            "response": lambda response: self._note(page, response),
            "popup": lambda popup: self.opened.append(popup),
            "download": lambda download: self.downloads.append(download),
            "dialog": lambda dialog: drive_for(page, self._answer(dialog)),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
        try:
            yield
        finally:
            for event, listener in listeners.items():
                page.remove_listener(event, listener)

    @property
    def has_sent(self) -> bool:
        return any(method != "GET" for method, _ in self.statuses)

    @property
    def refusal(self) -> int:
        """Pages often report their use to an address that is not there, so a 404 is no refusal."""
        sent = (status for (method, _), status in self.statuses.items() if method != "GET")
        return next((each for each in sent if each >= HTTPStatus.BAD_REQUEST and each != HTTPStatus.NOT_FOUND), 0)

    def complaint(self) -> Flow[str]:
        """What a server says of a write that it answers with 200 and still refuses."""
        replies, self.replies = self.replies, {}
        for response in replies.values():
            with suppress(Exception):  # a navigation has taken the body away
                if response.request not in self.loading and (failure := _failure((yield response.json()))):
                    return failure
        return ""

    def _note(self, page: Any, response: Any) -> None:
        """A request that is sent again, as after a token's renewal, counts by its last answer."""
        request = response.request
        if request.resource_type in _AWAITED and urlsplit(request.url).hostname == urlsplit(page.url).hostname:
            self.statuses[request.method, request.url] = response.status
            if request.method != "GET" and "json" in response.headers.get("content-type", ""):
                self.replies[request.method, request.url] = response
            first = request.redirected_from
            if first and first.method != "GET" and _LOGIN.search(request.url) and not _SESSION.search(first.url):
                self.statuses[first.method, first.url] = HTTPStatus.UNAUTHORIZED
            self.answered = time.monotonic()

    def _answer(self, dialog: Any) -> Flow[None]:
        with suppress(Exception):  # the caller's own handler has answered it
            if dialog.type == "alert" or (dialog.type == "confirm" and self.confirms):
                self.confirms &= dialog.type == "alert"
                yield dialog.accept()
            else:
                yield dialog.dismiss()
                self.unforeseen.append(dialog.message or "Leave this page?")


def _failure(reply: Any) -> str:
    """Only the envelope counts: the record in it may well tell of a failed job."""
    envelope = {key: reply[key] for key in ("ok", "success", "error", "errors") if key in reply}
    return masked(failure_in(envelope, writes=True))
