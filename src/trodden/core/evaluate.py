"""Works out a workflow's expressions against the variables and the page of one run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from trodden.core import query as q
from trodden.core import times
from trodden.core.facts import kind_of
from trodden.core.index import ORDERS, Index, members, satisfies, set_of
from trodden.core.pagers import has_further_pages
from trodden.core.phrases import phrase
from trodden.core.transforms import TRANSFORMS
from trodden.core.tree import OBJECT, Node, from_json, to_json
from trodden.text.languages import render
from trodden.text.values import magnitude, read_comparison, read_date, read_duration, read_moment, read_number
from trodden.text.words import folded, spelled

AGGREGATES = ("sum", "mean", "growth")

_OVER_ALL = ("all", "least", "greatest", "commonest", "rarest")


class Unresolved(Exception):
    """An expression has no value here. The message says why, in the user's terms."""


class Missing(Unresolved):
    """Nothing matches. On a page, that may still change."""

    def __init__(self, query: q.Query, scope: Scope) -> None:
        self.query, self.scope = query, scope

    def __str__(self) -> str:
        return f"Could not find {phrase(self.query, self.scope.shown)}{self.scope.change_of_form(self.query)}."


class NotWorkedOut(Unresolved):
    def __init__(self, value: q.Value, scope: Scope) -> None:
        self.value, self.scope = value, scope

    def __str__(self) -> str:
        advice = " If it could mean two days, give the date." * isinstance(self.value, q.Day)
        return f"Could not work out {phrase(self.value, self.scope.shown)}.{advice}"


class Ambiguous(Unresolved):
    def __init__(self, query: q.Query, scope: Scope, nodes: int) -> None:
        self.query, self.scope, self.nodes = query, scope, nodes

    def __str__(self) -> str:
        found = f"Found {self.nodes.bit_count()} matches for {phrase(self.query, self.scope.shown)}"
        differing = self.scope.differences(self.query, self.nodes)
        return f"{found}{f'; they differ in {differing}' if differing else ''}. Which one is meant?"


@dataclass(frozen=True)
class Located:
    """A node with the tree that it is in."""

    index: Index
    at: int = 0

    @property
    def node(self) -> Node:
        return self.index.nodes[self.at]


def located(value: Any, parse: bool = True) -> Located:
    """A tool's result, or any other value, made ready for queries."""
    if isinstance(value, Located):
        return value
    if isinstance(value, Index):
        return Located(value)
    return Located(Index(value if isinstance(value, Node) else from_json(value, parse)))


def plain(value: Any) -> Any:
    """A variable's content as JSON."""
    if isinstance(value, Located | Node):
        return to_json(value if isinstance(value, Node) else value.node)
    return [plain(item) for item in value] if isinstance(value, list) else value


def _as_json(amount: Decimal) -> float:
    return int(amount) if amount == int(amount) else float(amount)


def aggregate(take: str, amounts: Sequence[Decimal]) -> float | None:
    """Growth is from the first to the last, in per cent."""
    total = sum(amounts, Decimal())
    if take == "growth":
        return _as_json(100 * (amounts[-1] - amounts[0]) / abs(amounts[0])) if amounts and amounts[0] else None
    return _as_json(total) if take == "sum" else _as_json(total / len(amounts)) if amounts else None


def by_frequency(values: Iterable[str], pick: str) -> list[str]:
    """The commonest or the rarest, with any that tie."""
    counts = Counter(values)
    best = (max if pick == "commonest" else min)(counts.values(), default=0)
    return [value for value, count in counts.items() if count == best]


