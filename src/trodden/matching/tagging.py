"""Finds a workflow's arguments in a request of new wording, by the words around them and by the page."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, permutations

from trodden.core.evaluate import Unresolved
from trodden.core.workflow import Parameter, Workflow
from trodden.matching.intent import is_plain
from trodden.matching.values import converted
from trodden.text.wording import CODE, NAME, WORD, Token, pieces, tokens
from trodden.text.words import folded

MOST_VALUES = 6
MARGIN = 1.0  # by which the best reading must lead
ALWAYS = 5  # wordings
_SKIPPED = ("the", "a", "an", ",", ":")
_LOOSE = ("", NAME, WORD)
_WEIGHTS = {"before": 1.0, "after": 1.0, "quoted": 2.0}

Listed = Mapping[str, set[str]]  # by parameter, the values that the page shows


@dataclass(frozen=True)
class _Value:
    text: str
    start: int
    end: int
    cues: frozenset[tuple[str, str]]


def tag(instruction: str, workflow: Workflow, listed: Listed) -> tuple[dict[str, str], str] | None:
    """The arguments and the rest of the request, if exactly one reading accounts for every value in it."""
    values = _values(instruction, workflow, listed)
    needed = {parameter.name for parameter in workflow.parameters if parameter.required}
    if not len(needed) <= len(values) <= min(len(workflow.parameters), MOST_VALUES):
        return None
    cues = _learned_cues(workflow.wordings)
    scores = {(p.name, v): _score(v, p, cues, listed) for p in workflow.parameters for v in values}
    readings = sorted(
        (-sum(scores[pair] for pair in zip(names, values, strict=True)), names)
        for names in permutations([parameter.name for parameter in workflow.parameters][:8], len(values))
        if needed <= set(names)
    )
    if not readings or math.isinf(readings[0][0]) or (readings[1:] and readings[1][0] - readings[0][0] < MARGIN):
        return None
    rest = instruction
    for value in reversed(values):
        rest = f"{rest[: value.start]} {rest[value.end :]}"
    return {name: value.text for name, value in zip(readings[0][1], values, strict=True)}, rest


def _values(instruction: str, workflow: Workflow, listed: Listed) -> list[_Value]:
    found = tokens(instruction)
    known = {folded(value) for p in workflow.parameters for value in (*p.choices, *listed.get(p.name, ()))}
    framed = _framed(found, workflow)
    runs: list[list[int]] = []
    for at, token in enumerate(found):
        opens_sentence = at == 0 or found[at - 1].text in ".!?"
        named = at in framed or (token.text[:1].isupper() and not is_plain(token.text, workflow))
        if not (token.is_value or named or (folded(token.text) in known and not is_plain(token.text, workflow))):
            continue
        previous = found[at - 1]
        alike = token.kind == previous.kind == "word" and token.is_value == previous.is_value
        apart = folded(previous.text) in known or folded(token.text) in known
        if runs and runs[-1][-1] == at - 1 and alike and not apart and not opens_sentence:
            runs[-1].append(at)
        else:
            runs.append([at])
    values = []
    for run in runs:
        first, last = found[run[0]], found[run[-1]]
        text = first.text if first is last else instruction[first.start : last.end]
        cues = _cues(found[: run[0]], found[run[-1] + 1 :], first.kind == "quoted")
        values.append(_Value(text, first.start, last.end, cues))
    return values


def _framed(found: list[Token], workflow: Workflow) -> set[int]:
    """Ordinary words are a value where they stand between the very words that one did: "in the … department"."""
    cues, framed = _learned_cues(workflow.wordings), set[int]()
    for strange, run in groupby(
        range(len(found)), lambda at: found[at].kind == "word" and not is_plain(found[at].text, workflow)
    ):
        if strange and len(places := list(run)) <= 3:
            around = [cue for cue in _cues(found[: places[0]], found[places[-1] + 1 :], False) if cue[1]]
            if len(around) == 2 and cues.get(around[0], Counter()) & cues.get(around[1], Counter()):
                framed.update(places)
    return framed


def _cues(before: list[Token], after: list[Token], quoted: bool) -> frozenset[tuple[str, str]]:
    earlier = [token.text.casefold() for token in before if token.text.casefold() not in _SKIPPED]
    later = [token.text.casefold().replace("’", "'") for token in after if token.text not in ".!?"]
    return frozenset({("before", "".join(earlier[-1:])), ("after", "".join(later[:1])), ("quoted", "yes" * quoted)})


@lru_cache(maxsize=4096)
def _learned_cues(wordings: tuple[str, ...]) -> dict[tuple[str, str], Counter[str]]:
    """How often each cue went with each parameter."""
    counts: dict[tuple[str, str], Counter[str]] = {}
    for wording in wordings:
        parts = [*pieces(wording), ("", None)]
        for (before, name), (after, _) in zip(parts, parts[1:], strict=False):
            quoted = before.endswith(('"', "“", "«"))
            for cue in _cues(tokens(before[:-1] if quoted else before), tokens(after[quoted:]), quoted) if name else ():
                counts.setdefault(cue, Counter())[name or ""] += 1
    return counts


def _score(value: _Value, parameter: Parameter, cues: dict[tuple[str, str], Counter[str]], listed: Listed) -> float:
    quoted = ("quoted", "yes") in value.cues
    try:
        converted(parameter, value.text)
    except Unresolved:
        return -math.inf
    in_quotes, bare = (cues.get(("quoted", mark), Counter())[parameter.name] for mark in ("yes", ""))
    if not quoted and in_quotes >= ALWAYS + 10 * bare:
        return -math.inf  # people put this value in quotes, so a bare word is something else
    shown = folded(value.text) in map(folded, listed.get(parameter.name, ()))
    framed = all(cues.get(cue, Counter())[parameter.name] for cue in value.cues) and parameter.pattern == WORD
    if not (quoted or shown or framed or re.fullmatch(parameter.pattern or ".*", value.text)):
        return -math.inf
    score = 3.0 if shown else -3.0 if listed.get(parameter.name) else 0.0
    coded = bool(re.fullmatch(CODE, value.text))
    score += (parameter.pattern == CODE) * 1.5 - (parameter.pattern == NAME and coded) * 1.5
    evident = (
        shown
        or quoted
        or parameter.type != "text"
        or (coded and parameter.pattern not in _LOOSE)
        or bool(parameter.choices)
    )
    for cue in value.cues:
        seen = cues.get(cue, Counter())
        own = seen[parameter.name]
        if cue[1] or cue[0] != "after":
            score += _WEIGHTS[cue[0]] * math.log((own + 0.3) / (seen.total() - own + 0.3)) / 2
        evident |= bool(own and cue[1])
    return score if evident else -math.inf
