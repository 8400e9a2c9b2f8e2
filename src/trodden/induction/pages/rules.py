"""Covers the moves on pages with as few rules as possible. A rule is one action with its target and its value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from trodden.core import query as q
from trodden.core.evaluate import Scope
from trodden.core.facts import role_of
from trodden.core.index import satisfies
from trodden.core.workflow import Act, Note
from trodden.induction import costs, thresholds
from trodden.induction.pages.clues import Example
from trodden.induction.pages.mentions import around
from trodden.induction.pages.moves import Move
from trodden.induction.pages.picks import Found
from trodden.induction.pages.plan import Option, Slot, Trace
from trodden.induction.pages.selectors import Selectors
from trodden.induction.replay import typed_alike
from trodden.induction.synthesis.terms import Term, after, terms_for
from trodden.induction.synthesis.values import Explained, explain
from trodden.text.words import spelled

ITEM, LABEL = "item", "its_label"
TARGETED = ("click", "check", "type", "select", "hover", "press")


@dataclass(eq=False)
class Rule(Slot):
    acts: list[Act] = field(default_factory=list)  # best first
    score: float = 0
    open: bool = False  # nothing explains its value
    note: Slot | None = None  # reads its value, on the page of an earlier move

    @property
    def act(self) -> Act:
        return self.acts[0]

    @property
    def target(self) -> q.Query:
        return self.act.target or q.Query()

    @property
    def variables(self) -> set[str]:
        return {variable.name for variable in self.act.parts(q.Variable)}


class Cover:
    def __init__(self, traces: Sequence[Trace], terms: Sequence[Term]) -> None:
        self.traces = {trace.case: trace for trace in traces}
        self.idioms = traces[0].demonstration.idioms
        lists = (name for name in traces[0].variables if any(isinstance(t.variables.get(name), list) for t in traces))
        self.listed = next(lists, None) if "loops over lists" in self.idioms else None
        self.examples: dict[Move, Example] = {}
        for trace in traces:
            self._add(trace)
        items = terms_for([{ITEM: e.variables.get(ITEM)} for e in self.examples.values()]) if self.listed else []
        typed = [(e.variables, m.value) for m, e in self.examples.items() if m.kind in ("type", "select") and m.value]
        entered = [
            term
            for term in (*items, *terms)
            if sum(typed_alike(v, term.on(known)) > 0 for known, v in typed) * 2 >= len(traces)
        ]
        self.terms = after([term.value for term in entered], [*items, *terms])
        self.selectors = Selectors(list(self.examples.values()), self.terms, len(traces))
        self.fewest = 1 if len(traces) <= thresholds.FEW_RECORDINGS else 2

    def rules(self) -> list[Rule]:
        rules: list[Rule] = []
        groups: dict[Any, list[Move]] = defaultdict(list)
        lists = self._lists_of_suggestions()
        for move in self.examples:
            ticks = move.kind == "check" and move.value
            kind, value = (
                ("click", None)
                if ticks
                else (move.kind, move.value if move.kind in ("check", "press", "click") else None)
            )
            groups[kind, value, lists.get(move) or (kind == "press" and move.searches)].append(move)
        for (kind, value, _), moves in groups.items():
            while self._cases(moves) >= self.fewest:
                rule = self._entering(kind, moves) if kind in ("type", "select") else self._pointing(kind, value, moves)
                if rule is None or len(rule.hits) < max(self.fewest, thresholds.RAREST_RULE * len(self.traces)):
                    break
                rules.append(rule)
                covered = {move for hits in rule.hits.values() for move in hits}
                moves = [move for move in moves if move not in covered]
        return rules

    def scope(self, move: Move) -> Scope:
        return Scope(self.examples[move].variables, move.page)

    def targets(
        self, moves: Sequence[Move], kinds: Sequence[str] = (), loose: bool = False
    ) -> tuple[list[q.Query], list[Move], float]:
        """The queries for these moves' targets, best first, with the moves that the best explains and its score."""
        found = self.selectors.best([self.examples[move] for move in moves], kinds, loose)
        if not found:
            return [], [], 0
        best = found[0]
        if "family" in kinds:
            return [self.selectors.narrowest(best)], self._moves(best), best.score
        queries = [self.selectors.hardened(best)]
        queries += [
            self.selectors.hardened(other)
            for other in found[1:12]
            if other.coverage >= best.coverage - thresholds.CLOSE_QUERY
        ]
        queries = [*list(dict.fromkeys(queries))[:3], best.query]
        hits = self._moves(best)
        fallback, more = self._fallback(best, queries[0], moves) if best.query.pick == "one" else (None, [])
        if fallback:
            queries = [_or_else(query, fallback) for query in queries]
        return list(dict.fromkeys(queries)), hits + more, best.score

    def _lists_of_suggestions(self) -> dict[Move, tuple[str, ...]]:
        """Where several fields have such a list, they look alike. A click in one goes with the field that raised it."""
        found, several = dict[Move, tuple[str, ...]](), False
        for trace in self.traces.values():
            own = {
                move: typing.page.fact("name", typing.at) or typing.page.fact("id", typing.at)
                for typing, move in pairwise(trace.moves)
                if typing.kind == "type" and typing.page and typing.at is not None and move.kind == "click"
                if move.node and move.node.ref not in typing.page.positions and role_of(move.node) != "button"
            }
            found, several = found | own, several or len(set(own.values())) > 1
        return found if several else {}

    def _fallback(self, best: Found, query: q.Query, moves: Sequence[Move]) -> tuple[q.Query | None, list[Move]]:
        """Where the query finds nothing, another layout may have another name for the same thing."""
        hits = self._moves(best)
        closing = all(self._is_last(move) for move in hits)
        bound = any(clue.term for clue in best.clues)
        if "other layouts" not in self.idioms or (hits[0].kind in ("click", "check") and not closing and not bound):
            return None, []
        others = [move for move in moves if self.examples[move].case not in best.cases]
        others = [
            m
            for m in others
            if (m.kind not in ("click", "check") or self._is_last(m) == closing) and not self.scope(m).matches(query)[1]
        ]
        if self._cases(others) < (self.fewest if len(self.traces) > thresholds.MANY_RECORDINGS else 1):
            return None, []
        queries, more, _ = self.targets(others)
        names = [{variable.name for variable in each.parts(q.Variable)} for each in (query, *queries[:1])]
        if not queries or names[0] != names[1] or (self._cases(more) < 2 and (bound or _is_positional(queries[0]))):
            return None, []
        return queries[0], more

    def _pointing(self, kind: str, value: Any, moves: list[Move]) -> Rule | None:
        queries, hits, score = self.targets(moves, ("all",) if kind != "press" else ())
        constant = None if value is None else q.Constant(value=value)
        kind = "check" if all(move.kind == "check" for move in hits) else kind
        return self._rule(kind, queries, [constant], hits, score) if queries else None

    def _entering(self, kind: str, moves: list[Move]) -> Rule | None:
        explained = self._values(moves)
        if not (explained and any(explained[0].value.parts(q.Variable))) and (rule := self._by_label(kind, moves)):
            return rule
        if explained and len(explained[0].cases) * 2 >= min(self._cases(moves), len(self.traces)):
            fitting = [need.origin for need in explained[0].hits]
            values: list[q.Value | None] = [each.value for each in explained[:3] if each.cases == explained[0].cases]
            queries, hits, score = self.targets(fitting)
            if queries:
                return self._rule(kind, queries, values, hits, score)
        queries, hits, score = self.targets(moves)
        if not queries:
            return None
        explained = [each for each in self._values(hits) if len(each.cases) * 2 > self._cases(hits)]
        rule = self._rule(kind, queries, [each.value for each in explained[:1]] or [None], hits, score)
        rule.open = not explained and not self._read_earlier(rule)
        return rule

    def _by_label(self, kind: str, moves: list[Move]) -> Rule | None:
        """A field whose label varies may take the value that the page gives under that label."""
        if "labelled fields" not in self.idioms:
            return None
        needs = {
            move: self.traces[self.examples[move].case].need(move.value, move, **{LABEL: label})
            for move in moves
            if move.page and move.at is not None and move.value and move.page.matching("text", "like", move.value)
            for label in move.page.fact("label", move.at)[:1]
        }
        queries, hits, score = self.targets(moves) if len(needs) >= thresholds.USUAL * len(moves) else ([], [], 0)
        own = [needs[move] for move in hits if move in needs]
        if len({need.variables[LABEL] for need in own}) < 2:
            return None
        found = explain(own, [Term(q.Variable(name=LABEL))], len(self.traces))
        if not (found and len(found[0].hits) >= thresholds.USUAL * len(hits) and any(found[0].value.parts(q.Read))):
            return None
        rule = self._rule(kind, queries[:1], [found[0].value], hits, score)
        rule.note = Slot([Option((Note(into=LABEL, value=q.Read(query=queries[0], take="label")),))], rule.hits)
        return rule

    def _read_earlier(self, rule: Rule) -> bool:
        """The value may have been read on a page that was left again."""
        for back in range(1, thresholds.FARTHEST_BACK + 1) if "earlier pages" in self.idioms else ():
            needs = []
            for case, (move, *_) in rule.hits.items():
                moves = self.traces[case].moves
                if (place := moves.index(move) - back) >= 0 and moves[place].page:
                    needs.append(self.traces[case].need(move.value, moves[place]))
            found = explain(needs, self.terms, len(self.traces)) if needs else []
            if found and len(found[0].cases) >= thresholds.USUAL * len(rule.hits) and any(found[0].value.parts(q.Read)):
                note = Note(into=f"noted_{back}", value=found[0].value)
                rule.acts = [act.but(value=q.Variable(name=note.into)) for act in rule.acts]
                rule.note = Slot([Option((note,))], {need.case: [need.origin] for need in found[0].hits})
                return True
        return False

    def _values(self, moves: list[Move]) -> list[Explained]:
        needs = []
        for move in moves:
            example = self.examples[move]
            needs.append(self.traces[example.case].need(move.value, move, **example.variables))
            if move.kind == "select":  # a list's own options are the app's words, unless they are records
                needs[-1].public += f" {move.value}" * (
                    len(self.traces) > 1 or not example.variables or _is_short(move)
                )
        about_case = self.traces[needs[0].case].demonstration.about_case
        alike = typed_alike if about_case else _typed_lazily
        if all(need.value is None for need in needs):  # the recording does not say which option was chosen
            unused = [term for term in self.terms if term.fresh and not term.cost]
            return [Explained(term.value, dict.fromkeys(needs, costs.UNRECORDED_OPTION), 0) for term in unused]
        return explain([need for need in needs if need.value is not None], self.terms, len(self.traces), alike)

    def _rule(
        self, kind: str, queries: list[q.Query], values: Sequence[q.Value | None], hits: list[Move], score: float
    ) -> Rule:
        pairs = [(query, values[0]) for query in queries] + [(queries[0], value) for value in values[1:]]
        acts = [Act.model_validate({"action": kind, "target": query, "value": value}) for query, value in pairs]
        by_case: dict[int, list[Move]] = defaultdict(list)
        for move in sorted(hits, key=lambda move: move.order):
            by_case[self.examples[move].case].append(move)
        return Rule([], dict(by_case), acts, score)

    def _add(self, trace: Trace) -> None:
        moves = [move for move in trace.moves if move.kind in TARGETED and move.page and move.at is not None]
        item = None
        for move in moves:
            assert move.page and move.node
            variables = trace.variables
            if self.listed:
                item = next((each for each in variables.get(self.listed) or () if _names(move, spelled(each))), item)
                variables = variables | {ITEM: item or ""}
            like = [
                o.node.ref
                for o in moves
                if o.node and (o.kind, _look(o)) == (move.kind, _look(move)) and _same_page(o, move)
            ]
            together = sum({1 << move.page.positions[ref] for ref in like if ref in move.page.positions})
            self.examples[move] = Example(
                trace.case,
                move.page,
                move.targets,
                variables,
                together=together,
                request=trace.demonstration.request,
                origin=move,
                suggested=move is not moves[0] and moves[moves.index(move) - 1].kind == "type",
            )

    def _moves(self, found: Found) -> list[Move]:
        return [example.origin for example in found.hits]

    def _cases(self, moves: Sequence[Move]) -> int:
        return len({self.examples[move].case for move in moves})

    def _is_last(self, move: Move) -> bool:
        return move is self.traces[self.examples[move].case].demonstration.moves[-1]


