"""Reads a request in new words as a request for one workflow, and says what that leaves unexplained.

Every word of the request must be a value, a word of the workflow's wordings, or one that changes nothing.
`coverage` asks the converse: whether the request says all that one of those wordings says.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from trodden.matching import costs, english
from trodden.matching.coverage import Coverage
from trodden.matching.guesses import says_enough
from trodden.matching.meaning import Term, attitude, begins_order, gist_of, terms_of
from trodden.matching.pages import Page
from trodden.matching.profile import RARE, Profile
from trodden.matching.sentence import parsed
from trodden.matching.spans import Finder, Span
from trodden.matching.thesaurus import alike, root_of
from trodden.matching.values import bare

BEAM = 12  # readings kept at each word
_SELECTING = frozenset("first last latest recent oldest newest all every any only".split())


@dataclass(frozen=True)
class Reading:
    cost: float = 0.0
    spans: tuple[Span, ...] = ()
    terms: tuple[Term, ...] = ()  # the words outside the values
    unplaced: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()

    @property
    def arguments(self) -> dict[str, str]:
        return {name: value for span in self.spans for name, value in span.values}

    @property
    def gist(self) -> str:
        """What it asks, without values or remarks."""
        return gist_of(self.terms)


@dataclass(frozen=True)
class Surroundings:
    """What else bears on a word's meaning."""

    rivals: Sequence[Profile] = ()
    page: Page | None = None
    near: Mapping[str, str] = field(default_factory=dict)  # the workflow's own word for a new one, by the embeddings
    vouched: Mapping[str, str] | None = None  # the arguments, where a model has said that this workflow is meant


