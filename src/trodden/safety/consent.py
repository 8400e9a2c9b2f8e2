"""Is this a yes?"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from trodden.core.trajectory import Turn
from trodden.text.words import sentences, stems

_YES = re.compile(
    r"^y$|\b(?:yes|yeah|yep|(?<!make )sure|ok|okay|alright|confirm(?:ed)?|approved?|agreed?|go ahead|proceed"
    r"|please do|do it|sounds good|correct|let's|да|подтверждаю|хорошо|oui|ja|sí|sim)\b"
)
_GRANTING = re.compile(r"\b(?:no (?:problem|worries)|why not|if (?:possible|you (?:can|could|would)))\b")
_NEGATION = re.compile(r"\b(?:no|not|never|nope|cannot|dont|\w+n't|нет|не|non|nein|nicht|não)\b")
_DOUBT = re.compile(
    r"^(?!.*\b(?:can|could|would) you\b).*\?"  # a question, other than a polite request
    r"|\b(?:if|once|when|after|maybe|perhaps|later|tomorrow|provided|as long as|если)\b"
)
_RESERVATION = re.compile(
    r"^\W*(?:no|nope|нет|non|nein|não)\b"
    r"|\b(?:wait|(?:hold|hang) (?:on|off)|but|instead|however|unless|except|only if|(?<!as )before|not (?:yet|now|sure)"
    r"|the other|never ?mind|second thoughts?|changed my mind|let me (?:think|check)|scratch that|но|подожди\w*"
    r"|(?:don'?t|do not) (?:do|want|go|proceed|cancel|change|delete|send)"
    r"|also\W+(?:\w+\W+){0,2}?(?:want|like|need|could|can))\b"
    r"|\b(?:stop|no|don'?t|do not)\s*(?:[.!,]|$)"
)
_PROPOSAL = re.compile(
    r"\b(?:confirm|proceed|go ahead|would you like|shall i|should i|may i|do you want|is that|yes|okay|ok)\b|подтвер"
)
_REFUSAL = re.compile(
    r"\b(?:cannot|can't|can not|unable to|not able to|not (?:eligible|allowed|possible|permitted)|won't be able"
    r"|нельзя|не могу|невозможно)\b"
)
_BARE = "shall step action detail correct right reply continue"  # a proposal in these words alone names nothing
_SHORT_REPLY = 4  # words


def is_yes(answer: Any, question: str = "") -> bool:
    """True, or a yes with no negation, condition or further wish, and no number that the question did not have."""
    if not isinstance(answer, str):
        return answer is True
    text = _GRANTING.sub("", _plain(answer))
    if _RESERVATION.search(text) or (question and not _numbers(text) <= _numbers(question)):
        return False
    agreeing = [sentence for sentence in sentences(text) if _YES.search(sentence)]
    return bool(agreeing) and not any(_NEGATION.search(each) or _DOUBT.search(each) for each in agreeing)


def refuses(text: str) -> bool:
    """Whether an agent says that something cannot be done."""
    return bool(_REFUSAL.search(_plain(text)))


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
    def seeks_consent(self) -> bool:
        """Whether the user took the agent's words for a proposal. "Sure, it is 42" only answers a question."""
        is_bare = "?" in self.statement and len(self.reply.split()) <= _SHORT_REPLY and not _numbers(self.reply)
        return bool(_YES.search(_plain(self.reply)) and (is_bare or _PROPOSAL.search(_plain(self.statement))))

    @property
    def is_consent(self) -> bool:
        return self.seeks_consent and is_yes(self.reply)

    @property
    def agreed(self) -> list[str]:
        """Where to look for what was agreed: the reply, the proposal, and for a bare proposal all that led up to it."""
        allowed = [each for each in sentences(self.statement) if not refuses(each)]
        proposal = " ".join(each for each in allowed if _PROPOSAL.search(_plain(each)) or "?" in each)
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


def _plain(text: str) -> str:
    return text.replace("’", "'").casefold().strip()


def _numbers(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))
