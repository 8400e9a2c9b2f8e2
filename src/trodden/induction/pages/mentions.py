"""Which words of an instruction are values, judged by their form and by what the recording did with them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from trodden.core.facts import role_of
from trodden.core.index import Index, members
from trodden.induction import thresholds
from trodden.induction.demonstration import Demonstration
from trodden.induction.pages.addresses import parts_of
from trodden.induction.pages.moves import INPUTS, Move, is_control, is_for_searching
from trodden.induction.synthesis.terms import respellings
from trodden.matching.english import AUXILIARIES, VERBS
from trodden.text.values import NUMBER_WORDS
from trodden.text.wording import Token, tokens
from trodden.text.words import folded, spelled, words

_CLAUSE_OPENERS = frozenset([".", "!", "?", ";", "and", "then", "please"])
_VAGUE = ("text", "input", "search", "searchbar", "search_text", "query", "q", "term", "keyword", "editable")
_NAME_PARTS = (["of"], ["and"], ["de"], ["of", "the"], ["and", "the"])
_COMPOUND = re.compile(r"\w[._/]\w")  # as a file's name is
_JOINERS = ("and", "и", "&")

# From the surest to the least: it was entered; searched for; it names the record acted on; it is the text of a control.
SUPPLIED, SOUGHT, SHOWN, CONTROL, UNSEEN = "supplied", "sought", "shown", "control", ""
_ENTERED = (SUPPLIED, SOUGHT)


@dataclass(frozen=True)
class Mention:
    first: int  # tokens
    last: int
    use: str = UNSEEN
    name: str = ""  # what the app calls it
    several: bool = False  # a list
    weak: bool = False  # ordinary words, which are a value only if other instructions have others in their place


def mentions_in(demonstration: Demonstration) -> tuple[list[Token], list[Mention]]:
    text = demonstration.request
    found = tokens(text)
    evidence = _evidence(demonstration)
    taken: list[Mention] = []
    for first, last in _spans(found):
        span = found[first].text if first == last else text[found[first].start : found[last].end]
        if not any(other.first <= last and first <= other.last for other in taken):
            taken += _mention(found, first, last, span, evidence)
    return found, _joined(sorted(taken, key=lambda mention: mention.first), found)


def _spans(found: list[Token]) -> Iterator[tuple[int, int]]:
    for length in range(min(thresholds.LONGEST_VALUE, len(found)), 0, -1):
        for first in range(len(found) - length + 1):
            ends = found[first], found[first + length - 1]
            if ends[0].kind != "mark" and (
                ends[1].kind != "mark"
                or (ends[1].text == ")" and any(t.text == "(" for t in found[first : first + length]))
            ):
                yield first, first + length - 1


def _mention(
    found: list[Token], first: int, last: int, span: str, evidence: dict[str, tuple[str, str]]
) -> list[Mention]:
    token, single = found[first], first == last
    opens_clause = first == 0 or found[first - 1].text.lower() in _CLAUSE_OPENERS
    opens_sentence = first == 0 or found[first - 1].text in (".", "!", "?")
    capital = token.text[:1].isupper() and token.text.partition("'")[0] != "I"
    formed = token.is_value or (capital and not opens_sentence)
    spellings = [span, *(respellings(span) if single and (token.is_value or span in NUMBER_WORDS) else ())]
    if not single and any(each.kind == "quoted" for each in found[first : last + 1]):
        return []
    use, name = next((evidence[folded(each)] for each in spellings if folded(each) in evidence), (UNSEEN, ""))
    if opens_sentence and single and _is_command(span, found[first + 1 : first + 2]):
        return [Mention(first, last, use, name, weak=True)] if use in _ENTERED or (use == SHOWN and name) else []
    if opens_sentence and not single and use in (SHOWN, CONTROL) and token.text.lower() in VERBS:
        return [Mention(first, last, use, name, weak=True)]  # "Delete all" may be a button as well as a name
    if use in _ENTERED and single and token.kind == "word" and span in VERBS:  # as where one types DELETE to confirm
        return [Mention(first, last, use, name, weak=True)]
    if use not in _ENTERED and last == first + 1 and found[last].text.isdigit() and (opens_sentence or not capital):
        return []  # in "trial 4", the number alone is the value
    if use in _ENTERED or (use == SHOWN and (formed or ((capital or _COMPOUND.search(span)) and span in evidence))):
        return [Mention(first, last, use, name)]
    if not use and single and span.isalpha() and span.isupper() and found[first - 1].text.lower() == "the":
        return [Mention(first, last, use, name, weak=True)]  # "the CRM" names no record
    if formed and (single or use):
        return [Mention(first, last, use, name)]
    if (
        (use or span in NUMBER_WORDS)
        and (not opens_clause or (use in (SHOWN, CONTROL) and opens_sentence and single))
        and last - first < 4
    ):
        return [Mention(first, last, use, name, weak=True)]
    return []


def _is_command(word: str, following: list[Token]) -> bool:
    """A sentence opens with its verb, even where a link says the same, or with a name: "Ada wants…"."""
    return word.isalpha() and not any(
        (token.text.endswith("s") and token.text.islower() and token.text != "this") or token.text in AUXILIARIES
        for token in following
    )


def _joined(mentions: list[Mention], found: list[Token]) -> list[Mention]:
    """Neighbours are one value, unless the recording used them apart. Used alike, they are a list."""
    joined: list[Mention] = []
    for mention in mentions:
        before = joined[-1] if joined else None
        between = [token.text.lower() for token in found[before.last + 1 : mention.first]] if before else ["…"]
        if before and not (before.weak or mention.weak):
            alike = bool(before.use) and (before.use, before.name) == (mention.use, mention.name)
            plain = found[before.last].kind == found[mention.first].kind == "word"
            loose = not (before.use and mention.use) and plain
            unseen = not (before.use or mention.use or found[before.last].text.isdigit())
            if alike and 0 < len(between) <= 2 and all(part in (",", *_JOINERS) for part in between):
                joined[-1] = replace(before, last=mention.last, several=before.use != CONTROL or "," in between)
                if joined[-1].several:
                    continue
                joined[-1] = before
            elif (loose or (alike and plain)) and (between in ([], [","]) or (unseen and between in _NAME_PARTS)):
                joined[-1] = replace(before if before.use else mention, first=before.first, last=mention.last)
                continue
        joined.append(mention)
    return joined


def _evidence(demonstration: Demonstration) -> dict[str, tuple[str, str]]:
    """Each text that the recording used or saw near its targets, with how, and with the app's name for it."""
    found: dict[str, dict[str, str]] = {CONTROL: {}, SHOWN: {}, SOUGHT: {}, SUPPLIED: {}}
    for move in sorted(demonstration.moves, key=lambda move: (not move.failed, -move.number)):  # the last counts
        for use, name, text in _evidence_of(move):
            if len(text) <= 500:
                found[use] |= {text: name, folded(text): name}
    for use, name, text in _answer_evidence(demonstration):
        found[use].setdefault(folded(text), name)
    found[SOUGHT] = {text: found[SHOWN].get(text, "") for text in found[SOUGHT]}
    return {text: (use, name) for use, texts in found.items() for text, name in texts.items() if text}


