"""Groups instructions that differ only in their values."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from trodden.core.facts import role_of
from trodden.core.query import PAGE
from trodden.core.transforms import split_list
from trodden.induction import thresholds
from trodden.induction.demonstration import Demonstration
from trodden.induction.pages.mentions import (
    CONTROL,
    SHOWN,
    SOUGHT,
    SUPPLIED,
    UNSEEN,
    Mention,
    around,
    identifier,
    mentions_in,
)
from trodden.induction.pages.moves import Move
from trodden.induction.synthesis.assembly import unused_name
from trodden.matching.english import AUXILIARIES, DETERMINERS, GESTURES, WANTS
from trodden.safety.private import has_a_code
from trodden.text.wording import Token, escaped, fill, unquoted
from trodden.text.words import COMMON_WORDS, PSEUDONYM, folded, value_in, words

_NO_NAMES = {"'s", "find", "many", "called", "labeled", *COMMON_WORDS, *GESTURES, *WANTS, *DETERMINERS, *AUXILIARIES}
_Reading = tuple[Demonstration, list[Token], list[Mention]]


@dataclass(eq=False)
class Template:
    wording: str
    roles: dict[str, str]  # for each parameter, what it does; equal in templates that ask for the same thing
    lists: frozenset[str]
    quoted: frozenset[str]
    demonstrations: list[Demonstration]  # each with its arguments

    @property
    def tasks(self) -> int:
        return len({demonstration.task for demonstration in self.demonstrations})


def templates_of(demonstrations: list[Demonstration]) -> list[Template]:
    readings = _with_records([(demonstration, *mentions_in(demonstration)) for demonstration in demonstrations])
    groups = _grouped(readings)
    varied = {
        (slot.use, slot.name) for group in groups for _, _, slots in group for slot in slots if slot.weak and slot.name
    }
    varied |= _named_elsewhere(readings)
    if varied:  # what is a value in one wording is one in the others, though it never varied there
        readings = [
            (each, found, [replace(m, weak=False) if (m.use, m.name) in varied else m for m in mentions])
            for each, found, mentions in readings
        ]
        groups = _grouped(readings)
    templates: dict[str, Template] = {}
    for template in map(_template, groups):
        if (same := templates.setdefault(template.wording, template)) is not template:
            same.demonstrations += template.demonstrations
    ordered = sorted(templates.values(), key=lambda template: (-template.tasks, template.wording))
    return [template for template in ordered if not any(_absorbs(usual, template) for usual in ordered)]


def _with_records(readings: list[_Reading]) -> list[_Reading]:
    """A plain word is a record's name if work that ends alike has another word in that place nearly every time."""
    places = [
        {m: _place_of(each, _text(each.request, found, m)) for m in own if m.weak} for each, found, own in readings
    ]
    values: dict[tuple[object, ...], list[str]] = defaultdict(list)
    for (each, found, _), own in zip(readings, places, strict=True):
        last = each.moves[-1].node
        for mention, place in own.items():
            ending = last and (last.tag, last.attrs.get("class"), role_of(last) == "button" and last.full_text)
            values[place, ending].append(folded(_text(each.request, found, mention)))
    listed = {place for (place, _), texts in values.items() if place and _varies(texts)}
    return [
        (each, found, [replace(m, weak=False) if own.get(m) in listed else m for m in mentions])
        for (each, found, mentions), own in zip(readings, places, strict=True)
    ]


def _place_of(demonstration: Demonstration, word: str) -> tuple[str | None, ...]:
    """The markup of the word, where it is a whole text in the row of something that was clicked."""
    for move in demonstration.moves:
        page, at = move.page, move.at
        for each in around(page, at) or range(at, page.ends[at]) if page and at and page.fact("url", 0) else ():
            if page and folded((node := page.nodes[each]).text) == folded(word) and role_of(node) != "button":
                return node.tag, node.attrs.get("class"), page.nodes[page.parents[each]].tag
    return ()


def _varies(texts: list[str]) -> bool:
    return len(set(texts)) >= max(thresholds.WITNESSES, thresholds.USUAL * len(texts))


