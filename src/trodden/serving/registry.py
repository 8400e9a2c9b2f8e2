"""The workflows of one snapshot. Each is parsed when it is first needed, so a large memory opens at once."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from trodden.core.errors import TroddenError
from trodden.core.evidence import LEVELS, Entry, Level
from trodden.core.guide import PREFIX
from trodden.core.workflow import Workflow
from trodden.matching.guides import GuideHead, GuideIndex
from trodden.matching.ranking import Head, SearchIndex

if TYPE_CHECKING:
    from trodden.storage import Store

COLUMNS = ("name", "app", "level", "behaviour", "aliases", "support", "entry")


class _Described(msgspec.Struct):
    workflow: Head


class _DescribedGuide(msgspec.Struct):
    workflow: GuideHead


class Guides:
    """The guides of a snapshot, of every level. Those that are served come first."""

    def __init__(self, rows: Sequence[Mapping[str, Any]]) -> None:
        self.rows, self._entries = rows, dict[int, Entry]()
        self._served = sum(row["level"] == "guide" for row in rows)

    def entry(self, place: int) -> Entry:
        if place not in self._entries:
            self._entries[place] = Entry.model_validate_json(self.rows[place]["entry"])
        return self._entries[place]

    def served(self, app: str | None = None) -> list[Entry]:
        return [self.entry(place) for place in range(self._served) if app in (None, self.rows[place]["app"])]

    def fitting(self, request: str, app: str | None, count: int) -> list[tuple[Entry, float]]:
        found = self._index.fitting(request, app, count) if self._served else []
        return [(self.entry(place), score) for place, score in found]

    def to_tools(self, app: str) -> Workflow | None:
        """The guide that has the lessons of the app's tools."""
        return self.entry(self._lessons[app]).workflow if app in self._lessons else None

    @cached_property
    def _heads(self) -> list[GuideHead]:
        decoder = msgspec.json.Decoder(_DescribedGuide)
        return [decoder.decode(row["entry"]).workflow for row in self.rows[: self._served]]

    @cached_property
    def _index(self) -> GuideIndex:
        return GuideIndex(self._heads)

    @cached_property
    def _lessons(self) -> dict[str, int]:
        return {head.app: place for place, head in enumerate(self._heads) if not head.guide.key}


class Registry(Mapping[str, Workflow]):
    """As a mapping it is the library that workflows call each other through: all but the revoked, by behaviour.

    A workflow's place is its number in `rows`, where the higher level and then the greater support come first.
    Guides are kept apart, since they are neither searched for nor run.
    """

    def __init__(self, rows: Iterable[Mapping[str, Any]], snapshot: int | None = None) -> None:
        self.snapshot = snapshot
        rows = sorted(rows, key=lambda row: (-LEVELS.index(row["level"]), -row["support"], row["name"]))
        self.rows = [row for row in rows if not row["behaviour"].startswith(PREFIX)]
        self.guides = Guides([row for row in rows if row["behaviour"].startswith(PREFIX)])
        self._entries: dict[int, Entry] = {}
        self._levels = np.array([LEVELS.index(row["level"]) for row in self.rows])
        self._apps: dict[str, list[int]] = {row["app"]: [] for row in self.guides.rows}
        for place, row in enumerate(self.rows):
            self._apps.setdefault(row["app"], []).append(place)
        self._behaviours = {self.rows[place]["behaviour"]: place for place in self.places("candidate")[::-1].tolist()}

    @classmethod
    def read(cls, store: Store, snapshot: int | None = None) -> Registry:
        number, rows = store.memory(snapshot, COLUMNS)
        return cls(rows, number)

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> Registry:
        return cls(
            {"name": entry.workflow.name, "app": entry.workflow.app, "behaviour": entry.workflow.behaviour}
            | {"level": entry.level, "aliases": entry.aliases, "support": entry.support}
            | {"entry": entry.model_dump_json()}
            for entry in entries
        )

    def __getitem__(self, behaviour: str) -> Workflow:
        return self.entry(self._behaviours[behaviour]).workflow

    def __iter__(self) -> Iterator[str]:
        return iter(self._behaviours)

    def __len__(self) -> int:
        return len(self._behaviours)

    def entry(self, place: int) -> Entry:
        if place not in self._entries:
            self._entries[place] = Entry.model_validate_json(self.rows[place]["entry"])
        return self._entries[place]

    def places(self, floor: Level = "hint", app: str | None = None) -> NDArray[np.intp]:
        among = np.arange(len(self.rows)) if app is None else np.array(self._apps.get(app, ()), np.intp)
        return among[self._levels[among] >= LEVELS.index(floor)]

    def entries(self, floor: Level = "hint", app: str | None = None) -> list[Entry]:
        return [self.entry(place) for place in self.places(floor, app).tolist()]

    def named(self, name: str) -> Entry:
        """By its name, or by a former one."""
        if name not in self._names:
            close = difflib.get_close_matches(str(name), self._names, n=1)
            remedy = f'Did you mean "{close[0]}"?' if close else "`trodden ls --all` lists them."
            raise TroddenError(f'There is no workflow named "{name}". {remedy}')
        place = self._names[name]
        return self.entry(place) if place < len(self.rows) else self.guides.entry(place - len(self.rows))

    @property
    def apps(self) -> list[str]:
        return sorted(self._apps)

    def require(self, app: str | None) -> None:
        if app is not None and app not in self._apps:
            close = difflib.get_close_matches(app, self._apps, n=1)
            remedy = f'Did you mean "{close[0]}"?' if close else "`trodden ls --all` lists the apps."
            raise TroddenError(f'The memory has no workflow for the app "{app}". {remedy}')

    @cached_property
    def index(self) -> SearchIndex:
        decoder = msgspec.json.Decoder(_Described)
        return SearchIndex([decoder.decode(row["entry"]).workflow for row in self.rows])

    @cached_property
    def _names(self) -> dict[str, int]:
        """A present name wins over an alias, and either over the name of a revoked workflow."""
        claims = [
            (row["level"] != "revoked", name == row["name"], -place, name)
            for place, row in enumerate([*self.rows, *self.guides.rows])
            for name in (row["name"], *row["aliases"])
        ]
        return {name: -place for *_, place, name in sorted(claims)}
