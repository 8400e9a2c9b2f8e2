"""From the bytes of files to masked recordings and rejections."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, BinaryIO

from trodden.core.errors import UsageError
from trodden.core.fields import field_at
from trodden.core.hashing import digest
from trodden.core.settings import Settings
from trodden.core.trajectory import Rejection, Trajectory
from trodden.readers import columns, unread
from trodden.readers.files.records import Record, records, run_together
from trodden.readers.files.texts import Table, texts
from trodden.readers.files.unpacking import Chunks, Interrupted
from trodden.readers.formats import miniwob, readers, workrecorder
from trodden.readers.fragments import LINKS, Fragments
from trodden.readers.masking import Masker, mask
from trodden.readers.problems import Unreadable, too_deep
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, first, loads, string

Read = Trajectory | Rejection
MAX_REJECTIONS = 1000  # of one file; the rest are counted in one more
# Formats that leave room for calls in fields of the user's own.
_OPEN = ("openai-chat", "openai-responses", "anthropic", "sharegpt", "bare-messages", "opentelemetry", "langfuse")


class Reading(ExitStack):
    """One or more files, read together. Archives stay open until it is closed, for the frames in them."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings, self.fragments = settings, Fragments()
        self.callback(self.fragments.close)
        self._formats: set[str] = set()  # met in the present file
        self._warned: set[tuple[str, str]] = set()

    def file(self, source: Source, stream: BinaryIO) -> Iterator[Read]:
        """The file's self-contained recordings. Its fragments wait for `joined`."""
        try:
            for member, content in texts(source, stream, self):
                yield from self._summed_up(member, self._text(member, content))
        except Interrupted as interrupted:
            raise interrupted.__cause__ or interrupted from None

    def joined(self, only: Iterable[str] | None = None) -> Iterator[Read]:
        for format, source, links, data in self.fragments.gathered(only):
            join = partial(readers()[format].join, data, source)  # type: ignore[attr-defined]
            yield from self._finished(format, source, source.name, join, data, links)

    def _summed_up(self, source: Source, results: Iterable[Read]) -> Iterator[Read]:
        """A file of another kind gets one rejection, not one for each line."""
        self._formats = set()
        rejections: list[Rejection] = []
        more = 0
        for result in results:
            if isinstance(result, Trajectory):
                yield result
            elif result.reason == "unrecognised" and self._in_a_log():
                continue
            elif len(rejections) < MAX_REJECTIONS:
                rejections.append(result)
            elif self._formats:
                more += 1
            else:
                detail = f"None of its first {MAX_REJECTIONS} records is a recording. {rejections[0].detail}"
                rejections = [Rejection(rejections[0].where, rejections[0].reason, detail)]
                break
        if not self._formats:
            if rejections and not workrecorder.accompanies(source):
                yield min(rejections, key=lambda rejection: rejection.reason == "unrecognised")
            return
        yield from (each for each in rejections if each.reason != "unrecognised" or not self._in_a_log())
        if more:
            yield Rejection(source.name, "unreadable", f"{more} more records cannot be read. Mend the first ones.")

    def _in_a_log(self) -> bool:
        return any(getattr(readers()[name], "HAS_BOOKKEEPING", False) for name in self._formats)

    def _text(self, source: Source, content: Chunks | Table | Unreadable) -> Iterator[Read]:
        try:
            if isinstance(content, Unreadable):
                raise content
            if isinstance(content, Table):
                source.notes["table"] = True
                line = 0
                for line, row in content.rows:
                    yield from self._row(source, f"{source.name}:{line}", row)
                if not line:
                    raise Unreadable("The table has no rows. Check the query that exported it.", "empty")
                return
            for record in records(content, self.settings.reading.max_megabytes):
                yield from self._record(source, record)
        except Unreadable as error:
            yield error.at(source.name)

    def _row(self, source: Source, where: str, row: Json | Unreadable) -> Iterator[Read]:
        try:
            if isinstance(row, Unreadable):
                raise row
            record = columns.from_row(row, source.settings)
        except RecursionError:
            yield too_deep().at(where)
        except Unreadable as error:
            yield error.at(where)
        else:
            yield from self._value(source, where, record)

    def _record(self, source: Source, record: Record, again: bool = True) -> Iterator[Read]:
        where = f"{source.name}:{record.line}"
        if isinstance(record.content, Unreadable):
            yield record.content.at(where)
            return
        try:
            value = miniwob.skim(record.content) or loads(record.content)
        except RecursionError:
            yield too_deep().at(where)
        except Unreadable as error:
            several = run_together(record.content, self.settings.reading.max_megabytes) if again else []
            for each in several:
                yield from self._record(source, Record(record.line, each.content), again=False)
            if not several:
                yield error.at(where)
        else:
            yield from self._value(replace(source, array=str(record.array)) if record.array else source, where, value)

    def _value(self, source: Source, where: str, value: Any, unwrap: int = 2) -> Iterator[Read]:
        if source.settings.columns and isinstance(value, dict) and "table" not in source.notes:
            try:
                value = columns.mapped(value, source.settings)
            except RecursionError:
                yield too_deep().at(where)
                return
        format = _format_of(value)
        if format in (None, "bare-messages") and isinstance(value, dict):  # a log may be known only by its first line
            format = source.notes.get("log", format)
        if format:
            self._formats.add(format)
            yield from self._finished(format, source, where, partial(readers()[format].read, value, source), value)
        elif "table" in source.notes:
            remedy = "Name its columns under [reading.columns], or move it out of the folder."
            yield Rejection(where, "unrecognised", f"It is a table, but in no known format of recordings. {remedy}")
        elif unwrap and (items := _wrapped(value)):
            source = replace(source, array=f"{where} {source.notes.setdefault('arrays', 0)}")
            source.notes["arrays"] += 1
            for item in items:
                yield from self._value(source, where, item, unwrap - 1)
        else:
            remedy = 'Write {"messages": [...]} a line, add a reader for it, or move it out of the folder.'
            yield Rejection(where, "unrecognised", f"It is JSON, but in no known format of recordings. {remedy}")

    def _finished(
        self,
        format: str,
        source: Source,
        where: str,
        read: Callable[[], Iterable[Any]],
        given: Any,
        links: Iterable[str] = (),
    ) -> Iterator[Read]:
        items: list[Any] = []
        try:
            for item in read():
                if isinstance(item, Fragment):
                    self.fragments.add(format, source, item)
                else:
                    items += [item, *_warnings(item, given if format in _OPEN else None), *self._unsplit(item)]
        except Exception as error:  # whatever one record does to its reader, the others go on
            items.append(_explained(error, format))
        for item in items:
            if isinstance(item, Unreadable) and item.reason == unread.REASON:  # once for a file is enough
                if (source.name, str(item)) in self._warned:
                    continue
                self._warned.add((source.name, str(item)))
            try:
                yield item.at(where) if isinstance(item, Unreadable) else self._finish(item, format, source, [*links])
            except Exception as error:
                yield _explained(error, format).at(where)

    def _unsplit(self, item: Trajectory | Unreadable) -> Iterator[Unreadable]:
        """The setting keeps tenants apart, so a slip in it must show."""
        for name in self.settings.reading.split_by:
            if isinstance(item, Trajectory) and field_at(item.fields, name) is None:
                shared = f"It has no field {name}, so it shares a memory with all others that lack it."
                yield Unreadable(f"{shared} Add the field, or correct reading.split_by.", unread.REASON)

    def _finish(self, recording: Trajectory, format: str, source: Source, links: list[str]) -> Trajectory:
        reading = self.settings.reading
        recording.format = recording.format or format
        recording.app = recording.app or reading.app or source.folder
        shown = Masker(self.settings.privacy).fields(recording.fields) if reading.split_by else {}
        for name in reading.split_by:
            if (value := field_at(recording.fields, name)) is not None:
                recording.app += f"/{string(value) if field_at(shown, name) == value else digest(value)[:8]}"
        if links:
            recording.fields[LINKS] = links
            self._check_settled(recording)
        recording.identity = None
        identity = recording.ids
        recording.id = recording.id or identity.key[:16]
        return mask(recording, self.settings.privacy)

    def _check_settled(self, recording: Trajectory) -> None:
        minutes = self.settings.reading.settle_minutes
        if minutes and recording.reward is None and recording.time:
            last = max(step.time or recording.time for step in recording.steps) if recording.steps else recording.time
            if datetime.now(UTC) - last < timedelta(minutes=minutes):
                detail = f"It was active within the last {minutes:g} minutes. A later run will read it."
                raise Unreadable(detail, "unsettled")


