"""How two pieces of text are compared."""

import json
import re
import unicodedata
from functools import lru_cache
from typing import Any

_OUTER = " \"'“”«»„‘’.,:;!?()[]*"


def spelled(value: Any) -> str:
    """A value as a tree spells it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, ensure_ascii=False)


@lru_cache(maxsize=65536)
def folded(text: str) -> str:
    """Without case, runs of spaces and outer punctuation."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return plain.strip(_OUTER) or plain


@lru_cache(maxsize=4096)
def whole_words(text: str) -> re.Pattern[str]:
    """Finds the text where it is not part of a longer word or number: 42 is neither in 420 nor in 4.42."""
    return re.compile(rf"(?<![^\W_])(?<!\d[.,:/-]){re.escape(text)}(?![^\W_])(?![.,:/-]\d)")


def words(text: str) -> list[str]:
    """The lower-case words of a sentence or of an identifier such as findCard or find_card."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold())
