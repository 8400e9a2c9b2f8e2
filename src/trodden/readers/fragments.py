"""Gathers the fragments of recordings until their files have been read."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from trodden.core.hashing import digest
from trodden.readers.source import LOCAL, Fragment, Source

LINKS = "_links"  # the field of a recording that holds its links, hashed


class Links:
    """Which links belong together, directly or through others."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def tie(self, links: Iterable[str]) -> None:
        roots = {self.root(link) for link in links}
        least = min(roots, default="")
        self._parents.update(dict.fromkeys(roots, least))

    def root(self, link: str) -> str:
        parents = self._parents
        while (parent := parents.setdefault(link, link)) != link:
            parents[link] = link = parents[parent]
        return link

    def sets(self) -> dict[str, list[str]]:
        sets = defaultdict(list)
        for link in list(self._parents):
            sets[self.root(link)].append(link)
        return sets


class Gathered(NamedTuple):
    format: str
    source: Source  # of the first fragment
    links: list[str]
    data: list[Any]


class Fragments:
    """Held in a nameless temporary database, so that a file of any size is read in bounded memory."""

    def __init__(self) -> None:
        self._links = Links()
        self._sets: dict[str, list[str]] = {}  # made once, when every fragment is in
        self._origins: dict[tuple[str, str], Source] = {}
        self._database: sqlite3.Connection | None = None

    def add(self, format: str, source: Source, fragment: Fragment) -> None:
        if self._database is None:
            self._database = sqlite3.connect("", check_same_thread=False)
            self._database.executescript("create table p (link, format, file, data); create index links on p (link)")
        links = [LOCAL * link.startswith(LOCAL) + digest(format, ascii(link))[:24] for link in fragment.links]
        row = (links[0], format, ascii(source.name), msgspec.json.encode(fragment.data))
        self._database.execute("insert into p values (?, ?, ?, ?)", row)
        self._links.tie(links)
        self._origins.setdefault(row[1:3], source)

    def gathered(self, only: Iterable[str] | None = None) -> Iterator[Gathered]:
        """Each recording's fragments, in the order in which they were read."""
        if self._database is None:
            return
        self._sets = sets = self._sets or self._links.sets()
        for root in list(sets) if only is None else sorted(set(map(self._links.root, only))):
            if links := sets.get(root):
                query = "select rowid, format, file, data from p where link = ?"
                rows = sorted(row for link in links for row in self._database.execute(query, (link,)))
                data = [msgspec.json.decode(content) for content in _once(row[2:] for row in rows)]
                shared = sorted(link for link in links if not link.startswith(LOCAL))
                yield Gathered(rows[0][1], self._origins[rows[0][1:3]], shared, data)

    def close(self) -> None:
        if self._database is not None:
            self._database.close()


def _once(fragments: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """Leaves out what one file repeats of another."""
    in_file: Counter[tuple[str, bytes]] = Counter()
    given: Counter[bytes] = Counter()
    for file, content in fragments:
        in_file[file, content] += 1
        if in_file[file, content] > given[content]:
            given[content] += 1
            yield content
