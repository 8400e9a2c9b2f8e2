"""What a workflow's wordings teach: which words ask for it, and where its values stand."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from trodden.core.query import Constant, Match, Query
from trodden.core.workflow import Each, If, Parameter, Until, UseTool, Workflow
from trodden.matching import english
from trodden.matching.meaning import (
    QUESTION,
    Term,
    attitude,
    begins_order,
    gist_of,
    is_action,
    role_at,
    terms_of,
    units,
)
from trodden.matching.sentence import parsed
from trodden.matching.thesaurus import alike, root_of
from trodden.matching.words import Word
from trodden.text.wording import escaped, pieces
from trodden.text.words import words as split

Cue = tuple[str, str]  # such as ("before", "order") or ("unit", "dollar")

MANY = 15  # wordings
USUAL = 0.6  # the share of the wordings from which a word is part of what they all ask
RARE = 0.15  # and below which it says little of the workflow

_HOLE = re.compile(r"qz(\d+)zq")  # stands for a parameter while a wording is parsed, and passes for a code


@dataclass(frozen=True)
class Slot:
    """A place for a value: "{id}", or a longer token with values in it, such as "T-{id}" or a quoted "Re: {title}"."""

    template: str
    names: tuple[str, ...]
    quoted: bool

    @property
    def is_bare(self) -> bool:
        return self.template == f"{{{self.names[0]}}}"

    @property
    def key(self) -> str:
        """A quotation with words of its own is more than its values."""
        return self.template if self.quoted and not self.is_bare else f"{{{self.names[0]}}}"


@dataclass(frozen=True)
class Phrasing:
    """One wording, without its grammar."""

    terms: dict[str, Term]
    slots: list[tuple[Slot, frozenset[Cue]]]
    labels: frozenset[str]  # words that only say what a value is, as "order" does in "order {id}"
    before_values: frozenset[str]
    attitude: str


class Profile:
    def __init__(self, workflow: Workflow) -> None:
        self.workflow = workflow
        self.parameters: dict[str, Parameter] = {parameter.name: parameter for parameter in workflow.parameters}

    @cached_property
    def slots(self) -> list[Slot]:
        return list(dict.fromkeys(slot for phrasing in self.phrasings for slot, _ in phrasing.slots))

    @cached_property
    def cues(self) -> dict[str, Counter[Cue]]:
        """By the slot's key."""
        found: defaultdict[str, Counter[Cue]] = defaultdict(Counter)
        for slot, cues in (each for phrasing in self.phrasings for each in phrasing.slots):
            found[slot.key].update(cues)
        return dict(found)

    @cached_property
    def _sentences(self) -> list[tuple[tuple[Word, ...], list[str]]]:
        return [_parsed(wording) for wording in self.workflow.wordings]

    @cached_property
    def reads(self) -> bool:
        """Whether people ask for it by asking a question."""
        workflow = self.workflow
        is_half = workflow.returns is None and any(workflow.parts(If))  # its other branch is not known
        if not (workflow.writes or workflow.calls or is_half):
            return True
        asked = sum(attitude(words) == QUESTION for words, _ in self._sentences)
        ordered = sum(_orders_a_deed(words) for words, _ in self._sentences)
        count = len(self._sentences)
        return asked > 0.7 * count or (workflow.returns is not None and asked > ordered)

    @cached_property
    def phrasings(self) -> list[Phrasing]:
        found = [self._learned(words, names) for words, names in self._sentences]
        labels = frozenset().union(*(each.labels for each in found))  # "order" in "order {id} status" is no verb
        return [replace(each, labels=each.labels | labels & each.before_values) for each in found]

    @cached_property
    def shares(self) -> dict[str, float]:
        """For each of its words, the share of the wordings that have it."""
        counts = Counter(key for phrasing in self.phrasings for key in phrasing.terms)
        return {key: count / len(self.phrasings) for key, count in counts.items()}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words that ask for it, with the app's own names for what it does and takes. Those of remarks do not."""
        asking = {key for each in self.phrasings for key, term in each.terms.items() if not term.remark}
        named = split(" ".join((*self.workflow.keywords, *self.parameters)))
        return (
            frozenset(asking)
            | set(self.usual)
            | self.labels
            | {root_of(word) for word in named if word not in english.QUALIFIERS}
        )

    @cached_property
    def usual(self) -> list[str]:
        """The words with a meaning of their own that most wordings have."""
        terms = {key: term for phrasing in self.phrasings for key, term in phrasing.terms.items()}
        telling = (key for key, term in terms.items() if term.weight != "light" and not term.is_slot)
        return [
            key
            for key in telling
            if self.shares[key] >= USUAL
            and (self.phrasings[2:] or not terms[key].remark)
            and key not in self.labels | units()
        ]

    @cached_property
    def spellings(self) -> dict[str, str]:
        """A word as people wrote it, by its key."""
        learned = zip(self._sentences, self.phrasings, strict=True)
        pairs = ((key, words[term.at]) for (words, _), phrasing in learned for key, term in phrasing.terms.items())
        return {key: word.written.lower() for key, word in pairs if word.kind == "word" and key == word.root}

    @cached_property
    def deeds(self) -> frozenset[str] | None:
        """Its verbs, if it mostly sets a field. Then the field's name is none: "email Ann" changes no email."""
        sentences = [words for words, _ in self._sentences]
        setting = sum(any(word.text in english.CHANGES for word in words) for words in sentences)
        return self.actions if setting * 2 >= len(sentences) else None

    @cached_property
    def actions(self) -> frozenset[str]:
        """The words that say what is to be done: the verbs of its orders, and outcomes such as "closed"."""
        learned = zip(self._sentences, self.phrasings, strict=True)
        pairs = ((words, term) for (words, _), phrasing in learned for term in phrasing.terms.values())
        return frozenset(term.key for words, term in pairs if is_action(words, term))

    @cached_property
    def choices(self) -> frozenset[str]:
        """The stems of its parameters' choices. One that is left over is a second value."""
        return frozenset(root_of(choice.lower()) for each in self.parameters.values() for choice in each.choices)

    @cached_property
    def most_orders(self) -> int:
        """The most further orders that a wording gives after its first."""
        return max(sum(term.further for term in phrasing.terms.values()) for phrasing in self.phrasings)

    @cached_property
    def gists(self) -> frozenset[str]:
        return frozenset(gist_of(phrasing.terms.values()) for phrasing in self.phrasings)

    @cached_property
    def written(self) -> frozenset[str]:
        """Its words in the very forms that people used."""
        return frozenset(word.text for words, _ in self._sentences for word in words)

    @cached_property
    def needs(self) -> list[str]:
        """The parameters that a request must give."""
        named = {name for _, names in self._sentences for name in names}
        return [name for name, parameter in self.parameters.items() if parameter.required and name in named]

    @cached_property
    def attitudes(self) -> frozenset[str]:
        """Those in which it is asked for. A few questions among many orders are more likely slips."""
        counts = Counter(phrasing.attitude for phrasing in self.phrasings)
        return frozenset(each for each, count in counts.items() if count >= RARE * len(self.phrasings)) | {""}

    @cached_property
    def acts_on_the_only_one(self) -> bool:
        """It stops unless exactly one record matches, and that one is the first, the last and all of them."""
        workflow = self.workflow
        choosing = [query for query in workflow.parts(Query) if query.beside]
        loops = any(workflow.parts(Until)) or any(workflow.parts(Each))
        return bool(choosing) and all(query.pick == "one" for query in choosing) and not (workflow.returns or loops)

    @cached_property
    def is_for_many(self) -> bool:
        """It changes every record that matches, and each of its wordings speaks of several."""
        loops = (step for step in self.workflow.parts(Each) if any(step.over.parts(Query)))
        changes = any(tool.writes for step in loops for tool in step.parts(UseTool))
        return changes and all(speaks_of_several(words) for words, _ in self._sentences)

    @cached_property
    def filters(self) -> frozenset[str]:
        """The stems of the constants that it picks records by, and that each of its wordings names."""
        demands = (match for match in self.workflow.parts(Match) if match.fact == "text" and match.op in ("is", "like"))
        texts = (str(match.value.value) for match in demands if isinstance(match.value, Constant))
        stems = frozenset(root_of(word) for text in texts for word in split(text))
        return stems.intersection(*(stems_in(words) for words, _ in self._sentences))

    @cached_property
    def roles(self) -> dict[str, set[str]]:
        found: defaultdict[str, set[str]] = defaultdict(set)
        for phrasing in self.phrasings:
            for term in phrasing.terms.values():
                found[term.key].add(term.role)
        return dict(found)

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset().union(*(phrasing.labels for phrasing in self.phrasings))

    def together(self, one: str, other: str) -> bool:
        """Words that never share a wording may be two ways to say one thing."""
        return any(one in phrasing.terms and other in phrasing.terms for phrasing in self.phrasings)

    def knows(self, key: str) -> bool:
        return key in self.vocabulary or bool(self.own_words_for(key))

    def own_words_for(self, key: str) -> frozenset[str]:
        return alike(key) & self.vocabulary - english.LIGHT_VERBS

    def _learned(self, words: tuple[Word, ...], names: list[str]) -> Phrasing:
        terms, labels, slots = terms_of(words, self.reads), dict[str, bool](), []
        for at, word in enumerate(words):
            if not (slot := _slot(word, names)):
                continue
            slots.append((slot, cues_around(words, at, at + 1)))
            terms[at] = Term(slot.key, "firm", at)
            if (before := _neighbour(words, at, -1)) in terms:
                labels[terms[before].key] = self._is_label(words, before, terms[before])
        kept = {term.key: term for term in sorted(terms.values(), key=lambda term: not term.remark)}
        return Phrasing(
            kept, slots, frozenset(filter(labels.get, labels)), frozenset(labels), "" if self.reads else attitude(words)
        )

    def _is_label(self, words: Sequence[Word], at: int, term: Term) -> bool:
        """A noun before a value. The first word of an order is its verb."""
        opening = all(word.is_filler for word in words[:at] if word.clause == words[at].clause)
        governed = at > 0 and words[at - 1].text in english.ARTICLES | english.PREPOSITIONS - {"to"}
        verb = words[at].is_past or (opening and not governed and words[at].mood == "order")
        return term.weight != "firm" and not verb