class Scope:
    """`variables` holds JSON values or, to spare indexing a result again, what `located` makes of them."""

    def __init__(self, variables: Mapping[str, Any], page: Node | Index | None = None, secrets: Iterable[str] = ()):
        self.variables = dict(variables)
        self.page = Index(page) if isinstance(page, Node) else page
        self.secrets = frozenset(secrets)

    @property
    def shown(self) -> dict[str, Any]:
        """The values that a message may quote."""
        values = ((name, plain(value)) for name, value in self.variables.items() if name not in self.secrets)
        return {name: value for name, value in values if isinstance(value, str | int | float | None)}

    def value(self, value: q.Value) -> Any:
        return plain(self.held(value))

    def held(self, value: q.Value) -> Any:
        """Like `value`, but nodes stay `Located`, so that further queries can start from them."""
        match value:
            case q.Constant():
                return value.value
            case q.Variable():
                if self.variables.get(value.name) is None:
                    raise Unresolved(f"No {value.name.replace('_', ' ')} was given.")
                return self.variables[value.name]
            case q.Read():
                return self._read(value)
            case q.Transform():
                return self._transform(value)
            case q.Lookup():
                if (key := folded(spelled(self.value(value.of)))) not in value.pairs:
                    raise Unresolved(f"No recording shows what goes with {phrase(value.of, self.shown)}.")
                return value.pairs[key]
            case q.Join():
                return "".join(spelled(self.value(piece)) for piece in value.pieces)
            case q.Statement():
                return self._statement(value)
            case q.Arithmetic():
                left, right = (self._amount(self.value(side), side) for side in (value.left, value.right))
                return _as_json({"plus": left + right, "minus": left - right, "times": left * right}[value.op])
            case q.Clock():
                return self.held(q.Variable(name=q.NOW))
            case q.Day():
                now = read_moment(self.variables.get(q.NOW) or "")
                return self._found(times.day_of(self._text(value.of), now and now.date(), value.weekdays), value)
            case q.Shift():
                return self._found(times.shifted(self._text(value.of), self._text(value.by), value.back), value)
            case q.FreeSlot():
                return self._free_slot(value)
            case q.Record():
                return {name: self.value(field) for name, field in value.fields.items()}
            case q.Items():
                return [self.value(item) for item in value.items]
            case q.Collect():
                scopes = (Scope(self.variables | {value.item: item}, self.page) for item in self.items(value.over))
                return [scope.value(value.value) for scope in scopes]

    def items(self, value: q.Value) -> list[Any]:
        held = self.held(value)
        if isinstance(held, Located):
            return [Located(held.index, at) for at in held.index.children(held.at)]
        return held if isinstance(held, list) else [held]

    def holds(self, condition: q.Condition) -> bool:
        match condition:
            case q.Exists():
                return bool(self.matches(condition.query)[1])
            case q.Compare():
                left, right = self.value(condition.left), self.value(condition.right)
                options = right if isinstance(right, list) and not isinstance(left, list) else [right]
                return any(satisfies(spelled(left), condition.op, spelled(option)) for option in options)
            case q.Relation():
                return self._is_related(condition)
            case q.Given():
                return self.variables.get(condition.name) is not None
            case q.Not():
                return not self.holds(condition.condition)
            case q.Every():
                return all(map(self.holds, condition.conditions))

    def decides(self, condition: q.Condition) -> bool | None:
        """Like `holds`, but None where that cannot be told."""
        try:
            return self.holds(condition)
        except Unresolved:
            return None

    def find(self, query: q.Query) -> list[Located]:
        """What the query picks: one node, or for `all` any number."""
        index, nodes = self.matches(query)
        found = list(members(nodes))
        if found and read_date(index.nodes[found[0]].attrs.get("key", "")):  # numbers by day, in whatever order
            found.sort(key=lambda at: magnitude(index.nodes[at].attrs.get("key", "")) or 0)
        if query.pick == "all":
            wanted = self._count(query.number) if query.number else len(found)
            if wanted > len(found):
                raise Missing(query, self)
            return [Located(index, at) for at in found[:wanted]]
        if query.pick in ("least", "greatest"):
            found = self._extremes(query, index, nodes)
        elif query.pick in ("commonest", "rarest"):
            values = [spelled(to_json(index.nodes[at])) for at in found]
            first = dict(zip(reversed(values), reversed(found), strict=True))
            found = [first[value] for value in by_frequency(values, query.pick)]
        elif query.pick == "nth":
            place = self._count(query.number or q.Constant(value=1))
            found = found[place - 1 : place]
        elif query.pick != "one":
            found = found[-1:] if query.pick == "last" else found[:1]
        if not found:
            raise Missing(query, self)
        if len(found) > 1 and not index.are_one_link(found):
            raise Ambiguous(query, self, set_of(found))
        return [Located(index, found[0])]

    def matches(self, query: q.Query) -> tuple[Index, int]:
        """Every node that meets the query's demands, before it picks."""
        source = self._source(query.source)
        index, nodes = source.index, self._where(query, source)
        if query.beside:
            candidates = nodes
            for anchor in filter(self._asked, query.beside):
                nodes &= index.beside(candidates, self._where(anchor, source))
        if not nodes and query.otherwise:
            return self.matches(query.otherwise)
        if not nodes and query.source != q.PAGE:
            for anchor in filter(self._asked, (*query.beside, query)):
                _require_column(index, anchor)
        return index, nodes

    def change_of_form(self, query: q.Query) -> str:
        """Says so when a result is not laid out as the recorded ones were."""
        source = self._source(query.source)
        paths = [str(m.value.value) for m in query.where if m.fact == "path" and isinstance(m.value, q.Constant)]
        keys = [child.attrs["key"] for child in source.node.children if source.node.tag == OBJECT]
        for path in paths:
            if keys and not source.at and (top := path.split(".")[0].removesuffix("[]")) not in (*keys, "*"):
                return f": the result has a new form, with {' and '.join(keys[:8])} but no {top or 'plain list'}"
        return ""

    def differences(self, query: q.Query, nodes: int) -> str:
        """The fields that tell matching records apart."""
        index = self._source(query.source).index
        records = [to_json(index.nodes[max(index.parents[at], 0)]) for at in members(nodes)]
        if not all(isinstance(record, dict) for record in records):
            return ""
        first = records[0]
        return ", ".join(key for key in first if any(record.get(key) != first[key] for record in records))

    def _source(self, name: str) -> Located:
        if name != q.PAGE:
            self.variables[name] = source = located(self.held(q.Variable(name=name)))
            return source
        if self.page is None:
            raise Unresolved("This workflow works on a page or in a window. Give it a Browser or a Desktop.")
        return Located(self.page)

    def _asked(self, part: q.Data) -> bool:
        """False for a demand on an optional parameter that was not given."""
        unset = [name for name, value in self.variables.items() if value is None]
        return not unset or not any(variable.name in unset for variable in part.parts(q.Variable))

    def _where(self, query: q.Query, source: Located) -> int:
        if not query.where:
            return 1 << source.at
        demands = []
        for match in query.where:
            if isinstance(match.value, q.Constant) or self._asked(match):
                wanted = self.value(match.value)
                options = wanted if isinstance(wanted, list) else [wanted]
                demands.append((match.fact, match.op, list(map(spelled, options))))
        return source.index.meeting(source.at, demands)

    def _extremes(self, query: q.Query, index: Index, nodes: int) -> list[int]:
        keys = list(members(self._where(query.by, self._source(query.source)))) if query.by else []
        sizes = {}
        for at in members(nodes):
            own = list(index.inside(at, keys) or index.nearest(keys, [at])) if query.by else [at]
            if len(own) != 1 or (size := magnitude(spelled(to_json(index.nodes[own[0]])))) is None:
                raise Unresolved(f"Could not compare the candidates for {phrase(query, self.shown)}.")
            sizes[at] = size
        best = (min if query.pick == "least" else max)(sizes.values(), default=0)
        tied = [at for at, size in sizes.items() if size == best]
        return tied if query.by else tied[:1]  # equal values are one answer

    def _count(self, value: q.Value) -> int:
        number = TRANSFORMS["number"](spelled(self.value(value)), "")
        if not isinstance(number, int) or number < 1:
            raise Unresolved(f"Expected a whole number from 1 for {phrase(value, self.shown)}.")
        return number

    def _amount(self, amount: Any, origin: q.Value | q.Query) -> Decimal:
        """In decimals, so that sums of money come out as a person's do."""
        if isinstance(amount, bool) or (number := read_number(spelled(amount))) is None:
            raise Unresolved(f"Expected a number for {phrase(origin, self.shown)}.")
        return Decimal(str(number))

    def _read(self, read: q.Read) -> Any:
        if read.query.source == q.PAGE and (read.take == "count" or read.query.pick in _OVER_ALL):
            page, nodes = self.matches(read.query)
            if any("virtual" in page.nodes[up].attrs for at in members(nodes) for up in page.ancestors(at)):
                raise Unresolved(f"The page draws only part of its list, so {phrase(read, self.shown)} is not known.")
            if (read.take in ("count", *AGGREGATES) or read.query.pick != "all") and _is_paged(page, nodes):
                raise Unresolved(f"The list has further pages, so {phrase(read, self.shown)} is not known.")
        if read.take == "count":
            return self.matches(read.query)[1].bit_count()
        found: list[Any] = self.find(read.query)
        if read.take in AGGREGATES:
            amounts = [self._amount(plain(each), read.query) for each in found]
            return self._found(aggregate(read.take, amounts), read)
        if read.take == "kind":
            found = [kind_of(each.node) for each in found]
        elif read.take == "label":
            found = [next(iter(each.index.fact("label", each.at)), "") for each in found]
            if not all(found):
                raise Unresolved(f"There is no label on {phrase(read.query, self.shown)}.")
        return found if read.query.pick == "all" else found[0]

    def _statement(self, statement: q.Statement) -> str:
        values = [self.value(hole) for hole in statement.holes]
        try:
            return render(statement.language, statement.pieces, values)
        except ValueError as error:
            raise Unresolved(f"A value cannot be put safely into {phrase(statement)}: {error}.") from error

    def _transform(self, transform: q.Transform) -> Any:
        change = TRANSFORMS.get(transform.name)
        return self._found(change and change(self._text(transform.of), transform.option), transform)

    def _text(self, value: q.Value) -> str:
        return spelled(self.value(value))

    def _found(self, result: Any, value: q.Value) -> Any:
        if result is None:
            raise NotWorkedOut(value, self)
        return result

    def _is_related(self, relation: q.Relation) -> bool:
        op = self._found(read_comparison(self._text(relation.relation)), relation.relation)
        left, limit = self.value(relation.left), self._amount(self.value(relation.right), relation.right)
        if relation.margin:
            margin = abs(limit) * self._amount(self.value(relation.margin), relation.margin) / 100
            limit += margin if op in ("above", "at_least") else -margin
        amounts = (self._amount(each, relation.left) for each in (left if isinstance(left, list) else [left]))
        return any(ORDERS[op](float(amount), float(limit)) for amount in amounts)

    def _free_slot(self, slot: q.FreeSlot) -> str:
        starts, ends = (list(map(spelled, self.value(side))) for side in (slot.starts, slot.ends))
        self._found(len(starts) == len(ends) or None, slot)
        busy = [self._found(times.interval(*pair), slot) for pair in zip(starts, ends, strict=True)]
        opens, closes = (self._found(read_moment(f"{self._text(slot.day)} {hour}"), slot) for hour in slot.hours)
        now = read_moment(self.variables.get(q.NOW) or "") or opens
        length = self._found(read_duration(self._text(slot.length)), slot.length)
        if (free := times.first_free(busy, max(opens, now), closes, length)) is None:
            raise Unresolved(f"No {self._text(slot.length)} slot is free on {self._text(slot.day)}.")
        return str(free)


def _require_column(index: Index, filter_: q.Query) -> None:
    """Rows that all lack a column say nothing of which would meet a filter on it."""
    if (
        len(filter_.where) > 1
        and filter_.where[0].fact == "path"
        and isinstance(at := filter_.where[0].value, q.Constant)
    ):
        rows, mark, column = str(at.value).rpartition("[].")
        if mark and index.matching("path", "is", f"{rows}[]") and not index.matching("path", "is", str(at.value)):
            raise Unresolved(f"The result has a new form: none of its rows has {column}.")


def _is_paged(page: Index, nodes: int) -> bool:
    return (not nodes or page.row_of(nodes.bit_length() - 1) > 0) and has_further_pages(page)
