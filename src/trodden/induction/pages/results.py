"""The value that a procedure gives back: what its recorded answers cite."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from trodden.core import query as q
from trodden.core.evaluate import Located, plain
from trodden.core.index import Index, members
from trodden.core.layout import FIELDS
from trodden.induction import costs, thresholds
from trodden.induction.demonstration import Demonstration
from trodden.induction.pages.clues import Example
from trodden.induction.pages.identity import in_its_field
from trodden.induction.pages.mentions import identifier
from trodden.induction.pages.moves import is_control
from trodden.induction.pages.picks import Found
from trodden.induction.pages.plan import Trace
from trodden.induction.pages.selectors import Selectors
from trodden.induction.synthesis.terms import Term, is_amount
from trodden.text.values import read_number
from trodden.text.words import folded, spelled, whole_words

_WAYS_TO_A_NUMBER: dict[tuple[str, ...], Callable[[Index, int, frozenset[float]], object]] = {
    (): lambda index, at, numbers: index.nodes[at].text and read_number(index.texts[at]) in numbers,
    ("count",): lambda index, at, _: index.is_row(at),
    ("sum",): lambda index, at, _: index.row_of(at) and is_amount(index.nodes[at].text),
}


def cited(demonstration: Demonstration, index: Index) -> list[int]:
    """The nodes whose value the answer gives and the request did not."""
    request, found = demonstration.request.casefold(), []
    for at in members(index.everything) if demonstration.recording.answer else ():
        node = index.nodes[at]
        text = node.attrs.get("value", "") if node.tag in FIELDS else node.text
        if text and node.tag != "option" and text != "null" and demonstration.cites(text):
            if not whole_words(folded(text)).search(request):
                found.append(at)
    return found


def returned(traces: Sequence[Trace], terms: Sequence[Term]) -> list[q.Value]:
    """Explanations of what the answers cite, best first."""
    fields: dict[str, list[q.Value]] = {}
    sources = {name: None for trace in traces for name, held in trace.variables.items() if isinstance(held, Located)}
    given: list[dict[int, str]] = []
    for source in reversed([*sources, q.PAGE]):
        examples = [example for trace in traces for example in _examples(trace, source)]
        selectors = Selectors(examples, terms, len(traces), source)
        while len(fields) < thresholds.MOST_FIELDS and (found := _usual(selectors.best(examples, ("all",)), traces)):
            values = {
                e.case: spelled(plain(Located(e.index, nodes.bit_length() - 1))) for e, nodes in found[0].hits.items()
            }
            varies = len(set(values.values())) > 1 or (
                len(traces) < thresholds.WITNESSES and _is_specific(next(iter(values.values())))
            )
            if varies and not any(values.items() <= other.items() for other in given):
                given.append(values)
                queries = [
                    query
                    for each in found
                    for query in (selectors.hardened(each), each.query)[: 1 + (source == q.PAGE)]
                ]
                fields[_label(found[0], fields)] = [q.Read(query=query) for query in dict.fromkeys(queries)]
            spent = {
                (e.case, path) for e, nodes in found[0].hits.items() for path in _group(e.index, nodes.bit_length() - 1)
            }
            examples = [
                e
                for e in examples
                if e not in found[0].hits and not any((e.case, g) in spent for g in _group(e.index, min(e.targets)))
            ]
    if not fields:
        return _numbers(traces, terms, [*sources, q.PAGE])
    if len(fields) == 1:
        return next(iter(fields.values()))
    first = {name: values[0] for name, values in sorted(fields.items())}
    return [
        q.Record(fields=first),
        *(q.Record(fields=first | {n: v}) for n, values in fields.items() for v in values[1:2]),
    ]


def _held_by(trace: Trace, source: str) -> Located | None:
    held = (
        trace.variables.get(source) if source != q.PAGE else (page := trace.demonstration.last_page) and Located(page)
    )
    return held if isinstance(held, Located) else None


def _group(index: Index, at: int) -> tuple[str, ...]:
    return index.fact("path", at) or index.fact("column", at) or (f"node {at}",)


def _examples(trace: Trace, source: str) -> list[Example]:
    """One for each kind of value that is cited. Equal values in several places are one answer."""
    if not (held := _held_by(trace, source)):
        return []
    groups: dict[tuple[str, ...], list[int]] = {}
    for at in cited(trace.demonstration, held.index):
        node = held.index.nodes[at]
        # An answer may use a control's word by chance.
        caption = source == q.PAGE and is_control(node) and node.tag not in FIELDS and not held.index.fact("column", at)
        if not caption or _is_specific(plain(Located(held.index, at))):
            groups.setdefault(_group(held.index, at), []).append(at)
    examples = []
    for nodes in groups.values():
        listed = len({held.index.texts[at] for at in nodes}) > 1
        together = sum(1 << at for at in nodes) if listed or len(nodes) == 1 else 0
        examples.append(
            Example(
                trace.case,
                held.index,
                dict.fromkeys(nodes, 1.0),
                trace.variables,
                together=together,
                request=trace.demonstration.request,
            )
        )
    return examples


def _usual(found: list[Found], traces: Sequence[Trace]) -> list[Found]:
    found = [each for each in found[:3] if len(each.cases) >= thresholds.USUAL * len(traces)]
    return [
        each for each in found if each.cases == found[0].cases and each.cost < found[0].cost + thresholds.CLOSE_QUERY
    ]


def _is_specific(text: str) -> bool:
    return not text.isalpha() or not text.islower()


def _label(found: Found, taken: dict[str, list[q.Value]]) -> str:
    example, nodes = next(iter(found.hits.items()))
    names = [
        text
        for fact in ("key", "column", "label", "path", "id")
        for text in example.index.fact(fact, nodes.bit_length() - 1)
    ]
    name = next(filter(None, map(identifier, names)), "value")
    return name if name not in taken else f"{name}_{len(taken) + 1}"


def _numbers(traces: Sequence[Trace], terms: Sequence[Term], sources: list[str]) -> list[q.Value]:
    """An answer that is a number: one that stands within a text, a sum, or how many there are of something."""
    said = {trace.case: trace.demonstration.numbers for trace in traces}
    options: list[tuple[float, q.Value]] = []
    for source in reversed(sources) if sum(map(bool, said.values())) >= thresholds.USUAL * len(traces) else ():
        doubt = costs.TOTAL_OF_A_PAGE if source == q.PAGE and len(traces) >= thresholds.WITNESSES else costs.TOTAL
        for kinds, may_give in _WAYS_TO_A_NUMBER.items():
            examples = []
            for trace in traces:
                if (held := _held_by(trace, source)) and (numbers := frozenset(said[trace.case])):
                    nodes = [at for at in members(held.index.everything) if may_give(held.index, at, numbers)]
                    if targets := dict.fromkeys(nodes[: thresholds.MOST_ROWS if kinds else None], 1.0):
                        examples.append(Example(trace.case, held.index, targets, trace.variables, counts=numbers))
            if kinds == ("sum",) and options:
                break
            selectors = Selectors(examples, terms, len(traces), source)
            for found in _usual(selectors.best(examples, kinds), traces):
                query = in_its_field(found.query, found) if kinds else selectors.hardened(found)
                read = q.Read(query=query, take=kinds[0]) if kinds else q.Read(query=query)
                options.append(
                    (found.score - doubt * bool(kinds), read if kinds else q.Transform(name="number", of=read))
                )
    return [value for _, value in sorted(options, key=lambda pair: -pair[0])[:3]]
