"""Which of a desktop program's windows must be in front. A run stops at any other, such as "Replace the file?"."""

from collections import Counter
from collections.abc import Iterable

from trodden.core import query as q
from trodden.core.index import Index
from trodden.core.tree import Node
from trodden.core.windows import DIALOG, MESSAGE, PROGRAM, front_of
from trodden.induction import thresholds
from trodden.induction.pages.moves import Move
from trodden.safety.private import has_a_code


def window_for(moves: Iterable[Move]) -> q.Condition | None:
    return window_of(move.page for move in moves)


def window_of(pages: Iterable[Index | None]) -> q.Condition | None:
    """The one that most of these pages have in front. A dialog is known by its title, and a message by its buttons."""
    fronts = [(page.nodes[0], front) for page in pages if page and (front := front_of(page.nodes[0]))]
    if not fronts:
        return None
    role = Counter(front.attrs["role"] for _, front in fronts).most_common(1)[0][0]
    alike = [front for _, front in fronts if front.attrs["role"] == role]
    where = [_is("role", role), _is("selected", "true"), *(_is("title", each) for each in _usual(map(_title, alike)))]
    texts = _usual({node.text for node in front.walk() if node.tag != "h1"} for front in alike)
    said = [q.Query(where=(_is("text", text),), pick="all") for text in texts if role == MESSAGE]
    program = q.Query(where=(_is("tag", PROGRAM), _is("name", fronts[0][0].attrs["name"])))
    queries = (program, q.Query(where=tuple(where)), *said)
    return q.Every(conditions=tuple(q.Exists(query=query) for query in queries))


def name_of(page: Index | None) -> str:
    """Tells a dialog from the program's other windows, in one recording."""
    front = front_of(page.nodes[0]) if page else None
    return front.attrs["role"] if front else ""


def _title(window: Node) -> set[str]:
    return {window.attrs.get("title", "")} if window.tag == DIALOG else set()


def _usual(texts: Iterable[set[str]]) -> list[str]:
    """What one recording alone shows may be its own data."""
    each = list(texts)
    counts = Counter(text for own in each for text in own if text and not has_a_code(text))
    return sorted(text for text, count in counts.items() if count >= max(2, thresholds.NEARLY_ALL * len(each)))


def _is(fact: str, value: str) -> q.Match:
    return q.Match(fact=fact, value=q.Constant(value=value))
