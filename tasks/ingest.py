"""Ingest: files become masked rows, in parts by app and day."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import BinaryIO, NamedTuple

import msgspec
from msgspec.structs import replace

from trodden import readers
from trodden.core.batches import Batch, Part, Source
from trodden.core.catalogue import Catalogue, Forgotten
from trodden.core.errors import TroddenError
from trodden.core.hashing import digest
from trodden.core.receipts import Joined, Read, Rewritten
from trodden.core.settings import Settings
from trodden.core.trajectory import Rejection, Trajectory
from trodden.readers import joining
from trodden.readers.masking import levels
from trodden.readers.source import open_local
from trodden.storage import Store, appended, forgetting, recordings, services
from trodden.storage.artifacts import Row
from trodden.storage.parts import PartWriter
from trodden.storage.sources import Sources, Unreachable, hashed, is_remote, is_service
from trodden.tasks.work import Context, Request, Unit, Units, Work

BATCH_BYTES = 16 << 20
FILE_BYTES = 48 << 10  # what opening a file costs, in bytes of reading
LIMITS = {"settle_minutes", "max_megabytes", "max_expansion"}  # settings that may refuse a recording, but not shape it
FETCHING = {"first_day", "late_days"}  # and those that only choose the days of a service


def plan(work: Work) -> Units:
    if work.reruns("ingest"):
        yield from _old_files(work)
    yield from _new_files(work)
    yield from _rewrites(work)
    yield from _join(work)
    work.results = {}  # they are large, and no later task needs them


def plan_assigned(work: Work) -> Units:
    """Batches are read side by side. `plan` then finds their results, and records them in order."""
    return iter(work.assigned)


def reading_version(settings: Settings) -> str:
    """A hash of what shapes a recording. An app's name is masked along with the field that it comes from."""
    shaping = settings.reading.model_dump(exclude_defaults=True, exclude=LIMITS | FETCHING)
    names = settings.privacy.model_dump(exclude_defaults=True) if settings.reading.split_by else {}
    return digest(str(readers.VERSION), shaping | names)


def _limits_version(settings: Settings) -> str:
    return digest(str(readers.VERSION), settings.reading.model_dump(include=LIMITS))


def service_days(request: Request, settings: Settings, store: Store) -> tuple[list[Source], list[str]]:
    """The days to look at, and why some service gave none. A backfill of everything looks at all, for late scores."""
    everything = request.kind == "backfill" and not (request.app or request.since or request.until)
    days, errors = list[Source](), []
    if projects := sorted(filter(is_service, request.places(settings))) if everything or request.kind == "run" else []:
        known = store.read_catalogue(store.log.newest()).sources
        for project in dict.fromkeys(project.rstrip("/") for project in projects):
            try:
                days += services.days(project, known, settings.reading, everything)
            except Unreachable as error:
                errors.append(str(error))
    return days, errors


def batches(sources: Iterable[Source]) -> Iterator[list[Source]]:
    """Cuts fall by the files' names, so that files which arrive after a crash leave most batches as they were."""
    batch: list[Source] = []
    weight = 0
    for source in sorted(sources, key=lambda source: source.name):
        batch.append(source)
        weight += (own := source.size + FILE_BYTES)
        chance = int(digest(source.name)[:8], 16) / 16**8
        if weight >= 2 * BATCH_BYTES or (weight >= BATCH_BYTES / 2 and chance < own / (BATCH_BYTES / 2)):
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def unread(work: Work) -> list[Source]:
    known, limits = work.catalogue.sources, _limits_version(work.settings)

    def is_read(source: Source) -> bool:
        last = known.get(source.name)
        return bool(last and last.stamp and last.stamp == source.stamp and last.limits in ("", limits))

    return [source for source in work.listed if not is_read(source)]