def _typed_lazily(recorded: Any, value: Any) -> float:
    """Leaving out the capitals is a habit, and takes many recordings to count as a rule."""
    return (
        costs.LOWER_CASE
        if spelled(recorded) == spelled(value).lower() != spelled(value)
        else typed_alike(recorded, value)
    )


def _or_else(query: q.Query, fallback: q.Query) -> q.Query:
    return query.but(otherwise=_or_else(query.otherwise, fallback) if query.otherwise else fallback)


def _is_positional(query: q.Query) -> bool:
    return query.pick != "one" or any(match.fact == "place" for match in query.where)


def _is_short(move: Move) -> bool:
    return move.node is not None and len(move.node.children) <= thresholds.MOST_TERMS


def _look(move: Move) -> tuple[str, str, str]:
    node = move.node
    classes = (
        [name for name in node.attrs.get("class", "").split() if name not in ("selected", "active")] if node else []
    )
    return (node.tag, node.attrs.get("type", ""), "".join(classes[:1])) if node else ("", "", "")


def _same_page(first: Move, second: Move) -> bool:
    return bool(first.page and second.page) and first.page.fact("url", 0) == second.page.fact("url", 0)  # type: ignore[union-attr]


def _names(move: Move, item: str) -> bool:
    return (
        any(satisfies(text, "is", item) for text in _texts(move)) or typed_alike(move.value, item) >= costs.OTHER_CASE
    )


def _texts(move: Move) -> Iterator[str]:
    if move.page and move.at is not None:
        yield from (text for at in move.targets for text in move.page.fact("called", at))
        if not move.page.fact("label", move.at) or around(move.page, move.at):
            yield from (move.page.texts[at] for at in around(move.page, move.at))
