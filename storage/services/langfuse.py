"""A Langfuse project, by the API's client alone: the SDK's own object would start a tracer.

The client signs, retries and waits for rate limits. Its typed replies are passed over, as they cost milliseconds a row.
"""

import os
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import httpx
from langfuse.api.core.client_wrapper import SyncClientWrapper

from trodden.core.errors import UsageError
from trodden.storage.services import TIMEOUT, Found, Json, day_of

_KEYS = ("LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY")
_RETRIES = 5
_LIGHT = {"fields": "core,basic,time", "limit": 1000}  # the largest page
_WHOLE = {"fields": "core,basic,io,metadata", "expandMetadata": "attributes", "limit": 100}
REMEDIES = {
    **dict.fromkeys((401, 403), f"Check {' and '.join(_KEYS)}, and that the host is of the project's region."),
    404: "Check the address. A server without version 2 of the observations API can export to a bucket instead.",
}


class Project:
    def __init__(self, server: str, name: str) -> None:
        public, secret = (os.environ.get(key) for key in _KEYS)
        if not (public and secret):
            raise UsageError(f"Reading from Langfuse needs the project's keys. Set {' and '.join(_KEYS)}.")
        self.name, self._http = name, httpx.Client(follow_redirects=True)
        self._client = SyncClientWrapper(
            base_url=server, username=public, password=secret, timeout=TIMEOUT, httpx_client=self._http
        ).httpx_client

    def spans(self, start: datetime | None, end: datetime | None, whole: bool) -> Iterator[Found]:
        projects = list(self._paged("projects"))
        if not any(self.name in (project["name"], project["id"]) for project in projects):
            theirs = ", ".join(project["name"] for project in projects)
            raise UsageError(f'The keys are of the Langfuse project "{theirs}", not "{self.name}". Correct either.')
        for each in self._paged("v2/observations", fromStartTime=start, toStartTime=end, **_WHOLE if whole else _LIGHT):
            subjects = {"trace": each.get("traceId"), "session": each.get("sessionId")}
            yield Found(day_of(each["startTime"]), each, subjects)

    def scores(self, kind: str, ids: list[str]) -> Iterator[tuple[str, Json]]:
        for each in self._paged("v3/scores", fields="subject", limit=100, **{f"{kind}Id": ",".join(ids)}):
            yield each["subject"].get("traceId") or each["subject"]["id"], each

    def _paged(self, path: str, **query: Any) -> Iterator[Json]:
        """A page may be empty though more follow."""
        while True:
            reply = self._client.request(
                f"api/public/{path}", method="GET", params=query, request_options={"max_retries": _RETRIES}
            )
            page = reply.raise_for_status().json()
            yield from page["data"]
            if not (cursor := page.get("meta", {}).get("cursor")):
                return
            query["cursor"] = cursor

    def close(self) -> None:
        self._http.close()
