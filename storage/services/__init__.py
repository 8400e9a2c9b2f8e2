"""A project of a tracing service, seen as a folder with one file of JSON Lines for each day.

A day's stamp changes with its spans and its scores, so ingest treats a late score like any file that has changed. The
days that a store has read are its cursor, and nothing else is kept.
"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import UTC, date, datetime, time, timedelta
from importlib import import_module
from itertools import pairwise
from typing import Any, BinaryIO, NamedTuple, Protocol, cast
from urllib.parse import urlsplit

import msgspec

from trodden.core.batches import Source
from trodden.core.errors import TroddenError, UsageError
from trodden.core.hashing import digest
from trodden.core.settings.reading import ReadingSettings
from trodden.storage.sources import CHUNK, Unreachable

Json = dict[str, Any]

IDS = 50  # in one request; more would make its address too long
SPAN_BYTES = 4 << 10  # a guess, by which days are put in batches before they are fetched
TIMEOUT = 120  # seconds for one request
_FIRST = "first"


class Found(NamedTuple):
    day: str
    record: Json
    subjects: dict[str, str | None]  # what may have scores: its span, trace and session


class Service(Protocol):
    """Made from the server's address and the project's name."""

    def spans(self, start: datetime | None, end: datetime | None, whole: bool) -> Iterator[Found]:
        """Unless they are wanted `whole`, only what tells whether they have changed."""

    def scores(self, kind: str, ids: list[str]) -> Iterator[tuple[str, Json]]:
        """Each with the id that it is of, and without its judge's comment."""

    def close(self) -> None: ...


def day_of(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone(UTC).date().isoformat()


def days(project: str, known: Mapping[str, Source], settings: ReadingSettings, everything: bool) -> list[Source]:
    """The days that may be new or have changed. A stamp names the day before, so that one that was missed shows."""
    stored = {name[-10:]: source.stamp for name, source in known.items() if name[:-11] == project}
    since = max(filter(None, (None if everything else _cursor(stored, settings), settings.first_day)), default=None)
    sums, counts = Counter[str](), Counter[str]()
    for day, record, is_span in _records(project, _midnight(since) if since else None, None, whole=False):
        sums[day] += int(digest(record), 16)  # in whatever order they come
        counts[day] += is_span
    return [
        Source(f"{project}/{day}", counts[day] * SPAN_BYTES, f"{digest(str(sums[day]))} {before}")
        for before, day in pairwise([_FIRST, *sorted({*stored, *sums})])
        if day in sums
    ]


def _cursor(stored: dict[str, str], settings: ReadingSettings) -> date | None:
    today = str(datetime.now(UTC).date())  # a span whose clock is far ahead must not close the days before it
    if not (past := [day for day in stored if day <= today]):
        return None
    since = date.fromordinal(max(1, date.fromisoformat(max(past)).toordinal() - settings.late_days))
    for before, day in pairwise([_FIRST, *sorted(stored)]):
        if stored[day].partition(" ")[2] != before:
            return None if before == _FIRST else min(since, date.fromisoformat(before))
    return since


def fetch(name: str) -> BinaryIO:
    copy = tempfile.SpooledTemporaryFile(CHUNK)  # noqa: SIM115 (the caller closes it)
    try:
        for _, record, _ in _of_day(name, whole=True):
            copy.write(msgspec.json.encode(record) + b"\n")
        if not copy.tell():
            raise FileNotFoundError(2, "The service no longer has that day")
    except BaseException:
        copy.close()
        raise
    copy.seek(0)
    return cast(BinaryIO, copy)


def still_holds(source: Source) -> bool:
    """Whether the day has no fewer spans than it had: a service deletes old ones."""
    with suppress(Unreachable):
        return sum(is_span for *_, is_span in _of_day(source.name, whole=False)) * SPAN_BYTES >= source.size
    return False


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def _of_day(name: str, whole: bool) -> Iterator[tuple[str, Json, bool]]:
    project, _, day = name.rpartition("/")
    start = _midnight(date.fromisoformat(day))
    return _records(project, start, start + timedelta(days=1), whole)


def _records(
    project: str, start: datetime | None, end: datetime | None, whole: bool
) -> Iterator[tuple[str, Json, bool]]:
    """Each span and score, with its day and whether it is a span. A score lies in every day of what it is of."""
    subjects: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    with _connected(project) as service:
        for found in service.spans(start, end, whole):
            yield found.day, found.record, True
            for kind, id in found.subjects.items():
                if id:
                    subjects[kind][id].add(found.day)
        for kind, days_of in subjects.items():
            ids = sorted(days_of)
            for at in range(0, len(ids), IDS):
                for id, score in service.scores(kind, ids[at : at + IDS]):
                    yield from ((day, score, False) for day in days_of.get(id, ()))


@contextmanager
def _connected(project: str) -> Iterator[Service]:
    kind, _, address = project.partition("+")
    server, _, name = address.rpartition("/")
    if "@" in server or "?" in address:  # it would be stored, as the name of the source
        raise UsageError(f"The address of a {kind} source holds a key or a query. Put keys in the environment.")
    if not name or not urlsplit(server).netloc:
        raise UsageError(f"{project} names no project. Write {kind}+https://HOST/PROJECT.")
    try:
        module = import_module(f"{__name__}.{kind}")
    except ImportError:
        raise UsageError(f"Reading {project} needs its client. Install the extra: trodden[{kind}].") from None
    try:
        with closing(module.Project(server, name)) as service:
            yield service
    except TroddenError:
        raise
    except Exception as error:  # its text is left out: it may quote a key or a recording
        status = getattr(getattr(error, "response", None), "status_code", None)
        remedy = module.REMEDIES.get(status, "Check the address and the server; the next run tries again.")
        cause = f"it answered with HTTP {status}" if status else type(error).__name__
        raise Unreachable(f"{project} cannot be read: {cause}. {remedy}") from None