def _new_files(work: Work) -> Units:
    catalogue, known, units = work.catalogue, work.catalogue.sources, []
    for sources in batches(unread(work)):
        changed = {source.name: known[source.name] for source in sources if source.name in known}
        holders = [batch for batch in catalogue.batches if changed and not changed.keys().isdisjoint(batch.names)]
        earlier = [replace(part) for batch in holders for part in batch.parts]
        past = [(batch.id, [(part.file, part.withdrawn) for part in batch.parts]) for batch in holders]
        compute = partial(read, sources, catalogue.forgotten, changed, earlier)
        why = "files that are new or have changed" if changed else "new files"
        units.append(Unit(Read, (sources[0].name,), _read_fingerprint(work, sources, past), compute, why))
    for unit in units:
        yield unit
        if result := unit.result:
            for part in catalogue.parts if result.withdrawn else ():
                part.withdrawn = sorted({*part.withdrawn, *result.withdrawn.get(part.file, ())})
            catalogue.batches.append(_arrived(work, result.batch))


def _old_files(work: Work) -> Units:
    """Reads again the batches that hold selected recordings, each together with all that share a file with it."""
    catalogue, request = work.catalogue, work.request
    families: list[tuple[set[str], list[Batch]]] = []
    for batch in catalogue.batches:
        names, members = batch.names, [batch]
        for family in [family for family in families if not names.isdisjoint(family[0])]:
            families.remove(family)
            names, members = names | family[0], family[1] + members
        families.append((names, members))

    everything, latest = not (request.app or request.since or request.until), catalogue.sources
    for names, members in families:
        parts = [part for batch in members for part in batch.parts]
        if names and (everything or any(request.covers(part.app, part.day) for part in parts)):
            sources = [Source(name, latest[name].size, latest[name].stamp) for name in sorted(names)]
            compute = partial(read_again, sources, catalogue.forgotten, members)
            yield (unit := Unit(Read, (sources[0].name,), _read_fingerprint(work, sources, []), compute, again=True))
            if unit.result:
                batch, judged = _arrived(work, unit.result.batch), {part.file: part.judges for part in parts}
                for part in batch.parts:
                    part.judges = judged.get(part.file, [])
                place = min(map(catalogue.batches.index, members))
                catalogue.batches = [old for old in catalogue.batches if old not in members]
                catalogue.batches.insert(place, batch)


def _rewrites(work: Work) -> Units:
    catalogue, level, screen = work.catalogue, levels.level_of(work.settings.privacy), work.catalogue.forgotten.digest
    scrubbed: dict[str, set[str]] = {}
    for part in catalogue.parts:
        if (stricter := bool(levels.beyond(level, part.privacy))) or part.screened != screen:
            fingerprint = digest("rewrite", part.file, part.privacy, level, screen)
            compute = partial(rewrite, part.file, stricter, catalogue.forgotten)
            why = "masking is stricter" if stricter else "recordings were forgotten"
            yield (unit := Unit(Rewritten, (part.file,), fingerprint, compute, why, part.app, part.day))
            if result := unit.result:
                part.screened, part.privacy = screen, levels.strictest(part.privacy, level)
                if result.changed:
                    part.file, part.judges = result.files["recordings"], []
                    part.rows, part.actions = result.rows, result.actions
                    scrubbed.setdefault(part.app, set()).add(part.day)
    for batch in catalogue.batches:
        batch.parts = [part for part in batch.parts if part.rows]
    for app, days in scrubbed.items():
        work.scrubbed.add(app)
        catalogue.drop_derived(app, days)


def _join(work: Work) -> Units:
    catalogue, again = work.catalogue, work.reruns("ingest")
    if not (fragments := [part for batch in catalogue.batches if batch.sources for part in batch.parts if part.linked]):
        return
    fingerprint = digest("join", [(part.file, part.withdrawn) for part in fragments])
    yield (unit := Unit(Joined, (), fingerprint, partial(join, fragments, catalogue, again), again=again))
    if unit.result and unit.result.batch:
        batch = _arrived(work, unit.result.batch)
        files = {part.file for part in batch.parts}
        for old in catalogue.batches:
            old.parts = [part for part in old.parts if old.sources or not (again or part.file in files)]
            for part in old.parts:
                part.replaced = unit.result.replaced.get(part.file, [])
            old.parts = [part for part in old.parts if old.sources or len(part.replaced) < part.rows]
        catalogue.batches = [kept for kept in (*catalogue.batches, batch) if kept.sources or kept.parts]
        catalogue.done[Joined.slot()] = replace(unit.result, batch=None, replaced={})


def _read_fingerprint(work: Work, sources: list[Source], past: object) -> str:
    terms = reading_version(work.settings), _limits_version(work.settings), levels.level_of(work.settings.privacy)
    return digest("read", terms, work.catalogue.forgotten.digest, sources, past)


