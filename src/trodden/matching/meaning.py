"""What the words of a request or a wording commit it to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, takewhile
from typing import Literal

from trodden.matching import english
from trodden.matching.sentence import parsed
from trodden.matching.thesaurus import root_of
from trodden.matching.words import Word

# A firm word changes what is asked wherever it stands. A light one never does.
Weight = Literal["firm", "plain", "light"]

QUESTION, STATEMENT = "(a question)", "(a statement)"
_ROLES = {
    **dict.fromkeys(("to", "into", "onto", "as"), "to"),
    **{word: word for word in ("from", "by", "since", "before", "after", "until", "above", "below", "and", "or")},
    **dict.fromkeys(("on", "for", "of", "at", "in", "with", "about"), "at"),
}


@dataclass(frozen=True)
class Term:
    key: str
    weight: Weight
    at: int  # its word's place in the sentence
    remark: bool = False
    role: str = ""  # of the preposition that governs it
    further: bool = False  # it is the verb of a second order

    @property
    def is_slot(self) -> bool:
        return self.key[0] == "{" and self.key[-1] == "}" and self.key.count("{") == 1


def terms_of(words: Sequence[Word], reads: bool) -> dict[int, Term]:
    """By place. `reads`: for a workflow that looks something up, so that to ask is to order it."""
    found, verbs = {}, 0
    for at, word in enumerate(words):
        if reads and _is_hypothetical(words, at):
            found[at] = Term("future", "firm", at)
        elif reads and (other := _other_question(words, at)):
            found[at] = Term(other, "firm", at)
        if word.is_filler or (word.kind == "word" and (reads or word.remark) and _only_asks(word.text)):
            continue
        if reads and word.text == "if" and at and words[at - 1].text in ("me", "tell", "know", "check", "see"):
            continue  # it means "whether"
        weight = "plain" if (reads and _is_asked_for(words, at)) or _is_object(words, at) else _weight(word)
        begins = word.kind == "word" and word.mood == "order" and begins_order(words, at)
        if word.kind == "word" and word.text in english.FINDING | english.GESTURES:
            weight, begins = "plain" if verbs and word.text in english.FINDING else "light", False
        elif word.kind == "word" and word.text in english.LIGHT_VERBS and not _is_object(words, at):
            # "Update" asks for more than a look-up does, and for more than the order before it did.
            weight = "plain" if begins and (reads or verbs) and word.text not in ("run", "do") else "light"
        deed = reads and (_was_done(word) or (word.text in english.VERBS and weight != "light" and _is_verb(words, at)))
        deed |= reads and word.is_past and words[at - 1].text == "who"  # not "who is …ed"
        key = (
            ("do " if deed else "") + ("else " if word.otherwise else "") + ("not " if word.negated else "") + word.root
        )
        firm = word.negated and not word.remark
        found[at] = Term(key, "firm" if firm else weight, at, word.remark, role_at(words, at), begins and verbs > 0)
        verbs += begins and not _is_subject(words, at)
    return found


def is_action(words: Sequence[Word], term: Term) -> bool:
    word = words[term.at]
    orders = word.mood == "order" and begins_order(words, term.at) and not _is_subject(words, term.at)
    verb = word.is_past or (orders and word.text not in english.STATES - english.VERBS)
    return verb and word.kind == "word" and term.weight != "light" and not term.remark


def gist_of(terms: Iterable[Term]) -> str:
    """What is asked, without values or remarks."""
    telling = (term for term in terms if term.weight != "light" and not term.remark and "{" not in term.key)
    return " ".join(sorted({term.key for term in telling}))


def attitude(words: Sequence[Word]) -> str:
    """QUESTION or STATEMENT, unless it gives an order and asks nothing."""
    said = [word for word in words if not word.remark and word.kind != "mark" and word.text not in english.COURTESIES]
    telling = [word for word in said if not word.is_filler]
    asked = [word.clause for word in telling if word.mood == "question" or word.text in english.FINDING]
    if asked and any(word.text in ("if", "unless") and word.clause > asked[0] for word in telling):
        return ""  # "Is it late? If so, cancel it."
    if any(
        a.mood == "question" and a.text in ("should", "shall") and b.text in ("i", "we") for a, b in pairwise(words)
    ):
        return QUESTION  # "…, should I?"
    if any(word.mood == "question" for word in telling) or (telling and _opens_a_question(words, telling[0])):
        return QUESTION
    if telling and telling[0].text in english.FINDING and not _goes_on(words, telling[0]):
        return QUESTION
    return STATEMENT if telling and all(word.mood == "statement" for word in telling) else ""


def is_doubtful(text: str) -> bool:
    """Whether a question mark is all that asks: "Cancel it?" wonders, and "Can you cancel it?" orders."""
    return text.rstrip().endswith("?") and attitude(parsed(text)) == QUESTION


def role_at(words: Sequence[Word], at: int) -> str:
    """What the preposition before this word makes of it. A noun or two may stand between: "to the account 7"."""
    skipped = 0
    for place in range(at - 1, max(at - 5, -1), -1):
        word = words[place]
        if word.kind == "word" and word.text in _ROLES and not _is_infinitive(words, place):
            joins = word.text in ("and", "or")
            return "" if joins and skipped else _ROLES[word.text]
        skipped += word.kind == "word" and not word.is_filler
        if word.is_value or word.clause != words[at].clause or skipped > 1 or word.text in english.VERBS - {"order"}:
            break
    return ""


def _opens_a_question(words: Sequence[Word], first: Word) -> bool:
    """As "tell me" does, and "tell Ann" does not."""
    told = next((word.text for word in words if word.start > first.start), "")
    return _only_asks(first.text, False) and (first.text != "tell" or told in english.ASKING | {"me", "us", "if"})


def _goes_on(words: Sequence[Word], first: Word) -> bool:
    """Whether "find" or "get" is part of an order: "find it and pin it", "get it closed", "give it to Ann"."""
    later = [word for word in words if word.start > first.start and word.kind != "mark"]
    if first.text in ("get", "give", "pull"):
        return not any(a.is_past and b.kind == "word" and not b.is_filler for a, b in pairwise(later))
    purpose = any(a.text == "to" and b.text in english.VERBS for a, b in pairwise(later))
    joined = any(word.text in ("and", "then") for word in later)
    return purpose or joined or any(word.clause != first.clause and not word.is_filler for word in later)


def begins_order(words: Sequence[Word], at: int) -> bool:
    before = words[at - 1] if at else None
    leading = english.COURTESIES | english.WANTS | {"and", "then", "also", "just", "so", "you", "u", "we", "be", ""}
    return before is None or before.kind == "mark" or before.text in leading or _is_infinitive(words, at - 1)


def _is_asked_for(words: Sequence[Word], at: int) -> bool:
    """Whether a slight noun is the very thing wanted: "the total of order 5", and not "the total sales"."""
    if words[at].text not in english.FIELDS:
        return False
    beside = (word for word in (*words[max(at - 1, 0) : at], *words[at + 1 : at + 2]) if word.kind == "word")
    return all(word.is_filler or word.text in english.LIGHT_WORDS | english.ASKING | english.FINDING for word in beside)


def _is_object(words: Sequence[Word], at: int) -> bool:
    """As "link" is in "send her a link to it"."""
    slight = words[at].text in english.LIGHT_WORDS or words[at].text in english.LIGHT_VERBS
    return (
        slight
        and at > 0
        and words[at - 1].text in ("a", "an")
        and any(w.text in english.PREPOSITIONS for w in words[at + 1 : at + 2])
    )


def _is_hypothetical(words: Sequence[Word], at: int) -> bool:
    """As "should" is in "how many should we stock", and is not in "what can you tell me"."""
    opens = all(word.is_filler for word in words[:at] if word.clause == words[at].clause) and not (
        at and words[at - 1].text == "how"
    )
    polite = opens or any(word.text in ("you", "u", "i") for word in words[at + 1 : at + 2])
    return words[at].text in ("will", "should", "can") and words[at].mood == "question" and not polite


def _other_question(words: Sequence[Word], at: int) -> str:
    """Slight words can change a question: what we need, or did have, is not what we have."""
    word, before = words[at], [each.text for each in words[:at] if each.clause == words[at].clause]
    if word.mood != "question" or not {"do", "does", "did"}.intersection(before):
        return ""
    if word.text in ("need", "want") and not any(each.text == "to" for each in words[at + 1 : at + 2]):
        return "need"
    return "had" if word.text == "have" and "did" in before else ""


def _is_subject(words: Sequence[Word], at: int) -> bool:
    """As "order" is in "order 5 should be cancelled"."""
    rest = takewhile(lambda word: word.clause == words[at].clause and word.text != "and", words[at + 1 :])
    return any(word.text in english.WANTS - english.COURTESIES for word in rest)


def _was_done(word: Word) -> bool:
    """What was opened need not be open."""
    return word.is_past and word.text not in english.STATES and word.root in english.STATES


def _is_verb(words: Sequence[Word], at: int) -> bool:
    """As "open" is in "open a ticket" and "which did she open", and is not in "open tickets"."""
    before = [word.text for word in words[:at] if word.clause == words[at].clause]
    after = words[at + 1].text if words[at + 1 :] else "?"
    rest = [word for word in words[at + 1 :] if not word.is_filler]
    bare = (
        rest and after not in english.PREPOSITIONS and all(word.is_value or word.capital for word in rest[1:] or rest)
    )
    acts = after in english.ARTICLES or (bare and words[at].text != "order")
    return bool(begins_order(words, at) and acts) or ("did" in before and after == "?")


def _is_infinitive(words: Sequence[Word], at: int) -> bool:
    return at > 0 and words[at].text == "to" and words[at - 1].text in english.WANTS | {"you", "going", "like"}


def _only_asks(text: str, finding: bool = True) -> bool:
    return text not in english.QUALIFIERS and (text in english.ASKING or (finding and text in english.FINDING))


def _weight(word: Word) -> Weight:
    if word.is_value or word.text in english.QUALIFIERS:
        return "firm"
    if word.text in english.STATES or word.root in units():
        return "firm"
    return "light" if word.text in english.LIGHT_WORDS else "plain"


@cache
def units() -> frozenset[str]:
    names = "usd buck eur gbp quid cent pct percent second minute hour day"
    return frozenset(map(root_of, (*english.CURRENCIES.values(), *names.split())))