def _evidence_of(move: Move) -> Iterator[tuple[str, str, str]]:
    page, at = move.page, move.at
    if move.kind == "call":
        yield from ((SUPPLIED, name, text) for name, text in move.step.arguments.items() if isinstance(text, str))
    if move.kind == "navigate":
        for part in parts_of(str(move.value)):
            yield CONTROL, "", part
    if page is None or at is None:
        return
    for below in around(page, at):
        is_a_title = role_of(page.nodes[below]) == "link" and role_of(page.nodes[at]) != "link" and below < at
        is_plain = not is_control(page.nodes[below]) and not (below == at and page.is_row(at))
        wrappers = (page.nodes[up] for up in page.ancestors(below) if page.texts[up] == page.texts[below])
        is_plain &= not any(role_of(each) in ("button", "menuitem") for each in wrappers)
        if page.nodes[below].text and (is_plain or is_a_title):
            yield SHOWN, _name(page, below, "column", "class"), page.texts[below]
    for target in move.targets:
        in_table = any(page.nodes[up].tag in ("td", "th") for up in page.ancestors(target)[:3])
        listed = move.kind == "check" or (in_table and role_of(page.nodes[target]) == "link")
        for fact in ("called", "sort", "id"):
            for text in page.fact(fact, target):
                boxes = page.matching("called", "is", text) & page.matching("role", "is", "checkbox")
                if listed and fact == "called" and boxes.bit_count() < 2:  # every row may have a box called "Done"
                    yield SUPPLIED if move.kind == "check" else SHOWN, _name(page, target, "column"), text
                elif move.kind not in INPUTS or fact == "sort":
                    yield CONTROL, "button" * (role_of(page.nodes[target]) == "button" and fact == "called"), text
        for text in (*page.fact("colour", target), *page.fact("hue", target)):
            if not page.texts[target] and not is_control(page.nodes[target]):
                yield SUPPLIED, "colour", text
    if move.kind == "type" and move.value:
        for copied in members(page.innermost(page.matching("text", "is", spelled(move.value)))):
            yield from ((SHOWN, "", page.texts[below]) for below in around(page, copied) if page.nodes[below].text)
    if move.kind in ("type", "select") and move.value:
        if is_for_searching(page, at):  # it takes values of any kind
            yield SOUGHT, "", spelled(move.value)
        else:
            yield SUPPLIED, _name(page, at, "label", "placeholder", "name", "type", "id", "class"), spelled(move.value)


def _answer_evidence(demonstration: Demonstration) -> Iterator[tuple[str, str, str]]:
    """A value that was only read still names its record."""
    page = demonstration.last_page
    for at, node in enumerate(page.nodes if page and demonstration.recording.answer else ()):
        if page and node.text:
            yield SHOWN, _name(page, at, "column"), node.text


def around(page: Index, at: int) -> range:
    """The nodes of the row that the target is in."""
    return range(row, page.ends[row]) if (row := page.row_of(at)) else range(0)


def _name(page: Index, at: int, *facts: str) -> str:
    return next(
        (
            name
            for fact in facts
            for value in page.fact(fact, at)
            if len(value) <= thresholds.LONGEST_CAPTION
            and len(name := identifier(value)) > 2 - (fact == "label")
            and name not in _VAGUE
            and not re.search(r"^(?:search|filter|form)_|\d", name)
        ),
        "",
    )


def identifier(text: str) -> str:
    parts = [word for word in words(text) if not word.isdigit() and word not in ("id", "the", "field")][:3]
    return name if (name := "_".join(parts) or "_".join(words(text)[:1])).isidentifier() else ""
