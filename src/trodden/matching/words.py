"""Parts a request into words, phrases and values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from trodden.matching import english
from trodden.matching.thesaurus import PHRASES, root_of
from trodden.matching.values import CLOSERS, OPENS, inside_quotes
from trodden.text.values import COMPARISON, DAY, DURATION, TIME, read_comparison, read_duration
from trodden.text.words import PSEUDONYM, folded

Kind = Literal["word", "quoted", "typed", "code", "mark"]  # typed: a day, a time or a duration
Mood = Literal["order", "question", "statement", "fragment"]

_LONGEST_PHRASE = max(map(len, PHRASES))
_TOKEN = re.compile(
    rf"(?P<typed>(?:{DAY}|{TIME}|{DURATION})(?![\w-]|[./]\w))|(?P<comparison>{COMPARISON}\b(?<=than|east|most))"
    rf"|(?P<word>{PSEUDONYM.pattern}|['’]s\b|(?:(?<![\w)])(?:[-+@/~]|\.{{1,2}}/?))?"
    r"\w+(?:(?:[-./:@+&]+|['’](?!s\b)|(?<=\d),(?=\d{3}\b))\w+)*)|(?P<mark>->|\S)"
)
BREAKS = frozenset(".!?;,:()—–-") | {"because", "cause", "so", "but"}
_SIGNS = english.CURRENCIES | {"%": "percent", "&": "and", "->": "to", "→": "to", "=": "to"}
_RAISING = frozenset(("bring", "increase", "raise", "push", "go"))
_SPELLED_TIME = re.compile(rf"(?:(?:one|{'|'.join(sorted(english.NUMERALS))}) )+(?:am|pm|o'clock)(?!\S)")


@dataclass
class Word:
    text: str  # in lower case, unless it is a value; a phrase has its meaning here
    kind: Kind
    start: int
    end: int
    capital: bool = False  # within a sentence, where that marks a name
    written: str = ""
    mood: Mood = "order"
    clause: int = 0
    remark: bool = False  # its clause gives a reason, and asks for nothing
    negated: bool = False
    otherwise: bool = False  # it comes after an "else"

    @cached_property
    def root(self) -> str:
        """Equal for the forms of one word, and for the spellings of one value."""
        if self.kind in ("word", "mark"):
            return root_of(self.text)
        return f"={(self.kind == 'typed' and len(self.text) < 30 and read_duration(self.text)) or folded(self.text)}"

    @property
    def is_value(self) -> bool:
        """Whether its form alone shows that it is a value."""
        return self.kind in ("quoted", "typed", "code") or self.text in english.NUMERALS

    @cached_property
    def is_filler(self) -> bool:
        return self.kind == "mark" or (self.kind == "word" and (not self.text or self.text in english.FILLERS))

    @property
    def is_past(self) -> bool:
        regular = self.text.endswith("ed") and not self.text.endswith("eed") and len(self.text) > 4
        return self.kind == "word" and (regular or self.text in english.PAST)


def words_of(text: str) -> list[Word]:
    found = list(_joined(list(_words(text))))
    for word in found:
        word.written = text[word.start : word.end]
    return found


def _words(text: str) -> Iterator[Word]:
    at, opens = 0, True
    while token := _TOKEN.search(text, at):
        (start, at), said = token.span(), token[0].lower().replace("’", "'")
        if closed := _quotation_end(text, start):
            yield Word(text[start + 1 : closed - 1], "quoted", start, at := closed)
        elif token.lastgroup == "comparison":
            yield Word(read_comparison(said) or said, "word", start, at)
        elif token.lastgroup == "mark":
            yield Word(_SIGNS.get(said, said), "word" if said in _SIGNS else "mark", start, at)
        elif token.lastgroup == "typed" or re.search(r"[\d@/_]|\w\.\w\w", said):
            yield Word(token[0], "typed" if token.lastgroup == "typed" else "code", start, at)
        else:
            capital = token[0][0].isupper() and not opens and not re.fullmatch(r"i('\w+)?", said)
            yield from (Word(part, "word", start, at, capital) for part in _spelled_out(said))
        opens = said in ".!?:"


def _quotation_end(text: str, start: int) -> int | None:
    if not OPENS.match(text, start) or text[start] not in CLOSERS:
        return None
    ends = [at + 1 for at in range(start + 2, len(text)) if text[at] in CLOSERS[text[start]]][:20]
    whole = [end for end in ends if not text[end : end + 1].isalnum() and inside_quotes(text[start:end]) is not None]
    return whole[0] if whole else None


def _spelled_out(word: str) -> list[str]:
    if word in english.CONTRACTIONS:
        return english.CONTRACTIONS[word].split()
    for ending, meaning in english.ENDINGS.items():
        if word.endswith(ending) and word != ending:
            return [word.removesuffix(ending), meaning]
    return [re.sub(r"^(e|re|un|de)-", r"\1", word)]


def _joined(words: list[Word]) -> Iterator[Word]:
    """Phrases become one word. "'s" after a pronoun is "is", and "on" with nothing to govern is no preposition."""
    at = 0
    while at < len(words):
        word, texts = words[at], tuple(each.text if each.kind == "word" else "\0" for each in words[at:][:8])
        before = words[at - 1].text if at else ""
        size = next((size for size in range(_LONGEST_PHRASE, 0, -1) if texts[:size] in PHRASES), 0)
        if size := min(size, len(texts)):
            word.text, word.end = PHRASES[texts[:size]], words[at + size - 1].end
        elif (spelled := _SPELLED_TIME.match(" ".join(texts))) or (word.text == "one" and before in ("by", "at", "to")):
            size = len(spelled[0].split()) if spelled else 1
            word.text, word.kind, word.end = " ".join(texts[:size]), "typed", words[at + size - 1].end
        elif texts[:2] == ("up", "to") and before in english.VERBS - english.LIGHT_VERBS - _RAISING:
            word.text, word.end, size = "at_most", words[at + 1].end, 2  # "order up to 50" is no "order 50"
        elif word.text in ("past", "previous") and any(each.kind == "typed" for each in words[at + 1 : at + 2]):
            word.text = "last"
        elif word.text == "another" and any(each.text.isdigit() for each in words[at + 1 : at + 2]):
            word.text = ""
        elif meaning := _beside_a_value(word, words[at - 1] if at else None, words[at + 1 : at + 2]):
            word.text, word.kind = meaning, "word"
        elif word.text == "'s":
            word.text = {"let": ""}.get(before, "is" if before in english.SUBJECTS | english.ASKING else "s")
        elif word.text == "on" and (before in ("turn", "switch", "power", "back") or _ends_clause(words[at + 1 :])):
            word.text = "turned_on"
        elif word.text in ("since", "as") and {*texts[1:2]} & english.SUBJECTS - {"this", "that"}:
            word.text = "because"
        yield word
        at += size or 1


def _beside_a_value(word: Word, before: Word | None, after: list[Word]) -> str:
    """What would be a mere filler elsewhere: "-$5", "about $5", "fix/*", "branches like fix/a"."""
    money = any(each.text in english.CURRENCIES.values() for each in after)
    if word.kind == "mark" and word.text == "-" and money and word.end == after[0].start:
        return "minus"
    if word.kind == "mark" and word.text == "*" and before and before.is_value and before.end == word.start:
        return "wildcard"
    if word.text in ("about", "under") and money:
        return "roughly"
    return "similar" if word.text == "like" and before and before.text.endswith("s") and not before.is_filler else ""


def _ends_clause(rest: list[Word]) -> bool:
    return not rest or rest[0].text in BREAKS or rest[0].text in english.COURTESIES
