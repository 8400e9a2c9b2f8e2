"""Steps for tool calls: each argument explained, lists turned into loops, and optional calls given their condition."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evaluate import Located, Scope
from trodden.induction.moves import Move
from trodden.induction.synthesis.conditions import separating, short_of_a_tie
from trodden.induction.synthesis.lists import loop_over, search_over
from trodden.induction.synthesis.plan import Option, Slot, Trace
from trodden.induction.synthesis.repeats import paging, polling
from trodden.induction.synthesis.terms import Term, after, terms_for
from trodden.induction.synthesis.values import explain
from trodden.text.verbs import READING
from trodden.text.words import words

USUAL = 0.75  # a call made in this share of the recordings is part of the procedure


@dataclass
class _Call:
    arguments: dict[str, list[q.Value]]  # the explanations of each, best first; none where it is left open
    hits: dict[int, list[Move]]

    @property
    def open(self) -> list[str]:
        return [name for name, values in self.arguments.items() if not values]


class Calls:
    def __init__(self, writers: frozenset[str], taken: set[str]) -> None:
        self.writers, self.taken = writers, taken

    def slots(self, traces: list[Trace], terms: Sequence[Term], item: str | None = None) -> list[Slot]:
        """Explains calls from the earliest on. In a loop over `item`, only those that depend on it."""
        slots: list[Slot] = []
        owned = {item} if item else set()
        passed: set[str] = set()
        while pending := self._pending(traces, passed):
            tool = min(pending, key=lambda name: _earliness(pending[name]))
            context = (tool, pending[tool], traces, terms)
            slot = self._search(*context) if item is None else None
            slot = slot or self._loop(*context, owned) or self._single(*context, owned)
            if slot is None:
                passed.add(tool)
                continue
            slots.append(slot)
            terms = after(slot.options[0].steps, terms)
            passed.clear()  # its result may explain a call that was passed over
            for trace in traces:
                trace.moves = [move for move in trace.moves if move not in slot.hits.get(trace.case, ())]
        for tool, made in self._pending(traces, set()).items() if item is None else ():
            if slot := self._single(tool, made, traces, terms, owned, may_open=True):
                slots.append(slot)
        return slots

    def _pending(self, traces: list[Trace], passed: set[str]) -> dict[str, dict[int, list[Move]]]:
        pending: dict[str, dict[int, list[Move]]] = {}
        for trace in traces:
            for move in trace.moves:
                if move.kind == "call" and not move.failed and move.step.name not in passed:
                    pending.setdefault(move.step.name, {}).setdefault(trace.case, []).append(move)
        return dict(sorted(pending.items()))

    def _single(
        self,
        tool: str,
        made: dict[int, list[Move]],
        traces: list[Trace],
        terms: Sequence[Term],
        owned: set[str],
        may_open: bool = False,
    ) -> Slot | None:
        writes = tool in self.writers
        if len(made) < min(2, len(traces)) or (len(made) < USUAL * len(traces) and may_open and not writes):
            return None
        call = self._arguments(made, traces, terms)
        first = {name: values[0] for name, values in call.arguments.items() if values}
        if (call.open and not may_open) or (owned and not owned & reads(q.Record(fields=first))):
            return None
        if call.open and not writes and _is_aside(made, traces):
            return None
        condition = decided = None
        if len(call.hits) < len(traces):
            sides = [
                [t.need(None, t.demonstration.moves[0]) for t in traces if (t.case in call.hits) == side]
                for side in (True, False)
            ]
            plain_terms = [term for term in terms if term.cost < 0.02]
            condition = (
                separating(sides[0], sides[1], plain_terms) if len(sides[1]) >= min(2, len(traces) // 3) else None
            )
            decided = condition and short_of_a_tie(condition, [*sides[0], *sides[1]])
            if condition is None and not writes and len(call.hits) < USUAL * len(traces):
                return None
        into = self._name(tool)
        owned |= {into} if owned else set()
        for trace in traces:
            if trace.case in call.hits:
                trace.variables[into] = call.hits[trace.case][-1].result
        unsure = writes and condition is None and len(call.hits) < 0.9 * len(traces)
        asked: list[w.WorkflowStep] = [
            w.Open(question=f"What is the {name} for {tool}?", into=f"{tool}_{name}") for name in call.open
        ]
        asked += [w.Open(question=f"Should {tool} be called here? Some recordings did without it.")] * unsure
        first |= {name: q.Variable(name=f"{tool}_{name}") for name in call.open}
        variants = [first, *(first | {name: other} for name, values in call.arguments.items() for other in values[1:])]
        options = []
        for arguments in variants:
            step = w.UseTool(tool=tool, arguments=dict(sorted(arguments.items())), into=into, writes=writes)
            steps = (*asked, step)
            options.append(Option((w.If(condition=condition, then=steps, when=decided),) if condition else steps))
        slot = Slot(options, call.hits)
        return paging(slot, made, traces, terms) or polling(slot, traces) or slot

    def _arguments(self, made: dict[int, list[Move]], traces: list[Trace], terms: Sequence[Term]) -> _Call:
        """Narrows the calls down, argument by argument, to those that one explanation fits."""
        cases = {trace.case: trace for trace in traces}
        alive = [(cases[case], move) for case, moves in made.items() for move in moves]
        arguments: dict[str, list[q.Value]] = {}
        for name in sorted(
            {name for _, move in alive for name, value in move.step.arguments.items() if value is not None}
        ):
            giving = [(trace, move) for trace, move in alive if move.step.arguments.get(name) is not None]
            without = [(trace, move) for trace, move in alive if (trace, move) not in giving]
            needs = [_before(trace, move).need(move.step.arguments[name], move) for trace, move in giving]
            found = explain(needs, terms, len(traces)) if needs else []
            passed = found[0].value.name if found and isinstance(found[0].value, q.Variable) else ""
            excused = [pair for pair in without if pair[0].variables.get(passed, "") is None]
            usual = len({trace.case for trace, _ in alive}) * USUAL
            if found and len(found[0].cases | {trace.case for trace, _ in excused}) >= usual:
                arguments[name] = [each.value for each in found[:3] if each.cases == found[0].cases]
                fitting = {need.origin for need in found[0].hits}
                alive = [pair for pair in alive if pair[1] in fitting or pair in excused]
            elif len({trace.case for trace, _ in without}) >= usual:
                alive = without
            else:
                arguments[name] = []
        hits: dict[int, list[Move]] = {}
        for trace, move in alive:
            earlier = hits.setdefault(trace.case, [])
            if not earlier or not any(
                o.step.name in self.writers
                for o in trace.demonstration.moves
                if earlier[0].number <= o.number < move.number
            ):
                earlier.append(move)  # a read that is repeated after a write is a step of its own
        return _Call(arguments, hits)

    def _loop(
        self, tool: str, made: dict[int, list[Move]], traces: list[Trace], terms: Sequence[Term], owned: set[str]
    ) -> Slot | None:
        if not (loop := loop_over(made, traces, terms)) or (owned and not owned & reads(loop.over[0])):
            return None
        item = self._name(loop.noun)
        rounds, numbers = list[Trace](), count()
        for trace in traces:
            for value, moves in loop.rounds(trace):
                subject = f"{trace.subject} {len(rounds)}"
                rounds.append(
                    replace(
                        trace,
                        case=next(numbers),
                        moves=moves,
                        variables=trace.variables | {item: value},
                        subject=subject,
                    )
                )
        own = terms_for([{item: Scope(each.variables).value(q.Variable(name=item))} for each in rounds])
        body = self.slots(rounds, [*own, *terms], item)
        if not body:
            return None
        covered = {move for slot in body for moves in slot.hits.values() for move in moves}
        hits = {t.case: moves for t in traces if (moves := [move for move in t.moves if move in covered])}
        steps = tuple(step for slot in body for step in slot.options[0].steps)
        return Slot([Option((w.Each(item=item, over=over, steps=steps),)) for over in loop.over], hits)

    def _search(
        self, tool: str, made: dict[int, list[Move]], traces: list[Trace], terms: Sequence[Term]
    ) -> Slot | None:
        if tool in self.writers or not (search := search_over(made, traces, terms)):
            return None
        item, into = self._name("candidate"), self._name(tool)
        for trace in traces:
            if trace.case in search.found:
                trace.variables[into] = search.found[trace.case].result
                trace.variables[item] = search.found[trace.case].step.arguments[search.argument]
        step = w.UseTool(tool=tool, arguments={search.argument: q.Variable(name=item)}, into=into, writes=False)
        goal = q.Exists(query=search.goal.but(source=into))
        return Slot([Option((w.Each(item=item, over=search.over, steps=(step,), until=goal),))], made)

    def _name(self, tool: str) -> str:
        parts = words(tool)
        noun = "_".join(parts[1:] if parts[1:] and parts[0] in READING else parts) or "result"
        name = next(n for n in (noun, f"{noun}_result", *(f"{noun}_{k}" for k in range(2, 999))) if n not in self.taken)
        self.taken.add(name)
        return name


def reads(part: q.Data) -> set[str]:
    """The variables that an expression or a step depends on."""
    named = {variable.name for variable in part.parts(q.Variable)} | {given.name for given in part.parts(q.Given)}
    return named | {query.source for query in part.parts(q.Query)} - {q.PAGE}


def _before(trace: Trace, move: Move) -> Trace:
    """The trace as it stood at a move: a later result explains nothing."""
    later = [
        other.result.index
        for other in trace.demonstration.moves
        if other.kind == "call" and other.number >= move.number
    ]
    known = {
        n: v for n, v in trace.variables.items() if not (isinstance(v, Located) and any(v.index is i for i in later))
    }
    return replace(trace, variables=known)


def _is_aside(made: dict[int, list[Move]], traces: list[Trace]) -> bool:
    """A scratch pad gives nothing back, and a detour is not taken every time."""
    return len(made) < len(traces) or all(move.step.result in (None, "") for moves in made.values() for move in moves)


def _earliness(made: dict[int, list[Move]]) -> float:
    return sum(moves[0].number for moves in made.values()) / len(made)
