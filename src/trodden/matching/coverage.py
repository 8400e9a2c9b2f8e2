"""Whether a request says all that one of a workflow's wordings says: "tickets" does not say "open tickets"."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from trodden.matching import costs, english
from trodden.matching.meaning import Term, units
from trodden.matching.profile import MANY, RARE, USUAL, Phrasing, Profile, speaks_of_several, stems_in
from trodden.matching.thesaurus import alike, root_of
from trodden.matching.words import Word

FEW_VALUES = 2  # a remark with more of them is the request itself
Said = dict[str, Term]  # a request's words and values, by their keys


class Difference(NamedTuple):
    cost: float
    unplaced: tuple[str, ...]
    lacking: tuple[str, ...]


@dataclass(frozen=True)
class Coverage:
    words: Sequence[Word]
    attitude: str
    profile: Profile
    rivals: Sequence[Profile]
    on_page: bool
    vouched: bool

    def of(self, said: Said) -> Difference:
        """From the nearest wording."""
        nearest = min(self._difference(said, phrasing) for phrasing in self.profile.phrasings)
        unusual = not self.on_page and not self.vouched and self.is_unusual(said)
        vague = [self.words[term.at].written for term in said.values() if self._points_at_a_value(term, said)]
        vague += [self.words[term.at].written for term in said.values() if self._asks_otherwise(term, said)]
        if self.profile.reads and self.profile.vocabulary & {"how_many", "sum"}:  # it gives a figure, and no list
            vague += [word.written for word in self.words if word.text in {"list", "which"} - self.profile.written]
        if not self.on_page and not self.profile.most_orders:
            vague += [self.words[term.at].written for term in said.values() if term.further and not term.remark]
        vague += self._decisive_remarks(said)
        lacking = tuple(dict.fromkeys((*nearest.lacking, *self._unsaid)))
        is_other = self._is_reversed(said) or bool(vague or self._unsaid)
        return Difference(
            nearest.cost + costs.UNUSUAL * unusual + costs.NEVER * is_other, (*nearest.unplaced, *vague), lacking
        )

    @cached_property
    def _unsaid(self) -> list[str]:
        """What the program goes by, and the request does not say: which records, and that it is all of them."""
        profile = self.profile
        if self.vouched or self.on_page or not (profile.filters or profile.is_for_many):
            return []
        said = {each for stem in stems_in(self.words) for each in (stem, *alike(stem))}
        filters = [f'"{profile.spellings.get(stem, stem)}"' for stem in sorted(profile.filters - said)]
        return filters + ['"all"'] * (profile.is_for_many and not speaks_of_several(self.words))

    def is_unusual(self, said: Said) -> bool:
        """Whether it lacks a word that most wordings have."""
        return any(not ({key} | alike(key)) & said.keys() for key in self.profile.usual)

    def _decisive_remarks(self, said: Said) -> list[str]:
        """Unknown words of a remark that has most of the values, or that alone says which way: "we used 5, book it"."""
        profile = self.profile
        orders = {each for key, term in said.items() if not term.remark for each in (key, *alike(key))}
        values = [self.words[term.at] for term in said.values() if term.is_slot]
        is_a_reason = (orders & profile.actions or not profile.actions) and sum(
            word.remark for word in values
        ) <= FEW_VALUES
        if profile.reads or self.on_page or is_a_reason:
            return []
        valued = {word.clause for word in values}
        remarks = (self.words[term.at] for key, term in said.items() if term.remark and key not in profile.shares)
        return [word.written for word in remarks if word.clause in valued and not profile.knows(word.root)]

    def _difference(self, said: Said, phrasing: Phrasing) -> Difference:
        matched = {key: match for key, term in phrasing.terms.items() if (match := self._match(term, said, phrasing))}
        spare = [
            term
            for key, term in said.items()
            if key not in phrasing.terms and key not in matched.values() and not term.remark and self.profile.knows(key)
        ]
        cost = costs.SYNONYM * sum(key != match and match in self.profile.vocabulary for key, match in matched.items())
        masses = {key: self._mass(term, phrasing) for key, term in phrasing.terms.items()}
        cost += costs.NEVER * (not self._says_the_deed(phrasing, masses, matched))
        lacking = []
        for term in (term for key, term in phrasing.terms.items() if key not in matched):
            if masses[term.key] and (other := self._replacement(term, spare)):
                spare.remove(other)
                cost += costs.REPLACED
            else:
                cost += (lost := self._loss(term, phrasing, masses))
                lacking += [f'"{self.profile.spellings.get(term.key, term.key)}"'] * (lost > costs.LABEL)
        cost += sum(map(self._addition, spare))
        asked = [said[match].remark for key, match in matched.items() if masses[key] and not phrasing.terms[key].remark]
        cost += costs.NEVER * (bool(asked) and all(asked) and not self.profile.reads)  # only a remark says it
        if self.attitude not in {"", phrasing.attitude} & self.profile.attitudes:
            return Difference(cost + costs.NEVER, (self.attitude,), tuple(lacking))
        return Difference(cost, (), tuple(lacking))

    def _says_the_deed(self, phrasing: Phrasing, masses: dict[str, float], matched: dict[str, str]) -> bool:
        """Naming the thing is not enough: "use branch X" does not ask for a new one."""
        profile = self.profile
        telling = {key for key, mass in masses.items() if mass and key not in profile.labels}
        if not telling:  # as in "{name} should take {id}", its slightest words are all that it says
            own = {key for key, term in phrasing.terms.items() if not term.is_slot and not term.remark} - units()
            return matched.keys() >= (
                {key for key in own if masses[key]} or own - (profile.labels - profile.actions) or own
            )
        said = {
            root
            for word in self.words
            if not word.remark and not word.is_filler
            for root in (word.root, *alike(word.root))
        }
        if profile.reads or self.on_page or self.vouched:
            others = said & profile.vocabulary - profile.labels - english.LIGHT_WORDS
            return self.vouched or bool(telling & matched.keys() or others)
        return bool((telling & profile.actions or telling) & matched.keys() or said & profile.actions)

    def _match(self, term: Term, said: Said, phrasing: Phrasing) -> str | None:
        """The request's word for it. A remark orders nothing: "it was closed" does not say "close"."""
        for key in (term.key, *sorted(alike(term.key))):
            if key in said and (key == term.key or key not in phrasing.terms or term.weight != "firm"):
                word = self.words[said[key].at]
                acts = word.is_past or word.text in english.VERBS or word.text in english.STATES
                if not said[key].remark or term.remark or term.key in phrasing.labels or not acts:
                    return key
        return None

    def _mass(self, term: Term, phrasing: Phrasing) -> float:
        """How much of what the wording asks for is in this word: more if its siblings have it, less if rivals do."""
        share = self.profile.shares[term.key]
        if term.is_slot or term.key in phrasing.labels or term.key in units() or term.weight == "light":
            return 0.0
        if term.remark and (share < USUAL or len(self.profile.phrasings) < 3):
            return 0.0
        return (1 + share) * share / (share + sum(rival.shares.get(term.key, 0.0) for rival in self.rivals))

    def _loss(self, term: Term, phrasing: Phrasing, masses: dict[str, float]) -> float:
        if term.key in phrasing.labels or term.is_slot:  # "add the tag v1" is no "add v1", where one also says "tag it"
            return costs.NEVER if term.key in self.profile.actions and not self.on_page else costs.LABEL
        if term.key in units() and any(other.is_slot for other in phrasing.terms.values()):
            return costs.CURRENCY if term.key in english.CURRENCIES.values() else costs.NEVER
        if not masses[term.key]:
            return costs.LIGHT_WORD
        if term.key in english.ALL and self._is_plural(term, phrasing):
            return costs.LABEL
        if term.weight == "firm":
            return costs.NEVER
        if self.vouched:
            return costs.VOUCHED_WORD
        if self.profile.shares[term.key] >= USUAL and not self.on_page:
            return costs.NEVER
        return (costs.MISSING_ON_A_PAGE if self.on_page else costs.MISSING) * masses[term.key] / sum(masses.values())

    def _is_plural(self, quantifier: Term, phrasing: Phrasing) -> bool:
        """Whether the request has the plural of what the wording asks for all of: "Ann's bookings" are all of them."""
        later = {key for key, term in phrasing.terms.items() if term.at > quantifier.at}
        plurals = (word for word in self.words if word.text.endswith("s") and not word.root.endswith("s"))
        is_some = any(word.text in ("some", "few", "several", "these", "those") for word in self.words)
        return not is_some and any(word.root in later and not word.is_filler and not word.remark for word in plurals)

    def _replacement(self, term: Term, spare: Iterable[Term]) -> Term | None:
        """A word that other wordings use where this one has `term`."""
        profile = self.profile
        if term.key.startswith("=") or term.key in english.CONDITIONS | english.NEGATIONS | english.ALL:
            return None
        for other in spare:
            named = other.key in profile.vocabulary and self.words[other.at].text in english.VERBS  # by its tool
            known = (other.key in profile.shares or named) and not other.is_slot and not other.key.startswith("=")
            telling = other.weight != "light" and other.key not in profile.labels and other.key not in units()
            opposed = term.key in english.QUALIFIERS and other.key in english.QUALIFIERS
            if known and telling and not (opposed or profile.together(term.key, other.key) or self._rivalry(other.key)):
                return other
        return None

    def _addition(self, term: Term) -> float:
        share = self.profile.shares.get(term.key, 0.0)
        if term.weight == "light" or term.is_slot or term.key in self.profile.labels or term.key in units():
            return costs.LIGHT_WORD
        if self._is_stray(term) and any(word.text == "in" for word in self.words[max(term.at - 2, 0) : term.at]):
            return costs.LIMIT  # "in the house" narrows a request, and one wording in many does not show otherwise
        rare = term.weight == "firm" and share < USUAL
        return (costs.OWN_QUALIFIER if rare else costs.OWN_WORD) + self._rivalry(term.key)

    def _is_stray(self, term: Term) -> bool:
        return (
            not self.on_page and len(self.profile.phrasings) >= MANY and 0 < self.profile.shares.get(term.key, 0) < RARE
        )

    def _points_at_a_value(self, term: Term, said: Said) -> bool:
        """As "this room" does, where a workflow of the app takes a room."""
        if term.remark or self.profile.shares.get(term.key, 0) >= RARE or self.words[term.at].text in english.PEOPLE:
            return False
        names = [name for name, own in self.profile.parameters.items() if not own.required]
        names += [name for rival in self.rivals for name in rival.parameters] if self._is_stray(term) else []
        return any(term.key == root_of(name) and f"{{{name}}}" not in said for name in names)

    def _asks_otherwise(self, term: Term, said: Said) -> bool:
        """Own words can make another question: "the emails of" for "the email of", "where" with another's verb."""
        profile, word = self.profile, self.words[term.at]
        if not profile.reads or term.remark or term.key not in profile.shares:
            return False
        if word.text.endswith("s") and word.text[:-1] in profile.written and word.text not in profile.written:
            return profile.shares[term.key] >= USUAL and "how_many" not in said
        asking = [key for key in said if key in english.ASKING and profile.shares.get(key, 1) < 0.5]
        forms = {term.key} | alike(term.key)
        return word.is_past and any(not any(profile.together(key, form) for form in forms) for key in asking)

    def _rivalry(self, key: str) -> float:
        theirs = max((rival.shares.get(key, 0.0) for rival in self.rivals), default=0.0)
        return costs.RIVALS_WORD * max(0.0, 1 - self.profile.shares.get(key, 0.0) / theirs) if theirs else 0.0

    def _is_reversed(self, said: Said) -> bool:
        """As "from done to open" is, where the wordings say "from open to done"."""
        roles = self.profile.roles
        known = [term for key, term in said.items() if key in roles and not term.is_slot]
        gained = any(term.role == "to" and "to" not in roles[term.key] for term in known)
        return gained and any(roles[term.key] == {"to"} and term.role != "to" for term in known)