def _named_elsewhere(readings: list[_Reading]) -> set[tuple[str, str]]:
    """The fields and columns that nearly every request gives another word for, however it is worded."""
    values: dict[tuple[str, str], list[str]] = defaultdict(list)
    for each, found, mentions in readings:
        for mention in mentions:
            if mention.name and mention.use in (SUPPLIED, SOUGHT, SHOWN):
                values[mention.use, mention.name].append(folded(_text(each.request, found, mention)))
    return {role for role, texts in values.items() if _varies(texts)}


def _grouped(readings: list[_Reading]) -> list[list[_Reading]]:
    """Each instruction takes the skeleton that most others share."""
    forms = [_forms(found, mentions) for _, found, mentions in readings]
    counts = Counter(skeleton for options in forms for skeleton in options)
    groups: dict[tuple[str, ...], list[_Reading]] = defaultdict(list)
    for (demonstration, found, _), options in zip(readings, forms, strict=True):
        skeleton = max(options, key=lambda skeleton: (counts[skeleton], -len(options[skeleton])))
        groups[skeleton].append((demonstration, found, options[skeleton]))
    return list(groups.values())


def _absorbs(usual: Template, rare: Template) -> bool:
    """A rare template that a usual one fits is a recording in which a value went astray, not another request."""
    if (
        usual.tasks < thresholds.USUAL_WORDING
        or rare.tasks >= thresholds.WITNESSES
        or usual.lists
        or len(rare.roles) == len(usual.roles)
    ):
        return False
    found = [fill(usual.wording, each.request) for each in rare.demonstrations]
    longest = max(len(str(value).split()) for each in usual.demonstrations for value in each.arguments.values())
    if not all(values and all(len(value.split()) <= longest for value in values.values()) for values in found):
        return False
    if len(rare.roles) > len(usual.roles) and not all(map(_used_whole, rare.demonstrations, found)):
        return False  # its further value is a demand of its own
    for each, values in zip(rare.demonstrations, found, strict=True):
        usual.demonstrations.append(each.given({name: unquoted(value) for name, value in (values or {}).items()}))
    return True


def _used_whole(demonstration: Demonstration, values: dict[str, str] | None) -> bool:
    used = [f"{move.value or ''} {move.node.full_text if move.node else ''}" for move in demonstration.moves]
    return all(len(value.split()) == 1 or any(value in text for text in used) for value in (values or {}).values())


def _forms(found: list[Token], mentions: list[Mention]) -> dict[tuple[str, ...], list[Mention]]:
    """The instruction's skeletons, with each choice of its weak mentions taken as values."""
    weak = [mention for mention in mentions if mention.weak][:6]
    forms = {}
    for size in range(min(len(weak), 3) + 1):
        for chosen in combinations(weak, size):
            slots = [mention for mention in mentions if not mention.weak or mention in chosen]
            skeleton = [token.text.casefold() for token in found]
            for slot in reversed(slots):
                counted = skeleton[slot.last + 1 : slot.last + 2] * skeleton[slot.last].isdigit()
                skeleton[slot.first : slot.last + 1 + len(counted)] = [
                    "\0",
                    *(noun.removesuffix("s") for noun in counted),
                ]
            while skeleton and skeleton[-1] in (".", "!", "?"):
                skeleton.pop()
            forms[tuple(skeleton)] = slots
    return forms


