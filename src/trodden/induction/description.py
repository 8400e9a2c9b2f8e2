"""The words on a workflow: its name, when it applies, and why each step is there."""

import math
from collections.abc import Sequence
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.phrases import phrase
from trodden.induction import thresholds
from trodden.induction.demonstration import Demonstration
from trodden.induction.pages.addresses import common_start, home_of
from trodden.induction.synthesis.terms import variables_in
from trodden.text.wording import literal_text
from trodden.text.words import COMMON_WORDS, folded, spelled, words


def described(workflow: w.Workflow, demonstrations: Sequence[Demonstration]) -> w.Workflow:
    goal = max(workflow.wordings[:8], key=lambda wording: typicality(wording, workflow.wordings))
    used = set().union(*map(variables_in, (*workflow.steps, *workflow.done_when, *filter(None, [workflow.returns]))))
    parameters = tuple(p if p.name in used else _unused(p, demonstrations) for p in workflow.parameters)
    parameters = tuple(p.but(required=False) if only_narrows(p.name, workflow) else p for p in parameters)
    return workflow.but(
        name=name_by_wording(workflow),
        goal=goal,
        keywords=_keywords(workflow),
        parameters=parameters,
        start=_start(workflow, demonstrations),
        steps=explained(workflow),
        does_not_apply=tuple(dict.fromkeys(limits_of(workflow))),
    )


def name_by_wording(workflow: w.Workflow) -> str:
    """From the typical wording among those without optional clauses; one that names the result is best."""
    fewest = min(wording.count("{") for wording in workflow.wordings)
    plain = [wording for wording in workflow.wordings if wording.count("{") == fewest][:8]
    given = set(words(phrase(workflow.returns).partition(" in ")[0])) - COMMON_WORDS if workflow.returns else set()
    said = words(literal_text(max(plain, key=lambda each: (bool(given & set(words(each))), typicality(each, plain)))))
    telling = [word for word in said if word not in COMMON_WORDS and word != "click"] or said or ["task"]
    telling = ["count", *telling[1:]] if telling[0] == "many" else telling
    asks = workflow.returns and said[:1] != telling[:1]  # an order begins with its own verb
    telling = ["find", *telling] if asks and len(telling) < 3 and "find" not in telling else telling
    return "-".join(list(dict.fromkeys(telling))[: thresholds.LONGEST_NAME]) or "task"


def _keywords(workflow: w.Workflow) -> tuple[str, ...]:
    """The app's own names for what the last step does: a request may well use them."""
    last = workflow.steps[-1]
    named = [m.value for m in last.parts(q.Match) if m.fact in ("called", "id") and isinstance(last, w.Act)]
    return tuple(word for value in named if isinstance(value, q.Constant) for word in words(spelled(value.value)))


def typicality(wording: str, wordings: Sequence[str]) -> tuple[int, bool, float]:
    """The goal names every parameter, is an order and not a question, and shares its words with the other wordings."""
    own = set(words(literal_text(wording)))
    shared = sum(len(own & set(words(other))) for other in wordings[:40]) / math.sqrt(len(own) or 1)
    return wording.count("{"), "?" not in wording and not wording.startswith("I "), shared


def _unused(parameter: w.Parameter, demonstrations: Sequence[Demonstration]) -> w.Parameter:
    """No step uses it. With few values seen it may have decided the steps, so no other value is accepted."""
    values = {folded(spelled(each.arguments.get(parameter.name))) for each in demonstrations}
    if len(values) >= thresholds.WITNESSES and len(values) * 2 > len(demonstrations):
        return parameter.but(required=False)
    return (
        parameter.but(choices=tuple(sorted(values))) if parameter.type != "list" and not parameter.secret else parameter
    )


def only_narrows(name: str, workflow: w.Workflow) -> bool:
    """It tells apart records that a tool has found by another value. Without it, two matches make the run ask."""

    def names(part: q.Data) -> list[str]:
        return [variable.name for variable in part.parts(q.Variable)]

    searched = {tool.into: names(q.Record(fields=tool.arguments)) for tool in workflow.parts(w.UseTool)}
    queries = [query for query in workflow.parts(q.Query) if query.pick == "one" and searched.get(query.source)]
    narrowing = sum(names(anchor).count(name) for query in queries for anchor in query.beside)
    return 0 < narrowing == names(workflow).count(name)


def _start(workflow: w.Workflow, demonstrations: Sequence[Demonstration]) -> str | None:
    """The address that all recordings began at; or the site, where the workflow goes to a page of it by itself."""
    if workflow.opens_a_page:
        return home_of(demonstrations[0].recording) or None
    pages = [each.moves[0].page for each in demonstrations]
    return common_start(["".join(page.fact("url", 0)) for page in pages if page])


def explained(workflow: w.Workflow) -> tuple[w.WorkflowStep, ...]:
    """Says what each read is for, and makes it expect that."""
    steps = list(workflow.steps)
    for place, step in enumerate(steps):
        later: list[Any] = [*steps[place + 1 :], *filter(None, [workflow.returns])]
        if not isinstance(step, w.UseTool) or step.writes:
            continue
        if any(tool.into == step.into for part in later for tool in part.parts(w.UseTool)):
            continue  # the first of several pages
        users = [(part, read) for part in later for read in part.parts(q.Read) if read.query.source == step.into]
        if not users:
            if any(tool.writes for part in later for tool in part.parts(w.UseTool)):
                steps[place] = step.but(why="The recordings always look at this before they change anything.")
            continue
        user, read = users[0]
        purpose = (
            "the answer"
            if user is workflow.returns
            else f"what {user.tool} needs"
            if isinstance(user, w.UseTool)
            else ""
        )
        others = {query.source for query in read.parts(q.Query)} - {step.into, q.PAGE}
        certain = purpose and read.query.pick != "all" and read.take == "value" and not others
        steps[place] = step.but(
            why=f"It gives {purpose}." if purpose else "", expect=q.Exists(query=read.query) if certain else None
        )
    return tuple(steps)


def limits_of(workflow: w.Workflow) -> list[str]:
    optional = [parameter.name for parameter in workflow.parameters if not parameter.required]
    limits = []
    for query in workflow.parts(q.Query):
        names = [variable.name for variable in query.parts(q.Variable)]
        if query.pick == "one" and query.beside and (keys := [name for name in names if name not in optional]):
            remedy = "".join(f" and no {name} is given" for name in names if name in optional)
            limits.append(f"Several records match {{{keys[0]}}}{remedy}: ask which one is meant.")
    for lookup in workflow.parts(q.Lookup):
        limits.append(f"{phrase(lookup.of).capitalize()} is none of: {', '.join(lookup.pairs)}.")
    return limits