class Reader:
    def __init__(self, request: str, profile: Profile, around: Surroundings) -> None:
        self.request, self.profile, self.around = request, profile, around
        self.words = parsed(request)
        own = terms_of(self.words, profile.reads)
        self.terms = {at: replace(term, key=around.near.get(term.key, term.key)) for at, term in own.items()}
        stance = "" if profile.reads else attitude(self.words)
        self.coverage = Coverage(
            self.words, stance, profile, around.rivals, bool(around.page), around.vouched is not None
        )

    def readings(self) -> list[Reading]:
        """The cheapest first."""
        found = self._segmented()
        hopeful = [each for each in found if each.cost < costs.NEVER] or found[:1]
        return sorted(map(self._compared, hopeful), key=lambda reading: reading.cost)

    def _segmented(self) -> list[Reading]:
        """Ways to part the request into values and words."""
        around, spans = self.around, defaultdict[int, list[Span]](list)
        listed = around.page.listed(self.profile.workflow) if around.page else {}
        for span in Finder(self.request, self.words, self.profile, listed, around.rivals, around.vouched).spans():
            spans[span.start].append(span)
        beams: list[list[Reading]] = [[Reading()], *([] for _ in self.words)]
        for at, word in enumerate(self.words):
            term = self.terms.get(at)
            cost = self._strangeness(term) if term else 0.0
            unplaced = (word.written,) * (cost >= costs.LIMIT)
            for reading in sorted(beams[at], key=lambda reading: reading.cost)[:BEAM]:
                terms = (*reading.terms, term) if term else reading.terms
                cuts = term is not None and self._may_continue_a_value(reading, at, cost)
                left = reading.unplaced + ((word.written,) if cuts else unplaced)
                beams[at + 1].append(Reading(reading.cost + cost + costs.NEVER * cuts, reading.spans, terms, left))
                for span in (span for span in spans[at] if _agrees(reading, span)):
                    longer = Reading(reading.cost + span.cost, (*reading.spans, span), reading.terms, reading.unplaced)
                    beams[span.end].append(longer)
        return sorted(beams[-1], key=lambda reading: reading.cost)[:BEAM]

    def _may_continue_a_value(self, reading: Reading, at: int, cost: float) -> bool:
        """An unknown word just after a name without quotes may be the rest of that name."""
        if not reading.spans or reading.spans[-1].end != at or self.words[at - 1].is_value:
            return False
        word = self.words[at]
        is_foreign = word.text.isalpha() and not word.text.isascii() and self.profile.workflow.goal.isascii()
        return is_foreign or (cost == costs.UNKNOWN_ON_A_PAGE and word.clause == self.words[at - 1].clause)

    def _strangeness(self, term: Term) -> float:
        """The cost of a word, whichever wording the request is nearest to."""
        word, profile = self.words[term.at], self.profile
        if word.root in profile.choices and term.key not in profile.shares:
            return costs.NEVER
        if self._is_another_deed(term) or self._only_names_the_deed(term):
            return costs.NEVER
        if term.key in profile.vocabulary:
            return costs.NEVER if self._is_opposite(term) else costs.NEAR_WORD * (word.root in self.around.near)
        if term.key in profile.shares and (term.remark):
            return costs.LIGHT_WORD
        if word.is_value or (word.capital and term.weight != "light" and not profile.knows(term.key)):
            return costs.NEVER
        if term.remark and (self._begins_a_name(term.at) or self._qualifies_a_value(term)):
            return costs.NEVER
        if (
            word.text in english.CHANGES
            and not term.remark
            and not self.around.page
            and profile.vocabulary & {"creat", "add"}
        ):
            return costs.LIGHT_WORD if profile.knows(term.key) else costs.NEVER  # to move a tag is not to add one
        if word.text in english.CHANGES and not term.remark and self._is_deed_noun(term.at + 1):
            return costs.NEVER  # "change the refund"
        if term.remark:
            denies = word.negated and profile.knows(word.root) and word.root not in profile.labels
            return costs.NEVER if denies or word.text in english.TIMES else costs.LIGHT_WORD
        if term.weight == "light" or (term.key in _SELECTING and profile.acts_on_the_only_one):
            return costs.LIGHT_WORD
        if self.around.page and term.key == "open" and term.at == min(self.terms) and word.mood == "order":
            return costs.LIGHT_WORD  # on a page, one opens a thing in order to act on it
        if profile.own_words_for(term.key):
            return costs.SYNONYM
        if not word.negated and (self._is_origin(term) or self._is_bystander(term)):
            return costs.PERSON
        return costs.NEVER if term.weight == "firm" else self._unknown(term)

    def _qualifies_a_value(self, term: Term) -> bool:
        """As "broken" does in "we got 17 broken B-55"."""
        around = [*self.words[max(term.at - 1, 0) : term.at], *self.words[term.at + 1 : term.at + 2]]
        is_between = len(around) == 2 and around[0].text.isdigit() and around[1].is_value
        return is_between and term.weight != "light" and not self.profile.knows(term.key)

    def _is_origin(self, term: Term) -> bool:
        """As in "the note that Ann wrote". What "we received" is another question than what we have."""
        is_ours = self.profile.reads and self.words[term.at - 1].text == "we"
        return self.words[term.at].text in english.ORIGINS and not is_ours

    def _is_deed_noun(self, at: int) -> bool:
        article, noun = [*self.words[at : at + 2], None, None][:2]
        return bool(
            article
            and noun
            and article.text == "the"
            and noun.root in self.profile.actions
            and self.profile.deeds is None
        )

    def _is_bystander(self, term: Term) -> bool:
        """As "customer" is in "the customer wants…" and "for the customer", and is not in "close the customer"."""
        before, after = self.words[: term.at], self.words[term.at + 1 : term.at + 2]
        if self.words[term.at].text not in english.PEOPLE or any(word.kind == "code" for word in after):
            return False
        if before and (before[-1].text == "s" or before[-1].capital):
            return False
        leads = all(word.is_filler for word in before if word.clause == self.words[term.at].clause)
        return leads or term.role in ("to", "at", "from") or any(word.capital or word.text == "s" for word in after)

    def _only_names_the_deed(self, term: Term) -> bool:
        """As "stop cancelling it" and "cancellation status" do."""
        word, before = self.words[term.at], [each.text for each in self.words[: term.at]]
        if self.profile.reads or self.around.page or term.remark or word.text in self.profile.written:
            return False
        if word.root not in self.profile.actions or not word.text.endswith(("ing", "ion")):
            return False
        return not (english.WANTS - english.COURTESIES | english.LIGHT_VERBS | {"mind"}).intersection(before)

    def _is_another_deed(self, term: Term) -> bool:
        word, deeds = self.words[term.at], self.profile.deeds
        if deeds is None or self.around.page or term.weight != "plain" or word.text not in english.VERBS:
            return False
        orders = word.mood == "order" and begins_order(self.words, term.at) and self.words[term.at + 1 :]
        return bool(orders) and self.words[term.at + 1].text != "for" and not ({word.root} | alike(word.root)) & deeds

    def _begins_a_name(self, at: int) -> bool:
        word = self.words[at]
        named = word.written[0].isupper() and word.text not in english.KNOWN
        return named and any(following.capital for following in self.words[at + 1 : at + 2])

    def _unknown(self, term: Term) -> float:
        word, page = self.words[term.at], self.around.page
        theirs = [rival.shares.get(term.key, 1.0) for rival in self.around.rivals if term.key in rival.vocabulary]
        if len(theirs) > 1 and max(theirs) < RARE and word.text not in english.VERBS and not term.role:
            return costs.APPS_WORD
        if self.around.vouched is not None:
            return costs.NEVER if term.further or (theirs and max(theirs) > 0.5) else costs.VOUCHED_WORD
        idle = page and not theirs and term.key not in page.labels and not alike(term.key) and word.text[-2:] != "ly"
        return costs.UNKNOWN_ON_A_PAGE if idle else costs.NEVER

    def _is_opposite(self, term: Term) -> bool:
        """As "on" is of "off", though one wording in fifty has it: "turn off what is on"."""
        key, text = term.key, self.words[term.at].text
        shares, said = self.profile.shares, {each.key for each in self.terms.values()}
        others = (other for pair in english.OPPOSITES if key in pair for other in pair - said)
        undone = [root_of(text[2:])] if text.startswith("un") else []
        return any(shares.get(other, 0) > 3 * shares.get(key, 0) for other in (*others, *undone))

    def _compared(self, reading: Reading) -> Reading:
        """With the cost of its differences from the nearest wording."""
        said = {term.key: term for term in sorted(reading.terms, key=lambda term: not term.remark)}
        said |= {span.key: Term(span.key, "firm", span.start) for span in reading.spans}
        cost, extra, lacking = self.coverage.of(said)
        absent = [f"the {name}" for name in self.profile.needs if name not in reading.arguments]
        if not reading.terms or any(
            span.guessed for span in reading.spans
        ):  # it could be hiding the very word that tells what is meant
            keys = [term.key for term in reading.terms if term.weight != "light"]
            keys = [key for key in keys if key in self.profile.vocabulary] or keys[: len(reading.spans) - 1]
            enough = says_enough(keys) or (bool(keys) and not all(span.guessed for span in reading.spans))
            if self.coverage.is_unusual(said) or not enough:
                cost += costs.NEVER
                extra += tuple(value for span in reading.spans if span.guessed for _, value in span.values)
        cost += costs.NEVER * (bool(absent) + (reading.gist in self.profile.workflow.unlike))
        return Reading(reading.cost + cost, reading.spans, reading.terms, reading.unplaced + extra, (*absent, *lacking))


def _agrees(reading: Reading, span: Span) -> bool:
    """A parameter has one value, however often it is named."""
    given = reading.arguments
    return all(bare(given.get(name, value)) == bare(value) for name, value in span.values)