def _template(group: list[_Reading]) -> Template:
    first, found, slots = group[0]
    texts = [[_text(each.request, tokens, slot) for slot in own] for each, tokens, own in group]
    subjects = len({tuple(row) for row in texts})
    arguments: list[dict[str, Any]] = [{} for _ in group]
    roles: dict[str, str] = {}
    unnamed: dict[str, list[tuple[tuple[int, int], int, str]]] = defaultdict(list)
    lists, quoted = set(), set()
    wording, done = "", 0
    for place, slot in enumerate(slots):
        column = [own[place] for _, _, own in group]
        values = [row[place] for row in texts]
        used = Counter((mention.use, mention.name) for mention in column if mention.use)
        use, called = used.most_common(1)[0][0] if used else (UNSEEN, "")
        button = use == CONTROL and called and found[slot.first].kind != "quoted"
        called = "" if use == CONTROL else called
        if len(set(map(folded, values))) == 1 and (button or _is_fixed(values[0], use, len(group), subjects)):
            continue
        kind = found[slot.first].kind
        quoting = {word for row in texts for value in row for word in words(value) if not value.islower()}
        if first.moves[0].page and quoting & set(words(called)):
            called = ""  # the page's name for it quotes a value
        role = called or (kind if kind in ("date", "time") else _neighbour(found, slot)) or "value"
        name = unused_name(role, {*roles, PAGE})
        roles[name] = unused_name(f"{use} {called}", set(roles.values())) if called and use == SUPPLIED else ""
        if not roles[name]:  # a record is the same by whichever route it was reached
            sort = use if use == SUPPLIED else "number" if all(map(str.isdigit, values)) else "record"
            unnamed[sort].append((_first_use(first, values[0]), place, name))
        several = any(mention.several for mention in column)
        for own, value in zip(arguments, values, strict=True):
            own[name] = split_list(value) if several else value
        in_quotes = slot.first == slot.last and found[slot.first].kind == "quoted" and not several
        lists |= {name} if several else set()
        quoted |= {name} if in_quotes else set()
        wording += escaped(first.request[done : found[slot.first].start])
        wording += f'"{{{name}}}"' if in_quotes else f"{{{name}}}"
        done = found[slot.last].end
    roles |= {name: f"{use} {rank}" for use, own in unnamed.items() for rank, (*_, name) in enumerate(sorted(own))}
    unsaid = [_unsaid_secrets(demonstration) for demonstration, _, _ in group]
    for name in [name for name in unsaid[0] if name not in roles and all(name in each for each in unsaid)]:
        roles[name] = f"secret {name}"
        for own, secrets in zip(arguments, unsaid, strict=True):
            own[name] = secrets[name]
    members = [demonstration.given(own) for (demonstration, _, _), own in zip(group, arguments, strict=True)]
    return Template(wording + escaped(first.request[done:]), roles, frozenset(lists), frozenset(quoted), members)


def _first_use(demonstration: Demonstration, value: str) -> tuple[int, int]:
    """Values that the app has no name for are told apart by the order of the work, which no wording changes."""
    used = ((str(move.value or ""), _row_text(move)) for move in demonstration.moves)
    places = ((number, value_in(value, typed).search(f"{typed} {row}")) for number, (typed, row) in enumerate(used))
    return next(((number, found.start()) for number, found in places if found), (len(demonstration.moves), 0))


def _row_text(move: Move) -> str:
    """Of the nearest row, since a wider one may list other records' numbers."""
    if not (move.page and move.at):
        return ""
    rows = [
        up for up in (move.at, *move.page.ancestors(move.at)) if up and move.page.is_row(up) and move.page.texts[up]
    ]
    return move.page.texts[rows[0] if rows else move.at]


def _unsaid_secrets(demonstration: Demonstration) -> dict[str, str]:
    """A secret that was typed, and that the request did not give, is for the caller to give."""
    typed = (str(step.arguments.get("text")) for step in demonstration.recording.steps if step.kind == "type")
    secrets = (text for text in typed if PSEUDONYM.fullmatch(text) and text not in demonstration.request)
    return {"_".join(words(text)).removesuffix("_1"): text for text in secrets}


def _text(request: str, found: list[Token], slot: Mention) -> str:
    return (
        found[slot.first].text if slot.first == slot.last else request[found[slot.first].start : found[slot.last].end]
    )


def _is_fixed(value: str, use: str, recordings: int, subjects: int) -> bool:
    """A value that never varied is part of the wording, unless it may be some customer's."""
    if use in (SUPPLIED, SOUGHT, SHOWN):
        return subjects >= thresholds.WITNESSES and value.isalpha() and value.islower()
    if use == CONTROL:
        return recordings > 1
    return subjects >= thresholds.WITNESSES or (
        recordings >= thresholds.WITNESSES and not has_a_code(value) and subjects == 1
    )


def _neighbour(found: list[Token], slot: Mention) -> str:
    """A name from the wording: "user" in "for the user X", and "button" in "the X button"."""
    before, after = found[max(slot.first - 1, 0) : slot.first], found[slot.last + 1 : slot.last + 2]
    nouns = [
        token.text for token in (*before * (slot.first > 1), *after) if token.kind == "word" and not token.is_value
    ]
    return next((identifier(noun) for noun in nouns if noun.lower() not in _NO_NAMES), "")
