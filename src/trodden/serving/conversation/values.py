"""Finds a parameter's value in what has been said."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from trodden.core.evaluate import Scope, Unresolved
from trodden.core.tree import to_json
from trodden.core.workflow import Parameter
from trodden.serving.conversation.history import History
from trodden.serving.conversation.plan import Plan
from trodden.text.mentions import mentions, occurrences, spelling
from trodden.text.results import leaves, structured
from trodden.text.values import DATE, read_date
from trodden.text.wording import pieces
from trodden.text.words import spelled, stems

_AMOUNT = re.compile(r"[$€£]\s?(\d[\d,]*(?:\.\d+)?)|(\d[\d,]*(?:\.\d+)?)\s?[$€£₽]")
_NAME = r"[^\W\d_a-zа-яё][\w'-]*"
_AROUND_WORDS = re.compile(r"""[?!.,;:)"'”]+(?!\S)|(?<!\S)[("'“]+""")  # a loose pattern would take these in
_MOST_VALUES = 20
_GENERIC = stems("id ids number code new")


def named(name: str, text: str, history: History, plan: Plan) -> list[Any]:
    """The values for a parameter that a text gives outright, in its order."""
    parameter = plan.parameters[name]
    found: Iterator[Any]
    if parameter.choices:
        found = _chosen(parameter.choices, text)
    elif parameter.pattern:
        mark = "#" * parameter.pattern.startswith(r"\#")  # people leave it out
        bare = _AROUND_WORDS.sub(" ", text) if r"\S" in parameter.pattern else text
        matches = (mark + match[0] for match in occurrences(parameter.pattern[2 * len(mark) :], bare))
        found = (value for value in matches if not _is_something_else(value, parameter, history))
    elif parameter.type == "date":
        found = (day.isoformat() for match in re.finditer(DATE, text) if (day := read_date(match[0])))
    elif parameter.type in ("integer", "number"):
        found = (float((match[1] or match[2]).replace(",", "")) for match in _AMOUNT.finditer(text))
    else:
        found = _in_context(name, text, plan.workflow.wordings)
    return list(dict.fromkeys(found))[:_MOST_VALUES]


def _chosen(choices: Sequence[str], text: str) -> Iterator[str]:
    longest = sorted(choices, key=len, reverse=True)
    for match in occurrences("|".join(f"({spelling(choice)})" for choice in longest), text):
        yield longest[(match.lastindex or 1) - 1]


def _is_something_else(value: str, parameter: Parameter, history: History) -> bool:
    """Codes of two kinds can look alike. A result that showed this one under another name tells them apart."""
    own = stems(parameter.name) - _GENERIC
    kinds = [stems(key) - _GENERIC for key in history.keys.get(value, ())]
    return bool(own and kinds) and all(kind and not kind & own for kind in kinds)


def _in_context(name: str, text: str, wordings: Sequence[str]) -> Iterator[str]:
    """A name, by the words that lead up to it in the wordings, as in "name is {first_name} {last_name}"."""
    for wording in wordings:
        lead = ""
        for literal, slot in pieces(wording):
            words = re.findall(r"[\w']+", literal.replace("’", "'"))[-2:]
            lead = r"\b(?i:" + r"\W+".join(map(re.escape, words)) + r")\W+" if words else lead
            if slot == name and lead:
                yield from (match[1] for match in re.finditer(f"{lead}({_NAME})", text.replace("’", "'")))
            lead += rf"{_NAME}\W+" if lead else ""


def options(parameter: Parameter, results: dict[str, Any], history: History) -> dict[Any, dict[str, Any]]:
    """What the parameter can be chosen from, each with the record that describes it."""
    if parameter.shown_at:
        try:
            found = Scope(results).find(parameter.shown_at)
        except Unresolved:
            return {}
        rows = ((to_json(each.node), to_json(each.index.nodes[each.index.parents[each.at]])) for each in found)
        return {
            value: row if isinstance(row, dict) else {} for value, row in rows if not isinstance(value, dict | list)
        }
    seen: dict[Any, dict[str, Any]] = {}
    for call in history.calls if parameter.pattern else ():
        for record in _records(structured(call.result)) if call.worked else ():
            for value in record.values():
                is_code = isinstance(value, str) and re.fullmatch(parameter.pattern, value)
                if is_code and not _is_something_else(value, parameter, history):
                    seen[value] = call.arguments | seen.get(value, {}) | record
    return seen


def _records(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _records(part)


def described(candidates: dict[Any, dict[str, Any]], text: str) -> list[Any]:
    """The options that a text points to: by their value, else by the most of what sets them apart."""
    places = {value: match.start() for value in candidates for match in list(occurrences(spelling(value), text))[:1]}
    if places:
        return sorted(places, key=places.__getitem__)
    traits = {
        value: {spelled(part) for _, part in leaves(record) if isinstance(part, str) and len(part) > 2}
        for value, record in candidates.items()
    }
    common = set.intersection(*traits.values()) if len(traits) > 1 else set()
    said = {value: frozenset(trait for trait in own - common if mentions(text, trait)) for value, own in traits.items()}
    most = max(map(len, said.values()), default=0)
    best = [value for value in said if most and len(said[value]) == most]
    return best if len({said[value] for value in best}) == len(best) else []  # one description, one option


def edited(current: list[dict[str, Any]], new: list[dict[str, Any]], text: str) -> list[dict[str, Any]]:
    """New records replace those that share a field with them, or of those the ones named; if none does, them all."""
    alike = [old for old in current if any(old.get(key) == value for each in new for key, value in each.items())]
    displaced = [old for old in alike if mentions(text, next(iter(old.values())))] or alike
    if not displaced:
        return new
    place = current.index(displaced[0])
    return [*current[:place], *new, *(old for old in current[place:] if old not in displaced)]
