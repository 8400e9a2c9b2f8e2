"""Which write a conversation is about, and with which values."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from trodden.core.evaluate import Scope, Unresolved, plain
from trodden.core.query import Variable
from trodden.safety.consent import refuses
from trodden.serving.conversation import values
from trodden.serving.conversation.history import History, PastCall
from trodden.serving.conversation.plan import Plan
from trodden.serving.conversation.rehearsal import Rehearsal, rehearse
from trodden.text.results import leaves
from trodden.text.verbs import topic
from trodden.text.words import sentences, stems, words

_FEW = 3  # a turn that names more options than this, and most of them, lists them and does not choose
_CODE = re.compile(r"(?<![\w$€£.,])\w*\d{4}\w*")


def agreed(history: History, plans: Sequence[Plan]) -> Rehearsal | None:
    """The write that the user has just said yes to, and that has not been made. `plans` are in order of fit."""
    if not history.latest.is_consent or history.has_just_failed:
        return None
    for text in history.latest.agreed:
        places = {plan: place for plan in plans if (place := named_at(text, plan, history)) is not None}
        if places:
            named = sorted(places, key=lambda plan: (not plan.hands_over, places[plan]))
            return unfinished(history, [next(same) for _, same in groupby(named, places.get)])  # one verb, one write
    # A yes that names no write is to trying again the one that has just failed.
    last = next((call for call in reversed(history.calls[-2:]) if call.failed or _is_write(call, plans)), None)
    return unfinished(history, [plan for plan in plans if last and last.failed and plan.calls[-1].tool == last.tool])


def _is_write(call: PastCall, plans: Sequence[Plan]) -> bool:
    return any(plan.calls[-1].tool == call.tool for plan in plans)


def unfinished(history: History, plans: Sequence[Plan]) -> Rehearsal | None:
    attempts = (rehearsal for plan in plans for rehearsal in _attempts(history, plan))
    return next((each for each in attempts if each.outcome.ending not in ("completed", "handed_over")), None)


def _verb(plan: Plan) -> str:
    return "".join(words(plan.calls[-1].tool)[:1])


def named_at(text: str, plan: Plan, history: History) -> int | None:
    """Where a text first names this very write, by its verb. Keywords are not enough for that."""
    rest = stems(plan.calls[-1].tool) - stems(_verb(plan))
    is_about_it = not rest or rest & stems(" ".join(history.recent))
    verbs = topic(_verb(plan)) | plan.verbs if is_about_it else stems(_verb(plan))
    return next((place for place, word in enumerate(words(text)) if stems(word) & verbs), None)


def _attempts(history: History, plan: Plan) -> Iterator[Rehearsal]:
    """The write for each thing that the latest talk is about."""

    def answer(name: str, rehearsal: Rehearsal) -> Any:
        return _stated(name, rehearsal)

    known = {name: _stated(name, Rehearsal(history, plan, {})) for name in plan.opening} | plan.resumed(history)
    subject = plan.subject
    for given in [{subject: value} for value in _subjects(subject, history, plan)] if subject else [{}]:
        if not plan.loop and _has_just_been_made(history, plan, (known | given).get(subject or "")):
            continue
        rehearsal = rehearse(history, plan, known | given, answer)
        usual = {name: _usual(name, plan, rehearsal) for name in plan.defaults if rehearsal.followed}
        wanted = {name: _stated(name, rehearsal, usual[name]) for name in usual}
        if any(wanted[name] not in (None, usual[name]) for name in usual):
            rehearsal = rehearse(history, plan, known | given | wanted, answer)
        elif usual and set(plan.calls[-1].arguments) <= {subject, *usual}:
            rehearsal.pending = None  # it would change nothing, so something was missed
        if rehearsal.pending and rehearsal.pending.writes and _has_stray_value(history, rehearsal.pending.arguments):
            rehearsal.pending = None
        yield rehearsal


def _has_just_been_made(history: History, plan: Plan, subject: Any) -> bool:
    """One yes is good for one write on a thing, even if the agent made it with other values than those read here."""
    made = [call for call in history.since if call.tool == plan.calls[-1].tool and not call.failed]
    return any(subject is None or subject in call.arguments.values() for call in made)


def _subjects(name: str, history: History, plan: Plan) -> list[Any]:
    """Those that the latest turn to name any speaks of together with the write, else all that it names."""
    for text in history.recent:
        allowed = [each for each in sentences(text) if not refuses(each)]
        for chosen in ([each for each in allowed if topic(_verb(plan)) & stems(each)], allowed):
            if found := values.named(name, "\n".join(chosen), history, plan):
                return found
    # Else it is the one that the agent last looked up, unless that was one of several.
    readers = {call.tool for call in plan.calls[:-1] if Variable(name=name) in call.arguments.values()}
    looked_up = [place for place, call in enumerate(history.calls) if call.tool in readers and call.worked]
    turn = max((each.position for each in history.exchanges if looked_up and each.position <= looked_up[-1]), default=0)
    return [plan.resumed(history).get(name) if sum(place >= turn for place in looked_up) == 1 else None]


def _usual(name: str, plan: Plan, rehearsal: Rehearsal) -> Any:
    try:
        return Scope(rehearsal.arguments | plan.results(rehearsal.followed)).value(plan.defaults[name])
    except Unresolved:
        return None


def _stated(name: str, rehearsal: Rehearsal, usual: Any = None) -> Any:
    """The value that the latest turn to speak of it leaves no doubt about; a new one rather than the usual one."""
    history, plan = rehearsal.history, rehearsal.plan
    if name not in plan.parameters:
        return None
    parameter, results, fields = plan.parameters[name], plan.results(rehearsal.followed), plan.fields(name)
    options = values.options(parameter, results, history)
    # In "from this to that", the choice that the record already holds is the old one.
    held = [value for key, value in leaves(plain(list(results.values()))) if key == name] if parameter.choices else []
    for text in history.recent:
        if fields:
            chosen = (options[code] for code in values.named(name, text, history, plan) if code in options)
            records = ({key: record.get(key) for key in fields} for record in chosen)
            if new := [each for each in records if each not in (usual or ()) and None not in each.values()]:
                return values.edited(usual or [], new, text)
        elif found := values.described(options, text) if options else values.named(name, text, history, plan):
            if parameter.type == "list":
                taken = [value for other in rehearsal.arguments.values() if isinstance(other, list) for value in other]
                is_a_listing = len(found) > max(_FEW, len(options) / 2) or text not in history.recent[:2]
                return None if is_a_listing else [value for value in found if value not in taken] or None
            others = [value for value in found if value not in (usual, *held)] or found
            return others[0] if len(others) == 1 else None
    return next(iter(options)) if len(options) == 1 and parameter.shown_at and parameter.type != "list" else None


def _has_stray_value(history: History, arguments: Mapping[str, Any]) -> bool:
    """Whether the user's reply has a code that neither the call nor any result accounts for."""
    codes = _CODE.findall(history.latest.reply)
    known = " ".join(map(str, (arguments, *(call.result for call in history.calls)))) if codes else ""
    return any(code not in known for code in codes)
