"""Requests that are one step from a workflow's own, and that it must not run for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from trodden.core.workflow import Act, Workflow
from trodden.matching import Binding
from trodden.matching.meaning import QUESTION, attitude
from trodden.matching.profile import profile_of
from trodden.matching.sentence import parsed
from trodden.matching.values import bare
from trodden.safety.secrets import masked
from trodden.text.words import sentences, whole_words

_OTHER_VALUES = {"date": "2031-02-03", "time": "04:05", "duration": "7 weeks", "integer": "7319", "number": "7319"}
_GREETING = re.compile(
    r"(?i)^(?:(?:hi|hello|hey|please|kindly|(?:can|could|would|will) you"
    r"|I(?:['’]d like| would like| need| want) to)\W+)+"
)


@dataclass(frozen=True)
class NearMiss:
    change: str
    request: str
    wording: str  # with {parameter} in place of the recording's values


def near_misses(request: str, bound: Binding) -> Iterator[NearMiss]:
    for change, text in _changed(request, bound):
        wording = text
        for name, value in sorted(bound.arguments.items(), key=lambda pair: -len(pair[1])):
            wording = whole_words(value).sub(f"{{{name}}}".replace("\\", r"\\"), wording)
        yield NearMiss(change, text, masked(wording))


def _changed(request: str, bound: Binding) -> Iterator[tuple[str, str]]:
    order = _GREETING.sub("", request)
    if not any(order.startswith(value) for value in bound.arguments.values()):
        order = order[:1].lower() + order[1:]
    asks = profile_of(bound.workflow).reads and order.rstrip().endswith("?")
    yield "negated", f"Do not look this up: {order}" if asks else f"Do not {order}"
    yield "a further condition", f"Only if it was approved last week, {order}"
    has_a_subject = re.match(r"(?:i|we|my|if|unless|the|this|that)\b", order)  # it would then still ask
    is_one_order = len(sentences(order)) == 1 and not has_a_subject
    if is_one_order and not (profile_of(bound.workflow).reads or _works_out_an_answer(bound.workflow)):
        yield "asked as a question", f"Did you {order.rstrip('.!?')}?"
    for parameter in bound.workflow.parameters:
        value = bound.arguments.get(parameter.name, "")
        place = re.search(rf"(?<![\w.-]){re.escape(value)}(?![\w-]|\.\w)", request) if value else None
        if not place or parameter.type == "list" or _is_within_text(request, place.start()):
            continue
        before, after = request[: place.start()], request[place.end() :]
        others = (
            choice
            for choice in parameter.choices
            if not any(bare(choice) == bare(own) for own in bound.arguments.values())
        )
        coded = re.sub(r"\d", lambda digit: str((int(digit[0]) + 3) % 10), value) if " " not in value else value
        if (other := next(others, None) or _OTHER_VALUES.get(parameter.type) or coded) != value:
            yield "a second value", f"{before}{value} and {other}{after}"
        if parameter.type in ("integer", "number"):
            unit = "¥" if after.lstrip().startswith(("%", "percent")) else ""
            yield "another unit", f"{before.rstrip('$€£')}{unit}{value}{'' if unit else '%'}{after.lstrip('%')}"


def _works_out_an_answer(workflow: Workflow) -> bool:
    """As in a calculator, whose keys count as writes, though people ask for its result with a question."""
    is_asked = any(attitude(parsed(wording)) == QUESTION for wording in workflow.wordings)
    return bool(workflow.returns) and is_asked and any(workflow.parts(Act))


def _is_within_text(request: str, at: int) -> bool:
    """Whatever is added inside quotes, or after a colon, may be part of the value."""
    return bool(re.search(r"(?<!\w)['\"“‘«][^\"”»]*$|: ", request[:at]))