def _arrived(work: Work, batch: Batch) -> Batch:
    work.arrived.update(part.file for part in batch.parts)
    return replace(batch, parts=[replace(part) for part in batch.parts])


def read(
    sources: list[Source], forgotten: Forgotten, before: dict[str, Source], earlier: list[Part], context: Context
) -> Read:
    """`before` has the earlier forms of some of the files, and the recordings of those lie in `earlier`."""
    reader = _BatchReader(context, forgotten, before, earlier)
    sources = [reader.file(Source(listed.name, listed.size, listed.stamp)) for listed in sources]
    batch = Batch(context.fingerprint, sources, reader.parts.written(), reading_version(context.settings))
    if reader.rejections:
        batch.files = {"rejections": context.write("rejections", reader.rejections)}
    unfinished = not all(source.stamp for source in sources)
    return Read(batch, reader.withdrawn, errors=reader.errors[:3], provisional=unfinished)


def read_again(sources: list[Source], forgotten: Forgotten, old: list[Batch], context: Context) -> Read:
    holds = Sources().still_holds
    if lost := next((s for batch in old for s in batch.sources if s.digest and not holds(s)), None):
        for part in (part for batch in old for part in batch.parts):
            context.artifacts.verified(part.file)
        raise TroddenError(
            f"{lost.name} is gone or was overwritten, so its batch of {len(sources)} files stays as it was "
            "stored. Put the file back and rerun ingest."
        )
    return read(sources, forgotten, {}, [], context)


def rewrite(file: str, stricter: bool, forgotten: Forgotten, context: Context) -> Rewritten:
    """Masks a part more strictly, and takes out of it what has been forgotten."""
    marks = context.artifacts.stream(file, forgetting.COLUMNS)
    gone = {row["key"] for row in marks if forgetting.is_forgotten(row, forgotten)}
    changed, rows = set(gone), []
    for row in context.artifacts.stream(file) if gone or stricter else ():
        if row["key"] not in gone:
            if stricter:
                recording = readers.mask(recordings.from_row(row), context.settings.privacy)
                if (masked := recordings.to_row(recording, row["source"], row["links"]))["body"] != row["body"]:
                    changed.add(row["key"])
                    row = masked
            rows.append(row)
    if not changed:
        return Rewritten()
    context.store.replies.forget(changed)
    files = {"recordings": context.write("recordings", rows)}
    return Rewritten(len(changed), len(rows), sum(row["actions"] for row in rows), files=files)


def join(parts: list[Part], catalogue: Catalogue, again: bool, context: Context) -> Joined:
    """Puts together the recordings that lie in several files."""
    fragments = [
        (part.file, row)
        for part in parts
        for withdrawn in [set(part.withdrawn)]
        for row in context.artifacts.stream(part.file, ["key", "source", "links"])
        if row["links"] and row["key"] not in withdrawn
    ]
    groups = joining.groups((row["key"], row["source"], row["links"]) for _, row in fragments)
    before = earlier.groups if (earlier := catalogue.get(Joined)) and not again else {}
    joined = {name: before[name] for group in groups if (name := digest(group.keys)) in before}
    standing = {key for keys in joined.values() for key in keys}

    wanted = [group for group in groups if digest(group.keys) not in joined]
    remote = any(is_remote(file) for group in wanted for file in group.files)
    writer, unsettled = _writer(context, catalogue.forgotten), False
    for group, whole in joining.join(wanted, Sources().open if remote else open_local, context.settings):
        rows = [_as_row(item, group.files[0]) for item in whole if isinstance(item, Trajectory)]
        if kept := [row for row in rows if not isinstance(row, Rejection)]:
            joined[digest(group.keys)] = [row["key"] for row in kept]
        unsettled |= any(isinstance(item, Rejection) and item.reason == "unsettled" for item in whole)
        for row in kept:
            writer.add(row)

    used = {key for group in groups if digest(group.keys) in joined for key in group.keys}
    replaced: dict[str, list[str]] = {}
    for file, row in fragments:
        if row["key"] in used:
            replaced.setdefault(file, []).append(row["key"])
    for part in (part for batch in catalogue.batches if not (batch.sources or again) for part in batch.parts):
        keys = [row["key"] for row in context.artifacts.stream(part.file, ["key"])]
        replaced[part.file] = [key for key in keys if key not in standing]
    batch = Batch(context.fingerprint, [], writer.written(), reading_version(context.settings))
    return Joined(batch, joined, replaced, provisional=unsettled)


