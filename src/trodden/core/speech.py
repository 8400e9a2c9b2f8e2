"""What can be told from a turn of a conversation without a model."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from trodden.core.trajectory import Turn
from trodden.text.words import words

_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\s*\n\s*")
_STEM_LENGTH = 6

_YES = re.compile(
    r"\b(?:yes|yeah|yep|sure|ok|okay|alright|confirm(?:ed)?|go ahead|proceed|please do|do it|sounds good|correct"
    r"|let's|да|подтверждаю|хорошо|oui|ja|sí|sim)\b",
    re.IGNORECASE,
)
_NO = re.compile(
    r"^\W*(?:no|nope|wait|stop|hold on|нет|non|nein|não)\b"
    r"|\b(?:not|never|cannot|\w+n't|before (?:I|we|you))\s+(?:\w+\s+){0,3}?"
    r"(?:sure|ok|okay|confirm|go ahead|proceed|do it|correct)\b"
    r"|\b(?:don't|do not) (?:do|want|cancel|change)\b|\bchanged my mind\b|\bnot yet\b",
    re.IGNORECASE,
)
_PROPOSAL = re.compile(
    r"\b(?:confirm|proceed|go ahead|would you like|shall I|should I|may I|do you want|is that|yes|okay|ok)\b"
    r"|подтвер",
    re.IGNORECASE,
)
_MORE = re.compile(
    r"\b(?:but|instead|however|unless|only if|before|also\W+(?:\w+\W+){0,2}?(?:want|like|need|could|can))\b",
    re.IGNORECASE,
)
_BARE = "shall step action detail correct right reply continue"
_SHORT_REPLY = 4  # words
_REFUSAL = re.compile(
    r"\b(?:cannot|can't|can not|unable to|not able to|not (?:eligible|allowed|possible|permitted)|won't be able"
    r"|нельзя|не могу|невозможно)\b",
    re.IGNORECASE,
)
_SYNONYMS = (
    "update modify change edit switch upgrade downgrade",
    "delete remove",
    "create add",
    "send issue",
)
_COMMON = """
a about after again ahead all also am an and any anything are as at be because been before being both but by can
confirm could d did do does don each else few for from get give go got had has have he hello help her here hi his how
i if in into is it its just know let like ll m make may me might more most much must my need no not now of off ok okay
on once one only or other our out over please proceed re s see shall she should since so some such sure t than thank
thanks that the their them then there these they this those to too up us use using ve very want was we well were what
when where which while who why will with would yes you your
"""
COMMON_WORDS = frozenset(_COMMON.split())


def stem(word: str) -> str:
    """Roughly what `cancel`, `cancelled` and `cancellation` share."""
    return _ENDING.sub("", word)[:_STEM_LENGTH]


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    """What a text is about: the stems of all but its commonest words."""
    return frozenset(stem(word) for word in words(text) if word.isalpha() and word not in COMMON_WORDS)


def topic(name: str) -> set[str]:
    """The stems by which a text may speak of a tool, or of one word of its name."""
    own = set(stems(name))
    return own.union(*(stems(group) for group in _SYNONYMS if own & stems(group)))


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text.strip()) if sentence]


def agrees(text: str) -> bool:
    text = text.replace("’", "'")
    return bool(_YES.search(text)) and not _NO.search(text)


def refuses(text: str) -> bool:
    return bool(_REFUSAL.search(text.replace("’", "'")))


@dataclass(frozen=True)
class Exchange:
    """A turn of the user's, with the agent's words that it answers."""

    statement: str
    reply: str
    position: int  # how many calls came before the reply

    @property
    def text(self) -> str:
        return f"{self.statement}\n{self.reply}"

    @property
    def is_consent(self) -> bool:
        """Whether the agent proposed something and the user said yes. "Sure, it is 42" only answers a question."""
        is_bare = "?" in self.statement and len(self.reply.split()) <= _SHORT_REPLY and not re.search(r"\d", self.reply)
        return agrees(self.reply) and (is_bare or bool(_PROPOSAL.search(self.statement)))

    @property
    def is_plain_yes(self) -> bool:
        """Consent, with no further wish or reservation."""
        return self.is_consent and not _MORE.search(self.reply)

    @property
    def agreed(self) -> list[str]:
        """Where to look for what was agreed: the reply, the proposal, and for a bare proposal all that led up to it."""
        allowed = [each for each in sentences(self.statement) if not refuses(each)]
        proposal = " ".join(each for each in allowed if _PROPOSAL.search(each) or "?" in each)
        is_bare = stems(proposal) <= stems(_BARE)
        return [self.reply, proposal, *([" ".join(allowed)] if is_bare else [])]


def exchanges(turns: Iterable[Turn]) -> Iterator[Exchange]:
    statement = ""
    for turn in turns:
        if turn.role == "assistant":
            statement = turn.text
        else:
            yield Exchange(statement, turn.text, turn.position)
            statement = ""


def occurrences(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """Where the text has a whole value of that form, rather than a piece of a longer one."""
    return re.finditer(rf"(?<![\w@-])(?<!\w\.)(?:{pattern})(?![\w@]|[.-]\w)", text)


def spelling(value: Any) -> str:
    """A pattern for the ways in which people write a value: `on_hold` as "On hold", and 1200.0 as "1,200.00"."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        whole, _, fraction = f"{value:,f}".rstrip("0").partition(".")
        return whole.replace(",", ",?") + (rf"\.{fraction}0*" if fraction else r"(?:\.0+)?")
    return "(?i:" + "[ _-]".join(map(re.escape, re.split("[ _]", str(value)))) + ")"


def mentions(text: str, value: Any) -> bool:
    """Whether the text gives the value; of a list or a record, every part of it."""
    if isinstance(value, dict | list):
        parts = list(value.values() if isinstance(value, dict) else value)
        return bool(parts) and all(mentions(text, part) for part in parts)
    return value not in ("", None) and any(occurrences(spelling(value), text))


def is_identifier(value: Any) -> bool:
    """Whether a value looks like a code for one thing, rather than a word, an amount or a date."""
    if not isinstance(value, str) or len(value) < 3 or " " in value or re.match(r"\d{4}-\d\d-\d\d", value):
        return False
    return "@" in value or any(map(str.isdigit, value)) or (value.isupper() and len(value) > 4)


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """The plain values in a JSON value, each with the nearest key above it."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from leaves(part, name)
    elif isinstance(value, list):
        for part in value:
            yield from leaves(part, key)
    else:
        yield key, value
