"""What all of an app's recordings, failures included, show of its tools and its data.

It holds subjects' data, so it is built when it is needed and never stored or served.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from trodden.core.hashing import digest
from trodden.core.settings.learning import InductionSettings
from trodden.core.signs import Signs
from trodden.core.trajectory import Trajectory
from trodden.induction import thresholds
from trodden.induction.app_model import repeats
from trodden.induction.app_model.calls import Arguments, Call, Episode, Operation, canonical
from trodden.induction.app_model.rows import name_of
from trodden.induction.app_model.series import Series
from trodden.induction.app_model.tables import Table, View, is_term, terms_of
from trodden.induction.app_model.vocabulary import Place, Vocabulary, stems_of
from trodden.safety.signs import learn_signs
from trodden.safety.writes import Writes
from trodden.text.words import spelled

__all__ = ["AppModel", "Arguments", "Call", "Episode", "Operation"]

MOST_SIGNS = 200  # results of one operation, that are enough to know its good ones by


class AppModel:
    def __init__(
        self,
        successes: Sequence[Trajectory],
        failures: Sequence[Trajectory],
        settings: InductionSettings,
        readers: Iterable[str] = (),
    ) -> None:
        self.writes = Writes([*successes, *failures], settings, readers)
        self.episodes = [
            Episode.of(recording, succeeded, self.writes)
            for succeeded, side in ((True, successes), (False, failures))
            for recording in sorted(side, key=lambda each: each.ids.key)
        ]
        self.pagings, self.waits = repeats.pagings(self.episodes), repeats.waits(self.episodes)
        self.unjoined = {episode: episode.calls for episode in self.episodes}
        self.calls: dict[Operation, list[Call]] = defaultdict(list)
        self._made: dict[Operation, list[tuple[Episode, Call]]] = defaultdict(list)
        for episode in self.episodes:
            for call in episode.calls:
                self._made[call.operation].append((episode, call))
        asides = {operation for operation, made in self._made.items() if _is_aside(made)}
        for episode in self.episodes:
            episode.leave_out(asides)
            episode.calls = repeats.joined(episode.calls, self.pagings, self.waits)
            for call in episode.calls:
                self.calls[call.operation].append(call)
        self.tables: dict[Operation, Table] = {}
        self.series: dict[Operation, Series] = {}
        self._pooled: dict[Any, Call] = {}
        for operation in sorted(self.calls):
            if not operation.writes and (reads := fresh(self.calls[operation])):
                self._study(operation, reads)
        limits = {table.longest for table in self.tables.values() if not table.is_joined and table.shows_a_limit}
        for table in self.tables.values():
            table.limits_elsewhere = limits
        self._views: dict[tuple[Operation, Any], View | None] = {}
        self._published: dict[tuple[Operation, str], str] = {}
        self._signs: dict[Operation, Signs] = {}

    def _study(self, operation: Operation, reads: list[Call]) -> None:
        results: dict[Any, dict[str, Call]] = defaultdict(dict)
        whole = [call for call in reads if not call.partial]
        for call in whole:
            results[call.key].setdefault(spelled(call.result), call)
        repeated = [key for key, count in Counter(call.key for call in whole).items() if count > 1]
        if sum(len(results[key]) > 1 for key in repeated) <= (1 - thresholds.SOUND) * len(repeated):
            self._pooled |= {key: next(iter(seen.values())) for key, seen in results.items() if len(seen) == 1}
        if series := Series.of(reads):
            self.series[operation] = series
        elif lists := Counter(
            path
            for call in reads
            for path, rows in call.layout.lists.items()
            if rows and path.index("[" if "[" in path else "*") == len(path) - 2 and not isinstance(call.result, str)
        ):
            self.tables[operation] = Table(max(sorted(lists), key=lists.__getitem__), reads, operation in self.pagings)

    def recorded(self, call: Call, own: Sequence[Episode]) -> Call | None:
        """The same call in the task's own recordings, else in others that all agree on its result."""
        same = (each for episode in own for each in episode.calls if each.key == call.key and not each.failed)
        best = min(same, key=lambda each: (each.after_a_write != call.after_a_write, each.partial), default=None)
        return best or self._pooled.get(call.key)

    def view(self, table: Table, own: Sequence[Episode]) -> View:
        """The rows as a task had them: from all recordings if those agree, else from its day's, else its own."""
        day, calls = (
            own[0].recording.day,
            fresh(call for each in own for call in each.calls if call.operation == table.operation),
        )
        for scope in (None, day):
            if (table.operation, scope) not in self._views:
                episodes = (each for each in self.episodes if each.recording.day == scope)
                view = (
                    View(table, fresh(c for e in episodes for c in e.calls if c.operation == table.operation))
                    if scope
                    else table.pool
                )
                self._views[table.operation, scope] = view if view.agrees(table.page) else None
            view_ = self._views[table.operation, scope]
            if view_ and not any(table.identity(row) in view_.changed for call in calls for row in table.rows(call)):
                return view_
        return View(table, calls)

    def days(self, series: Series, own: Sequence[Episode], arguments: Arguments) -> tuple[dict[str, float], bool]:
        if series.agrees:
            return series.answer(arguments)
        calls = fresh(call for each in own for call in each.calls if call.operation == series.operation)
        calls = [call for call in calls if isinstance(call.result, dict)]
        return Series(calls, series.first, series.last).answer(arguments) if calls else ({}, False)

    def changes_nothing(self, arguments: Arguments, own: Sequence[Episode]) -> bool:
        """Whether a write names a row, and sets its fields to what they already were."""
        for table in self.tables.values():
            if table.key and (key := arguments.get(name_of(table.key))) is not None and isinstance(key, str | int):
                view = self.view(table, own)
                if key in view.places and (changes := changes_in(arguments, table)):
                    row = view.rows.rows[view.places[key]]
                    return all(canonical(row.get(column)) == canonical(value) for column, value in changes.items())
        return False

    @cached_property
    def fields(self) -> set[str]:
        """The names of its columns, which agents pass to say what to read or change."""
        return {name_of(column) for table in self.tables.values() for column in table.pool.rows.columns}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        places: dict[Place, Sequence[str]] = {}
        for table in self.tables.values():
            shared = (column for column in table.pool.terms if self._is_shared(table, column))
            places |= {(table.operation.name, column): table.pool.terms[column] for column in shared}
        given: dict[Place, dict[tuple[str, str], str]] = defaultdict(dict)
        for episode in self.episodes:
            for call in (
                call for call in episode.calls if not call.failed and call.result and call.operation not in self.tables
            ):
                for name, value in call.arguments.items():
                    if isinstance(value, str) and value not in self.fields and is_term(value, thresholds.WITNESSES):
                        given[call.operation.name, name][episode.recording.instruction, value] = value
        for place, uses in given.items():
            counts = Counter(uses.values())
            is_closed = terms_of(list(uses.values())) or sum(
                n for n in counts.values() if n > 1
            ) >= thresholds.SOUND * len(uses)
            if is_closed and (terms := terms_of([value for value in uses.values() if counts[value] > 1])):
                places[place] = terms
        families = defaultdict(list)
        for series in self.series.values():
            families[series.first, series.last, *series.others].append(series.operation.name)
        places = {place: terms for place, terms in places.items() if not self._are_names(terms)}
        return Vocabulary(places | {("", *key): names for key, names in families.items() if len(names) > 1})

    @cached_property
    def wants_a_page(self) -> set[Operation]:
        """Those with numbered pages of which no recording did without the number, even for the first."""
        numbered = {operation: paging.argument for operation, paging in self.pagings.items() if paging.by == "number"}
        calls = (
            call for own in self.unjoined.values() for call in own if call.operation in numbered and not call.failed
        )
        return numbered.keys() - {call.operation for call in calls if numbered[call.operation] not in call.arguments}

    def _are_names(self, values: Sequence[str]) -> bool:
        """Whether a search for each finds one record. However few have been seen, there may be more."""
        named = (any(min(own, name, key=len) <= own & name for name in self._names) for own in map(stems_of, values))
        return 2 * sum(named) > len(values)

    @cached_property
    def _names(self) -> set[frozenset[str]]:
        counts: dict[tuple[Operation, str], set[int]] = defaultdict(set)
        for table in self.tables.values():
            for call in (call for call in table.calls if len(call.arguments) == 1 and table.rows(call)):
                counts[table.operation, spelled(*call.arguments.values())].add(len(table.rows(call)))
        several = {operation for (operation, _), seen in counts.items() if seen != {1}}
        return {stems_of(value) for operation, value in counts if operation not in several} - {frozenset()}

    def _is_shared(self, table: Table, column: str) -> bool:
        """A name that fills all the rows of one request, and no other's, is no term of the app."""
        seen = {
            (each.recording.instruction, row.get(column))
            for each, call in self._made[table.operation]
            for row in table.rows(call)
        }
        counts, requests = Counter(value for _, value in seen), {request for request, _ in seen}
        return sum(count == 1 for count in counts.values()) <= len(requests) / 2 or len(requests) < thresholds.WITNESSES

    @cached_property
    def directories(self) -> list[Table]:
        """Tools that find a plain value, such as an address, by a part of it."""
        tables = (
            table for table in self.tables.values() if table.pool.rows.columns == [table.path] and table.is_searchable
        )
        return [
            table for table in tables if [demand.op for demand in table.demands.values()] in (["phrase"], ["words"])
        ]

    def published(self, operation: Operation, argument: str) -> str:
        """Text in which no value is a subject's: the tool's schema, and the terms that many requests gave it."""
        if (operation, argument) not in self._published:
            calls = [(each.recording, call) for each, call in self._made[operation] if not call.failed]
            uses = Counter(
                value
                for _, value in {(each.instruction, spelled(call.arguments.get(argument))) for each, call in calls}
            )
            schemas = {
                spelled(tool.parameters) for each, _ in calls for tool in each.tools if tool.name == operation.tool
            }
            terms = (value for value, count in uses.items() if count >= thresholds.WITNESSES and is_term(value, count))
            self._published[operation, argument] = "\n".join(["", *sorted(schemas), *sorted(terms)])
        return self._published[operation, argument]

    def signs(self, operation: Operation) -> Signs:
        if operation not in self._signs:
            steps = [(call.failed, each.recording.steps[call.number]) for each, call in self._made[operation]]
            distinct = {
                (failed, spelled(step.arguments), spelled(step.result)): step
                for failed, step in steps
                if not step.error
            }
            worked, failed = (
                [(step.arguments, step.result) for key, step in sorted(distinct.items()) if key[0] == side]
                for side in (False, True)
            )
            self._signs[operation] = learn_signs(_spread(worked), _spread(failed))
        return self._signs[operation]

    def fingerprint(self, operations: Iterable[Operation]) -> str:
        """Changes when what is known of these operations does, or of those that may stand in for them."""
        known = {*operations, *(table.operation for table in self.directories)}
        known |= self.series.keys() if known & self.series.keys() else set()
        pages = [self.tables[operation].page for operation in sorted(known & self.tables.keys())]
        return digest([self._fingerprints.get(operation) for operation in sorted(known)], pages)

    @cached_property
    def _fingerprints(self) -> dict[Operation, str]:
        return {
            operation: digest(
                operation.writes,
                [(each.recording.ids.key, call.number, call.failed, call.after_a_write) for each, call in made],
                [call.result for _, call in made],
            )
            for operation, made in self._made.items()
        }