def _warnings(item: Trajectory | Unreadable, given: Any) -> list[Unreadable]:
    if isinstance(item, Unreadable):
        return []
    fields = item.fields.pop(unread.UNREAD, [])
    if not item.steps and "web_searches" not in item.fields:
        fields += unread.calls_in(given)
    return [unread.warning(fields)] if fields else []


def _format_of(value: Any) -> str | None:
    for name, reader in readers().items() if isinstance(value, dict) else ():
        try:
            if reader.recognises(value):
                return name
        except Exception:  # a user's reader may look for a key that is not there
            continue
    return None


def _wrapped(value: Any) -> list[Any]:
    """The records of a list, or of an API's reply such as `{"data": [...], "meta": {...}}`."""
    if isinstance(value, dict) and _format_of(inner := first(value, "data", "result", "trace")):
        return [inner]
    lists = [value] if isinstance(value, list) else value.values() if isinstance(value, dict) else ()
    return [item for items in lists if isinstance(items, list) and any(map(_format_of, items[:3])) for item in items]


def _explained(error: Exception, format: str) -> Unreadable:
    if isinstance(error, UsageError):
        raise error
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, RecursionError):
        return too_deep()
    cause = f"a part is missing or has another type ({type(error).__name__})"  # its text may quote a secret
    return Unreadable(f"It looks like {format}, but {cause}. Compare it with a recording that is read.")
