"""The terms that a text is searched by, in any script."""

import re
import unicodedata
from functools import lru_cache

from trodden.matching.intent import senses
from trodden.text.words import COMMON_WORDS, stem

MINOR = 0.15  # the weight of a word such as "the"
PLAIN = 0.6  # and of one such as "find", which many requests have

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: no space parts their words, or a word from its particles.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0900-\u0963\u0970-\u0dff"  # Indic vowel signs, which \w leaves out
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_MARKS}])+)")
_HAN = re.compile("[\u3400-\u9fff]")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_CYRILLIC_ENDING = re.compile(r"(?<=[а-я]{3})[аеиоуыэюяь]+[мвх]?$")
_COMMON_ELSEWHERE = """был была были было все для его или как какая какое какой когда кто меня мне мой моя нужно
пожалуйста что это aber bitte das dem den der des die ein eine einen für ich ist mein meine mit und von wann wer wie
wird avec dans est les mes mon pour quel quelle qui sur une con cuál del favor las los para por qué que una uma"""
_COMMON = COMMON_WORDS | frozenset(_COMMON_ELSEWHERE.split())


def terms(text: str) -> dict[str, float]:
    """Each term with its weight, from 0 to 1. Numbers and codes are values, so they are left out."""
    found: dict[str, float] = {}
    for run, word in _TOKEN.findall(_HUMP.sub(" ", unicodedata.normalize("NFKC", text)).casefold()):
        if run:
            found.update((run[at : at + 2], 0.2) for at in range(len(run) - 1))
            found.update(dict.fromkeys(_HAN.findall(run), 0.5))  # each is a word, or half of one
        elif term := _term(word):
            found[term[0]] = term[1]
    return found


@lru_cache(maxsize=65536)
def _term(word: str) -> tuple[str, float] | None:
    if any(map(str.isdigit, word)):
        return None
    if word in _COMMON or len(word) < 3:
        return word, MINOR
    weight = 1.0 if senses(word) else PLAIN
    bare = "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
    if bare.isascii():  # the same senses as `run` goes by, so that what can be run can be found
        return min(senses(bare), default=stem(bare))[:5], weight
    return _CYRILLIC_ENDING.sub("", bare)[:5], weight
