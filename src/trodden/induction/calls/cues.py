"""What ordinary words of a request say about its program: which rows, which way in time, and on what condition."""

from collections.abc import Sequence
from itertools import pairwise

from trodden.matching.english import VERBS

CONDITIONS = {"if", "unless", "whether", "если"}
ELSE = {"otherwise", "else"}
PICKS = {
    "all": {"all", "every", "each", "any", "both", "everything", "whatever", "which", "list"},
    "least": set("first earliest next oldest soonest lowest least smallest cheapest shortest fewest".split()),
    "greatest": set("last latest recent newest highest most largest biggest longest greatest top".split()),
}
IN_TIME = {"first", "last", "next", "latest", "earliest", "recent", "oldest", "newest", "soonest"}
RELATIVE = {"below": {"overdue", "late", "expired"}, "at_least": {"future", "upcoming"}}  # to the present
OF_TIME = IN_TIME.union(*RELATIVE.values(), "today past due week month year <date> <duration> <time>".split())
_WAYS = {"back": {"last", "past", "previous", "<comparison>", "for"}, "ahead": {"next", "coming", "within", "in"}}
_MARKS = (RELATIVE["below"], {"previous", "week"}, {"month"}, {"fewest"}, ELSE)
_NEGATIONS = {"no", "not", "t", "never", "none", "unless"}
EXCEPTIONS = _NEGATIONS | {"except", "other", "but", "besides", "without", "outside"}
_BACK_REFERENCES = {"so", "not", "yes"}
_PRONOUNS = {"it", "they", "them", "their", "he", "him", "his", "she", "her"}
_POLITE = {"possible", "you"}


def picks(said: Sequence[str]) -> frozenset[str]:
    """`said` has a wording's words, with the kind of each value in its place. "The last 3 days" picks nothing."""
    own = {word for word, after in pairwise([*said, ""]) if after not in ("<duration>", "time", "week", "month")}
    return frozenset(pick for pick, cues in PICKS.items() if own & cues)


def ways(said: Sequence[str]) -> frozenset[str]:
    """Whether its durations reach back from today, or ahead."""
    before = {word for word, after in pairwise(said) if after == "<duration>"}
    found = {way for way, cues in _WAYS.items() if before & cues}
    return frozenset(found | {"back" for word, after in pairwise(said) if (word, after) == ("<duration>", "ago")})


def conflict(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether one asks for all where the other asks for the first, or looks back where the other looks ahead."""
    return any(
        ours and theirs and not ours & theirs for ours, theirs in ((cue(one), cue(other)) for cue in (picks, ways))
    )


def marks(said: Sequence[str]) -> frozenset[int]:
    """Which of the words that stand for a value, a filter or a unit it has."""
    found = {number for number, cues in enumerate(_MARKS) if cues.intersection(said)}
    return frozenset(found | {len(_MARKS)} if ("<number>", "percent") in pairwise(said) else found)


def is_negated(said: Sequence[str]) -> bool | None:
    """Whether its condition is that there is no such row, as in "if it has been over 2 days"; None if unclear."""
    clause = [said[at] for at in condition(said)]
    clause = clause[next((at for at, word in enumerate(clause) if word in CONDITIONS and at < len(clause) - 1), 0) :]
    if ("<comparison>", "<duration>") in pairwise(clause):
        return ("been", "<comparison>") in pairwise(clause) or None
    answers = [after for word, after in pairwise(said) if word in CONDITIONS and after in _BACK_REFERENCES]
    return bool(_NEGATIONS.intersection(clause)) != (answers[:1] == ["not"])


def otherwise(said: Sequence[str]) -> int:
    """The place at which its second branch begins; its length if it has none."""
    first = next(
        (at for at, pair in enumerate(pairwise(said)) if pair[0] == "if" and pair[1] in _BACK_REFERENCES), None
    )
    is_second = "if" in said[:first] and "check" not in said[:first] if first is not None else False
    pairs = enumerate(pairwise(said))
    return next(
        (at for at, pair in pairs if pair[0] in ELSE or (pair == ("if", "not") and (at != first or is_second))),
        len(said),
    )


def condition(said: Sequence[str]) -> list[int]:
    """The places of the words that state its condition; none if it has none."""
    found: list[int] = []
    for at, (word, after) in enumerate(pairwise([*said, ""])):
        if word in CONDITIONS and after in _BACK_REFERENCES:  # "Is it late? If so, …"
            return found or list(range(at + 1))
        if word in CONDITIONS and (after not in _POLITE or "<" in "".join(said[at : at + 6])):
            end = next((end for end in range(at + 2, len(said)) if _begins_a_clause(said, end)), len(said))
            refers_back = not _PRONOUNS.isdisjoint(said[at:end]) and not _orders(said[:at])
            found += range(0 if refers_back else at, end)
    return found


def _begins_a_clause(said: Sequence[str], at: int) -> bool:
    is_order = said[at] in VERBS and said[at - 1] not in _NOT_ORDERS
    return is_order or (said[at] in CONDITIONS and not _BACK_REFERENCES.isdisjoint(said[at + 1 : at + 2]))


def _orders(said: Sequence[str]) -> bool:
    return bool(VERBS.intersection(said[:3]) - {"check"})


_NOT_ORDERS = {"i", "we", "they", "t", "any", "a", "an", "the", "no", "has", "have", "is", "are", "not", "to", "of"}
