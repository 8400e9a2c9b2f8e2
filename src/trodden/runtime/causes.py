"""Why a run on a page stopped, in words that tell the caller what to do next."""

import re
from collections.abc import Iterator
from http import HTTPStatus

from trodden.core import query as q
from trodden.core.evaluate import Missing, Scope
from trodden.core.facts import role_of
from trodden.core.index import Index
from trodden.core.workflow import Workflow
from trodden.runtime.acting import NotYet
from trodden.runtime.world import NotReady
from trodden.safety.secrets import masked
from trodden.text.words import folded, spelled, whole_words

LONGEST_QUOTE = 200  # characters
LOGIN_FIELDS = 3  # a form with more that asks for a password is a profile or the like

_NOTICE = re.compile(r"alert|status|toast|flash|message|notif|warn|error|danger", re.IGNORECASE)
_ERROR = re.compile(r"^alert$|error|danger|invalid|fail", re.IGNORECASE)
_SUCCESS = re.compile(r"success", re.IGNORECASE)


def cause_of(stop: Exception, workflow: Workflow, scope: Scope, before: Index | None, status: int) -> str:
    """Empty where the page adds nothing. `before` is the page ahead of the last action; `status` an HTTP error."""
    page = scope.page
    assert page
    seen = set(_notices(before, _NOTICE)) if before else set()
    notices, errors = ([text for text in _notices(page, kind) if text not in seen] for kind in (_NOTICE, _ERROR))
    shown = _quoted(next(iter(errors or notices), _heading(page)))
    if status == HTTPStatus.UNAUTHORIZED or (_asks_to_log_in(page) and not scope.secrets):
        return f"The login has expired, or there was none. Log in again. {shown}"
    if errors or status:
        return f"The app reported an error{f' (HTTP {status})' * bool(status)}. {shown}"
    if already := next((text for text in notices if whole_words("already").search(text.lower())), None):
        return f"It may be done already. {_quoted(already)}"
    sought = stop.query if isinstance(stop, Missing) else stop.condition if isinstance(stop, NotYet) else None
    if sought in workflow.done_when or not (sought or isinstance(stop, NotReady)):
        return ""
    for name in dict.fromkeys(variable.name for variable in sought.parts(q.Variable)) if sought else ():
        if isinstance(value := scope.shown.get(name), str) and not _has(page, value):
            like = next((node.text for node in page.nodes if folded(value) in folded(node.text)), None)
            return f'There is no record "{value}" on the page. {_quoted(like) if like else shown}'
    if workflow.done_when and all(map(scope.decides, workflow.done_when)):
        return f"It may be done already: the page is as it was after the recorded runs. {shown}"
    return f"The page is not as it was recorded. {shown}" if sought else ""


def _notices(page: Index, kind: re.Pattern[str]) -> Iterator[str]:
    for node, text in zip(page.nodes[1:], page.texts[1:], strict=True):
        marks = [node.attrs.get("role", ""), *node.attrs.get("class", "").split()]
        if text and any(map(kind.search, marks)) and not any(map(_SUCCESS.search, marks)):
            yield text


def _asks_to_log_in(page: Index) -> bool:
    fields = [node for node in page.nodes if role_of(node) == "textbox"]
    return len(fields) <= LOGIN_FIELDS and any(field.attrs.get("type") == "password" for field in fields)


def _has(page: Index, value: str) -> bool:
    return any(folded(node.text) == folded(value) for node in page.nodes)


def _heading(page: Index) -> str:
    return next((node.full_text for node in page.nodes if role_of(node) == "heading"), "") or page.nodes[0].full_text


def _quoted(text: str) -> str:
    text = masked(spelled(text))
    return (
        f'The page says: "{text[:LONGEST_QUOTE]}{"…" * (len(text) > LONGEST_QUOTE)}".' if text else "The page is blank."
    )
