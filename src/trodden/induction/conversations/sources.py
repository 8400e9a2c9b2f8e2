"""Where in the earlier results a value could have come from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import Any

from trodden.core import query as q
from trodden.core.evaluate import Located, Scope, Unresolved
from trodden.core.index import members
from trodden.induction.conversations.vocabulary import Vocabulary
from trodden.induction.synthesis.terms import terms_for
from trodden.induction.synthesis.values import Alike, Need, equal, explain
from trodden.text.words import spelled

_EXAMPLES = 12  # from which candidates are drawn


def at_path(source: str, path: str) -> q.Query:
    return q.Query(source=source, where=(q.Match(fact="path", value=q.Constant(value=path)),))


def paths_to(value: Any, result: Located) -> list[str]:
    places = members(result.index.matching("text", "is", spelled(value)))
    return list(dict.fromkeys(path for at in places for path in result.index.fact("path", at)))


def records(over: q.Value, keys: Iterable[str]) -> q.Collect:
    """A list of records, cut down to the given fields."""
    queries = {key: q.Query(source="item", where=(q.Match(fact="key", value=q.Constant(value=key)),)) for key in keys}
    fields: dict[str, q.Value] = {key: q.Read(query=query) for key, query in queries.items()}
    return q.Collect(item="item", over=over, value=q.Record(fields=fields))


def evaluated(value: q.Value, variables: Mapping[str, Any]) -> Any:
    try:
        return Scope(variables).value(value)
    except Unresolved:
        return None


def candidates(
    examples: Sequence[tuple[Any, dict[str, Any]]], vocabulary: Vocabulary, alike: Alike = equal
) -> list[q.Value]:
    """Expressions that give some of the values from the variables that were known with each, best first."""
    needs = [
        Need(case, value, known, str(case), vocabulary.idioms)
        for case, (value, known) in enumerate(examples[:_EXAMPLES])
    ]
    results = {name: held for need in needs for name, held in need.variables.items() if isinstance(held, Located)}
    found: list[q.Value] = [q.Variable(name=name) for name in results]
    if any(isinstance(need.value, list) and any(isinstance(item, dict) for item in need.value) for need in needs):
        found += (value for need in needs for value in _listed_records(need))
    elif needs and any(need.variables for need in needs):
        found += (value for need in needs for value in _fields(need))
        terms = terms_for([{name: v for name, v in need.variables.items() if name not in results} for need in needs])
        found += (each.value for each in explain(needs, terms, len(needs), alike))
    usable = (without_echoes(value) for value in found if _depends(value) and is_nobodys(value, vocabulary))
    return list({value.model_dump_json(): value for value in usable}.values())


def _fields(need: Need) -> Iterator[q.Value]:
    """The fields outside any list that hold the value."""
    for source, held in reversed(need.variables.items()):
        paths = paths_to(need.value, held) if isinstance(held, Located) else ()
        yield from (q.Read(query=at_path(source, path)) for path in paths if is_single(path))


def is_single(path: str) -> bool:
    return "[" not in path and "*" not in path


def without_echoes(value: q.Value) -> q.Value:
    """Without the demands on fields outside any list, which only repeat what the call was given."""

    def is_echo(anchor: q.Query) -> bool:
        paths = (match.value for match in anchor.where if match.fact == "path")
        return any(isinstance(path, q.Constant) and is_single(str(path.value)) for path in paths)

    def change(part: Any) -> Any:
        return part.but(beside=tuple(filterfalse(is_echo, part.beside))) if isinstance(part, q.Query) else part

    return value.rewritten(change)


def _listed_records(need: Need) -> Iterator[q.Value]:
    record = need.value[0] if isinstance(need.value, list) and need.value else None
    for source, held in need.variables.items() if isinstance(record, dict) and record else ():
        if isinstance(held, Located) and record:
            for at in members(held.index.matching("text", "is", spelled(next(iter(record.values()))))):
                for path in held.index.fact("path", max(held.index.parents[at], 0)):
                    yield records(q.Read(query=at_path(source, path).but(pick="all")), record)


def _depends(value: q.Value) -> bool:
    return any(value.parts(q.Variable)) or any(value.parts(q.Query))


def is_nobodys(value: q.Data, vocabulary: Vocabulary) -> bool:
    """Whether an expression is free of customers' data: it may name fields and the app's own terms."""
    structural = {id(match.value) for match in value.parts(q.Match) if match.fact in ("path", "key", "tag")}
    constants = [constant.value for constant in value.parts(q.Constant) if id(constant) not in structural]
    pairs = [part for table in value.parts(q.Lookup) for pair in table.pairs.items() for part in pair]
    return all(vocabulary.is_term(each) or not any(map(str.isalnum, spelled(each))) for each in (*constants, *pairs))
