"""A request with variables in the place of its values."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from trodden.scanning.runs import Run
from trodden.text.values import DAY
from trodden.text.wording import LONGEST_INSTRUCTION, escaped, tokens
from trodden.text.words import spelled, words

_DAY = re.compile(rf"\b(?:{DAY})\b")


def given_in(runs: Iterable[Run]) -> dict[str, str]:
    """The values that the runs passed, in lower case, each with an argument that took it."""
    pairs = {(spelled(value).lower(), name) for run in runs for each in run.actions for name, value in each.arguments}
    return dict(sorted(pairs))


def wording(request: str, given: dict[str, str], is_hidden: Callable[[str], bool] = lambda _: False) -> str:
    """A value is what an action was given, what has the form of one, a name, and any word that `is_hidden`."""
    request = " ".join(request[:LONGEST_INSTRUCTION].split())
    spans = [*places(request.lower(), given), *((*found.span(), "day") for found in _DAY.finditer(request))]
    holes: list[tuple[int, int, str]] = []
    opens = True
    for token in tokens(request):
        name = next((name for start, end, name in spans if start < token.end and token.start < end), "")
        is_name = token.text[:1].isupper() and not (opens or token.text.isupper() or token.text.startswith("I'"))
        if token.kind == "word" and not name:
            name = "value" if token.is_value else "name" if is_name else "words" if is_hidden(token.text) else ""
        elif token.is_value and not name:
            name = {"quoted": "text", "date": "day"}.get(token.kind, token.kind)
        holes.append((token.start, token.end, name))
        opens = token.text in ".!?:"

    text, done, taken = "", 0, Counter[str]()
    for is_hole, run in groupby(holes, lambda hole: bool(hole[2])):
        if is_hole:
            (start, end, name), *more = run
            taken[name := "_".join(words(name.rpartition(".")[2])) or "value"] += 1
            name += f"_{taken[name]}" * (taken[name] > 1)  # a name that came twice would stand for one value
            text, done = f"{text}{escaped(request[done:start])}{{{name}}}", more[-1][1] if more else end
    return text + escaped(request[done:])


def places(text: str, values: dict[str, str]) -> Iterator[tuple[int, int, str]]:
    """Where a lower-case text has each of the values as whole words."""
    for value, name in values.items():
        at = text.find(value) if value.strip() else -1
        while at >= 0:
            end = at + len(value)
            if not (_joins(text[at - 1 : at]) or _joins(text[end : end + 1])):
                yield at, end, name
            at = text.find(value, end)


def _joins(letter: str) -> bool:
    return letter.isalnum() and letter < "\u0e00"  # later scripts may have no spaces between their words
