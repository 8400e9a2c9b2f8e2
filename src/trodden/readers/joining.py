"""Recordings that lie in several files.

Each file is first read alone. Recordings that turn out to share a link are then read again from their files, together,
because identity and pseudonyms must come from the whole recording before it is masked.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from trodden.core.settings import Settings
from trodden.core.trajectory import Rejection, Trajectory
from trodden.readers.fragments import LINKS, Links
from trodden.readers.reading import Reading
from trodden.readers.source import Opener, Source


@dataclass(frozen=True)
class Group:
    keys: tuple[str, ...]  # of the recordings that are parts of one
    files: tuple[str, ...]
    links: tuple[str, ...]


def links(recording: Trajectory) -> list[str]:
    """Hashes of the ids by which other files may continue the recording."""
    return list(recording.fields.get(LINKS, ()))


def groups(rows: Iterable[tuple[str, str, Iterable[str]]]) -> list[Group]:
    """From each recording's key, file and links: the sets of two or more that belong together."""
    linked = [(key, file, own) for key, file, listed in rows if (own := list(listed))]
    ties = Links()
    for _, _, own in linked:
        ties.tie(own)
    members = defaultdict(list)
    for key, file, own in linked:
        members[ties.root(own[0])].append((key, file))
    sets = ties.sets()
    found = (
        Group(_sorted(key for key, _ in parts), _sorted(file for _, file in parts), _sorted(sets[root]))
        for root, parts in sorted(members.items())
    )
    return [group for group in found if len(group.keys) > 1]


def _sorted(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))


def join(
    wanted: Iterable[Group], opener: Opener, settings: Settings
) -> Iterator[tuple[Group, list[Trajectory | Rejection]]]:
    """What replaces each group's recordings. A group is left out if its files no longer hold all of it."""
    wanted = list(wanted)
    gone = set()
    with Reading(settings) as reading:
        for name in _sorted(name for group in wanted for name in group.files):
            try:
                stream = opener(name)
            except (FileNotFoundError, KeyError):
                gone.add(name)
                continue
            with stream:
                for _ in reading.file(Source(name, settings.reading, opener), stream):
                    pass  # only its fragments are wanted
        for group in wanted:
            if gone.isdisjoint(group.files) and (whole := list(reading.joined(group.links))):
                yield group, whole
