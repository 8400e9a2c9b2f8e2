"""The stretches of a request in new words that could be a workflow's values."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from trodden.core.workflow import Parameter
from trodden.matching import costs, english
from trodden.matching.exact import fit
from trodden.matching.guesses import is_plausible
from trodden.matching.profile import Cue, Profile, Slot, cues_around
from trodden.matching.thesaurus import alike, root_of
from trodden.matching.values import bare, can_be, has_type, is_free
from trodden.matching.words import Word
from trodden.text.wording import NAME, WORD
from trodden.text.words import folded, words

LONGEST_VALUE = 6  # words, unless it is quoted
ALWAYS = 3  # wordings in which a value was quoted, after which a bare word is something else

Listed = Mapping[str, set[str]]  # by parameter, the values that the page shows


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    key: str  # of its slot
    values: tuple[tuple[str, str], ...]
    cost: float
    guessed: bool = False


@dataclass(frozen=True)
class Finder:
    request: str
    words: Sequence[Word]
    profile: Profile
    listed: Listed
    rivals: Sequence[Profile]
    vouched: Mapping[str, str] | None  # the only values to be found, where a model has named them

    def spans(self) -> Iterator[Span]:
        for start, first in enumerate(self.words):
            for end in range(start + 1, min(start + LONGEST_VALUE, len(self.words)) + 1):
                if first.kind == "mark" or (end > start + 1 and "quoted" in (first.kind, self.words[end - 1].kind)):
                    break
                if self.words[end - 1].kind != "mark":
                    yield from self._fillings(start, end)

    def _fillings(self, start: int, end: int) -> Iterator[Span]:
        first = self.words[start]
        text = first.text if first.kind == "quoted" else self.request[first.start : self.words[end - 1].end]
        found = [(slot, *filled) for slot in self.profile.slots if (filled := self._filled(slot, start, end, text))]
        cues = cues_around(self.words, start, end) if found else frozenset()
        for slot, values, cost in found:
            others = sum(
                (self.profile.cues[other.key] for other, _, _ in found if other.key != slot.key), Counter[Cue]()
            )
            if self.vouched is not None and any(bare(self.vouched.get(n, "")) != bare(v) for n, v in values.items()):
                continue
            guessed = cost == costs.PLAIN_VALUE and self.vouched is None
            cost += self._misplaced(slot, start, cues, others, text, guessed)
            if cost < costs.NEVER:
                yield Span(start, end, slot.key, tuple(values.items()), cost, guessed)

    def _filled(self, slot: Slot, start: int, end: int, text: str) -> tuple[dict[str, str], float] | None:
        """The values, and the cost of taking this form for them."""
        own, name = self.words[start:end], slot.names[0]
        parameter, quoted = self.profile.parameters.get(name), own[0].kind == "quoted"
        if not slot.is_bare:
            whole = len(own) == 1 and (quoted or not slot.quoted)
            values = fit(slot.template, self.profile.parameters, text) if whole else None
            return (values, 0.0) if values else None
        if parameter is None:
            return None
        if not is_free(parameter):
            choice = text if has_type(parameter, text) else _choice(parameter, own)
            return ({name: choice}, 0.0) if choice else None
        shown = self.listed.get(name, set())
        unlisted = costs.UNLISTED if shown and folded(text) not in shown else 0.0
        if quoted:
            unlike = parameter.pattern and not slot.quoted and not re.fullmatch(parameter.pattern, text)
            return None if unlike else ({name: text}, unlisted)
        if folded(text) in shown and not all(word.is_filler for word in own):
            return {name: text}, 0.0
        cues = self.profile.cues[slot.key]
        if cues["quoted", "yes"] >= ALWAYS + 10 * cues["quoted", ""] or not can_be(parameter, text):
            return None
        cost = self._form_cost(parameter, start, end)
        return None if cost is None or (unlisted and cost == costs.PLAIN_VALUE) else ({name: text}, cost + unlisted)

    def _form_cost(self, parameter: Parameter, start: int, end: int) -> float | None:
        own = self.words[start:end]
        if len(own) == 1 and own[0].kind == "code":
            if parameter.pattern == NAME:
                return None
            named = not re.search(r"[^\W\d]", own[0].text) and can_be(parameter, "Name")
            return costs.PLAIN_VALUE if named else 0.0
        if all(self._is_name(at) or self.words[at].text in (",", "and") for at in range(start, end)):
            if not self._is_name(start) or not self._is_name(end - 1):
                return None
            return costs.PLAIN_VALUE if parameter.pattern == WORD and not self.listed else costs.NAME
        return costs.PLAIN_VALUE if is_plausible(own, (self.profile, *self.rivals)) else None

    def _is_name(self, at: int) -> bool:
        word = self.words[at]
        if word.kind != "word" or word.is_filler:
            return False
        opens = word.written[0].isupper() and word.text not in english.KNOWN and not self.profile.knows(word.root)
        return word.capital or opens

    def _misplaced(
        self, slot: Slot, start: int, cues: frozenset[Cue], others: Counter[Cue], text: str, guessed: bool
    ) -> float:
        """How unlike the slot's recorded surroundings these are. `others` are those of other slots that it fits."""
        seen, said = self.profile.cues[slot.key], dict(cues)
        parameter = self.profile.parameters[slot.names[0]]
        if said["role"] in ("above", "below") and seen["before", "value"]:  # the wordings have a parameter for it
            said["role"], said["before"] = "", "value"
            cues = frozenset(said.items())
        labelled = said.get("before") in self.profile.labels and bool(seen["before", said["before"]])
        if not seen["else", said["else"]] or _is_other_role(
            said["role"], seen, parameter.type != "text" and not labelled
        ):
            return costs.NEVER
        strays = said["role"] == "from" and not seen["role", "from"] and self.words[start - 1].text == "from"
        if strays and not self.profile.reads and not self.listed:
            return costs.NEVER  # "delete from X" is not "delete X"
        before = said.get("before", "")
        is_object = start > 1 and self.words[start - 2].text in ("we", "i", "you") and not seen["before", before]
        if is_object and before and seen["after", before]:
            return costs.NEVER  # "do we owe Ann" is not "does Ann owe"
        is_a_source = {word for side, word in seen if side == "role"} == {"from"}
        if is_a_source and said["role"] != "from" and others and not self.listed:
            return costs.NEVER  # of two like values, the source must be called so
        if "unit" in said and not seen["unit", said["unit"]]:
            return costs.NEVER
        shown = folded(text) in self.listed.get(parameter.name, ())
        known = {
            side
            for side, word in cues
            if any(seen[side, each] for each in (word, *alike(word))) and (word or side == "after")
        }
        framed = known | {side for side in ("before", "after") if said.get(side) == ""}
        if guessed and not ({"before", "after"} <= framed and any(said[side] for side in ("before", "after"))):
            return costs.NEVER
        if text.replace(".", "").isdigit() and not known & {"before", "unit"} and self._counts(said, known):
            return costs.NEVER
        telling = [cue for cue in cues if cue[1] and not seen[cue]]
        cost = sum(costs.OTHERS_CUE if others[cue] else costs.NEW_CUE for cue in telling if cue[0] != "else")
        return min(cost, costs.NEW_CUE) if shown else cost

    def _counts(self, said: dict[str, str], known: set[str]) -> bool:
        """Whether a number says how many, as in "cancel 2 orders", or just stands beside another."""
        noun = said.get("after", "") in self.profile.labels
        return (noun and "after" not in known) or (said.get("before") == "value" and "after" not in known)


def _is_other_role(role: str, seen: Counter[Cue], measures: bool) -> bool:
    """As "from Ann" is of "to Ann", "by 5" of "to 5", and "since May 3" of "on May 3"."""
    roles = {word for side, word in seen if side == "role"}
    if role in roles:
        return False
    if measures and role in ("by", "from"):
        return True
    opposite = {"to": {"from", "by"}, "from": {"to"}, "by": {"to"}, "at": set(), "": set()}.get(role)
    return opposite is None or bool(opposite & roles)


def _choice(parameter: Parameter, own: Sequence[Word]) -> str | None:
    """The choice of which these words are another form, as "close" is of "closed"."""
    found = _by_roots(parameter.choices).get(tuple(word.root for word in own), ())
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=4096)
def _by_roots(choices: tuple[str, ...]) -> dict[tuple[str, ...], list[str]]:
    found: dict[tuple[str, ...], list[str]] = {}
    for choice in choices:
        found.setdefault(tuple(map(root_of, words(choice))), []).append(choice)
    return found
