"""What all of an app's runs, failed ones too, show of its tools."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from trodden.core.guide import Claim
from trodden.induction.guides.claims import Evidence, quoted, short
from trodden.induction.guides.findings import LONGEST_SCHEMA, RESULT, Findings, Key, tally
from trodden.induction.guides.public import subjects
from trodden.induction.guides.testing import NEARLY_ALL
from trodden.safety.private import FEWEST_SUBJECTS
from trodden.scanning.procedures import OFTEN, USUAL
from trodden.text.words import stems

MOST_VALUES = 8  # an argument with more takes data, and not the app's own words
MOST_ERRORS = 3  # of one tool
MOST_LESSONS = 200
SHORTEST_LIMIT = 3  # rows

_TERM = re.compile(r"(?!(?:true|false|null)$)[^\W\d]\S*(?: \S+)?")
_lesson = partial(Claim, role="lesson")


def lessons(evidence: Evidence) -> list[Claim]:
    """The most useful kinds first, and of a kind the commonest."""
    callers: dict[str, list[Findings]] = {}
    for run in evidence.runs:
        for name in {action.name for action in run.run.actions if action.tool}:
            callers.setdefault(name, []).append(run)
    tools = [name for name in sorted(callers) if any(name in run.run.worked for run in callers[name])]
    tools = list(filter(evidence.public.action, tools))
    found = list(_first(evidence, tools))
    for kind in (_schema, _limit, _errors, _values, _forms):
        own = (claim.but(seen=tally(claim, callers[name])) for name in tools for claim in kind(evidence, name))
        found += sorted(own, key=lambda claim: -claim.seen.holds)
    return found[:MOST_LESSONS]


def _first(evidence: Evidence, tools: Sequence[str]) -> Iterator[Claim]:
    """Where runs that do different things begin alike."""
    for name in tools:
        for _, runs in evidence.details(("first", name, "")):
            if len(runs) > (1 - OFTEN) * len(evidence.runs) and len({run.run.worked[-1] for run in runs}) > 1:
                claim = _lesson(text=f"Runs begin with {name}", kind="first", action=name)
                yield claim.but(seen=tally(claim, evidence.runs))


def _schema(evidence: Evidence, action: str) -> Iterator[Claim]:
    results = evidence.details(("schema", action, ""))
    for text, runs in results[:1]:
        is_steady = len(runs) >= NEARLY_ALL * sum(len(own) for _, own in results)
        if is_steady and len(text) <= LONGEST_SCHEMA and evidence.public.quote(text, runs):
            yield _lesson(text=f"{action} gives `{text}`", kind="schema", action=action, detail=text)


def _limit(evidence: Evidence, action: str) -> Iterator[Claim]:
    """Results pile up at a limit, whereas long lists are otherwise rare."""
    lengths = {int(rows): runs for rows, runs in evidence.details(("rows", action, "")) if rows != "0"}
    most, counts = max(lengths, default=0), {rows: subjects(runs) for rows, runs in lengths.items()}
    piles_up = most >= SHORTEST_LIMIT and counts[most] >= max(OFTEN * sum(counts.values()), 2 * FEWEST_SUBJECTS)
    if piles_up and len(lengths) > 1 and counts[most] > 2 * counts.get(most - 1, 0):
        text = f"{action} gives at most {most} rows, so a list of {most} may be cut short"
        yield _lesson(text=text, kind="rows", action=action, detail=str(most))


def _errors(evidence: Evidence, action: str) -> Iterator[Claim]:
    for error, runs in evidence.details(("error", action, ""))[:MOST_ERRORS]:
        if evidence.public.quote(error, runs):
            mends = evidence.details(("mended", action, error))
            mended = len({run for _, own in mends for run in own})
            usual = [(detail, own) for detail, own in mends if len(own) >= USUAL * mended and subjects(own) > 1]
            told = [(detail, said) for detail, own in usual if (said := _mend(evidence, detail, own))]
            if told:
                detail, said = min(told, key=lambda each: list(_MENDS).index(each[0].partition("\t")[0]))
                text = f"After {quoted(error)}, {action} worked {said}"
                yield _lesson(text=text, kind="mended", action=action, argument=error, detail=detail)
            else:
                yield _lesson(text=f"{action} can answer {quoted(error)}", kind="error", action=action, detail=error)


_MENDS = {  # the most telling first
    "statement": "as `{}`",
    "taken": "with the {} from {}",
    "added": "once it was given {}",
    "changed": "with another {}",
    "after": "following {}",
    "again": "when it was tried again",
}


def _mend(evidence: Evidence, detail: str, runs: Sequence[Findings]) -> str:
    kind, *parts = detail.split("\t")
    if kind == "statement":
        parts = [evidence.statement(parts[0], runs)]
    elif not all(map(evidence.public.action, parts)):
        return ""
    return _MENDS[kind].format(*map(short, parts)) if all(parts) else ""


def _values(evidence: Evidence, action: str) -> Iterator[Claim]:
    for key in evidence.keys("values", action):
        argument, used = key[2], evidence.details(key)
        public = [(text, runs) for text, runs in used[:MOST_VALUES] if evidence.public.value(text, argument, runs)]
        terms = sorted(text for text, _ in public if _TERM.fullmatch(text))
        uses = Counter({text: len(runs) for text, runs in used})
        if len(terms) > 1 and sum(uses[text] for text in terms) >= (1 - (1 - NEARLY_ALL) / 2) * uses.total():
            text = f"{action} has worked with {argument} = {', '.join(map(quoted, terms[:-1]))} or {quoted(terms[-1])}"
            yield _lesson(text=text, kind="values", action=action, argument=argument, detail=json.dumps(terms))


def _forms(evidence: Evidence, action: str) -> Iterator[Claim]:
    for key in evidence.keys("form", action):
        (form, runs), *others = evidence.details(key)
        is_steady = len(runs) >= NEARLY_ALL * (len(runs) + sum(len(own) for _, own in others))
        if form and is_steady and subjects(runs) >= FEWEST_SUBJECTS and not _goes_unsaid(form, key, runs):
            text = f"{action} takes {key[2]} as {form}"
            yield _lesson(text=text, kind="form", action=action, argument=key[2], detail=form)


def _goes_unsaid(form: str, key: Key, runs: Sequence[Findings]) -> bool:
    """The argument's name says it, or it is a code that runs copy from a result."""
    _, action, argument = key
    copied = sum(any(each.startswith(RESULT) for each in run.details["source", action, argument]) for run in runs)
    return bool(stems(form) & stems(argument)) or (form.endswith("digits") and copied > USUAL * len(runs))
