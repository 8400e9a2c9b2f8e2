"""Whether a request in new words asks for what a workflow does. A word that it cannot place means no."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from trodden.core.query import Query
from trodden.core.workflow import Each, Until, Workflow
from trodden.text.wording import literal_text
from trodden.text.words import COMMON_WORDS, stem, words

VARIED = 12  # with this many wordings seen, one more new word is to be expected

# Each of these changes what is asked for, however ordinary it is.
_QUALIFIERS = frozenset(
    """not no never don t without except unless if but all every each both other before after first last next previous
    former latest oldest earliest newest only off undo how why where when who не нет кроме если все без""".split()
)
# None of these says which task is meant.
_NEUTRAL = (COMMON_WORDS - _QUALIFIERS) | frozenset(
    """find found locate look search show tell check see pull open click press hit select choose pick enter type use
    using kindly wish named called labelled labeled titled say says saying said text message word words following item
    entry record one button icon link page field list received sent written wrote mine myself along simply needs wants
    пожалуйста найди найти покажи скажи подскажи мне у в во на для из по с и а это нужно нужна нужен""".split()
)
_ALIKE = (
    "delete remove erase trash discard",
    "create add new register",
    "change edit update set modify",
    "reply respond response answer",
    "last latest recent newest",
    "owner owns own owned",
    "mark flag",
)
_WHEREABOUTS = re.compile(
    r"\b(?:in|to|from|on|through) (?:my|our|this) (\w+(?: (?:app|account|site|system))?)", re.IGNORECASE
)
_SENSES = {stem(word): stem(group.split()[0]) for group in _ALIKE for word in group.split()}


@lru_cache(maxsize=65536)
def senses(text: str) -> frozenset[str]:
    """The words that say what is wanted, without their endings."""
    said = words(re.sub(r"\b(\w)-(?=\w)", r"\1", text))
    stems = (stem(word) if word.isascii() else word[:5] for word in said if word not in _NEUTRAL)
    return frozenset(_SENSES.get(each, each) for each in stems)


_CHANGING = senses(" ".join(_QUALIFIERS))
_SELECTING = senses("last first all every only oldest")


def vocabulary(workflow: Workflow) -> frozenset[str]:
    return frozenset().union(*map(senses, [*map(literal_text, workflow.wordings), *workflow.keywords]))


def asks_for(workflow: Workflow, rest: str, rivals: Sequence[Workflow], shown: Iterable[str]) -> float:
    """From 0, for no, to 1. `rest` is the request without its values, and `shown` the texts on the page."""
    said, known = senses(rest), vocabulary(workflow)
    theirs = [vocabulary(rival) for rival in rivals]
    if strange := said - known - (_SELECTING if _acts_on_the_only_one(workflow) else frozenset()):
        if strange & _CHANGING.union(*(other - known for other in theirs), *map(senses, shown)):
            return 0
        if len(strange - senses(" ".join(_WHEREABOUTS.findall(rest)))) > (len(workflow.wordings) >= VARIED):
            return 0
    named = said & senses(" ".join(workflow.keywords))
    best = 0.0
    for wording in filter(None, (senses(literal_text(wording)) for wording in workflow.wordings)):
        shared = said & wording
        own = shared.difference(_CHANGING, *theirs) if theirs else frozenset()
        if shared == wording or own or (len((shared | named) - _CHANGING) > 1 and len(shared) * 2 >= len(wording)):
            best = max(best, len(shared) / len(wording))
    return best


def _acts_on_the_only_one(workflow: Workflow) -> bool:
    """It stops unless exactly one record matches, and that one is the first, the last and all of them."""
    queries = list(workflow.parts(Query))
    chooses = any(query.beside for query in queries) and all(query.pick == "one" for query in queries if query.beside)
    return chooses and not workflow.returns and not any(workflow.parts(Until)) and not any(workflow.parts(Each))


def is_plain(word: str, workflow: Workflow) -> bool:
    """A word of the request's own, and so no value."""
    return word.casefold() in _NEUTRAL | _QUALIFIERS or senses(word) <= vocabulary(workflow)