def _spread(calls: list[Any]) -> list[Any]:
    return calls[:: len(calls) // MOST_SIGNS + 1]


def _is_aside(made: list[tuple[Episode, Call]]) -> bool:
    """An agent's scratch pad takes words of its own, and gives nothing back."""
    texts = [(each, text) for each, call in made for text in call.arguments.values()]
    is_own = all(
        isinstance(text, str) and " " in text and text not in each.recording.instruction for each, text in texts
    )
    return is_own and len(texts) == len(made) and not any(call.result for _, call in made)


def fresh(calls: Iterable[Call]) -> list[Call]:
    """Those that worked, and saw the app before their recording had changed it."""
    return [call for call in calls if not call.failed and not call.after_a_write]


def changes_in(arguments: Arguments, table: Table) -> dict[str, Any]:
    """The cells that an update sets: by arguments named after columns, or by a field's name and its value."""
    columns = {name_of(column): column for column in table.pool.rows.columns if column != table.key}
    others = {name.rpartition(".")[2]: value for name, value in arguments.items() if name != name_of(table.key)}
    if len(others) == 2:
        for field, value in (tuple(others.values()), tuple(others.values())[::-1]):
            if isinstance(field, str) and field in columns:
                return {columns[field]: value}
    return {columns[name]: value for name, value in others.items()} if others.keys() <= columns.keys() else {}
