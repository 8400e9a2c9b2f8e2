"""Asks the synthesiser where a value, or an answer, could have come from. Only what is nobody's data is kept."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import filterfalse
from typing import Any

from trodden.core import query as q
from trodden.core.evaluate import Located
from trodden.induction import costs, thresholds
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.dialogue import Use
from trodden.induction.pages.plan import Trace
from trodden.induction.pages.results import returned
from trodden.induction.synthesis.terms import Term, terms_for
from trodden.induction.synthesis.values import Alike, Need, equal, explain
from trodden.text.results import leaves
from trodden.text.words import spelled, words

Variables = dict[str, Any]


def candidates(
    corpus: Corpus, key: str, examples: Iterable[tuple[Use, Any, Variables]], alike: Alike = equal
) -> list[q.Value]:
    """Expressions that give some of the values from the variables that were known with each, best first."""
    by_task = list({use.conversation.task: (use, value, known) for use, value, known in examples}.values())
    needs = [
        Need(case, value, known, use.conversation.subject, corpus.idioms, public=corpus.vocabulary.published, key=key)
        for case, (use, value, known) in enumerate(by_task[: thresholds.MOST_EXAMPLES])
    ]
    results = {name: None for need in needs for name, held in need.variables.items() if isinstance(held, Located)}
    terms = terms_for([{name: held for name, held in need.variables.items() if name not in results} for need in needs])
    terms += (Term(q.Variable(name=name), costs.FIELD_OF_A_TREE, is_read=True) for name in results)
    return _usable(corpus, (each.value for each in explain(needs, terms, len(needs), alike)))


def answer(corpus: Corpus, examples: Iterable[tuple[Use, Variables, Variables]]) -> q.Value | None:
    """What the agents' replies consistently took from the results, given the arguments and all the variables."""
    traces = [
        Trace(case, use.as_request.given(arguments), [], known, use.conversation.subject)
        for case, (use, arguments, known) in zip(range(thresholds.MOST_INSTANCES), examples, strict=False)
    ]
    terms = terms_for([trace.demonstration.arguments for trace in traces])
    return next(iter(_usable(corpus, returned(traces, terms))), None)


def evaluated(value: q.Value, variables: Mapping[str, Any]) -> Any:
    return Term(value).on(variables)


def _usable(corpus: Corpus, values: Iterable[q.Value]) -> list[q.Value]:
    kept = (value.rewritten(_without_echoes) for value in values if _is_nobodys(corpus, value))
    return list({value.model_dump_json(): value for value in kept}.values())


def _without_echoes(part: Any) -> Any:
    """Without the demands on fields outside any list, which only repeat what the call was given."""

    def is_echo(anchor: q.Query) -> bool:
        paths = (match.value for match in anchor.where if match.fact == "path")
        return any(isinstance(path, q.Constant) and not set("[*") & set(str(path.value)) for path in paths)

    return part.but(beside=tuple(filterfalse(is_echo, part.beside))) if isinstance(part, q.Query) else part


def _is_nobodys(corpus: Corpus, value: q.Value) -> bool:
    """It may name fields and the app's own terms. A number that is a whole value has been judged by the synthesiser."""
    if isinstance(value, q.Constant) and isinstance(value.value, int | float):
        return True
    structural = {id(match.value) for match in value.parts(q.Match) if match.fact in ("path", "key", "tag")}
    constants = [constant.value for constant in value.parts(q.Constant) if id(constant) not in structural]
    pairs = [part for table in value.parts(q.Lookup) for pair in table.pairs.items() for part in pair]
    return all(
        corpus.vocabulary.is_term(part)
        for each in (*constants, *pairs)
        for _, part in leaves(each)
        if words(spelled(part))
    )
