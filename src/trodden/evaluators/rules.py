"""Rules written in the settings."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from trodden.core.fields import field_at, paths
from trodden.core.settings.evaluators import Observed, RulesSettings
from trodden.core.trajectory import Trajectory
from trodden.core.verdict import Status
from trodden.evaluators.base import Evaluator
from trodden.text.values import DATE, read_date
from trodden.text.words import folded, spelled, whole_words

Finding = tuple[bool, str]  # whether a rule holds, and the fact that decides it


class Rules(Evaluator):
    def __init__(self, own: RulesSettings) -> None:
        super().__init__(own.kind, own)
        self._rules = own
        self.reads_pages = own.last_page is not None

    def judge(self, recording: Trajectory) -> tuple[Status, str]:
        findings = [*self._on_steps(recording), *self._on_outcome(recording)]
        if broken := [fact for holds, fact in findings if not holds]:
            return "fail", "; ".join(broken)
        return "pass" if self._rules.can_pass else "unknown", "; ".join(fact for _, fact in findings)

    def _on_steps(self, recording: Trajectory) -> Iterator[Finding]:
        rules, steps = self._rules, recording.steps
        for tool in rules.called:
            done = any(fnmatchcase(step.name, tool) and step.answered and step.error is None for step in steps)
            yield done, f"{tool} was called" if done else f"no call of {tool} succeeded"
        for tool in rules.not_called:
            name = next((step.name for step in steps if step.name and fnmatchcase(step.name, tool)), None)
            yield not name, f"{name} was called" if name else f"{tool} was not called"
        if rules.max_errors is not None:
            errors = sum(step.error is not None for step in steps)
            yield errors <= rules.max_errors, f"{errors} of the steps failed, and {rules.max_errors} may"
        if rules.max_steps is not None:
            yield len(steps) <= rules.max_steps, f"it took {len(steps)} of at most {rules.max_steps} steps"

    def _on_outcome(self, recording: Trajectory) -> Iterator[Finding]:
        rules = self._rules
        for rule in rules.observed:
            yield _observed(rule, recording)
        if rules.answer is not None:
            yield _found("the answer", rules.answer, recording.answer)
        if rules.last_page is not None:
            yield _found(
                "the last page", rules.last_page, recording.last_page.full_text if recording.last_page else None
            )
        for name, wanted in (field for field in paths(rules.fields) if not isinstance(field[1], dict)):
            holds = (value := field_at(recording.fields, name)) is not None and _has({name: value}, {name: wanted})
            yield holds, f"{name} is {'' if holds else 'not '}{spelled(wanted)}"


def _found(where: str, pattern: str, text: str | None) -> Finding:
    holds = text is not None and re.search(pattern, text) is not None
    return holds, f"{where} {'matches' if holds else 'does not match'} {pattern}"


def _observed(rule: Observed, recording: Trajectory) -> Finding:
    results = [step.result for step in recording.steps if fnmatchcase(step.name, rule.tool) and step.error is None]
    records = [record for record in _records(results) if _has(record, rule.where)]
    what = " and ".join(f"{name} {spelled(value)}" for name, value in rule.where.items())
    record = f"record with {what}" if what else "record"
    if not records:
        return False, f"no {record} was observed"
    if rule.cited is None:
        return True, f"a {record} was observed"
    cited = any(
        _gives(recording.answer or "", each[rule.cited]) for each in records if each.get(rule.cited) is not None
    )
    return cited, f"the answer gives the {rule.cited} of {'a' if cited else 'no'} {record}"


def _records(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _records(item)


def _has(record: dict[str, Any], members: dict[str, Any]) -> bool:
    return all(name in record and folded(spelled(record[name])) == folded(spelled(v)) for name, v in members.items())


def _gives(answer: str, value: Any) -> bool:
    text = spelled(value).strip()
    if day := read_date(re.sub(r"[T ]\d\d:\d\d.*", "", text)):
        return any(day in (read_date(found, True), read_date(found, False)) for found in re.findall(DATE, answer))
    return bool(text and whole_words(folded(text)).search(" ".join(answer.casefold().split())))
