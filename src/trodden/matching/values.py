"""Whether a piece of a request can be a parameter's value."""

import re
from collections.abc import Container
from functools import lru_cache
from itertools import pairwise
from typing import Any

from trodden.core.evaluate import Unresolved
from trodden.core.transforms import split_list
from trodden.core.workflow import Parameter
from trodden.matching import english
from trodden.text.values import DAY, DURATION, FORMS, TIME, read_number
from trodden.text.wording import CODE, NAME, UNSIGNED, WORD
from trodden.text.words import folded, spelled

CLOSERS = {'"': '"”', "“": '”"', "«": "»", "„": "“”", "'": "'’", "‘": "’'"}

OPENS = re.compile(r"(?:(?<!\w)|(?<=\\n))['‘\"“«„](?=\S)(?![,.;:!?)](?:\s|$))")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")
_WHEN = re.compile(rf"(?<![\w./-])(?:{DAY}|{TIME}|{DURATION})(?![\w./-])")
_PARTICLE = re.compile(r"(?<=\S) (?:van|von|de|del|der|den|da|di|du|la|le|bin|ibn|al|of)(?= \S)")  # within a name
_BREAK = re.compile(r"[!?;]\s|(?<!\(\d)(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\bMrs)\.\s|\n|\s[-–—]+\s(?![A-Z])")
_DIALLED = re.compile(r"[+(]\d[\d ()./-]{5,}\d")  # a phone's number, which blanks do not part
_OTHER_DEMAND = english.NEGATIONS | english.CONDITIONS | english.SEQUELS | english.COURTESIES | english.PRONOUNS


def converted(parameter: Parameter, value: Any) -> Any:
    """The value in the parameter's own type. Days, times, durations and comparisons stay as they were said."""
    if value is None or value == "":
        if parameter.required:
            raise Unresolved(f"No {parameter.name} was given. Give it and run again.")
        return None
    if parameter.type == "list":
        return list(value) if isinstance(value, list | tuple) else split_list(spelled(value))
    text = value.isoformat() if hasattr(value, "isoformat") else spelled(value)
    if parameter.choices and text not in parameter.choices:
        text = next((choice for choice in parameter.choices if bare(choice) == bare(text)), "")
        if not text:
            raise Unresolved(f"The {parameter.name} must be one of: {', '.join(parameter.choices)}.")
    if parameter.type in ("integer", "number"):
        if re.fullmatch(r"-?[0-9]{1,100}", text):
            return int(text)  # a float would round a long id
        number = read_number(text) if re.fullmatch(r"[-−+]?[\d.,]{1,19}(st|nd|rd|th)?|[^\W\d]+", text) else None
        if number is not None and (number == int(number) or parameter.type == "number"):
            return int(number) if number == int(number) else number
    elif parameter.type == "text":
        return value if isinstance(value, dict | list | bool) else text
    elif re.fullmatch(FORMS[parameter.type], text.strip()):
        return text
    article = "an" if parameter.type == "integer" else "a"
    raise Unresolved(f"The {parameter.name} must be {article} {parameter.type}.")


@lru_cache(maxsize=65536)
def bare(choice: str) -> str:
    """Without case, and without what parts its words: "Front-end" is "front end"."""
    return re.sub(r"(?<=\w)[-_\s]+(?=[^\W\d])", "", folded(choice))


def has_type(parameter: Parameter, text: str) -> bool:
    if parameter.pattern == UNSIGNED and not re.fullmatch(UNSIGNED, text):
        return False
    return _has_type(parameter.type, parameter.choices, text)


@lru_cache(maxsize=65536)
def _has_type(kind: Any, choices: tuple[str, ...], text: str) -> bool:
    try:
        return converted(Parameter(name="value", type=kind, choices=choices), text) is not None
    except Unresolved:
        return False


def is_free(parameter: Parameter) -> bool:
    """Whether its type leaves open where a value ends."""
    return parameter.type == "list" or (parameter.type == "text" and not parameter.choices)


def inside_quotes(text: str) -> str | None:
    """The text within its quotes, if it is one quotation: 'Re: 'Plan' isn't due' is, and 'a' or 'b' is not."""
    if len(text) < 2 or text[-1] not in CLOSERS.get(text[0], ""):
        return None
    return text[1:-1] if is_balanced(text[1:-1], text[0]) else None


def is_balanced(text: str, opener: str) -> bool:
    """Whether the quotation that `opener` began is still open after this text, and no inner one is."""
    depth, possessive = 0, False
    for mark in re.finditer(f"[{opener}{CLOSERS[opener]}]", text):
        at = mark.start()
        if OPENS.match(text, at):
            if possessive:
                return False
            depth += 1
        elif _APOSTROPHE.match(text, at):
            continue
        elif depth:
            depth -= 1
        elif mark[0] in "'’" and text[at - 1 : at] == "s":
            possessive = True  # as in "the users' list", unless a later quote shows that it closed the value
        else:
            return False
    return depth == 0


def can_be(parameter: Parameter, text: str, shown: Container[str] = (), enclosed: bool = False) -> bool:
    """Whether this text, without quotes around it, is one value. `enclosed`: words of the wording follow it."""
    if not has_type(parameter, text):
        return False
    if not is_free(parameter) or text in shown:
        return True
    if parameter.type == "text":
        return _has_form(parameter, text) and _is_one_value(text, enclosed)
    if '"' in text:
        return split_list(text) == re.findall(r'"([^"]*)"', text)
    items = split_list(text)
    return all(item in shown or (_has_form(parameter, item) and _is_one_value(item, False)) for item in items)


def _has_form(parameter: Parameter, text: str) -> bool:
    if parameter.pattern == NAME and re.fullmatch(WORD, text):
        return True  # people do not always capitalise
    if parameter.pattern == CODE and _DIALLED.fullmatch(text):
        return True
    if parameter.pattern == NAME:
        text = _PARTICLE.sub("", text)
    return bool(re.fullmatch(parameter.pattern or "(?s).+", text))


def _is_one_value(text: str, enclosed: bool) -> bool:
    """Whether it holds no further demand, condition, negation or value."""
    said = text.split()
    if text[-1] in ",;:?!" or (text[0] in ",;:" and len(text) > 1):
        return False
    if len(said) == 1:
        is_no_name = text.lower() in english.PRONOUNS | english.INDEFINITES and (text == "I" or not text.isupper())
        return not is_no_name and text not in _OTHER_DEMAND - {"no"}
    if not enclosed and said[-1].lower() in english.SIGN_OFFS:
        return False
    if _BREAK.search(text) or OPENS.search(text) or ((when := _WHEN.search(text)) and when[0] != text):
        return False
    plain = [word.strip(",()").replace("’", "'") for word in said]
    if any(word in _OTHER_DEMAND or word.endswith("n't") for word in plain):
        return False
    for word, following in pairwise(said):
        joins = word in ("and", "or", "&") or word.endswith(",")
        if (
            (word in ("and", "or") and not enclosed)
            or joins
            and (following in english.VERBS | english.DETERMINERS or re.fullmatch(CODE, following))
        ):
            return False
    titled = not said[0].islower() and said[-1].islower()  # "Notes on design", and not "Ann in Sales"
    return enclosed or titled or not english.PREPOSITIONS.intersection(plain)
