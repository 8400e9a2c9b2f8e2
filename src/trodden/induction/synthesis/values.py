"""Explains one value, whether typed on a page or given to a tool: by a known term, a constant, or an idiom."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from trodden.core import query as q
from trodden.core.evaluate import Located
from trodden.core.index import Index
from trodden.core.tree import LITERAL, STRING
from trodden.induction import costs
from trodden.induction.synthesis.idioms import Idioms
from trodden.induction.synthesis.terms import Term
from trodden.safety.private import FEWEST_FOR_A_TERM, FEWEST_SUBJECTS, is_private
from trodden.text.words import spelled

Alike = Callable[[Any, Any], float]  # the recorded value and an explanation's: from 0 to 1
GOOD_ENOUGH = 0.1  # the cost of an explanation that fits every recording, up to which no other is looked for


@dataclass(eq=False)
class Need:
    """One recorded value, with all that was known when it was entered."""

    case: int
    value: Any
    variables: dict[str, Any]
    subject: str  # differs between recordings that are about different things
    idioms: Idioms
    page: Index | None = None
    public: str = ""  # the system message and tool schemas: what stands there is no customer's
    request: str = ""
    origin: Any = field(default=None, repr=False)
    key: str = ""  # the argument that had it


@dataclass(frozen=True, eq=False)
class Explained:
    value: q.Value
    hits: dict[Need, float]
    cost: float

    @property
    def cases(self) -> frozenset[int]:
        return frozenset(need.case for need in self.hits)

    @property
    def score(self) -> float:
        best: dict[int, float] = {}
        for need, quality in self.hits.items():
            best[need.case] = max(best.get(need.case, 0), quality)
        return sum(best.values()) - self.cost


def equal(recorded: Any, value: Any) -> float:
    return float(recorded == value and isinstance(recorded, bool) == isinstance(value, bool))


def explain(needs: Sequence[Need], terms: Sequence[Term], cases: int, alike: Alike = equal) -> list[Explained]:
    """Best first. The dearer idioms are tried only while some recording is left over."""
    wanted, found = len({need.case for need in needs}), list[Explained]()
    for idiom in (None, *needs[0].idioms.hooks("values")) if needs else ():
        tried = (Term(*each) for each in idiom(needs, terms, cases)) if idiom else (*terms, *_constants(needs, cases))
        found += filter(None, (_checked(term, needs, alike) for term in tried))
        if any(each.score >= wanted - GOOD_ENOUGH for each in found):
            break
    return sorted(found, key=lambda each: -each.score)


def is_constant(value: Any, needs: Sequence[Need], cases: int) -> bool:
    """It is nobody's, and either several subjects stand behind it or every recording does."""
    subjects, everywhere = len({need.subject for need in needs}), len({need.case for need in needs}) == cases
    if everywhere:  # a procedure with no values to tell its subjects apart may still have terms
        subjects = max(subjects, FEWEST_FOR_A_TERM)
    is_backed = everywhere or subjects >= FEWEST_SUBJECTS or not value or value is True
    return not is_private(value, subjects if is_backed else 0, needs[0].public, needs[0].key) and (
        is_backed or value != 1
    )


def _checked(term: Term, needs: Sequence[Need], alike: Alike) -> Explained | None:
    values = ((need, term.on(need.variables, need.page)) for need in needs)
    hits = {need: quality for need, value in values if value is not None and (quality := alike(need.value, value))}
    return Explained(term.value, hits, term.cost) if hits else None


def _constants(needs: Sequence[Need], cases: int) -> Iterator[Term]:
    same: dict[str, list[Need]] = defaultdict(list)
    for need in needs:
        same[spelled(need.value)].append(need)
    for group in same.values():
        if is_constant(group[0].value, group, cases):
            is_steady = len(same) == 1 and (cases > 1 or needs[0].page is None)
            yield Term(q.Constant(value=group[0].value), costs.CONSTANT if is_steady else costs.OCCASIONAL_CONSTANT)


def lone_values(needs: Sequence[Need]) -> list[Term]:
    """The fields of earlier results that stand outside any list."""
    paths: dict[tuple[str, str], None] = {}
    for need in needs[:3]:
        for name, held in need.variables.items():
            if isinstance(held, Located):
                base = "".join(held.index.fact("path", held.at))
                for at in range(held.at + 1, min(held.index.ends[held.at], held.at + 200)):
                    path = "".join(held.index.fact("path", at))
                    if held.index.nodes[at].tag in (STRING, LITERAL) and not re.search(r"\[|\*", path[len(base) :]):
                        paths[name, path] = None
    queries = (
        q.Query(source=name, where=(q.Match(fact="path", value=q.Constant(value=path)),)) for name, path in paths
    )
    return [Term(q.Read(query=query), costs.FIELD_OF_A_TREE, is_read=True) for query in queries]
