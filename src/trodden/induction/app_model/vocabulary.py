"""The app's own words, such as its statuses, and the phrases by which requests name them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from trodden.induction import thresholds
from trodden.text.words import stem, stems, words

Place = tuple[str, ...]  # a column, an argument, or a family of like tools


@lru_cache(maxsize=65536)
def stems_of(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text)))


def spaced(text: str) -> str:
    return " ".join(words(text))


class Vocabulary:
    def __init__(self, places: Mapping[Place, Sequence[str]]) -> None:
        self.places = dict(sorted(places.items()))
        self._holders: dict[str, list[tuple[Place, str]]] = defaultdict(list)
        for place, values in self.places.items():
            for value in values:
                for root in stems_of(value):
                    self._holders[root].append((place, value))
        self._said: dict[Place, set[str]] = defaultdict(set)

    def named(self, phrase: str) -> frozenset[Place]:
        """Where there is a term that has just these words or, of several words, has them all."""
        said = stems_of(phrase)
        if not 0 < len(said) == len(words(phrase)) <= thresholds.LONGEST_TERM:
            return frozenset()
        holders = self._holders.get(min(said), ())
        exact = frozenset(place for place, value in holders if said == stems_of(value))
        return exact | {
            place
            for place, value in holders
            if len(stems(phrase)) == len(said) > 1 and said < stems_of(value) and self.meant(phrase, place)
        }

    def hear(self, phrase: str) -> None:
        """Notes a way in which a request has named a term."""
        for place in self.named(phrase):
            self._said[place].add(spaced(phrase))

    def meant(self, phrase: str, place: Place) -> str | None:
        """The one term of the place that shares the most words with the phrase, and more than half of them."""
        said = stems_of(phrase)
        ranked = sorted(
            ((len(said & (own := stems_of(value))), said == own, value) for value in self.places[place]), reverse=True
        )
        is_alone = len(ranked) == 1 or ranked[0][:2] > ranked[1][:2]
        return ranked[0][2] if is_alone and 2 * ranked[0][0] > len(said) else None

    def choices(self, phrases: Iterable[str]) -> tuple[str, ...]:
        """All that could stand where these did; nothing if they are not of one closed set."""
        named = [self.named(phrase) for phrase in phrases]
        found: set[str] = set()
        for place in frozenset.intersection(*named) if named else ():
            heard = {self.meant(phrase, place) for phrase in self._said[place]}
            found |= self._said[place] | {spaced(value) for value in self.places[place] if value not in heard}
        return tuple(sorted(found))
