"""Gives each secret of one recording a pseudonym, and puts it in the secret's place."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

from trodden.core.settings.reading import PrivacySettings
from trodden.readers.masking.mentions import Mentions, Span
from trodden.readers.masking.patterns import Pattern, is_wordlike, kind_named, may_be_secret, patterns
from trodden.readers.problems import MAX_DEPTH, too_deep
from trodden.text.words import PSEUDONYM

_NAMES_THE_VALUE = ("name", "key", "selector", "element", "label", "field", "id", "placeholder")
_ID = re.compile(r"(?!.*(card|cc|pan|payment))(.*(id|order|tracking|serial|invoice|imei|sku|barcode).*)", re.IGNORECASE)
_SCALARS = ("password", "token", "card", "email", "phone")  # an object of such a name only describes one
_SMALLEST_CARD = 10**13


class Masker:
    """First `learn` from everything, then `replace`: a value is often mentioned before anything shows it is secret."""

    def __init__(self, privacy: PrivacySettings) -> None:
        self.privacy = privacy
        self.pseudonyms: dict[str, str] = {}  # by the value they stand for
        self.texts: dict[str, None] = {}  # met, but not yet searched
        self._named: list[tuple[str, str, bool]] = []  # likewise: kind, value, and whether to mask its mentions
        self._counts: Counter[str] = Counter()
        self._matched: dict[Pattern, None] = {}
        self._by_keys: dict[tuple[Any, ...], list[str | None]] = {}
        self._mentions = Mentions()
        self._ids: set[str] = set()

    @property
    def secrets(self) -> dict[str, str]:
        """The value that each pseudonym stands for."""
        return {pseudonym: value for value, pseudonym in self.pseudonyms.items()}

    def value(self, value: Any) -> Any:
        """Masks one JSON value or text as it arrives, with the pseudonyms given so far."""
        self.learn(value)
        self.settle()
        return self.replace(value)

    def text(self, text: str) -> str:
        return str(self.value(text))

    def kind_of(self, name: str) -> str | None:
        return kind_named(name, self.privacy.fields, self.privacy.emails, self.privacy.phones)

    def _kinds(self, record: dict[Any, Any], kind: str | None) -> Sequence[str | None]:
        """What each member holds. Rows of a table have the same keys, so that is worked out once."""
        if (kinds := self._by_keys.get(keys := tuple(record))) is None:
            kinds = self._by_keys[keys] = [self.kind_of(str(key)) for key in keys]
            self.texts.update(dict.fromkeys(map(str, keys)))
        if "value" in record or "text" in record:  # {"name": "password", "value": ...}
            names = (record.get(name) for name in _NAMES_THE_VALUE)
            named = next(filter(None, (self.kind_of(name) for name in names if isinstance(name, str))), None)
            kinds = [own or (named if key in ("value", "text") else None) for key, own in zip(keys, kinds, strict=True)]
        return kinds if kind is None or kind in _SCALARS else [own or kind for own in kinds]

    def learn(self, value: Any, kind: str | None = None, depth: int = 0) -> None:
        if depth > MAX_DEPTH:
            raise too_deep()
        members: Iterable[tuple[Any, Any, str | None]]
        if isinstance(value, dict):
            members = zip(value, value.values(), self._kinds(value, kind), strict=False)
        else:
            members = zip(repeat(""), value if isinstance(value, list | tuple) else [value], repeat(kind))
        texts = self.texts
        for key, item, own in members:
            if (sort := type(item)) is str or (sort is int and item >= _SMALLEST_CARD):
                texts[text := str(item)] = None
                if text.isdigit() and len(text) >= 14 and _ID.fullmatch(str(key)):
                    self._ids.add(text)
            elif sort is not int and sort is not float:
                if isinstance(item, dict | list | tuple):
                    self.learn(item, own, depth + 1)
                continue
            if own and (own not in _SCALARS or may_be_secret(str(item).strip())):
                self.learn_secret(own, str(item))

    def learn_schema(self, schema: Any) -> None:
        """Its members are named after what they describe, so only the look of a text can make it a secret."""
        named = len(self._named)
        self.learn(schema)
        del self._named[named:]

    def learn_secret(self, kind: str, value: str, mentions: bool = True) -> None:
        if kind == "token":
            value = re.sub(r"(?i)^(bearer|basic|token) ", "", value)
        if value.strip() and not PSEUDONYM.fullmatch(value) and not (kind == "token" and _is_a_symbol(value)):
            self._named.append((kind, value, mentions))

    def settle(self) -> None:
        """Searches all that was learned at once, which is much quicker than text by text."""
        text = "\0".join(self.texts)
        for pseudonym in PSEUDONYM.findall(text):  # masked before, or by the recorder
            kind, _, number = pseudonym[1:-1].rpartition("-")
            self._counts[kind] = max(self._counts[kind], int(number[:9]))
        for kind, value, mentions in sorted(self._named, key=lambda named: not named[2]):
            self._name(kind, value, mentions)
        lower = text.lower()
        for pattern in patterns(self.privacy):
            for match in pattern.regex.finditer(text) if any(needle in lower for needle in pattern.needles) else ():
                value = match[match.lastindex or 0]
                if (value in self._mentions.weak or pattern.accepts(value)) and not PSEUDONYM.search(value):
                    if pattern.kind == "card" and value in self._ids:
                        continue
                    self._matched[pattern] = None
                    self._name(pattern.kind, value, bool(match.lastindex) and not is_wordlike(value))
                    self._mentions.found_elsewhere(value)
        self.texts, self._named = {}, []

    def _name(self, kind: str, value: str, mentions: bool) -> None:
        same = _canonical(kind, value)
        if same not in self.pseudonyms:
            self._counts[kind] += 1
            self.pseudonyms[same] = f"[{kind}-{self._counts[kind]}]"
        pseudonym = self.pseudonyms.setdefault(value, self.pseudonyms[same])
        if mentions:
            self._mentions.add(kind, value, pseudonym)

    def replace(self, value: Any, kind: str | None = None) -> Any:
        if isinstance(value, dict):
            members = zip(value.items(), self._kinds(value, kind), strict=True)
            return {self._key(key): self.replace(item, own) for (key, item), own in members}
        if isinstance(value, list | tuple):
            return [self.replace(item, kind) for item in value]
        if type(value) not in (str, int, float):
            return value
        if (text := str(value)) in self.pseudonyms and (kind or (type(value) is int and value >= _SMALLEST_CARD)):
            return self.pseudonyms[text]
        return self.replace_in(value) if isinstance(value, str) else value

    def _key(self, key: Any) -> Any:
        return self.replace_in(key) if isinstance(key, str) and not is_wordlike(key) else key

    def replace_in(self, text: str, spoken: bool = False) -> str:
        spans = [(*match.span(), match[0]) for match in PSEUDONYM.finditer(text)]
        for pattern in self._matched:
            for match in pattern.regex.finditer(text):
                if pseudonym := self.pseudonyms.get(match[group := match.lastindex or 0]):
                    spans.append((*match.span(group), pseudonym))
        return _spliced(text, [*spans, *self._mentions.spans(text, spoken)])


def _is_a_symbol(value: str) -> bool:
    """A `token` may be a currency's or a parser's."""
    return len(value) < 6 or value.lower() in ("bearer", "required", "string", "granted", "denied", "approved")


def _canonical(kind: str, value: str) -> str:
    """One card or address, however it is spaced or cased."""
    if kind in ("card", "phone"):
        return re.sub(r"[ ().-]", "", value) or value
    return value.lower() if kind == "email" else value


def _spliced(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end, pseudonym in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            pieces += [text[done:start], pseudonym]
        done = max(done, end)
    return "".join(pieces) + text[done:]
