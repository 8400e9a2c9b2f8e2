"""Values that nothing marks as such: no quotes, capitals, digits, type or place on the page. They need more care."""

import re
from collections.abc import Sequence

from trodden.matching import english
from trodden.matching.profile import RARE, Profile
from trodden.matching.thesaurus import alike
from trodden.matching.words import Word
from trodden.text.values import DAY


def is_plausible(words: Sequence[Word], profiles: Sequence[Profile]) -> bool:
    """Whether these words could be a name, and are not part of what is asked of the app."""
    first, last = words[0], words[-1]
    if first.is_filler or last.is_filler or first.text in english.ASKING | english.LIGHT_WORDS | english.PEOPLE:
        return False
    if any(word.text in english.QUALIFIERS - {"or"} or re.fullmatch(DAY, word.text) for word in words):
        return False
    if any(last.text == name for each in profiles for name in each.parameters) and last.root not in profiles[0].shares:
        return False
    if len(words) == 1 and (first.is_past or first.text.endswith("est") or alike(first.root) & english.QUALIFIERS):
        return False
    if not first.is_value and (first.text in english.VERBS or any(each.knows(first.root) for each in profiles)):
        return False
    return not any(each.shares.get(word.root, 0) >= RARE for word in words if not word.is_filler for each in profiles)


def says_enough(keys: Sequence[str]) -> bool:
    """Whether the rest of the request tells what kind of thing the value is. "Open" alone could open anything."""
    return any(key not in english.GENERAL_VERBS for key in keys)
