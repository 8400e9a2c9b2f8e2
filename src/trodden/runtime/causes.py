"""Why a run on a page stopped, in words that tell the caller what to do next."""

import re
from collections.abc import Iterator
from http import HTTPStatus

from trodden.core import query as q
from trodden.core.evaluate import Missing, Scope
from trodden.core.facts import role_of
from trodden.core.index import Index
from trodden.core.pagers import has_further_pages
from trodden.core.phrases import is_about_a_window
from trodden.core.windows import DIALOG, MESSAGE, front_of
from trodden.core.workflow import Workflow
from trodden.runtime.acting import LONGEST_QUOTE, NotYet
from trodden.runtime.world import Failed, NotReady, Refused
from trodden.safety.results import failure_in
from trodden.safety.secrets import masked
from trodden.text.words import folded, spelled, whole_words

LOGIN_FIELDS = 3  # a form with more that asks for a password is a profile or the like

_NOTICE = re.compile(r"alert|status|toast|flash|message|notif|warn|error|danger", re.IGNORECASE)
_FAILURE = re.compile(r"error|alert-danger|invalid|fail", re.IGNORECASE)
_ERROR = re.compile(rf"^alert$|danger|{_FAILURE.pattern}", re.IGNORECASE)
_LOGGING_OUT = re.compile(r"\b(log|sign) ?(me )?(out|off)\b", re.IGNORECASE)
_SUCCESS = re.compile(r"success", re.IGNORECASE)


class Unchanged(Failed):
    """The signs of success were there before the write."""


def cause_of(stop: Exception, workflow: Workflow, scope: Scope, before: Index | None, status: int) -> str:
    """Empty where the page adds nothing. `before` is the page ahead of the last action; `status` an HTTP error."""
    page = scope.page
    assert page
    front, sought = front_of(page.nodes[0]), _sought(stop)
    if front and front.tag == DIALOG and sought and (is_about_a_window(sought) or front.attrs["role"] == MESSAGE):
        return f"A dialog is open that no recording shows at this point. {_quoted(front.full_text, 'It')}"
    if front and isinstance(stop, NotYet) and _wants_an_empty_document(stop.condition):
        return "The document has text in it, and every recording began with an empty one. Open a new one first."
    if front and (earlier := before and front_of(before.nodes[0])) and earlier.ref != front.ref:
        before = page  # a dialog hid this window, so none of its notices is known to be new
    seen = set(_notices(before, _NOTICE)) if before else set()
    notices, errors = ([text for text in _notices(page, kind) if text not in seen] for kind in (_NOTICE, _ERROR))
    is_already = [whole_words("already").search(text.lower()) for text in notices]
    errors += [text for text, said in zip(notices, is_already, strict=True) if not said and failure_in(text, True)]
    shown = _quoted(next(iter(errors or notices), _heading(page)))
    if status == HTTPStatus.UNAUTHORIZED or (_asks_to_log_in(page) and not scope.secrets):
        return f"The login has expired, or there was none. Log in again. {shown}"
    if errors or status:
        return f"The app reported an error{f' (HTTP {status})' * bool(status)}. {shown}"
    if already := next((text for text, said in zip(notices, is_already, strict=True) if said), None):
        return f"It may be done already. {_quoted(already)}"
    if isinstance(stop, Refused):
        return f"The app reported an error. {shown}"
    if isinstance(stop, Unchanged):
        return f"It may be done already. {shown}"
    if sought in (*workflow.done_when, *(last.expect for last in workflow.steps[-1:] if last.expect)) or not (
        sought or isinstance(stop, NotReady)
    ):
        return shown * bool(notices)
    for name in dict.fromkeys(variable.name for variable in sought.parts(q.Variable)) if sought else ():
        if isinstance(value := scope.shown.get(name), str) and (not _has(page, value) or _is_elsewhere(sought, scope)):
            like = next((node.text for node in page.nodes if folded(value) in folded(node.text)), None)
            more = ", which is one of several" * has_further_pages(page)
            return f'There is no record "{value}" on the page{more}. {_quoted(like) if like else shown}'
    if _signs_of(workflow) and all(map(scope.decides, workflow.done_when)):
        return f"It may be done already: the page is as it was after the recorded runs. {shown}"
    return f"The page is not as it was recorded. {shown}" if sought else ""


def is_refusal(page: Index, before: Index | None, workflow: Workflow) -> bool:
    """Whether the last action led to a login form or, where no sign of success is known, to an error."""
    if _asks_to_log_in(page) and not (before and _asks_to_log_in(before)):
        return not _signs_of(workflow) and not _LOGGING_OUT.search(workflow.goal)
    errors = set(_notices(page, _FAILURE)) - set(_notices(before, _FAILURE) if before else ())
    return bool(errors) and not _signs_of(workflow)


def is_old_news(workflow: Workflow, scope: Scope, before: Index | None) -> bool:
    """A record with the new one's name was listed before, and there is still only that one."""
    signs = [each.query for each in _signs_of(workflow) if isinstance(each, q.Exists) and any(each.parts(q.Variable))]
    old = Scope(scope.variables, before)
    counts = ([each.matches(sign)[1].bit_count() for each in (old, scope)] for sign in signs)
    return bool(before and signs) and all(earlier == now > 0 for earlier, now in counts)


def _is_elsewhere(sought: q.Query | q.Condition | None, scope: Scope) -> bool:
    """The column that should have the name is there, and only another one has it."""
    for query in sought.parts(q.Query) if sought else ():
        fixed = tuple(match for match in query.where if isinstance(match.value, q.Constant))
        if query.source == q.PAGE and fixed and fixed != query.where:
            if scope.matches(q.Query(where=fixed))[1] and not scope.matches(q.Query(where=query.where))[1]:
                return True
    return False


def _wants_an_empty_document(condition: q.Condition) -> bool:
    has_text = q.Match(fact="value", op="not", value=q.Constant(value=""))
    return isinstance(condition, q.Not) and has_text in condition.parts(q.Match)


def _signs_of(workflow: Workflow) -> list[q.Condition]:
    return [sign for sign in workflow.done_when if not is_about_a_window(sign)]


def _sought(stop: Exception) -> q.Query | q.Condition | None:
    return stop.query if isinstance(stop, Missing) else stop.condition if isinstance(stop, NotYet) else None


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


def _quoted(text: str, speaker: str = "The page") -> str:
    text = masked(spelled(text))
    return (
        f'{speaker} says: "{text[:LONGEST_QUOTE]}{"…" * (len(text) > LONGEST_QUOTE)}".'
        if text
        else "The page is blank."
    )
