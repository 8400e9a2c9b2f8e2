"""A list of records that an earlier result has, cut down to the fields that a call takes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from trodden.core import query as q
from trodden.core.evaluate import Located
from trodden.core.index import members
from trodden.induction import costs
from trodden.induction.synthesis.sources import at_path
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import Need
from trodden.text.words import spelled


def values(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    places: dict[tuple[str, str, tuple[str, ...]], None] = {}
    for need in needs:
        if not (isinstance(need.value, list) and need.value and isinstance(record := need.value[0], dict) and record):
            continue
        for source, held in need.variables.items():
            if isinstance(held, Located):
                for at in members(held.index.matching("text", "is", spelled(next(iter(record.values()))))):
                    for path in held.index.fact("path", max(held.index.parents[at], 0)):
                        places[source, path, tuple(record)] = None
    for source, path, keys in places:
        yield cut_down(q.Read(query=q.Query(source=source, where=(at_path(path),), pick="all")), keys), costs.RECORDS


def cut_down(rows: q.Value, keys: Iterable[str]) -> q.Collect:
    queries = {key: q.Query(source="item", where=(q.Match(fact="key", value=q.Constant(value=key)),)) for key in keys}
    fields: dict[str, q.Value] = {key: q.Read(query=query) for key, query in queries.items()}
    return q.Collect(item="item", over=rows, value=q.Record(fields=fields))
