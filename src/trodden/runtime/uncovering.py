"""Brings a record's element onto the page, where the page draws it only on demand. No recording shows these moves."""

from collections.abc import Iterator

from trodden.core import query as q
from trodden.core.evaluate import Scope, Unresolved
from trodden.core.facts import role_of
from trodden.core.index import Index, members
from trodden.core.pagers import has_further_pages
from trodden.core.phrases import phrase
from trodden.runtime.acting import Hands
from trodden.runtime.flow import Flow
from trodden.runtime.world import Action, NotReady

MOST_ROWS = 30  # that the pointer is tried on
MOST_SCREENS = 500  # of a list that draws only the rows in view


def uncover(query: q.Query, scope: Scope, hands: Hands) -> Flow[None]:
    """Looks in every place, so that a namesake further on is found too."""
    page = scope.page
    if not (page and hands.world.live and query.source == q.PAGE and query.pick == "one"):
        return
    if not any(query.parts(q.Variable)):
        return
    found = scope.matches(query)[1]
    lists = [
        at for at, node in enumerate(page.nodes) if "virtual" in node.attrs and (not found or found & page.span(at))
    ]
    for at in lists:
        if (yield from _scroll_through(page.nodes[at].ref, query, scope, hands)):
            return
    if not found and query.beside:
        yield from _hover_over_rows(query, scope, hands)


def _scroll_through(ref: int, query: q.Query, scope: Scope, hands: Hands) -> Flow[bool]:
    places: dict[int, int] = {}  # of each match in the whole list, with the screen that shows it
    last = None
    for screen in range(MOST_SCREENS):
        scrolled = yield from _move(Action("scroll", target=ref, value=screen, writes=False), scope, hands)
        if scrolled == last:
            break
        last = scrolled
        assert scope.page
        top = (scope.page.nodes[scope.page.positions.get(ref, 0)].box or (0, 0))[1]
        for box in _boxes(scope.page, scope.matches(query)[1]):
            place = box[1] - top + scrolled
            if all(abs(place - other) > box[3] / 2 for other in places):
                places[place] = screen
    else:
        raise Unresolved(f"The list is over {MOST_SCREENS} screens long. Narrow it down first.")
    _require_one(len(places), query, scope)
    yield from _move(Action("scroll", target=ref, value=min(places.values(), default=0), writes=False), scope, hands)
    return bool(places)


def _hover_over_rows(query: q.Query, scope: Scope, hands: Hands) -> Flow[None]:
    assert scope.page
    page, showing = scope.page, []
    named = (at for at in members(scope.matches(query.beside[0])[1]) if page.row_of(at))
    for node in [page.nodes[at] for at in named][:MOST_ROWS]:
        hover = Action("hover", f'"{node.full_text}"', target=node.ref, writes=False)
        try:
            yield from _move(hover, scope, hands)
        except NotReady:
            continue
        showing += [hover] * bool(scope.matches(query)[1])
    _require_one(len(showing), query, scope)
    if showing:
        yield from _move(showing[0], scope, hands)


def _move(action: Action, scope: Scope, hands: Hands) -> Flow[int]:
    result = yield from hands.world.perform(action)
    hands.forget_page()
    scope.page = yield from hands.look()
    return int(result or 0)


def _boxes(page: Index, nodes: int) -> Iterator[tuple[int, int, int, int]]:
    for at in members(nodes):
        yield next(filter(None, (page.nodes[each].box for each in (at, *page.ancestors(at)))), (0, 0, 0, 0))


def _require_one(count: int, query: q.Query, scope: Scope) -> None:
    if count > 1:
        raise Unresolved(f"Found {count} matches for {phrase(query, scope.shown)}. Which one is meant?")


def require_all_results(target: q.Query, scope: Scope) -> None:
    """A search for a record's name that fills more than a page may have found a namesake as well."""
    page = scope.page
    names = [scope.variables.get(each.name) for match in target.parts(q.Match) for each in match.parts(q.Variable)]
    typed = {node.attrs.get("value") for node in page.nodes if role_of(node) == "textbox"} if page else set()
    sought = next((name for name in names if isinstance(name, str) and name in typed), None)
    if page and sought and target.pick == "one" and has_further_pages(page):
        if page.row_of(scope.find(target)[0].at):
            raise NotReady(f'The search for "{sought}" has further pages, where another record may have that name.')
