"""Why a tool was called again and again: for each item of a list, or until one fits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from trodden.core import query as q
from trodden.core.evaluate import Located, Scope, Unresolved, plain
from trodden.core.index import members
from trodden.core.tree import OBJECT
from trodden.induction.moves import Move
from trodden.induction.replay import scalars
from trodden.induction.synthesis.plan import Trace
from trodden.induction.synthesis.selectors import Selectors
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import listing
from trodden.text.words import spelled


@dataclass
class Loop:
    over: list[q.Value]  # best first
    noun: str
    argument: str
    made: dict[int, list[Move]]

    def rounds(self, trace: Trace) -> Iterator[tuple[Any, list[Move]]]:
        """Each item with its calls: those that follow its first, and later ones that name it."""
        firsts = self.made.get(trace.case, [])
        try:
            items = Scope(trace.variables).items(self.over[0])
        except Unresolved:
            return
        for item in items:
            first = next((m for m in firsts if m.step.arguments.get(self.argument) in scalars(plain(item))), None)
            if first:
                key = first.step.arguments[self.argument]
                rivals = [move for move in firsts if move.step.arguments.get(self.argument) != key]
                end = min((move.number for move in rivals if move.number > first.number), default=None)
                others = [move.step.arguments.get(self.argument) for move in rivals]
                later = [move for move in trace.moves if move.number >= first.number]
                near = [
                    m for m in later if (end is None or m.number < end) and not set(map(spelled, others)) & _given(m)
                ]
                yield item, [move for move in later if move in near or spelled(key) in _given(move)]


def _given(move: Move) -> set[str]:
    return set(map(spelled, scalars(move.step.arguments)))


def loop_over(made: dict[int, list[Move]], traces: list[Trace], terms: Sequence[Term]) -> Loop | None:
    cases = [trace for trace in traces if trace.case in made]
    for argument in sorted({name for moves in made.values() for move in moves for name in move.step.arguments}):
        values = {t.case: [move.step.arguments.get(argument) for move in made[t.case]] for t in cases}
        several = [case for case, own in values.items() if len(set(map(spelled, own))) > 1]
        for name, given in cases[0].variables.items():
            same = [t for t in cases if _as_set(t.variables.get(name)) == _as_set(values[t.case])]
            if isinstance(given, list) and len(same) >= 0.75 * len(cases):
                return Loop([q.Variable(name=name)], "item", argument, made)
        sources = [name for name, held in cases[0].variables.items() if isinstance(held, Located)]
        for source in reversed(sources) if len(several) * 5 >= len(cases) else ():
            examples = [e for t in cases if (e := _records(t, source, values[t.case], made[t.case][0]))]
            selectors = Selectors(examples, terms, len(traces), source)
            found = selectors.best(examples, ("all", "only all"))
            if found and len(found[0].cases) >= 0.75 * len(cases):
                queries = dict.fromkeys(selectors.hardened(f) for f in found[:3] if f.cases == found[0].cases)
                noun = argument.removesuffix("_id").removesuffix("Id") or "item"
                return Loop([q.Read(query=query) for query in queries], noun, argument, made)
    return None


@dataclass
class Search:
    over: q.Value
    argument: str
    goal: q.Query
    found: dict[int, Move]


def search_over(made: dict[int, list[Move]], traces: list[Trace], terms: Sequence[Term]) -> Search | None:
    """A list's records were opened in turn, since only the whole record shows a value of the request."""
    cases = [trace for trace in traces if trace.case in made]
    names = {name for moves in made.values() for move in moves for name in move.step.arguments}
    if len(names) != 1 or sum(len(moves) > 1 for moves in made.values()) < max(1, 0.15 * len(cases)):
        return None
    argument, over = names.pop(), None
    for source, held in cases[0].variables.items():
        for path in held.index.holders("path") if isinstance(held, Located) else ():
            every = q.Read(query=q.Query(source=source, where=(_is("path", path),), pick="all"))
            listed = ([*(Term(every).on(t.variables) or ())] for t in cases)
            if all(
                move.step.arguments.get(argument) in own
                for t, own in zip(cases, listed, strict=True)
                for move in made[t.case]
            ):
                over = every
    for term in (term for term in terms if over and term.fresh and not term.cost):
        places = [
            (trace.case, move, path)
            for trace in cases
            for move in made[trace.case]
            for at in members(move.result.index.matching("text", "like", spelled(term.on(trace.variables))))
            for path in move.result.index.fact("path", at)
        ]
        shown_before = any(
            held.index.matching("text", "like", spelled(term.on(trace.variables)))
            for trace in cases
            for held in trace.variables.values()
            if isinstance(held, Located)
        )
        found = {case: move for case, move, _ in places}
        if (
            over
            and len(places) == len(found) == len(cases)
            and len({path for *_, path in places}) == 1
            and not shown_before
        ):
            goal = q.Query(where=(_is("path", places[0][2]), q.Match(fact="text", op="like", value=term.value)))
            return Search(over, argument, goal, found)
    return None


def _is(fact: str, value: str) -> q.Match:
    return q.Match(fact=fact, value=q.Constant(value=value))


def _as_set(values: Any) -> set[str] | None:
    return set(map(spelled, values)) if isinstance(values, list) else None


def _records(trace: Trace, source: str, values: list[Any], move: Move) -> Any:
    """The items are whole records where the values stand in records, so that a round can use their other fields."""
    held = trace.variables.get(source)
    if not isinstance(held, Located) or not (example := listing(trace.need(None, move), held, values)):
        return None
    parents = {held.index.parents[at] for at in members(example.together)}
    if all(held.index.nodes[at].tag == OBJECT and held.index.row_kind(at) for at in parents):
        return replace(example, targets={max(parents): 1.0}, together=sum(1 << at for at in parents))
    return example
