"""Learns what the results of a call look like when it works, and tells when a new one does not."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from trodden.core.signs import Shape, Signs
from trodden.safety.private import FEWEST_SUBJECTS, is_identifier, is_private, looks_private
from trodden.safety.statuses import CHANGED_ROWS, HTTP_CODES, STATUSES, field_name
from trodden.text.languages import parse
from trodden.text.mentions import spelling
from trodden.text.results import leaves, structured
from trodden.text.verbs import tells_of_a_deed
from trodden.text.words import COMMON_WORDS, QUOTED, spelled, stem, whole_words

Arguments = Mapping[str, Any]
Call = tuple[Arguments, Any]  # with its result

_LONGEST_MESSAGE = 300  # characters; what follows is content
_LARGEST_RECEIPT = 4  # fields; in a larger record a status or a message is the record's own
_MOST_WORDINGS = 6  # with more, the text is data and no message
_AS_ASKED = "as asked"  # a status that repeats an argument
_HEDGES = frozenset("not no never already pending but skipped partially awaiting however still stays remains".split())
_HTTP_STATUS = re.compile(r"(?:HTTP\S* )?([1-5])\d\d(?: [A-Za-z ]+)?")
_CODE = re.compile(r"[a-f]{6,}|[A-Z]+|\S*\w[_/.@-]\w\S*|\S*/.*\.\w{1,5}")  # a hash, a name or a path with no digit
_NOUNS = {"nothing": "empty", "code": "a code or a number", "text": "a text", "list": "a list", "record": "a record"}


def learn_signs(worked: Sequence[Call], failed: Sequence[Call] = ()) -> Signs:
    good, bad = ([_Result(*call) for call in calls] for calls in (worked, failed))
    wordings = _wordings([each for each in good if each.message is not None])
    failures = (_shared(group) for group in _grouped(bad, lambda each: " ".join(each.words)))
    records = [each for each in good if each.shape == "record"]
    fields = set.intersection(*(each.fields for each in records)) if records else set()
    return Signs(
        shapes=tuple(sorted({each.shape for each in good})),
        fields=tuple(sorted(field for field in fields if not is_private(field, FEWEST_SUBJECTS))),
        statuses=_statuses(good),
        wordings=wordings,
        echoes=tuple(sorted(set.intersection(*(each.echoes for each in good)))) if good[1:] else (),
        failures=tuple(sorted({said for said in failures if said and not any(each.says(said) for each in good)})),
    )


def unlike(signs: Signs, arguments: Arguments, result: Any) -> str:
    """Why the result is unlike those of the successes, or like those of the failures; else ""."""
    new = _Result(arguments, result)
    if like := next((said for said in signs.failures if new.says(said)), ""):
        return f'it says "{like}", as failed calls did'
    if signs.shapes and not new.has_one_of(signs.shapes):
        return f"it is {_NOUNS[new.shape]}, not {' or '.join(_NOUNS[shape] for shape in signs.shapes)}"
    lacking = [field for field in signs.fields if new.shape == "record" and field not in new.value]
    if len(lacking) > len(signs.fields) / 2:  # a few may be optional
        return f"it has no {', '.join(lacking[:5])}"
    for name, usual in signs.statuses.items():
        if (status := new.statuses.get(name, usual[0])) not in (*usual, _AS_ASKED):
            return f"its {name} is {status}, not {' or '.join(usual)}"
    if other := next((name for name in signs.echoes if new.names_another(name)), ""):
        return f"it is about another {other} than the one given"
    if signs.wordings and new.message is not None and not any(map(new.is_worded_like, signs.wordings)):
        return "it is not worded like " + " or ".join(f'"{wording}"' for wording in signs.wordings)
    return ""


class _Result:
    """A result without the values that its call was given."""

    def __init__(self, arguments: Arguments, result: Any) -> None:
        self.subject, self.value = spelled(dict(arguments)), structured(result)
        self.given = _given(arguments)
        self.shape = _shape(self.value)
        record = self.value if isinstance(self.value, dict) else {}
        self.fields = {key for key in map(str, record) if key not in self.given and re.match(r"[a-z_]\w*$", key)}
        self.statuses = {key: status for key in sorted(self.fields) if (status := self._status(key, record[key]))}
        self.message = spelled(self.value) if self.shape in ("text", "code") else None
        if self.shape == "text" and (code := _HTTP_STATUS.fullmatch(self.value.strip().splitlines()[0])):
            self.statuses, self.message = {"HTTP status": f"{code[1]}xx"}, None
        elif len(record) <= _LARGEST_RECEIPT and isinstance(record.get("message"), str):
            self.message = record["message"]
        self.words = self._words(self.message or "")
        self.ids = {name: spelled(value) for name, value in arguments.items() if is_identifier(spelled(value))}

    @cached_property
    def echoes(self) -> set[str]:
        """The arguments that are ids, and that it names."""
        text = spelled(self.value).casefold() if self.ids and self.shape != "list" else ""
        return {name for name, value in self.ids.items() if whole_words(value.casefold()).search(text)}

    def names_another(self, name: str) -> bool:
        """Whether it has an id of that argument's form, in place of the argument's own."""
        if name not in self.ids or name in self.echoes:
            return False
        own = self.ids[name]
        form = r"\d" * len(own) if own.isdigit() else r"\d+".join(map(re.escape, re.split(r"\d+", own)))
        return bool(re.search(rf"(?i)(?<![\w.-]){form}(?![\w-]|\.\d)", spelled(self.value)))

    def _status(self, key: str, value: Any) -> str:
        name, text = field_name(key), spelled(value)
        if name in HTTP_CODES and (code := _HTTP_STATUS.fullmatch(text)):
            return f"{code[1]}xx"
        if (name in CHANGED_ROWS and isinstance(value, int)) or (tells_of_a_deed(name) and isinstance(value, bool)):
            return text
        is_news = len(self.value) <= _LARGEST_RECEIPT or any(map(tells_of_a_deed, text.casefold().split()))
        if name in STATUSES and isinstance(value, str) and is_news:
            return _AS_ASKED if text.casefold() in map(str.casefold, self.given) else text.casefold()[:40]
        return ""

    def _words(self, message: str) -> list[str]:
        """Not codes, paths, names or what is quoted."""
        text = message[:_LONGEST_MESSAGE]
        for value in sorted(self.given, key=len, reverse=True):
            if len(value) <= len(text) and not tells_of_a_deed(value):
                text = re.sub(rf"(?<!\w){spelling(value)}(?!\w)", "…", text)
        tokens = (token.strip(".,:;!?()[]") for token in QUOTED.sub("…", text).split())
        plain = (token for token in tokens if token.isalpha())
        known = (token for token in plain if token.islower() or _is_telling(token.lower()))
        return list(dict.fromkeys(token.lower() for token in known))

    def has_one_of(self, shapes: Sequence[Shape]) -> bool:
        """A hash may happen to have no digit, and a name to have one."""
        if self.shape == "text" and "code" in shapes:
            return "text" in shapes or bool(_CODE.fullmatch(self.value.strip()[:_LONGEST_MESSAGE]))
        return self.shape in shapes or (self.shape == "code" and "text" in shapes)

    def says(self, wording: str) -> bool:
        return set(map(stem, wording.split())) <= set(map(stem, self.words))

    def is_worded_like(self, wording: str) -> bool:
        wanted, own = wording.split(), set(map(stem, self.words))
        if _HEDGES.intersection(self.words[: len(wanted) + 3]).difference(wanted):
            return False
        if deeds := [word for word in wanted if tells_of_a_deed(word)]:
            return set(deeds) <= set(self.words)
        return sum(stem(word) in own for word in wanted) > len(wanted) / 2


def _is_telling(word: str) -> bool:
    return word in _HEDGES or tells_of_a_deed(word)


def _given(arguments: Arguments) -> set[str]:
    texts: set[str] = set()
    for name, value in leaves(dict(arguments)):
        statement = parse(name, value) if isinstance(value, str) else None
        texts.update(map(spelled, statement.literals if statement else [value]))
    return texts - {""}


def _shape(value: Any) -> Shape:
    if value in (None, {}) or (isinstance(value, str) and not value.strip()):
        return "nothing"
    if isinstance(value, dict | list):
        return "record" if isinstance(value, dict) else "list"
    return "text" if isinstance(value, str) and (len(value.split()) > 1 or not re.search(r"\d", value)) else "code"


def _statuses(results: Sequence[_Result]) -> dict[str, tuple[str, ...]]:
    """One that varies is the state of a record, unless each of its values tells of a deed."""
    found = {}
    for name in sorted({name for each in results for name in each.statuses}):
        having = [each for each in results if name in each.statuses]
        seen, subjects = sorted({each.statuses[name] for each in having}), len({each.subject for each in having})
        is_public = re.fullmatch(r"[1-5]xx|0|1|true|false", seen[0]) or not is_private(seen[0], subjects)
        if all(map(tells_of_a_deed, seen)) or (len(seen) == 1 and is_public):
            found[name] = tuple(seen)
    return found


def _wordings(results: Sequence[_Result]) -> tuple[str, ...]:
    """One for each kind of deed that the messages tell of. None if any has nothing but values."""
    groups = _grouped(results, lambda each: " ".join(sorted(filter(_is_telling, each.words))))
    shared = {_shared(group) for group in groups}
    return () if "" in shared or len(shared) > _MOST_WORDINGS else tuple(sorted(shared))


def _grouped(results: Sequence[_Result], key: Callable[[_Result], str]) -> list[list[_Result]]:
    groups = defaultdict(list)
    for each in results:
        groups[key(each)].append(each)
    return list(groups.values())


def _shared(group: Sequence[_Result]) -> str:
    subjects = len({each.subject for each in group})
    common = [word for word in min(each.words for each in group) if all(word in each.words for each in group)]
    is_backed = subjects >= FEWEST_SUBJECTS
    kept = [word for word in common if _is_telling(word) or (is_backed and not looks_private(word))]
    return " ".join(kept) if is_backed or not COMMON_WORDS.issuperset(kept) else ""
