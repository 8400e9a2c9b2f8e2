"""Searches for the query that finds the recorded targets in the most recordings, and nothing else."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from trodden.core.facts import role_of
from trodden.core.query import PAGE, Constant, Items, Match, Query
from trodden.induction import costs, thresholds
from trodden.induction.pages.clues import Clue, Example, clues_of
from trodden.induction.pages.identity import exactly, in_its_field
from trodden.induction.pages.moves import is_control
from trodden.induction.pages.picks import Candidates, Found, picks, scope_of
from trodden.induction.synthesis.terms import Term
from trodden.safety.private import has_a_code


@dataclass(frozen=True)
class _State:
    clues: tuple[Clue, ...]
    cost: float
    where: dict[Example, int]  # before the clues about neighbours
    candidates: Candidates
    promise: float


class Selectors:
    def __init__(self, examples: Sequence[Example], terms: Sequence[Term], cases: int, source: str = PAGE) -> None:
        """`cases` is how many recordings the procedure has, with an example here or not."""
        self.terms, self.cases, self.source = terms, cases, source
        self.nodes: dict[Clue, dict[Example, int]] = defaultdict(dict)
        self.prices: dict[Clue, dict[Example, float]] = defaultdict(dict)
        self._near: dict[tuple[Example, int, int], int] = {}
        for example in examples:
            for clue, nodes, cost in clues_of(example, terms):
                self.nodes[clue][example] = nodes
                self.prices[clue][example] = min(cost, self.prices[clue].get(example, cost))
        self.costs = {clue: fmean(each.values()) for clue, each in self.prices.items()}

    def best(self, examples: Sequence[Example], kinds: Iterable[str] = (), loose: bool = False) -> list[Found]:
        """Best first. `kinds` allows "all", "count", "sum" or "family" (all like the target); `loose`, no parameter."""
        kinds = frozenset(kinds)
        clues = self._usable(examples, family="family" in kinds, loose=loose)
        everything = {e: e.index.span(e.root) & e.index.everything for e in examples}
        beam = [_State((), 0.0, everything, everything, 0.0)]
        found: list[Found] = []
        for depth in range(thresholds.MOST_CLUES):
            floor = max((each.coverage for each in found), default=0.0) * thresholds.CLOSE_COVER
            grown: dict[object, _State] = {}
            for state in beam:
                for clue in clues:
                    if clue not in state.clues and (child := self._narrowed(state, clue, floor, "count" in kinds)):
                        key = (frozenset(child.candidates.items()), any(c.term for c in child.clues))
                        if key not in grown or child.cost < grown[key].cost:
                            grown[key] = child
            beam = sorted(grown.values(), key=lambda state: -state.promise)[: thresholds.CLUE_BEAM]
            for rank, state in enumerate(beam):
                query, bound = self._query(state.clues), any(clue.term for clue in state.clues)
                terms = () if loose else self.terms
                found += picks(
                    query,
                    state.clues,
                    state.candidates,
                    state.cost,
                    terms,
                    kinds,
                    bound,
                    thorough=rank < thresholds.CLUE_BEAM // 2,
                )
            beam = [state for state in beam if any(nodes & (nodes - 1) for nodes in state.candidates.values())]
            if (
                any(each.score > len({example.case for example in examples}) - thresholds.CHEAP_QUERY for each in found)
                and depth
            ):
                break  # every recording is explained, and cheaply
        return sorted(found, key=lambda each: -each.score)[:40]

    def hardened(self, found: Found) -> Query:
        """With the checks that held every time, though no recording needed them to tell its target apart."""
        clues = list(found.clues)
        counted = found.query.pick in ("nth", "first", "last")
        for clue in sorted(self.nodes, key=self.costs.__getitem__):
            holds = self._holds(clue, found)
            if (
                clue not in clues
                and holds
                and self._is_check(clue, clues, found)
                and (not counted or clue.fact == "role")
            ):
                clues.append(clue)
        if (
            any(clue.fact == "role" for clue in clues)
            and any(c.fact == "called" for c in clues)
            and found.query.pick == "one"
        ):
            for clue in [each for each in clues if each.fact in ("id", "name", "class", "within", "parent", "href")]:
                if not clue.term and self._finds(self._query(tuple(c for c in clues if c != clue)), found):
                    clues.remove(clue)  # a name outlasts the markup around it
        query = self._query(tuple(each for clue in clues for each in exactly(clue, found)))
        query = in_its_field(found.query.but(where=query.where, beside=query.beside), found)
        return _lenient(self._named(query, found))

    def _named(self, query: Query, found: Found) -> Query:
        """A button that has had two names is known by either, and not by its place or its neighbours alone."""
        targets = [(example.index, nodes.bit_length() - 1) for example, nodes in found.hits.items()]
        names = Counter(name for index, at in targets for name in index.fact("called", at)[:1])
        is_a_button = names.total() == len(targets) and all(role_of(page.nodes[at]) == "button" for page, at in targets)
        if not is_a_button or len(names) < 2 or max(names.values()) < max(2, len(targets) / 2):
            return query
        is_tied = any(m.fact in ("called", "text") for m in query.where) or (
            query.number and query.number.kind != "constant"
        )
        if is_tied or query.pick not in ("one", "first", "last", "nth") or any(map(has_a_code, names)):
            return query
        either = Match(fact="called", value=Items(items=tuple(Constant(value=name) for name in sorted(names))))
        named = query.but(where=(*query.where, either), pick="one", number=None)
        return named if self._finds(named, found) else query

    def narrowest(self, found: Found) -> Query:
        """A family is clicked through blindly, so it gets all the marks that its recorded members shared."""
        clues = list(found.clues)
        for clue in sorted(self.nodes, key=self.costs.__getitem__):
            fresh = clue.fact in ("role", "class", "parent") and all(other.fact != clue.fact for other in clues)
            if fresh and not clue.term and self.costs[clue] < thresholds.STEADY_CLUE and self._holds(clue, found):
                clues.append(clue)
        direct = {clue.value for clue in clues if clue.fact == "parent"}
        return self._query(tuple(c for c in clues if c.fact != "within" or c.value not in direct)).but(pick="all")

    def _finds(self, query: Query, found: Found) -> bool:
        return all(scope_of(example, self.source).matches(query)[1] == nodes for example, nodes in found.hits.items())

    def _is_check(self, clue: Clue, clues: list[Clue], found: Found) -> bool:
        if clue.term:
            used = {name for other in clues if other.term for name in other.term.names}
            own = fmean(cost for example, cost in self.prices[clue].items() if example in found.hits)  # at this step
            return own < thresholds.TYING_CLUE and not clue.term.names & used
        if clue.beside is not None:
            if not clue.beside or clue.op == "not" or not str(clue.value).islower():
                return False
            shares = {
                e.case: self.nodes[clue][e].bit_count() / e.index.matching("path", "is", clue.beside).bit_count()
                for e in found.hits
            }
            asked = all(str(clue.value) in example.request.lower() for example in found.hits)
            return asked or math.prod(shares.values()) < thresholds.LUCK
        facts = {other.fact for other in clues if other.beside is None}
        if clue.fact == "called":
            return clue.op == "is" and not facts & {"called", "text"} and found.query.pick in ("one", "all")
        example, nodes = next(iter(found.hits.items()))
        node = example.index.nodes[nodes.bit_length() - 1]
        is_a_card = is_control(node) and len(node.children) > 1 and facts <= {"role", "tag"}  # it may hold other links
        if (
            self.source == PAGE
            and (is_a_card or not is_control(node))
            and self.costs[clue] < thresholds.STEADY_CLUE
            and found.query.pick in ("one", "all", "any")
        ):
            if clue.fact == "class" and not facts & {"class", "id"}:
                return not any(other.value == clue.value for other in clues)
            if clue.fact == "within" and not node.full_text and not facts & {"within", "parent", "id"}:
                return clue.value == _nearest_id(example, nodes.bit_length() - 1)  # it has no name to be known by
        return clue.fact in ("path", "role", "tag") and not facts & {"path", "role", "tag", "sort"}

    def _holds(self, clue: Clue, found: Found) -> bool:
        for example, nodes in found.hits.items():
            if clue.term and clue.term.on(example.variables) is None:
                continue
            matching = self.nodes[clue].get(example, 0)
            if clue.beside is not None:
                matching = example.index.beside(found.candidates[example] | nodes, matching)
            if nodes & ~matching:
                return False
        return any(example in self.nodes[clue] for example in found.hits)

    def _usable(self, examples: Sequence[Example], family: bool, loose: bool) -> list[Clue]:
        wanted, cases = set(examples), len({example.case for example in examples})
        distinct: dict[tuple[object, ...], Clue] = {}
        for clue in sorted(self.nodes, key=self.costs.__getitem__):
            mine = {example: nodes for example, nodes in self.nodes[clue].items() if example in wanted}
            support = len({example.case for example in mine})
            textual = not clue.term and (clue.beside is not None or self.costs[clue] > thresholds.TEXTUAL_CLUE)
            if support < max(
                cases * thresholds.RAREST_CLUE, min(self.cases, cases + 1, thresholds.WITNESSES) if textual else 1
            ):
                continue
            if (clue.term and loose) or (family and (clue.fact in ("called", "place", "id", "href") or textual)):
                continue
            distinct.setdefault((clue.beside is None, clue.term, frozenset(mine.items())), clue)
        return list(distinct.values())

    def _narrowed(self, state: _State, clue: Clue, floor: float, counts: bool) -> _State | None:
        if clue.beside is not None and not state.clues:
            return None
        clues, own = (*state.clues, clue), self.nodes[clue]
        alive = [e for e in state.where if e in own or (clue.term and _left_out(clue.term, e))]
        if len({example.case for example in alive}) < floor:
            return None
        anchors = [self.nodes[each] for each in clues if each.beside is not None]
        where, candidates = {}, {}
        promise: dict[int, float] = {}
        for example in alive:
            nodes = state.where[example] & (own.get(example, -1) if clue.beside is None else -1)
            found = inner = example.index.innermost(nodes)
            for anchor in anchors:
                if example in anchor:
                    key = (example, inner, anchor[example])
                    if key not in self._near:
                        self._near[key] = example.index.beside(inner, anchor[example])
                    found &= self._near[key]
            quality = max((quality for at, quality in example.targets.items() if found >> at & 1), default=0)
            if quality:
                where[example], candidates[example] = nodes, found
                surplus = (found & ~example.together).bit_count() + bool(example.together)
                if counts:  # too few cannot be narrowed to the right number
                    over = [found.bit_count() - count for count in example.counts if count <= found.bit_count()]
                    surplus, quality = (1 + int(min(over)), quality) if over else (1, 0)
                promise[example.case] = max(promise.get(example.case, 0), quality / (1 + math.log2(surplus) / 3))
            elif any(nodes >> at & 1 for at in example.targets) and nodes != inner:
                where[example] = nodes  # a wrapper, which a further clue may single out
                candidates[example] = found
        unchanged = all(candidates[example] == state.candidates[example] for example in candidates)
        if not promise or (unchanged and state.clues):
            return None
        cost = state.cost + self.costs[clue] + costs.TIE * _repeats_term(clue, state.clues)
        return _State(clues, cost, where, candidates, sum(promise.values()) - cost)

    def _query(self, clues: tuple[Clue, ...]) -> Query:
        ordered = sorted(clues, key=lambda clue: (clue.fact, clue.beside or "", clue.op, clue.match.model_dump_json()))
        where = tuple(clue.match for clue in ordered if clue.beside is None)
        return Query(source=self.source, where=where, beside=tuple(c.anchor for c in ordered if c.beside is not None))


def _lenient(query: Query) -> Query:
    """A request may spell a name in another case than the app does. That is tried when the exact spelling fails."""
    loose = tuple(m.but(op="like") if m.op == "is" and m.value.kind != "constant" else m for m in query.where)
    return query if loose == query.where or query.pick != "one" else query.but(otherwise=query.but(where=loose))


def _nearest_id(example: Example, at: int) -> str:
    return next((f"#{name}" for above in example.index.ancestors(at) for name in example.index.fact("id", above)), "")


def _left_out(term: Term, example: Example) -> bool:
    return any(example.variables.get(name, "") is None for name in term.names)


def _repeats_term(clue: Clue, others: tuple[Clue, ...]) -> bool:
    return clue.term is not None and any(other.term and other.term.names & clue.term.names for other in others)