def cues_around(words: Sequence[Word], start: int, end: int) -> frozenset[Cue]:
    """What tells one parameter's value from another's."""
    before, after = _neighbour(words, start, -1), _neighbour(words, end - 1, 1)
    owns = any(word.text == "s" and word.kind == "word" for word in words[end : end + 1])
    cues = {("role", "from" if owns else role_at(words, start)), ("quoted", "yes" * (words[start].kind == "quoted"))}
    for side, at in (("before", before), ("after", after)):
        root = words[at].root if 0 <= at < len(words) and words[at].kind == "word" else ""
        beside = abs(at - (start if side == "before" else end - 1)) == 1
        if root in units() and beside and (side == "after" or words[at].end - words[at].start == 1):
            cues.add(("unit", min({root} | alike(root))))
        else:
            cues.add((side, "value" if 0 <= at < len(words) and words[at].is_value else root))
    return frozenset(cues | {("else", "yes" * words[start].otherwise)})


def stems_in(words: Sequence[Word]) -> set[str]:
    """Those of a compound's parts too: "high-priority" says "high"."""
    return {root_of(part) for word in words if word.kind == "word" for part in (word.text, *split(word.text))}


def speaks_of_several(words: Sequence[Word]) -> bool:
    if any(a.text in ("one", "some") and b.text == "of" for a, b in pairwise(words)):
        return False
    plurals = (word for word in words if word.text.endswith("s") and not word.root.endswith("s"))
    quantified = any(word.text in english.ALL | {"any", "everything", "whatever", "both", "them"} for word in words)
    return quantified or any(word.kind == "word" and not word.is_filler and not word.capital for word in plurals)


