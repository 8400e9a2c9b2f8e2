"""What the recorded values say about a parameter."""

import re
from collections import Counter
from collections.abc import Sequence

from trodden.core.index import members
from trodden.core.query import Constant, Match, Query
from trodden.core.workflow import Parameter
from trodden.induction import thresholds
from trodden.induction.demonstration import Demonstration
from trodden.text.values import NUMBER_WORDS, read_date, read_time
from trodden.text.wording import CODE, NAME, WORD
from trodden.text.words import PSEUDONYM

_PLAIN_WORDS = r"(?!.*\b(?:and|or|but|then|not|if|unless|except|with|without|in|for)\b)\S+(?: \S+){0,3}"


def parameter_of(name: str, demonstrations: Sequence[Demonstration], quoted: bool) -> Parameter:
    given = [each.arguments[name] for each in demonstrations if each.arguments.get(name) is not None]
    texts = [str(item) for value in given for item in (value if isinstance(value, list) else [value])]
    parameter = Parameter(name=name, required=len(given) == len(demonstrations))
    if any(PSEUDONYM.fullmatch(text) for text in texts):
        return parameter.but(secret=True, pattern=WORD)
    pattern = form_of(texts) or _PLAIN_WORDS * _all(_PLAIN_WORDS, texts)
    if any(isinstance(value, list) for value in given):
        return parameter.but(type="list", pattern=NAME if pattern == CODE else pattern)
    if all(map(read_date, texts)):
        return parameter.but(type="date")
    if all(map(read_time, texts)):
        return parameter.but(type="time")
    if not quoted and _all(rf"-?(?:0|[1-9]\d{{0,3}})(?:st|nd|rd|th)?|{'|'.join(NUMBER_WORDS)}", texts):
        return parameter.but(type="integer" if not _all(r"-?\d+", texts) else "text", pattern=CODE)
    return parameter.but(pattern=pattern, shown_at=_shown_at(name, demonstrations))


def form_of(texts: list[str]) -> str:
    """A pattern for what these values have in common: a code, a name, one word, or nothing."""
    pattern = next((form for form in (CODE, NAME, WORD) if _all(form, texts)), "")
    is_thin = len(set(texts)) < thresholds.WITNESSES and not _all(r"\S*[-_/\d]\d+\S*", texts)
    return WORD if pattern == CODE and is_thin else pattern  # too few to tell a code from a name with a digit in it


def _all(pattern: str, texts: list[str]) -> bool:
    return all(re.fullmatch(pattern, text) for text in texts)


def _shown_at(name: str, demonstrations: Sequence[Demonstration]) -> Query | None:
    places: Counter[tuple[str, str]] = Counter()
    for demonstration in demonstrations:
        if demonstration.moves and (page := demonstration.moves[0].page):
            showing = page.innermost(page.matching("text", "is", str(demonstration.arguments.get(name))))
            facts = (
                (fact, value)
                for at in members(showing)
                for fact in ("column", "class")
                for value in page.fact(fact, at)
            )
            places.update(dict.fromkeys(facts, 1))
    for (fact, value), count in places.most_common(1):
        if count >= thresholds.ALL_BUT_SLIPS * len(demonstrations):
            return Query(where=(Match(fact=fact, value=Constant(value=value)),), pick="all")
    return None
