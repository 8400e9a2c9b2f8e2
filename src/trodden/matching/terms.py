"""The terms that a text is searched by, in any script."""

import re
import unicodedata
from functools import lru_cache

from trodden.matching import english
from trodden.matching.thesaurus import headword
from trodden.text.words import stem

MINOR = 0.15  # the weight of a word such as "the"
PLAIN = 0.6  # and of one such as "find", which many requests have
LONGEST = 5  # letters of a term, which makes up for endings that the stemmer does not know

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: no space parts their words, or a word from its particles.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0900-\u0963\u0970-\u0dff"  # Indic vowel signs, which \w leaves out
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_MARKS}])+)")
_HAN = re.compile("[\u3400-\u9fff]")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_COMMON_ELSEWHERE = """был была были было все для его или как какая какое какой когда кто меня мне мой моя нужно
пожалуйста что это aber bitte das dem den der des die ein eine einen für ich ist mein meine mit und von wann wer wie
wird avec dans est les mes mon pour quel quelle qui sur une con cuál del favor las los para por qué que una uma"""
_COMMON = frozenset(_COMMON_ELSEWHERE.split()).union(
    english.FILLERS, english.DETERMINERS, english.CONDITIONS, english.NEGATIONS, english.SEQUELS, english.PREPOSITIONS
) | (english.ASKING - {"show", "tell", "list", "display"})
_PLAIN = english.FINDING | english.GESTURES | english.LIGHT_WORDS | english.ASKING | english.ORIGINS


def terms(text: str) -> dict[str, float]:
    """Each term with its weight, from 0 to 1. Numbers and codes are values, so they are left out."""
    return dict(pair for part in text.split() for pair in _terms(part))


@lru_cache(maxsize=65536)
def _terms(part: str) -> list[tuple[str, float]]:
    found: list[tuple[str, float]] = []
    for run, word in _TOKEN.findall(_HUMP.sub(" ", unicodedata.normalize("NFKC", part)).casefold()):
        if run:
            found += [(run[at : at + 2], 0.2) for at in range(len(run) - 1)]
            found += [(character, 0.5) for character in _HAN.findall(run)]  # each is a word, or half of one
        elif not any(map(str.isdigit, word)):
            found.append(_term(word))
    return found


@lru_cache(maxsize=65536)
def _term(word: str) -> tuple[str, float]:
    if word in _COMMON or len(word) < 3:
        return word, MINOR
    bare = "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
    return headword(stem(bare))[:LONGEST], PLAIN if word in _PLAIN else 1.0
