"""Rows that a program can query, and the selections that it can make from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from trodden.core import query as q
from trodden.core.evaluate import by_frequency
from trodden.core.index import members
from trodden.induction.app_model.rows import Row, Rows, name_of
from trodden.induction.synthesis.lesson import Finding, Instance, Lesson
from trodden.induction.synthesis.terms import Term
from trodden.text.words import spelled


@dataclass(frozen=True, eq=False)
class Filter:
    column: str
    op: q.Operator
    term: Term
    cost: float
    kept: tuple[int, ...]  # in each instance, the rows that meet it
    uses: frozenset[str]  # parameters and findings

    @property
    def match(self) -> q.Match:
        return q.Match(fact="text", op=self.op, value=self.term.value)


@dataclass(eq=False)
class Source:
    """A list in a variable. `rows` has it for each instance, or None where the recordings do not show it."""

    lesson: Lesson
    name: str
    path: str
    rows: list[Rows | None]
    cost: float
    tool: str = ""
    partial: frozenset[int] = frozenset()  # the instances that have only some of its rows

    @cached_property
    def columns(self) -> list[str]:
        distinct = {id(rows): rows for rows in self.rows if rows}
        return list(dict.fromkeys(column for rows in distinct.values() for column in rows.columns))

    @property
    def everything(self) -> tuple[int, ...]:
        return tuple(rows.everything if rows else 0 for rows in self.rows)

    @property
    def uses(self) -> frozenset[str]:
        return self.lesson.needs([self.name])

    def allows(self, filters: Sequence[Filter]) -> bool:
        return True

    def is_complete(self, instance: Instance, filters: Sequence[Filter]) -> bool:
        return instance.number not in self.partial

    def variable(self, selection: Selection) -> str:
        """The variable that holds the rows which the selection is made from."""
        return self.name


@dataclass(frozen=True, eq=False)
class Selection:
    source: Source
    filters: tuple[Filter, ...]
    kept: tuple[int, ...]
    pick: q.Pick = "all"
    by: str = ""  # the column that is ranked or counted
    cost: float = 0

    @cached_property
    def uses(self) -> frozenset[str]:
        return self.source.uses.union(*(each.uses for each in self.filters))

    def rows(self, instance: Instance) -> list[Row] | None:
        """What it picks, with any that tie; None if the recordings do not show that."""
        rows, optional = self.source.rows[instance.number], self.source.lesson.optional
        if rows is None or any(
            each.term.on(instance.variables) is None and not each.term.names & optional for each in self.filters
        ):
            return None
        found = list(members(self.kept[instance.number]))
        if self.pick in ("least", "greatest") and found:
            sizes = rows.sizes(self.by)[found]
            best = sizes.min() if self.pick == "least" else sizes.max()
            found = [at for at, size in zip(found, sizes, strict=True) if not size < best and not size > best]
        elif self.pick in ("commonest", "rarest"):
            values = [spelled(rows.rows[at].get(self.by)) for at in found]
            found = [found[values.index(value)] for value in by_frequency(values, self.pick)]
        elif self.pick in ("first", "last"):
            found = found[:1] if self.pick == "first" else found[-1:]
        return [rows.rows[at] for at in found]

    def is_complete(self, instance: Instance) -> bool:
        return not self.uses & instance.unsure and self.source.is_complete(instance, self.filters)

    def query(self, column: str = "", source: str = "") -> q.Query:
        """For one column of the rows, or for the rows themselves."""
        column, source = column or self.source.path, source or self.source.variable(self)
        if self.source.name in self.source.lesson.kinds:
            return q.Query(source=source, where=(at_path(column),), pick="all")
        own = tuple(each.match for each in self.filters if each.column == column)
        beside = tuple(
            q.Query(where=(at_path(each.column), each.match), pick="all")
            for each in self.filters
            if each.column != column
        )
        by = (
            q.Query(source=source, where=(at_path(self.by),))
            if self.pick in ("least", "greatest") and self.by != column
            else None
        )
        return q.Query(source=source, where=(at_path(column), *own), beside=beside, pick=self.pick, by=by)

    def term(self, column: str) -> Term:
        """Makes a finding of the picked rows' values in a column: a list of them for `all`."""
        lesson = self.source.lesson
        picked = [self.rows(each) for each in lesson.instances]
        cells = [None if rows is None else [row.get(column) for row in rows] for rows in picked]
        if self.pick != "all":
            cells = [
                each[0] if each and (len(each) == 1 or self.by == column and len(set(each)) == 1) else None
                for each in cells
            ]
        finding = Finding(value=q.Read(query=self.query(column)), noun=name_of(column) or self.source.tool)
        name = lesson.define(finding, cells, (not self.is_complete(each) for each in lesson.instances))
        return Term(q.Variable(name=name), self.cost, is_read=True)


def at_path(path: str) -> q.Match:
    return q.Match(fact="path", value=q.Constant(value=path))
