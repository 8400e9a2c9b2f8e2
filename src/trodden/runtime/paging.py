"""Reads a list to its end, or as far as is needed. Where it cannot tell that it has, the run stops."""

from collections.abc import Callable
from typing import Any

from trodden.core.evaluate import Unresolved
from trodden.core.workflow import Paging
from trodden.runtime.flow import Flow
from trodden.text.results import structured
from trodden.text.values import magnitude
from trodden.text.words import spelled

MOST_PAGES = 200  # far above what a request for one person's records meets

Arguments = dict[str, Any]


def whole(
    tool: str,
    paging: Paging,
    arguments: Arguments,
    call: Callable[[Arguments], Flow[Any]],
    enough: Callable[[Any], bool],
) -> Flow[Any]:
    """One result, with the rows of all the pages."""
    rows: dict[str, Any] = {}
    pending, first = [arguments], None
    for _ in range(MOST_PAGES):
        asked = pending.pop()
        result = structured((yield from call(asked)))
        page = rows_at(result, paging.rows)
        page = page if isinstance(page, list) else []
        known = len(rows)
        rows |= {spelled(row): row for row in page}
        first = first if known else result
        found = with_rows(first, paging.rows, list(rows.values())) if rows else result
        if not pending and paging.enough and enough(found):
            return found
        pending += _following(tool, paging, asked, result, page, len(rows) > known)
        if not pending:
            return found
    raise Unresolved(f"{tool} has more than {MOST_PAGES} pages of results. Narrow the request.")


def _following(
    tool: str, paging: Paging, asked: Arguments, result: Any, page: list[Any], has_news: bool
) -> list[Arguments]:
    """The calls that show what this one left out."""
    if paging.by == "cursor":
        cursor = rows_at(result, paging.field)
        return [asked | {paging.argument: cursor}] if cursor else []
    if not page or len(page) != paging.size:
        return []
    if paging.by == "number" and has_news:
        return [asked | {paging.argument: asked.get(paging.argument, paging.first) + paging.step}]
    if paging.by == "order" and (last := rows_at(page[-1], paging.field)) is not None:
        bound = spelled(last)[: paging.width] if paging.width else last
        if magnitude(spelled(bound)) != magnitude(spelled(asked.get(paging.argument))):
            return [asked | {paging.argument: bound}]
    for name, values in paging.splits.items():
        if name not in asked:
            return [asked | {name: value} for value in values]
    raise Unresolved(f"{tool} shows only {len(page)} rows at a time, and there is no way to see the rest.")


def rows_at(value: Any, path: str) -> Any:
    for key in filter(None, path.split(".")):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def with_rows(result: Any, path: str, rows: list[Any] | None) -> Any:
    key, _, rest = path.partition(".")
    return result | {key: with_rows(result.get(key, {}), rest, rows)} if key else rows
