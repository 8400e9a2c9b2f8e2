"""A Phoenix project. A trace belongs, with all its spans, to the day on which it began."""

import sys
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

import httpx
from phoenix.client import Client
from phoenix.client.utils.config import get_env_client_headers

from trodden.storage.services import IDS, TIMEOUT, Found, Json, day_of

_PAGE = 500
_KEPT = ("name", "annotator_kind", "updated_at", "span_id", "trace_id", "session_id")
REMEDIES = {
    **dict.fromkeys((401, 403), "Check PHOENIX_API_KEY."),
    404: "Check the address and the project's name, and that the server is recent enough to list traces.",
}


class Project:
    def __init__(self, server: str, name: str) -> None:
        self._http = httpx.Client(base_url=server, headers=get_env_client_headers(), timeout=TIMEOUT)
        self.name, self._client = name, Client(http_client=self._http)
        self._traces: dict[str, str] = {}  # by span, since its annotations do not name it

    def spans(self, start: datetime | None, end: datetime | None, whole: bool) -> Iterator[Found]:
        bounds = {name: time.isoformat() for name, time in (("start_time", start), ("end_time", end)) if time}
        listed = self._paged("traces", include_spans=not whole, **bounds)
        while traces := {trace["trace_id"]: trace for trace in islice(listed, IDS)}:
            spans: list[Any] = self._client.spans.get_spans(
                project_identifier=self.name,
                trace_ids=list(traces),
                parent_id=None if whole else "null",  # the roots, which name the session
                limit=sys.maxsize,
                timeout=TIMEOUT,
            )
            sessions = {span["context"]["span_id"]: span["attributes"].get("session.id") for span in spans}
            if not whole:
                spans = [{"context": span | {"trace_id": id}} for id, each in traces.items() for span in each["spans"]]
            for span in spans:
                id, trace = span["context"]["span_id"], span["context"]["trace_id"]
                self._traces[id], session = trace, sessions.get(id)
                day = day_of(traces[trace]["start_time"])
                yield Found(day, span, {"span": id, "trace": trace, "session": session and str(session)})

    def scores(self, kind: str, ids: list[str]) -> Iterator[tuple[str, Json]]:
        for each in self._annotations(kind, ids):
            id, result = each[f"{kind}_id"], each.get("result") or {}
            record = {key: each[key] for key in _KEPT if key in each}
            record["result"] = {key: result.get(key) for key in ("label", "score")}
            yield id, record | ({"trace_id": self._traces[id]} if kind == "span" else {})

    def _annotations(self, kind: str, ids: list[str]) -> Iterator[Any]:
        if kind == "span":
            yield from self._client.spans.get_span_annotations(
                span_ids=ids, project_identifier=self.name, timeout=TIMEOUT
            )
            return
        try:
            yield from self._paged(f"{kind}_annotations", **{f"{kind}_ids": ids})
        except httpx.HTTPStatusError as error:
            if (kind, error.response.status_code) != ("session", 404):  # not every session id makes a session
                raise

    def _paged(self, what: str, **query: Any) -> Iterator[Json]:
        """The client reads no annotations of traces and sessions, and would hold all traces at once."""
        while True:
            reply = self._http.get(f"v1/projects/{self.name}/{what}", params=query | {"limit": _PAGE})
            page = reply.raise_for_status().json()
            yield from page["data"]
            if not page.get("next_cursor"):
                return
            query["cursor"] = page["next_cursor"]

    def close(self) -> None:
        self._http.close()
