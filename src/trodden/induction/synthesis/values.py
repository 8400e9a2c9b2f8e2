"""Explains an entered value: a parameter, a respelling, something observed, a table, a constant, or nothing."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations, product
from typing import Any

from trodden.core import query as q
from trodden.core.evaluate import Located, Scope, Unresolved, plain
from trodden.core.index import Index, members
from trodden.core.tree import LITERAL, STRING
from trodden.induction.synthesis.clues import Example
from trodden.induction.synthesis.selectors import Selectors
from trodden.induction.synthesis.terms import Term, is_amount, terms_of
from trodden.safety.private import FEWEST_FOR_A_TERM, FEWEST_SUBJECTS, is_private
from trodden.text.words import folded, spelled, whole_words

Alike = Callable[[Any, Any], float]  # the recorded value and an explanation's: from 0 to 1


@dataclass(eq=False)
class Need:
    """One recorded value, with all that was known when it was entered."""

    case: int
    value: Any
    variables: dict[str, Any]
    subject: str  # differs between recordings that are about different things
    page: Index | None = None
    public: str = ""  # the system message and tool schemas: what stands there is no customer's
    request: str = ""
    origin: Any = field(default=None, repr=False)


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
    """Best first. The dearer kinds of explanation are tried only while some recording is left over."""
    found: list[Explained] = []
    wanted = len({need.case for need in needs})
    for kind in (_given, _observed, None, _assembled, _worked_out, _tabled):
        values = kind(needs, terms, cases) if kind else _from_either(found)
        found += filter(None, (_checked(value, cost, needs, alike) for value, cost in values))
        if any(each.score >= wanted - 0.1 for each in found):
            break
    return sorted(found, key=lambda each: -each.score)


def is_constant(value: Any, needs: Sequence[Need], cases: int) -> bool:
    """It is nobody's, and either several subjects stand behind it or every recording does."""
    subjects, everywhere = len({need.subject for need in needs}), len({need.case for need in needs}) == cases
    if everywhere:  # a procedure with no values to tell its subjects apart may still have terms
        subjects = max(subjects, FEWEST_FOR_A_TERM)
    is_backed = everywhere or subjects >= FEWEST_SUBJECTS or not value or value is True
    return not is_private(value, subjects if is_backed else 0, needs[0].public) and (is_backed or value != 1)


def _checked(value: q.Value, cost: float, needs: Sequence[Need], alike: Alike) -> Explained | None:
    hits = {}
    for need in needs:
        try:
            if quality := alike(need.value, Scope(need.variables, need.page).value(value)):
                hits[need] = quality
        except Unresolved:
            continue
    return Explained(value, hits, cost) if hits else None


