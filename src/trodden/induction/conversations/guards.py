"""Learns the conditions on which a request was granted, from like requests that were not."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from trodden.core import query as q
from trodden.core.evaluate import Scope
from trodden.induction import thresholds
from trodden.induction.conversations.arguments import Explainer
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.dialogue import Conversation, Use, subjects
from trodden.induction.conversations.naming import spoken
from trodden.induction.conversations.parts import Instance
from trodden.induction.conversations.sources import evaluated
from trodden.induction.synthesis.sources import at_path
from trodden.safety.consent import refuses
from trodden.safety.private import is_identifier
from trodden.text.mentions import mentions
from trodden.text.words import sentences, spelled, stems


@dataclass(frozen=True)
class Guard:
    condition: q.Condition
    holds: str  # in words
    fails: str
    terms: frozenset[str]  # stems by which a rule would speak of it


@dataclass(frozen=True)
class Refusal:
    """A request that a successful conversation did not grant. Its instance ends with the last thing looked up."""

    conversation: Conversation
    instance: Instance | None
    handed_over: bool


def refusals(corpus: Corpus, tool: str, before: Sequence[str]) -> Iterator[Refusal]:
    """Where the user asked for the write and the agent said no, or passed them on, and the write never came."""
    for conversation in corpus.successes:
        position = _refused_at(corpus, conversation, tool)
        if position is None:
            continue
        looked = {use.tool: use for use in conversation.uses[:position] if use.worked and use.tool in before}
        last = max(looked.values(), key=lambda use: use.index, default=None)
        done = [use for use in conversation.uses if use.tool == tool and use.worked]
        if not any(last is None or not last.given or use.given & (last.given | last.shown) for use in done):
            handed_over = any(use.tool in corpus.handovers and use.index == position for use in conversation.uses)
            yield Refusal(conversation, Instance(looked, last) if last else None, handed_over)


def _refused_at(corpus: Corpus, conversation: Conversation, tool: str) -> int | None:
    verb, wanted = corpus.verbs[tool], False
    for turn in conversation.recording.turns:
        if turn.role == "user":
            wanted = bool(verb & stems(turn.text)) or (wanted and not corpus.asks_for_a_write(turn.text))
        elif wanted and any(map(refuses, sentences(turn.text))):
            return turn.position
    return next((use.index for use in conversation.uses if wanted and use.tool in corpus.handovers), None)


def learn(explainer: Explainer, denied: Sequence[Instance], rules: Sequence[str]) -> list[Guard]:
    """A few conditions that every granted request met, and of which every denied one missed one; else none.

    A coincidence must not become a reason to refuse. So a condition needs the policy to speak of it or, where there is
    no policy, several witnesses on both sides and no rival that tells them apart as well.
    """
    granted = explainer.instances
    if "guards" not in explainer.corpus.idioms:
        return []
    if not denied or subjects(each.last for each in granted) < (2 if rules else thresholds.WITNESSES):
        return []
    ruled = stems(" ".join(rules))
    missed = [
        (guard, {each for each in denied if meets(guard, explainer, each) is False})
        for guard in _candidates(explainer, denied, " ".join(rules))
        if (not rules or guard.terms & ruled) and all(meets(guard, explainer, each) for each in granted)
    ]
    chosen: list[Guard] = []
    left = set(denied)
    while left and missed and len(chosen) < thresholds.MOST_GUARDS:
        guard, caught = max(missed, key=lambda pair: (len(pair[1] & left), len(pair[0].terms & ruled)))
        rivals = {_field_of(other) for other, also in missed if also & left == caught & left}
        if not caught & left or not (rules or (subjects(each.last for each in caught) > 1 and len(rivals) == 1)):
            break
        chosen.append(guard)
        left -= caught
    return [] if left else chosen


def meets(guard: Guard, explainer: Explainer, instance: Instance) -> bool | None:
    return Scope(explainer.variables(instance)).decides(guard.condition)


def _field_of(guard: Guard) -> str:
    return next(guard.condition.parts(q.Query)).model_dump_json()


def _candidates(explainer: Explainer, denied: Sequence[Instance], rules: str) -> Iterator[Guard]:
    limits = sorted({float(number) for number in re.findall(r"\b\d+(?:\.\d+)?\b", rules)})
    for tool, source in explainer.results.items():
        use = next((use for each in explainer.instances if (use := each.use(tool))), None)
        for path in _plain_paths(use) if use else ():
            read = q.Read(query=q.Query(source=source, where=(at_path(path),)))
            yes, no = (
                [evaluated(read, explainer.variables(each)) for each in side] for side in (explainer.instances, denied)
            )
            name = f"the {spoken(source)}'s {spoken(path.replace('.', ' '))}"
            for op, value, holds, fails in _comparisons(yes, no, limits, rules):
                if type(value) in (int, float) or explainer.corpus.vocabulary.is_term(value):
                    terms = stems(f"{path.rpartition('.')[2]} {value if isinstance(value, str) else ''}")
                    condition = q.Compare(left=read, op=op, right=q.Constant(value=value))
                    yield Guard(condition, f"{name} {holds}", f"{name} {fails}", terms)


def _plain_paths(use: Use) -> list[str]:
    """The fields of a result that it has exactly once, and that say something about it rather than name it."""
    index = use.result.index
    paths = index.holders("path")
    nodes = ((path, index.nodes[held.bit_length() - 1]) for path, held in paths.items() if held.bit_count() == 1)
    return [
        path
        for path, node in nodes
        if node.text and not is_identifier(node.text if node.tag == "#string" else None)
        if "*" not in path and path.count(".") < thresholds.DEEPEST_FIELD
    ]


def _comparisons(
    yes: list[Any], no: list[Any], limits: list[float], rules: str
) -> Iterator[tuple[q.Operator, Any, str, str]]:
    """A limit comes only from the policy, so that no customer's amount becomes one."""
    if all(type(value) in (int, float) for value in yes):
        for limit in limits:
            text = spelled(limit)
            yield "below", limit, f"is below {text}", f"is {text} or more"
            yield "above", limit, f"is above {text}", f"is {text} or less"
        return
    barred = [value for value in dict.fromkeys(map(spelled, no)) if value not in map(spelled, yes)]
    options = [("like", yes[0])] + [("not", value) for value in no if spelled(value) in barred and value is not None]
    # The value that the policy names is the one that matters; else only what was seen to be granted is.
    for op, value in sorted(dict.fromkeys(options), key=lambda option: not mentions(rules, option[1])):
        is_so, is_not = f"is {spelled(value)}", f"is not {spelled(value)}"
        yield ("like", value, is_so, is_not) if op == "like" else ("not", value, is_not, is_so)
