"""Plans ingest: which files to read, in what batches, and which stored rows to write again."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from trodden.core.catalogue import Batch, Catalogue, Forgotten, Source
from trodden.core.hashing import digest
from trodden.core.settings.reading import PrivacySettings
from trodden.planning.request import Request
from trodden.planning.units import Read

BATCH_BYTES = 16 << 20
FILE_BYTES = 48 << 10  # what opening a file costs, in bytes of reading


class Terms(NamedTuple):
    """What decides how a file is read."""

    reading: str  # a hash of what shapes a recording
    limits: str  # and of what may refuse one
    masking: dict[str, Any]


def screen(forgotten: Forgotten) -> str:
    return digest(forgotten) if forgotten.marks or forgotten.values else ""


def masking(privacy: PrivacySettings) -> dict[str, Any]:
    return privacy.model_dump(mode="json", exclude_defaults=True)


def strictest(had: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    """Both maskings together. Each setting is a switch away from its default, or a list of fields."""
    both = {**had, **wanted}
    if "fields" in both:
        both["fields"] = sorted({*had.get("fields", ()), *wanted.get("fields", ())})
    return both


def exceeds(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Whether the one masks anything that the other does not."""
    return strictest(one, other) != strictest(other, {})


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


def new_files(catalogue: Catalogue, listed: Iterable[Source], terms: Terms) -> list[Read]:
    known, forgotten = catalogue.sources, screen(catalogue.forgotten)

    def is_read(source: Source) -> bool:
        last = known.get(source.name)
        return bool(last and last.stamp and last.stamp == source.stamp and last.limits in ("", terms.limits))

    units = []
    for sources in batches(source for source in listed if not is_read(source)):
        changed = {source.name for source in sources if source.name in known}
        holders = [batch for batch in catalogue.batches if changed and not changed.isdisjoint(_names(batch))]
        earlier = [part for batch in holders for part in batch.parts]
        past = [(batch.id, [(part.file, part.withdrawn) for part in batch.parts]) for batch in holders]
        fingerprint = digest("read", terms, forgotten, sources, past)
        units.append(
            Read(
                subject=(sources[0].name,),
                fingerprint=fingerprint,
                why="files that are new or have changed" if changed else "new files",
                sources=sources,
                reading=terms.reading,
                limits=terms.limits,
                forgotten=catalogue.forgotten,
                before={name: known[name] for name in changed},
                earlier=earlier,
            )
        )
    return units


def old_files(catalogue: Catalogue, request: Request, terms: Terms) -> list[Read]:
    """Reads again the batches that hold selected recordings, each together with all that share a file with it."""
    families: list[tuple[set[str], list[Batch]]] = []
    for batch in catalogue.batches:
        names, members = _names(batch), [batch]
        for family in [family for family in families if not names.isdisjoint(family[0])]:
            families.remove(family)
            names, members = names | family[0], family[1] + members
        families.append((names, members))

    everything = not (request.app or request.since or request.until)
    latest, units = catalogue.sources, []
    for names, members in families:
        if names and (everything or any(request.covers(part.app, part.day) for b in members for part in b.parts)):
            sources = [Source(name, latest[name].size, latest[name].stamp) for name in sorted(names)]
            units.append(
                Read(
                    subject=(sources[0].name,),
                    fingerprint=digest("read", terms, screen(catalogue.forgotten), sources, []),
                    again=True,
                    sources=sources,
                    reading=terms.reading,
                    limits=terms.limits,
                    forgotten=catalogue.forgotten,
                    replaces=[batch.id for batch in members],
                    read_before=[source for batch in members for source in batch.sources],
                )
            )
    return units


def _names(batch: Batch) -> set[str]:
    return {source.name for source in batch.sources}
