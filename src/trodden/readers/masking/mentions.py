"""Finds known secrets in text, in a time that does not grow with their number."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote, quote_plus

from trodden.safety.secrets import Span, is_random

_EVERYDAY = {"password", "admin", "secret", "test", "user", "login", "pass", "root", "guest", "demo", "true", "none"}
_QUOTES = tuple("\"'“«`")


class Mentions:
    def __init__(self) -> None:
        self.weak: set[str] = set()  # could be ordinary words or numbers
        self._odd: set[str] = set()  # so unlike a word that they are masked within words too
        self._pseudonyms: dict[str, str] = {}
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)  # by the first character
        self._starts: re.Pattern[str] | None = None

    def add(self, kind: str, value: str, pseudonym: str) -> None:
        spellings = {value, quote(value, safe=""), quote_plus(value)}
        if len(value) <= 3 or (value.isdigit() and len(value) == 4) or value.lower() in _EVERYDAY:
            self.weak.add(value)
            spellings = {value}
        elif kind == "password" and is_random(value) and not value.isdigit():
            self._odd |= spellings
        for spelling in spellings:
            self._pseudonyms[spelling] = pseudonym
            self._lengths[spelling[0]].add(len(spelling))
        self._starts = None

    def found_elsewhere(self, value: str) -> None:
        """Once something has marked a weak secret's mention, its other occurrences are taken for ordinary words."""
        if value in self.weak:
            self._pseudonyms.pop(value, None)

    def spans(self, text: str, spoken: bool) -> Iterator[Span]:
        """A weak secret is looked for only in speech, and in quotes if it stands in any."""
        weak: defaultdict[str, list[Span]] = defaultdict(list)
        for start, value in self._occurrences(text) if self._pseudonyms else ():
            span = (start, start + len(value), self._pseudonyms[value])
            if value in self.weak:
                weak[value] += [span] if spoken and _stands_alone(text, *span[:2], ".-/:'") else []
            elif value in self._odd or _stands_alone(text, *span[:2]):
                yield span
        for spans in weak.values():
            yield from [span for span in spans if text[span[0] - 1 : span[0]] in _QUOTES] or spans

    def _occurrences(self, text: str) -> Iterator[tuple[int, str]]:
        self._starts = self._starts or re.compile(f"[{''.join(map(re.escape, sorted(self._lengths)))}]")
        for match in self._starts.finditer(text):
            for length in self._lengths[match[0]]:
                if (value := text[match.start() : match.start() + length]) in self._pseudonyms:
                    yield match.start(), value


def _stands_alone(text: str, start: int, end: int, joiners: str = "") -> bool:
    before, after = text[max(start - 2, 0) : start][::-1], text[end : end + 2]
    return not any(side[:1].isalnum() or (side[1:].isalnum() and side[0] in joiners) for side in (before, after))
