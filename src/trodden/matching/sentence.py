"""Finds a request's clauses, and what each does: it orders, asks, states, or only gives a reason."""

from functools import lru_cache
from itertools import groupby

from trodden.matching import english
from trodden.matching.words import BREAKS, Mood, Word, words_of

LONGEST_REMARK = 10  # words; a longer statement may well say which records are meant
_RELATIVES = frozenset(("that", "which", "who", "whose", "where"))


@lru_cache(maxsize=8192)
def parsed(text: str) -> tuple[Word, ...]:
    found = words_of(text)
    _number_clauses(found)
    clauses = [list(group) for _, group in groupby(found, lambda word: word.clause)]
    moods = [_mood(clause) for clause in clauses]
    for number, clause in enumerate(clauses[1:], 1):  # "Could you find it, and pin it?"
        if moods[number - 1 : number + 1] == ["order", "question"] and _mood(clause[:-1]) == "order":
            moods[number] = "order" if clauses[number - 1][-1].text == "," else "question"
    for number, (clause, mood) in enumerate(zip(clauses, moods, strict=True)):
        asking = [at for at, other in enumerate(moods) if at != number and other in ("order", "question")]
        asking = asking or [at for at in range(number + 1, len(moods)) if moods[at] == "fragment" and clauses[at][2:]]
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


def _number_clauses(words: list[Word]) -> None:
    number = 0
    for word in words:
        joins = word.text in BREAKS and word.kind != "quoted"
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
    if first in english.ASKING - {"show", "tell", "list", "display"} or words[0].written.lower()[:4] == "how ":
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
    if texts[0] in english.SUBJECTS or (english.FINITE | english.PRESENT).intersection(texts[:main]):
        return not (texts[0] in english.VERBS and english.SUBJECTS.intersection(texts[1:main]))
    if (
        texts[0] == "\0"
        and texts[2:]
        and texts[1].endswith("s")
        and not words[1].is_filler
        and words[1].text not in english.LIGHT_WORDS
    ):
        return True  # "A-1 costs $5"
    past = [at for at in range(1, main) if words[at].is_past and texts[at - 1] not in english.ARTICLES | {"as", "to"}]
    return any(texts[0] not in english.VERBS or (at == len(texts) - 1 and texts[0] == "order") for at in past)


def _is_remark(clause: list[Word], mood: Mood, leads: bool) -> bool:
    """As in "it came broken, so refund it" and "duplicate, cancel it"."""
    texts = [word.text for word in clause if word.kind == "word" and word.text]
    selects = (
        _RELATIVES | english.CONDITIONS | {"all", "every", "each", "either", "or", "one", "ones", "other", "instead"}
    )
    if len(texts) > LONGEST_REMARK or selects.intersection(texts[1:] if texts[:1] == ["that"] else texts):
        return False
    if english.RETRACTIONS.intersection(texts) or (not leads and english.RESERVATIONS.intersection(texts)):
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
