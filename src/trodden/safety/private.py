"""Is this one subject's value? What is never becomes a constant, nor reaches a prompt, a skill or a learned table."""

import re
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from trodden.text.mentions import mentions
from trodden.text.results import leaves
from trodden.text.values import DATE, DAY
from trodden.text.words import COMMON_WORDS, PSEUDONYM, words

FEWEST_SUBJECTS = 3  # two may agree by chance
FEWEST_FOR_A_TERM = 2  # a word such as "closed" is unlikely to be anyone's
LARGEST_SMALL = 100  # above it only round numbers are settings, such as a limit of 500; the rest are ids and amounts

_PARTICULAR = re.compile(rf"{PSEUDONYM.pattern}|\w@\w|(?<!\w)@\w|\d{{3}}|{DATE}|\d\d?[-/.]\d\d?[-/.]\d")
_STREET = re.compile(r"\b\d+\w? (?:\w+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|drive|boulevard|way)\b", re.I)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
_TERM = re.compile(r"[a-z_ ]{1,30}")
_PERSON = re.compile(
    r"(?:user|login|customer|client|member|owner|assignee|author|employee|patient|recipient|sender|tenant)"
    r"(?: ?(?:ids?|name|number))?|(?:first|last|full) name|account (?:id|number)"
)
_NOBODY = frozenset("me self all any none default current".split())
_LOCALES = ("en_US", "en_GB", "en_IN", "es_MX", "de_DE", "fr_FR")
_ALSO_WORDS = frozenset(
    "mark max min bill grant amber angel april june august autumn summer crystal dawn diamond destiny faith grace "
    "guy hunter jack jade joy melody penny ray rose chase frank gene sierra".split()
)


def is_private(value: Any, subjects: int, published: str = "", key: str = "") -> bool:
    """`subjects` is how many distinct ones had the value, and `key` the argument or field that held it.

    `published` is the app's own text, such as its system message and its tools' schemas. It stands in for subjects, but
    clears no id, address, date or name: a system message often has the customer's, and today's.
    """
    if isinstance(value, dict | list):
        return any(is_private(part, subjects, published, name) for name, part in leaves(value, key))
    if value is None or isinstance(value, bool) or value == "":
        return False
    if looks_private(value, key):
        return True
    if value in (0, 1) or (isinstance(value, str) and published and mentions(published, value)):
        return False
    is_term = isinstance(value, str) and _TERM.fullmatch(value)
    is_code = (
        is_identifier(value) and not str(value).isalpha()
    )  # a word in capitals, such as PATCH, goes by its subjects
    return is_code or subjects < (FEWEST_FOR_A_TERM if is_term else FEWEST_SUBJECTS)


@lru_cache(maxsize=65536, typed=True)
def looks_private(value: str | float, key: str = "") -> bool:
    """Whether its form or its key gives it away, however many recordings share it."""
    text, named = str(value), words(key)
    holds_an_id = named[-1:] in (["id"], ["ids"], ["uuid"]) and not text.isalpha()
    holds_a_person = bool(_PERSON.fullmatch(" ".join(named)))
    if (holds_an_id or holds_a_person) and text.lower() not in _NOBODY:
        return True
    if not isinstance(value, str) or _NUMBER.fullmatch(text):
        size = abs(float(text))
        return round(size, 1) != size if size <= LARGEST_SMALL else size > 10_000 or size % 50 != 0
    return has_a_code(text) or bool(_STREET.search(text) or re.fullmatch(DAY, text)) or _is_a_name(text)


def has_a_code(text: str) -> bool:
    """A long number, a date, an email address or a pseudonym: what not even a control's label may have."""
    return bool(_PARTICULAR.search(text))


def is_identifier(value: Any) -> bool:
    """Whether a value looks like a code for one thing, rather than a word, an amount or a date."""
    if not isinstance(value, str) or len(value) < 3 or " " in value or re.match(r"\d{4}-\d\d-\d\d", value):
        return False
    return "@" in value or any(map(str.isdigit, value)) or (value.isupper() and len(value) > 4)


def _is_a_name(text: str) -> bool:
    """Nothing in their form tells mia_li from list_name, so this goes by the commonest names of several countries."""
    parts = words(text)
    if not 1 <= len(parts) <= 3:
        return False
    commonest, given, family = _names()
    if len(parts) == 1:
        return parts[0] in commonest
    return parts[0] in commonest or (parts[0] in given and parts[-1] in family and parts[-1] not in COMMON_WORDS)


@cache
def _names() -> tuple[set[str], set[str], set[str]]:
    people = [import_module(f"faker.providers.person.{locale}").Provider for locale in _LOCALES]
    given = [{name.casefold() for name in each.first_names} for each in people]
    family = {name.casefold() for each in people for name in each.last_names}
    return given[0] - _ALSO_WORDS, set().union(*given) - _ALSO_WORDS, family
