"""Turns the names of tools and fields into a colleague's words."""

from __future__ import annotations

from trodden.text.words import words

_LOOKING = {"get", "fetch", "retrieve", "read", "load", "lookup", "view", "show"}
_FILLER = {"details", "detail", "info", "information", "data"}
_PREPOSITIONS = {"to", "by", "for", "from", "with", "in", "of", "on"}


def spoken(name: str) -> str:
    """`member_id` as "member id"."""
    return " ".join(name.replace("_", " ").split()) if name.islower() else " ".join(words(name)) or name


def _split(tool: str) -> tuple[str, list[str]]:
    verb, *rest = words(tool) or [tool]
    return verb, [word for word in rest if word not in _FILLER] or rest


def thing(tool: str) -> str:
    """What a tool deals with: "member" for `get_member_details`, and "card" for `find_card_by_number`."""
    rest = _split(tool)[1]
    end = next((place for place, word in enumerate(rest) if word in _PREPOSITIONS), len(rest))
    return " ".join(rest[:end]) or "result"


def action(tool: str, definite: bool = False) -> str:
    """`get_member_details` as "look up a member"."""
    verb, rest = _split(tool)
    verb = "look up" if verb in _LOOKING else "search for" if verb == "search" and rest else verb
    if rest[:1] == ["to"] and len(rest) > 1 and not rest[-1].endswith("s"):
        return " ".join([verb, "to", "an" if rest[1][0] in "aeio" else "a", *rest[1:]])
    if not rest or rest[0] in (*_PREPOSITIONS, "all"):
        return " ".join([verb, *rest])
    is_definite = definite or thing(tool).endswith(("s", " id"))
    article = "the" if is_definite else "an" if rest[0][0] in "aeio" and not rest[0].startswith("one") else "a"
    return " ".join([verb, article, *rest])


def slug(text: str) -> str:
    return "_".join(word for word in words(text) if word not in ("a", "an", "the"))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: list[str], joint: str = "and") -> str:
    return f"{', '.join(names[:-1])} {joint} {names[-1]}" if len(names) > 1 else "".join(names)
