"""A request as words, each with what it means and what kind of clause it stands in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Literal

from trodden.matching import english
from trodden.matching.thesaurus import PHRASES, root_of
from trodden.matching.values import CLOSERS, OPENS, inside_quotes
from trodden.text.values import COMPARISON, DAY, DURATION, TIME, read_comparison, read_duration
from trodden.text.words import PSEUDONYM, folded

Kind = Literal["word", "quoted", "typed", "code", "mark"]  # typed: a day, a time or a duration
Mood = Literal["order", "question", "statement", "fragment"]

LONGEST_REMARK = 10  # words; a longer statement may well say which records are meant
_LONGEST_PHRASE = max(map(len, PHRASES))
_TOKEN = re.compile(
    rf"(?P<typed>(?:{DAY}|{TIME}|{DURATION})(?![\w-]|[./]\w))|(?P<comparison>{COMPARISON}\b(?<=than|east|most))"
    rf"|(?P<word>{PSEUDONYM.pattern}|['’]s\b|(?:(?<![\w)])(?:[-+@/~]|\.{{1,2}}/?))?"
    r"\w+(?:(?:[-./:@+&]+|['’](?!s\b)|(?<=\d),(?=\d{3}\b))\w+)*)|(?P<mark>->|\S)"
)
_BREAKS = frozenset(".!?;,:()—–-") | {"because", "cause", "so", "but"}
_SIGNS = english.CURRENCIES | {"%": "percent", "&": "and", "->": "to", "→": "to", "=": "to"}
_SPELLED_TIME = re.compile(rf"(?:(?:one|{'|'.join(sorted(english.NUMERALS))}) )+(?:am|pm|o'clock)(?!\S)")
_RELATIVES = frozenset(("that", "which", "who", "whose", "where"))


@dataclass
class Word:
    text: str  # in lower case, unless it is a value; a phrase has its meaning here
    kind: Kind
    start: int
    end: int
    capital: bool = False  # within a sentence, where that marks a name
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
        return f"={(self.kind == 'typed' and read_duration(self.text)) or folded(self.text)}"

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


@lru_cache(maxsize=8192)
def parsed(text: str) -> tuple[Word, ...]:
    found = list(_joined(list(_words(text))))
    _number_clauses(found)
    clauses = [list(group) for _, group in groupby(found, lambda word: word.clause)]
    moods = [_mood(clause) for clause in clauses]
    for number, clause in enumerate(clauses[1:], 1):  # "Could you find it, and pin it?"
        if moods[number - 1 : number + 1] == ["order", "question"] and _mood(clause[:-1]) == "order":
            moods[number] = "order" if clauses[number - 1][-1].text == "," else "question"
    for number, (clause, mood) in enumerate(zip(clauses, moods, strict=True)):
        asking = [at for at, other in enumerate(moods) if at != number and other in ("order", "question")]
        remark = bool(asking) and _is_remark(clause, mood, leads=number < asking[0])
        for word in clause:
            word.mood, word.remark = mood, remark
        _negate(clause)
    conditional = False
    for before, word in zip(found, found[1:], strict=False):
        conditional = conditional or before.text == "if"
        if word.text == "else" and not conditional:  # "Has she paid? If not, …"
            word.text = "unless"
        word.otherwise = before.otherwise or before.text == "else"
    return tuple(found)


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
        elif word.text == "'s":
            word.text = {"let": ""}.get(before, "is" if before in english.SUBJECTS | english.ASKING else "s")
        elif word.text == "on" and (before in ("turn", "switch", "power", "back") or _ends_clause(words[at + 1 :])):
            word.text = "turned_on"
        elif word.text in ("since", "as") and {*texts[1:2]} & english.SUBJECTS - {"this", "that"}:
            word.text = "because"
        yield word
        at += size or 1


def _ends_clause(rest: list[Word]) -> bool:
    return not rest or rest[0].text in _BREAKS or rest[0].text in english.COURTESIES


def _number_clauses(words: list[Word]) -> None:
    number = 0
    for word in words:
        joins = word.text in _BREAKS and word.kind != "quoted"
        number += joins and word.kind == "word"
        word.clause = number
        number += joins and word.kind == "mark"
        if word.text == "because":
            word.text = ""


def _mood(clause: list[Word]) -> Mood:
    words = [word for word in clause if word.kind != "mark" and word.text]
    polite = any(word.text in ("please", "pls", "plz", "kindly") for word in words)
    while words and words[0].text in english.COURTESIES | {"and", "so", "then", "just", "also", "but"}:
        words = words[1:]
    texts = [word.text if word.kind == "word" else "\0" for word in words]
    if not texts:
        return "fragment"
    first, second = [*texts, ""][:2]
    if first in ("can", "could", "would", "will") and second in ("you", "u", "we", "someone", "somebody"):
        return "order"
    if first in ("can", "could", "may") and second == "i" and {*texts[2:4]} & {"get", "have", "ask"}:
        return "order"
    inverted = first in english.AUXILIARIES and second != "not"
    if first in english.ASKING - {"show", "tell", "list", "display"} or first.startswith("how_"):
        return "question"
    if inverted and (first not in ("do", "have") or second in english.SUBJECTS - {"it", "this", "that"}):
        return "question"
    wanted = any(text in english.WANTS and "not" not in texts[max(at - 1, 0) : at + 2] for at, text in enumerate(texts))
    if (wanted or polite) and not (first == "if" or "not" in texts[1:3] and first in english.SUBJECTS):
        return "order"
    if clause[-1].text == "?":
        return "question"
    if _states(words, texts):
        return "statement"
    return (
        "order" if first in english.VERBS | english.FINDING or second in english.ARTICLES | {"\0", "it"} else "fragment"
    )


def _states(words: list[Word], texts: list[str]) -> bool:
    """Whether it has a verb with a tense, outside any relative clause."""
    if texts[0] in english.LIGHT_VERBS | english.GESTURES | english.FINDING | english.CONDITIONS:
        return False
    main = next((at for at, text in enumerate(texts) if at and text in _RELATIVES | english.CONDITIONS), len(texts))
    if texts[0] in english.SUBJECTS or english.FINITE.intersection(texts[:main]):
        return not (texts[0] in english.VERBS and english.SUBJECTS.intersection(texts[1:main]))
    past = [at for at in range(1, main) if words[at].is_past and texts[at - 1] not in english.ARTICLES | {"as", "to"}]
    return any(texts[0] not in english.VERBS or (at == len(texts) - 1 and texts[0] == "order") for at in past)


def _is_remark(clause: list[Word], mood: Mood, leads: bool) -> bool:
    """As in "it came broken, so refund it" and "duplicate, cancel it"."""
    texts = [word.text for word in clause if word.kind == "word" and word.text]
    selects = _RELATIVES | english.CONDITIONS | {"all", "every", "each", "either", "or", "one", "ones", "instead"}
    if len(texts) > LONGEST_REMARK or selects.intersection(texts[1:] if texts[:1] == ["that"] else texts):
        return False
    if mood == "statement":
        return True
    telling = [word for word in clause if not word.is_filler]
    if mood != "fragment" or len(telling) > 3 or any(word.text in english.QUALIFIERS for word in telling):
        return False
    reason = any(word.text in english.REASONS or word.is_past for word in telling)
    return not english.PREPOSITIONS.intersection(texts[:1]) and (reason or (leads and len(telling) == 1))


def _negate(clause: list[Word]) -> None:
    """A negation holds for the first word after it that has a meaning of its own."""
    pending = False
    for word in clause:
        if word.kind == "word" and word.text in english.NEGATIONS:
            pending = True
        elif pending and not word.is_filler:
            word.negated = True
            pending = word.text in english.LIGHT_VERBS or word.is_value
