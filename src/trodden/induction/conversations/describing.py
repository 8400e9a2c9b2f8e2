"""Gives a procedure's steps their head: name, goal, wordings, result and pitfalls."""

from __future__ import annotations

from collections.abc import Sequence

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.induction import thresholds
from trodden.induction.conversations import requests, sources
from trodden.induction.conversations.arguments import Explainer
from trodden.induction.conversations.checks import Checks
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.naming import action, listed, sentence, slug, spoken, thing
from trodden.induction.pitfalls import MOST_PITFALLS
from trodden.text.words import sentences


def goal_of(corpus: Corpus, tool: str) -> str:
    """The first sentence of the tool's own description, else its name in words."""
    described = "".join(sentences(corpus.schema(tool).description)[:1]).rstrip(".")
    return described if 0 < len(described) <= thresholds.LONGEST_SENTENCE else sentence(action(tool))


def described(explainer: Explainer, tool: str, steps: Sequence[w.WorkflowStep], checks: Checks) -> w.Workflow:
    corpus = explainer.corpus
    is_task = corpus.writes(tool) and tool not in corpus.handovers
    parameters = tuple(slot.parameter for slot in explainer.slots)
    # A part answers no request. It needs wordings only to show where a value with no form of its own stands.
    has_names = any(each.type == "text" and not (each.pattern or each.choices) for each in parameters)
    is_worded = is_task or (has_names and not corpus.writes(tool))
    errors = [error for step in steps if isinstance(step, w.UseTool) and step.signs for error in step.signs.failures]
    return w.Workflow(
        name=slug(action(tool)),
        app=corpus.app,
        goal=goal_of(corpus, tool),
        wordings=requests.wordings(explainer, whole=is_task) if is_worded else (),
        keywords=requests.keywords(corpus, [each.last for each in explainer.instances]),
        parameters=parameters,
        applies=checks.applies,
        does_not_apply=checks.does_not_apply,
        steps=tuple(steps),
        returns=None if tool in corpus.handovers else q.Variable(name=explainer.results[tool]),
        pitfalls=(*checks.pitfalls, *(f'It can fail with "{error}".' for error in errors[:MOST_PITFALLS])),
    )


def as_pair(workflow: w.Workflow, explainer: Explainer) -> w.Workflow:
    head, tool = explainer.results
    goal = f"{goal_of(explainer.corpus, head)}, then {action(tool, definite=True)}"
    return workflow.but(name=slug(f"{action(head)} and {thing(tool)}"), goal=goal, wordings=())


def as_question(workflow: w.Workflow, explainer: Explainer, fields: Sequence[str]) -> w.Workflow | None:
    """A read that was all that the user wanted gives what the answers gave; None if that cannot be explained."""
    answer = sources.answer(
        explainer.corpus,
        ((each.last, explainer.arguments(each), explainer.variables(each)) for each in explainer.instances),
    )
    if answer is None:
        return None
    subject, wanted = thing(explainer.instances[0].last.tool), listed([spoken(field) for field in fields])
    return workflow.but(
        name=slug(f"tell {subject} {wanted}"),
        goal=f"Look up the {subject} and tell the user its {wanted}",
        wordings=requests.wordings(explainer, whole=True),
        returns=answer,
    )