def _neighbour(words: Sequence[Word], at: int, step: int) -> int:
    """The place of the next word that way, past articles and such."""
    skipped = english.ARTICLES | {"#", "number", "id", "no", ":", ""} if step < 0 else english.COURTESIES | {""}
    at += step
    while 0 <= at < len(words) and not words[at].is_value and words[at].text in skipped:
        at += step
    return at


def _orders_a_deed(words: Sequence[Word]) -> bool:
    verbs = (
        word for at, word in enumerate(words) if word.mood == "order" and not word.is_filler and begins_order(words, at)
    )
    return any(word.text not in english.FINDING | english.ASKING and not word.is_value for word in verbs)


def _parsed(wording: str) -> tuple[tuple[Word, ...], list[str]]:
    names = [name for _, name in pieces(wording) if name is not None]
    numbered = (f"{text}qz{names.index(name)}zq" if name is not None else text for text, name in pieces(wording))
    return parsed("".join(numbered)), names


def _slot(word: Word, names: list[str]) -> Slot | None:
    held = tuple(names[int(number)] for number in _HOLE.findall(word.text) if int(number) < len(names))
    if not held:
        return None
    return Slot(_HOLE.sub(lambda hole: f"{{{names[int(hole[1])]}}}", escaped(word.text)), held, word.kind == "quoted")


class _Identity:
    """Workflows hold dictionaries, so they cannot be hashed by value."""

    def __init__(self, workflow: Workflow) -> None:
        self.workflow = workflow

    def __hash__(self) -> int:
        return id(self.workflow)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.workflow is self.workflow


def profile_of(workflow: Workflow) -> Profile:
    return _profile(_Identity(workflow))


@lru_cache(maxsize=2048)
def _profile(held: _Identity) -> Profile:
    return Profile(held.workflow)
