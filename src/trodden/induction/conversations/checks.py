"""What stands between the reading and a write: its guards, the policy's rule and the user's consent."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.induction import thresholds
from trodden.induction.conversations import guards
from trodden.induction.conversations.arguments import Explainer
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.dialogue import Use, share, source_tasks, subjects
from trodden.induction.conversations.guards import Guard, Refusal
from trodden.induction.conversations.naming import action, listed, sentence, spoken
from trodden.induction.conversations.parts import Instance
from trodden.induction.conversations.policy import is_restriction
from trodden.induction.conversations.requests import keywords
from trodden.text.words import sentences, stems


@dataclass(frozen=True)
class Checks:
    guards: tuple[w.WorkflowStep, ...] = ()
    judgement: w.Open | None = None
    consent: bool = False
    applies: tuple[str, ...] = ()
    does_not_apply: tuple[str, ...] = ()
    pitfalls: tuple[str, ...] = ()
    held_out: tuple[Instance, ...] = ()  # refusals that the guards were not learned from


def for_write(explainer: Explainer, tool: str, refusals: Sequence[Refusal]) -> Checks:
    corpus, policy = explainer.corpus, explainer.corpus.policy
    uses = [each.last for each in explainer.instances]
    rules = policy.governing(tool, " ".join(keywords(explainer.corpus, uses)))
    refused = [each.instance for each in refusals if each.instance]
    seen = source_tasks(each.last for each in refused) | {use.conversation.task for use in uses}
    unseen = [each for each in refused if each.last.conversation.task not in seen]
    learned = guards.learn(explainer, [each for each in refused if each not in unseen] or explainer.failed, rules)
    may_refuse = bool(learned and refused) and not any(each.handed_over for each in refusals)
    consent = _needs_consent(corpus, uses)
    missed = (guard for guard in learned if any(guards.meets(guard, explainer, e) is False for e in explainer.failed))
    mistakes = [f"Failed runs called {tool} although {guard.fails}." for guard in missed]
    if consent and not all(each.last.consented for each in explainer.failed):
        mistakes.append(f"Failed runs called {tool} without the user's yes.")
    unexplained = [each for each in explainer.failed if _looks_right(each, explainer, learned, consent)]
    is_governed = bool(rules or refusals) or subjects(each.last for each in unexplained) > 1
    caught = [any(guards.meets(guard, explainer, each) is False for guard in learned) for each in unseen]
    is_tested = may_refuse and bool(caught) and all(caught) and len(refused) == len(refusals)
    is_decided = is_tested and not policy.is_foreign and _covers(learned, rules)
    judgement = None
    if is_governed and not is_decided and "policy checks" in corpus.idioms:
        judgement = _judgement(tool, rules, "Like requests were refused in the recordings." if refusals else "")
        if unexplained:
            mistakes.append(f"{tool} also went through in failed runs: do not count on it to refuse.")
    return Checks(
        guards=tuple(_guarding(learned, may_refuse)),
        judgement=judgement,
        consent=consent,
        does_not_apply=tuple(sentence(guard.fails) for guard in learned)
        + ("The policy forbids it",) * bool(judgement and rules),
        pitfalls=tuple(mistakes),
        held_out=tuple(unseen) if is_decided else (),
    )


def for_side_write(explainer: Explainer, call: w.UseTool, may_ask: bool) -> list[w.WorkflowStep]:
    """A write that is made on the way to another keeps the rule and the consent that it has on its own."""
    policy = explainer.corpus.policy
    rules = policy.governing(call.tool) if "policy checks" in explainer.corpus.idioms else []
    steps: list[w.WorkflowStep] = [_judgement(call.tool, rules)] if rules else []
    uses = [use for each in explainer.instances if (use := each.use(call.tool))]
    return [*steps, consent_step(call, policy.consent)] if may_ask and _needs_consent(explainer.corpus, uses) else steps


def _needs_consent(corpus: Corpus, uses: Sequence[Use]) -> bool:
    asked = share((use for use in uses if use.consented), uses)
    return "consent" in corpus.idioms and (asked >= thresholds.MOST or bool(corpus.policy.consent and asked))


def _judgement(tool: str, rules: Sequence[str], reason: str = "") -> w.Open:
    wanted = action(tool, definite=True)
    question = f"Does the policy allow you to {wanted}?" if rules else f"Is it right to {wanted} in this case?"
    why = f"{reason} If the answer is no, tell the user why, and change nothing."
    return w.Open(question=question, rule=" ".join(rules), why=why.strip())


def for_handover(explainer: Explainer, tool: str, others: Sequence[Instance]) -> Checks | None:
    """None where nothing tells when to hand over, since without its condition that would teach giving up."""
    rules = explainer.corpus.policy.governing(tool)
    learned = guards.learn(explainer, others, rules)
    if not (rules or learned) or "handovers" not in explainer.corpus.idioms:
        return None
    judgement = None
    if rules:
        why = "Handing over ends the conversation, so do what the other tools can first."
        question = "Is this a case that the policy leaves to a person?"
        judgement = w.Open(question=question, rule=" ".join(rules), why=why)
    return Checks(
        guards=tuple(_guarding(learned, may_refuse=False)),
        judgement=judgement,
        applies=(sentence(listed([guard.holds for guard in learned])),) if learned else tuple(sentences(rules[0])[:1]),
        does_not_apply=("The request can be done, or must simply be refused",),
    )


def consent_step(call: w.UseTool, rule: str) -> w.Ask:
    stated = [
        f"{spoken(name)}: {{{variable.name}}}" for name, value in call.arguments.items() for variable in _stated(value)
    ]
    details = f" ({'; '.join(stated)})" if stated else ""
    return w.Ask(
        question=f"Shall I {action(call.tool, definite=True)}{details}?",
        why=rule or "State the details, and go on only after a yes.",
    )


def _stated(value: q.Value) -> list[q.Variable]:
    return list(value.parts(q.Variable))[:1]


def _guarding(learned: Sequence[Guard], may_refuse: bool) -> Iterator[w.WorkflowStep]:
    """A failed guard ends in a refusal where the recordings did; else it only stops the run."""
    for guard in learned:
        if may_refuse:
            ending = w.End(ending="refused", why=f"It cannot be done, because {guard.fails}.")
            yield w.If(condition=q.Not(condition=guard.condition), then=(ending,))
        else:
            read = next(guard.condition.parts(q.Read))
            yield w.Note(into="checked", value=read, when=guard.condition, why=f"Go on only if {guard.holds}.")


def _looks_right(instance: Instance, explainer: Explainer, learned: Sequence[Guard], consent: bool) -> bool:
    """Whether a failed recording made the write just as the successful ones did."""
    is_complete = all(tool in instance.before for tool in explainer.results) and instance.last.consented >= consent
    return is_complete and all(guards.meets(guard, explainer, instance) for guard in learned)


def _covers(learned: Sequence[Guard], rules: Sequence[str]) -> bool:
    """Whether the guards leave no condition of the policy unchecked."""
    restrictions = (each for rule in rules for each in sentences(rule) if is_restriction(each))
    conditions = (clause for each in restrictions for clause in re.split(r" (?:and|or|unless) ", each))
    return all(any(guard.terms & stems(clause) for guard in learned) for clause in conditions)