def _given(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    yield from ((term.value, term.cost) for term in terms)
    same: dict[str, list[Need]] = defaultdict(list)
    for need in needs:
        same[spelled(need.value)].append(need)
    for group in same.values():
        if is_constant(group[0].value, group, cases):
            yield q.Constant(value=group[0].value), 0.09 if len(same) == 1 < cases else 0.6


def _observed(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    """A value that stands on the page or in an earlier result, whole or as part of a text."""
    sources = {name: None for need in needs for name, held in need.variables.items() if isinstance(held, Located)}
    for distance, source in enumerate(reversed([*sources, q.PAGE])):
        examples = [example for need in needs if (example := _example(need, source))]
        if len({example.case for example in examples}) * 3 < len({need.case for need in needs}):
            continue
        selectors = Selectors(examples, terms, cases, source)
        listed = any(isinstance(need.value, list) for need in needs)
        for found in selectors.best(examples, ("all", "only all") if listed else ())[:4]:
            strict = selectors.hardened(found)
            for query, doubt in ((strict, 0.0), (found.query, 0.05))[
                : 1 + (strict != found.query and source == q.PAGE)
            ]:
                read, cost = q.Read(query=query), max(found.cost, -0.05) + 0.1 + distance / 10 + doubt
                texts = [plain(Located(e.index, nodes.bit_length() - 1)) for e, nodes in found.hits.items()]
                yield from ((term.value, term.cost) for term in terms_of(read, texts, cost)[: 1 if listed else None])


def _from_either(found: list[Explained]) -> list[tuple[q.Value, float]]:
    """One result has it in some recordings and another in the rest: the record that was found, or else made."""
    reads = [(each.value, each) for each in found if isinstance(each.value, q.Read) and len(each.cases) > 1][:8]
    return [
        (first.but(query=first.query.but(otherwise=second.query)), one.cost + other.cost + 0.2)
        for (first, one), (second, other) in permutations(reads, 2)
        if first.query.source != second.query.source and not one.cases & other.cases
    ]


def _worked_out(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    """An amount of the request with one that was observed. Few recordings would fit some such sum by chance."""
    if len({need.value for need in needs if type(need.value) in (int, float)}) < FEWEST_SUBJECTS:
        return
    given, seen = (
        [term.value for term in side if term.cost < 0.15 and is_amount(spelled(term.on(needs[0].variables)))]
        for side in ([term for term in terms if isinstance(term.value, q.Variable)], lone_values(needs))
    )
    for left, right in product(seen, given):
        for sum_ in (q.Arithmetic(left=left, op=op, right=right) for op in ("plus", "minus", "times")):
            if all(Term(sum_).on(need.variables) == need.value for need in needs):
                yield sum_, 0.4


def _example(need: Need, source: str) -> Example | None:
    held = need.variables.get(source) if source != q.PAGE else need.page and Located(need.page)
    if not isinstance(held, Located) or need.value in ("", None, []) or isinstance(need.value, dict):
        return None
    index = held.index
    if isinstance(need.value, list):
        return listing(need, held, need.value)
    text, within = spelled(need.value), index.span(held.at)
    facts = ("text",) if source != q.PAGE else ("text", "value")
    whole = sum(index.innermost(index.matching(fact, "like", text) & within) for fact in facts)
    nodes = whole or sum(index.innermost(index.matching(fact, "has", text) & within) for fact in facts) * (
        len(text) > 1
    )
    targets = dict.fromkeys(list(members(nodes))[:8], 1.0)
    return (
        Example(need.case, index, targets, need.variables, held.at, request=need.request, origin=need)
        if targets
        else None
    )


def listing(need: Need, held: Located, values: Sequence[Any]) -> Example | None:
    """The nodes of one path that hold exactly these values."""
    index, wanted = held.index, {spelled(value) for value in values}
    nodes = 0
    for text in wanted:
        nodes |= index.matching("text", "is", text) & index.span(held.at)
    for holders in index.holders("path").values():
        if {index.texts[at] for at in members(nodes & holders)} == wanted and wanted:
            together = nodes & holders
            return Example(
                need.case,
                index,
                {together.bit_length() - 1: 1.0},
                need.variables,
                held.at,
                together,
                request=need.request,
            )
    return None


def _assembled(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    """An object, a list or a text that is made of parts, each with an explanation of its own."""
    first = needs[0].value
    if isinstance(first, dict | list) and first:
        keys = list(first) if isinstance(first, dict) else list(range(len(first)))
        like = [need for need in needs if type(need.value) is type(first) and len(need.value) == len(first)]
        like = [need for need in like if isinstance(first, list) or set(need.value) == set(first)]
        parts = [explain([replace(need, value=need.value[key]) for need in like], terms, cases)[:1] for key in keys]
        if all(parts):
            values = [part[0].value for part in parts]
            record = isinstance(first, dict)
            yield q.Record(fields=dict(zip(keys, values, strict=True))) if record else q.Items(items=tuple(values)), 0.2
        return
    layouts: dict[str, list[tuple[Need, q.Join]]] = defaultdict(list)
    pool = [*terms, *lone_values(needs)]
    for need in needs:
        if isinstance(need.value, str) and (join := _joined(need, pool)):
            layouts[join.model_dump_json()].append((need, join))
    for group in layouts.values():
        fixed = [piece.value for piece in group[0][1].pieces if isinstance(piece, q.Constant)]
        if all(
            not re.search(r"\w", str(text)) or is_constant(text, [need for need, _ in group], cases) for text in fixed
        ):
            yield group[0][1], 0.3


def _joined(need: Need, terms: Sequence[Term]) -> q.Join | None:
    pieces: list[str | q.Value] = [need.value]
    known = [(spelled(value), term) for term in terms if isinstance(value := term.on(need.variables), str | int)]
    for text, term in sorted(known, key=lambda pair: (-len(pair[0]), pair[1].cost)):
        for place, piece in enumerate(pieces if text and term.cost < 0.15 else ()):
            if isinstance(piece, str) and (found := whole_words(text).search(piece)):
                pieces[place : place + 1] = [piece[: found.start()], term.value, piece[found.end() :]]
                break
    parts = tuple(q.Constant(value=piece) if isinstance(piece, str) else piece for piece in pieces if piece != "")
    return q.Join(pieces=parts) if len(parts) > 1 else None


def _tabled(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    plain_terms = [term for term in terms if isinstance(term.value, q.Variable)]
    for key in (*(term.value for term in plain_terms), *(term.value for term in lone_values(needs))):
        if table := table_of(key, needs):
            yield table, 0.5 + 0.1 * len(table.pairs)


def table_of(key: q.Value, needs: Sequence[Need]) -> q.Lookup | None:
    """The pairs that several subjects agree on. A pair that only one has shown may be that customer's own."""
    seen: dict[str, dict[str, Any]] = defaultdict(dict)
    for need in needs:
        try:
            seen[folded(spelled(Scope(need.variables, need.page).value(key)))][need.subject] = need.value
        except Unresolved:
            continue
    pairs = {}
    for text, values in sorted(seen.items()):
        spelling, count = Counter(map(spelled, values.values())).most_common(1)[0]
        if count >= 2 and count >= 0.85 * len(values) and not re.search(r"\d{3}|@|\[", f"{text} {spelling}"):
            pairs[text] = next(value for value in values.values() if spelled(value) == spelling)
    return q.Lookup(of=key, pairs=pairs) if len(set(map(spelled, pairs.values()))) > 1 else None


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
    return [Term(q.Read(query=query), 0.12) for query in queries]
