"""What failed recordings of the same request teach."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evaluate import Located, Scope, Unresolved, located, plain
from trodden.core.index import members
from trodden.core.phrases import phrase
from trodden.induction.demonstration import Demonstration
from trodden.induction.replay import replay
from trodden.matching import Binding, choose
from trodden.text.results import scalars
from trodden.text.wording import fill
from trodden.text.words import folded, spelled

MOST_PITFALLS = 3  # a prompt has no room for more


def worded_as(workflow: w.Workflow, demonstrations: Iterable[Demonstration]) -> Iterator[Demonstration]:
    """Those that ask for it in one of its own wordings, with their values."""
    for each in demonstrations:
        if any(fill(wording, each.request) is not None for wording in workflow.wordings):
            if isinstance(found := choose(each.request, [workflow]), Binding) and found.exact:
                yield each.given(found.arguments)


def repeats_failures(workflow: w.Workflow, failures: Sequence[Demonstration], writers: frozenset[str]) -> float:
    """The share of the failures in which it would have done just what was done."""
    return sum(replay(workflow, failure, writers).result == "right" for failure in failures) / (len(failures) or 1)


def pitfalls_of(workflow: w.Workflow, failures: Sequence[Demonstration]) -> tuple[str, ...]:
    """In the workflow's own terms, so that they hold no value of any recording's."""
    seen = Counter(pitfall for failure in failures for pitfall in dict.fromkeys(_departures(workflow, failure)))
    return tuple(
        f"{text[:-1]} ({count} failed recording{'s' * (count > 1)})." for text, count in seen.most_common(MOST_PITFALLS)
    )


def _departures(workflow: w.Workflow, failure: Demonstration) -> Iterator[str]:
    scope = Scope(dict.fromkeys(parameter.name for parameter in workflow.parameters) | failure.arguments)
    calls = [move for move in failure.moves if move.kind == "call"]
    taken = {spelled(value) for move in calls for value in scalars(move.step.arguments)}
    for step in workflow.steps:
        if isinstance(step, w.UseTool):
            made = [move for move in calls if move.step.name == step.tool]
            yield from (
                text for read in step.parts(q.Read) for text in _wrong_record(read.query, scope, taken.__contains__)
            )
            if not made or made[-1].failed:
                yield f"Do not go on when {step.tool} fails." if made else f"Do not leave out {step.tool}."
                return
            scope.variables[step.into] = located(made[-1].result)
        elif isinstance(step, w.Act) and step.target and not _was_done(step, scope, failure):
            yield f"Do not miss this step: {step.action} {phrase(step.target)}."
            return
    for read in workflow.returns.parts(q.Read) if workflow.returns else ():
        yield from _wrong_record(read.query, scope, failure.cites)


def _was_done(step: w.Act, scope: Scope, failure: Demonstration) -> bool:
    for move in failure.moves:
        try:
            nodes = Scope(scope.variables, move.page).matches(step.target or q.Query())[1]
        except Unresolved:
            continue
        if move.kind == step.action and any(at in move.targets for at in members(nodes)):
            return True
    return False


def _wrong_record(query: q.Query, scope: Scope, was_taken: Callable[[str], bool]) -> Iterator[str]:
    """The demand that the record taken in the failed recording did not meet."""
    try:
        index, like = scope.matches(query.but(beside=(), otherwise=None))
        right = scope.find(query)
    except Unresolved:
        return
    taken = sum(1 << at for at in members(like) if was_taken(spelled(plain(Located(index, at)))))
    if not taken or any(taken >> each.at & 1 for each in right):
        return
    for anchor in query.beside:
        if not taken & scope.matches(query.but(beside=(anchor,), otherwise=None))[1]:
            path, wanted = anchor.where[0].value, anchor.where[-1].value
            field = (
                spelled(path.value).rpartition(".")[2] if isinstance(path, q.Constant) and anchor.where[1:] else "row"
            )
            others = index.beside(scope.matches(q.Query(source=query.source, where=anchor.where[:1]))[1], taken)
            other = index.texts[others.bit_length() - 1] if isinstance(wanted, q.Constant) and others else ""
            instead = f', such as "{other}"' if other.isalpha() and other == folded(other) else ""
            yield f"Do not take a record whose {field} is other than {phrase(wanted)}{instead}."
            return
    yield f"Take {phrase(query)}, and no other."
