"""Gives each secret of one recording a pseudonym, and puts it in the secret's place."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import deepcopy
from fnmatch import fnmatchcase
from itertools import repeat
from typing import Any

from trodden.core.fields import LIFTED, paths
from trodden.core.settings.reading import PrivacySettings
from trodden.readers.masking.mentions import Mentions
from trodden.readers.problems import MAX_DEPTH, too_deep
from trodden.safety import secrets
from trodden.safety.secrets import Pattern, Span, is_wordlike, may_be_secret
from trodden.text.words import PSEUDONYM

_NAMES_THE_VALUE = ("name", "key", "selector", "element", "label", "field", "id", "placeholder")
_ID = re.compile(r"(?!.*(card|cc|pan|payment))(.*(id|order|tracking|serial|invoice|imei|sku|barcode).*)", re.IGNORECASE)
_SCALARS = ("password", "token", "card", "email", "phone")  # an object of such a name only describes one
_HEADERS = ("columns", "cols", "column_names", "header", "headers", "fields", "keys")
_LONGEST_REPR = 1 << 20  # characters; Python's parser takes a hundred times as many bytes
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
        self._spans: dict[str, list[Span]] = {}  # by text, the values that it names
        self._encoded: dict[str, tuple[Any, Callable[[Any], str]]] = {}  # texts that are JSON or a repr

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

    def fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Masks a recording's fields alone."""
        self.learn_fields(fields)
        self.settle()
        return self.replace_fields(fields)

    def learn_fields(self, fields: dict[str, Any]) -> None:
        self.learn(fields)
        for path, value in paths(fields) if self.privacy.fields else ():
            if kind := self._kind_at(path):
                self.learn(value, kind)

    def replace_fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        def by_path(value: Any, path: str) -> Any:
            if kind := self._kind_at(path):
                return self.replace(value, kind)
            return (
                {key: by_path(item, f"{path}.{key}") for key, item in value.items()} if type(value) is dict else value
            )

        named = {key: by_path(value, key) for key, value in fields.items()} if self.privacy.fields else fields
        return dict(self.replace(named))

    def _kind_at(self, path: str) -> str | None:
        """The settings may name a recorded field by its path, as they do for `split_by`."""
        dotted = (field for field in self.privacy.fields if "." in field)
        named = (field for field in dotted if fnmatchcase(path.lower(), field.lower().removeprefix(LIFTED)))
        return next((secrets.kind_named(last, (last,)) for field in named for last in field.split(".")[-1:]), None)

    def kind_of(self, name: str) -> str | None:
        return secrets.kind_named(name, self.privacy.fields, self.privacy.emails, self.privacy.phones)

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

    def _table(self, value: Any) -> Iterable[tuple[Any, int, str]]:
        """The cells to mask, as row, place and kind, where rows are lists under a list of their columns' names."""
        if isinstance(value, dict):
            if value.keys().isdisjoint(_HEADERS):
                return ()
            header = next(value[key] for key in _HEADERS if key in value)
            rows = [row for rows in value.values() if isinstance(rows, list) and rows is not header for row in rows]
        elif isinstance(value, list) and value and isinstance(value[0], list | tuple):
            header, *rows = value
        else:
            return ()
        names = (
            [each.get("name") if isinstance(each, dict) else each for each in header]
            if isinstance(header, list | tuple)
            else []
        )
        kinds = [(at, kind) for at, name in enumerate(names) if isinstance(name, str) and (kind := self.kind_of(name))]
        return [(row, *cell) for row in rows if isinstance(row, list) and len(row) == len(names) for cell in kinds]

    def learn(self, value: Any, kind: str | None = None, depth: int = 0) -> None:
        if depth > MAX_DEPTH:
            raise too_deep()
        for row, at, column in self._table(value):
            self.learn(row[at], column, depth + 1)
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
        self._look_inside()
        text = "\0".join(self.texts)
        for pseudonym in PSEUDONYM.findall(text):  # masked before, or by the recorder
            kind, _, number = pseudonym[1:-1].rpartition("-")
            self._counts[kind] = max(self._counts[kind], int(number[:9]))
        for kind, value, mentions in sorted(self._named, key=lambda named: not named[2]):
            self._name(kind, value, mentions)
        lower = text.lower()
        for pattern in secrets.patterns(self.privacy.emails, self.privacy.phones):
            for start, end, cued in pattern.find(text) if pattern.may_be_in(lower) else ():
                value = text[start:end]
                if (value in self._mentions.weak or pattern.accepts(value)) and not PSEUDONYM.search(value):
                    if pattern.kind == "card" and value in self._ids:
                        continue
                    self._matched[pattern] = None
                    self._name(pattern.kind, value, cued and not is_wordlike(value))
                    self._mentions.found_elsewhere(value)
        self.texts, self._named = {}, []

    def _look_inside(self) -> None:
        """Texts hold structures too, and those hold texts again."""
        privacy, seen = self.privacy, 0
        everywhere = privacy.fields or privacy.emails or privacy.phones
        while fresh := list(self.texts)[seen:]:
            seen = len(self.texts)
            if not everywhere and not secrets.may_name_one("\0".join(fresh).lower()):
                break
            for text in fresh if everywhere else [text for text in fresh if secrets.may_name_one(text.lower())]:
                if encoded := _decoded(text):
                    self._encoded[text] = encoded
                    self.learn(encoded[0])
                    del self.texts[text]
                    seen -= 1
                elif spans := list(secrets.named_in(text, self.kind_of)):
                    self._spans[text] = spans
                    for start, end, kind in spans:
                        value = text[start:end]
                        self._named.append((kind, value, kind not in _SCALARS or not is_wordlike(value)))

    def _name(self, kind: str, value: str, mentions: bool) -> None:
        same = _canonical(kind, value)
        if same not in self.pseudonyms:
            self._counts[kind] += 1
            self.pseudonyms[same] = f"[{kind}-{self._counts[kind]}]"
        pseudonym = self.pseudonyms.setdefault(value, self.pseudonyms[same])
        if mentions:
            self._mentions.add(kind, value, pseudonym)

    def replace(self, value: Any, kind: str | None = None) -> Any:
        if self._table(value):
            for row, at, column in self._table(value := deepcopy(value)):
                row[at] = self.replace(row[at], column)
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
        if text in self._encoded:
            value, encode = self._encoded[text]
            return text if (changed := self.replace(value)) == value else encode(changed)
        spans = [(*match.span(), match[0]) for match in PSEUDONYM.finditer(text)]
        places = [*self._spans.get(text, ()), *(place for pattern in self._matched for place in pattern.find(text))]
        spans += [(start, end, name) for start, end, _ in places if (name := self.pseudonyms.get(text[start:end]))]
        return secrets.spliced(text, [*spans, *self._mentions.spans(text, spoken)])


def _decoded(text: str) -> tuple[Any, Callable[[Any], str]] | None:
    """What a text of JSON or a Python repr holds, and how to write that again."""
    if text.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            return json.loads(text), lambda value: json.dumps(value, ensure_ascii=False)
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            if len(text) <= _LONGEST_REPR:  # by way of JSON, so that tuples become lists, and sets and bytes stay text
                return json.loads(json.dumps(ast.literal_eval(text.strip()))), repr
    return None


def _is_a_symbol(value: str) -> bool:
    """A `token` may be a currency's or a parser's."""
    return len(value) < 6 or value.lower() in ("bearer", "required", "string", "granted", "denied", "approved")


def _canonical(kind: str, value: str) -> str:
    """One card or address, however it is spaced or cased."""
    if kind in ("card", "phone"):
        return re.sub(r"[ ().-]", "", value) or value
    return value.lower() if kind == "email" else value
