"""Whether a page shows only a part of its list."""

import re
from itertools import pairwise

from trodden.core.facts import role_of
from trodden.core.index import Index

_ONWARD = re.compile(r"(go to )?(next page|older( \w+)?|(load|show) more)\W*|next\s*[›»>→]+|[›»]", re.IGNORECASE)


def has_further_pages(page: Index) -> bool:
    """A control leads on, or to page 2. A bare "Next" is as often a form's, and days of a month stand in cells."""
    texts = [at for at, node in enumerate(page.nodes) if node.text]
    seconds = {b for a, b in pairwise(texts) if (page.nodes[a].text, page.nodes[b].text) == ("1", "2")}
    for at, node in enumerate(page.nodes):
        if role_of(node) in ("link", "button") and not _is_off(page, at):
            is_second = bool(seconds & {at, at + 1}) and not any(
                page.nodes[up].tag == "td" for up in page.ancestors(at)
            )
            if is_second or any(map(_ONWARD.fullmatch, page.fact("called", at))):
                return True
    return False


def _is_off(page: Index, at: int) -> bool:
    near = (page.nodes[each].attrs for each in (at, *page.ancestors(at)[:1]))
    return any("disabled" in attrs or "disabled" in attrs.get("class", "") for attrs in near)
