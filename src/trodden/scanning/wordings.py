"""A request with variables in the place of its values."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby

from trodden.scanning.runs import Run
from trodden.text.mentions import places
from trodden.text.values import DAY
from trodden.text.wording import LONGEST_INSTRUCTION, Token, escaped, tokens
from trodden.text.words import COMMON_WORDS, spelled, words

_DAY = re.compile(rf"\b(?:{DAY})\b")


def given_in(runs: Iterable[Run]) -> dict[str, str]:
    """The values that the runs passed, and the names in an address: in lower case, each with its argument."""
    pairs = {(spelled(value).lower(), name) for run in runs for each in run.actions for name, value in each.arguments}
    addresses = ((text.partition("@")[0], name) for text, name in pairs if "@" in text and " " not in text)
    people = {(word, name) for text, name in addresses for word in words(text)}
    return dict(sorted(pairs | {pair for pair in people if pair[0] not in COMMON_WORDS}))


@lru_cache(maxsize=1024)  # a request is worded once to be grouped, and again for its guide
def _read(request: str) -> tuple[list[Token], list[tuple[int, int, str]]]:
    return tokens(request), [(*found.span(), "day") for found in _DAY.finditer(request)]


def wording(request: str, given: dict[str, str], is_hidden: Callable[[str], bool] = lambda _: False) -> str:
    """A value is what an action was given, what has the form of one, a name, and any word that `is_hidden`."""
    request = " ".join(request[:LONGEST_INSTRUCTION].split())
    parts, days = _read(request)
    spans = [*places(request.lower(), given), *days]
    holes: list[tuple[int, int, str]] = []
    opens = True
    for token in parts:
        name = next((name for start, end, name in spans if start < token.end and token.start < end), "")
        is_name = token.text[:1].isupper() and not (opens or re.fullmatch(r"I(?:['’]\w+)?", token.text))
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
