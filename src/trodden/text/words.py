"""How two pieces of text are compared."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

PSEUDONYM = re.compile(r"\[[a-z_]+-\d+\]")  # what masking leaves in place of a value, such as [email-1]
QUOTED = re.compile(r"""(?<!\w)'[^'\n]*'(?!\w)|"[^"\n]*"|“[^”\n]*”""")
_OUTER = " \"'“”«»„‘’.,:;!?()[]*"
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<!\s)\s*\n\s*")
_COMMON = """
a about after again ahead all also am an and any anything are as at be because been before being both but by can
confirm could d did do does don each else few for from get give go got had has have he hello help her here hi his how
i if in into is it its just know let like ll m make may me might more most much must my need no not now of off ok okay
on once one only or other our out over please proceed re s see shall she should since so some such sure t than thank
thanks that the their them then there these they this those to too up us use using ve very want was we well were what
when where which while who why will with would yes you your
"""
COMMON_WORDS = frozenset(_COMMON.split())

LONGEST_PARSED = 100_000  # characters of a plain-text result
_BETWEEN_FIELDS = re.compile(r"[\n|;]|[,.:] (?=[^\W\d][\w ]{0,30}(?:: |=))| (?=\w{1,30}=)")
_NAMED = re.compile(r"([^\W\d][^\d:=]{0,30}?) ?(?:: |=) ?(.+)")
_CODE_AFTER_WORD = re.compile(r"\b([^\W\d]{2,30}) #?((?=[\w./-]{0,60}\d)\w[\w./-]{0,60})")
_WORD, _HUMP = re.compile(r"[^\W_]+"), re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def spelled(value: Any) -> str:
    """A value as a tree spells it."""
    if isinstance(value, str):
        return value
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return "null" if value is None else _as_json(value)


@lru_cache(maxsize=65536)
def folded(text: str) -> str:
    """Without case, runs of spaces and outer punctuation."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return plain.strip(_OUTER) or plain


@lru_cache(maxsize=4096)
def whole_words(text: str) -> re.Pattern[str]:
    """Finds the text where it is not part of a longer word or number: 42 is neither in 420 nor in 4.42."""
    return re.compile(rf"(?<![^\W_])(?<!\d[.,:/-]){re.escape(text)}(?![^\W_])(?![.,:/-]\d)")


def value_in(value: str, text: str) -> re.Pattern[str]:
    """Finds a value in that text. In a sum, unlike in a path or a code, / and - stand between two values."""
    is_a_sum = re.fullmatch(r"[-+*/^%()=\d., ]+", text)
    return re.compile(rf"(?<![\d.,]){re.escape(value)}(?![.,]?\d)") if is_a_sum else whole_words(value)


def words(text: str) -> list[str]:
    """The lower-case words of a sentence or of an identifier such as findCard or find_card."""
    return _WORD.findall((text if text.islower() else _HUMP.sub(" ", text)).casefold())


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """What "cancel", "cancelled" and "cancellation" share. The word is in lower case."""
    import snowballstemmer  # it loads every language's rules

    language = "russian" if re.search("[а-я]", word) else "english"
    return str(snowballstemmer.stemmer(language).stemWord(word))  # a stemmer has state, so threads cannot share one


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    """What a text is about: the stems of all but its commonest words."""
    return frozenset(stem(word) for word in words(text) if word.isalpha() and word not in COMMON_WORDS)


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text.strip()) if sentence]


def records_in(text: str) -> list[dict[str, str]]:
    """The fields of a plain text: "name: value" pairs, and codes under the word before them.

    A name that comes again begins the next record.
    """
    records: list[dict[str, str]] = []
    for part in _BETWEEN_FIELDS.split(text) if len(text) <= LONGEST_PARSED else ():
        named = _NAMED.fullmatch(part.strip(" -*"))
        for name, value in [named.groups()] if named else _CODE_AFTER_WORD.findall(part):
            key = "_".join(words(name))
            if not records or key in records[-1]:
                records.append({})
            records[-1][key] = value.strip().removesuffix(".")
    return records


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