def _writer(context: Context, forgotten: Forgotten) -> PartWriter:
    return PartWriter(partial(context.write, "recordings"), levels.level_of(context.settings.privacy), forgotten)


def _as_row(recording: Trajectory, source: str) -> Row | Rejection:
    try:
        return recordings.to_row(recording, source, joining.links(recording))
    except (TypeError, ValueError, RecursionError, OverflowError) as error:
        detail = f"A value in it cannot be stored as JSON ({type(error).__name__}). Mend the recording, or its reader."
        return Rejection(source, "unreadable", detail)


class _Stored(NamedTuple):
    part: str
    origin: str


class _BatchReader:
    def __init__(self, context: Context, forgotten: Forgotten, before: dict[str, Source], earlier: list[Part]) -> None:
        self.context, self.before, self.earlier = context, before, earlier
        self.sources, self.parts = Sources(), _writer(context, forgotten)
        self.rejections: list[Row] = []
        self.withdrawn: dict[str, list[str]] = {}  # keys, by part
        self.errors: list[str] = []

    def file(self, source: Source) -> Source:
        """A source that is left without a stamp is read again by the next run."""
        try:
            with self.sources.open(source.name) as stream:
                source.digest = hashed(stream, source.size)
                if self._take(source, stream):
                    source.read_to = appended.whole_lines(stream, source)
        except OSError as error:
            source.digest, source.stamp = "", source.stamp if isinstance(error, PermissionError) else ""
            cause = f"It cannot be read: {error.strerror}. Check its name and permissions."
            self._reject(source, Rejection(source.name, "unreadable", cause))
        except Unreachable as error:
            source.digest, source.stamp = "", ""
            self.errors.append(str(error))
            self._reject(source, Rejection(source.name, "unreachable", str(error)))
        if "unsettled" in source.rejected:
            source.stamp = ""
        if "too_large" in source.rejected or (source.rejected and not source.recordings):
            source.limits = _limits_version(self.context.settings)
        return source

    def _take(self, source: Source, stream: BinaryIO) -> bool:
        """Stores what is new in the file, and says whether each of its recordings stands alone."""
        before = self.before.get(source.name)
        added = appended.after(stream, before) if before and source.size > before.size else None
        source.recordings = before.recordings if before and added else 0
        known = self._stored[source.name] if before and not added else {}
        keys, origins, alone = set(), set(), True
        opener = self.sources.open if is_remote(source.name) else None
        for item in readers.read(source.name, added or stream, self.context.settings, opener):
            if isinstance(row := item if isinstance(item, Rejection) else _as_row(item, source.name), Rejection):
                self._reject(source, row)
                continue
            source.recordings += 1
            alone = alone and appended.stands_alone(row)
            if known:
                keys.add(row["key"])
                origins.add(row["origin"])
            if row["key"] not in known:
                self.parts.add(row)
        # A recording that is merely absent stays, as when a file is rotated; one that came back changed is replaced.
        for key, old in known.items():
            if old.origin in origins and key not in keys:
                self.withdrawn.setdefault(old.part, []).append(key)
        return alone

    def _reject(self, source: Source, rejection: Rejection) -> None:
        self.rejections.append(msgspec.structs.asdict(rejection) | {"source": source.name})
        source.rejected[rejection.reason] = source.rejected.get(rejection.reason, 0) + 1

    @cached_property
    def _stored(self) -> dict[str, dict[str, _Stored]]:
        """By file and key, the recordings that earlier forms of these files gave."""
        stored: dict[str, dict[str, _Stored]] = {name: {} for name in self.before}
        for part in self.earlier:
            withdrawn = set(part.withdrawn)
            for row in self.context.artifacts.stream(part.file, ["key", "source", "origin"]):
                if row["source"] in stored and row["key"] not in withdrawn:
                    stored[row["source"]][row["key"]] = _Stored(part.file, row["origin"])
        return stored
