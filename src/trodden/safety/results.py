"""Did it work? What a result plainly says is judged here, and how it compares with recorded ones in `signs`."""

import re
from http import HTTPStatus
from typing import Any

from trodden.safety.signs import learn_signs, unlike
from trodden.safety.statuses import CHANGED_ROWS, EXIT_CODES, HTTP_CODES, STATUSES, field_name
from trodden.text.results import structured
from trodden.text.verbs import tells_of_a_deed
from trodden.text.words import QUOTED, spelled, words

__all__ = ["failure_in", "is_empty", "learn_signs", "unlike"]

LONGEST_QUOTE = 300  # characters
_MESSAGE_LINES = 3  # a read's longer text is content, such as a log, and may speak of any failure
_PHRASES = "|".join(f"{code.value}:? {re.escape(code.phrase.lower())}" for code in HTTPStatus if code >= 400)
_HTTP = rf"(?:http(?:/[\d.]+| error| status)?|status(?:[ _]code)?|<response)[ :=\[]+[45]\d\d\b|{_PHRASES}"
_MARKED = re.compile(
    rf"\W{{0,9}}(?:{_HTTP}|[45]\d\d (?:client|server) error|traceback \(most recent|(?:fatal|panic|ошибка)\s*:"
    r"|[\w.]*(?:error|exception)(?:\s*[:!(\]>]|\W*$| \d| (?:in|on|at|while|when|during|from|occurred|\w+ing)\b)"
    r"|an? (?:\w+ )?error (?:has )?occurred|(?:forbidden|unauthori[sz]ed)\b"
    r"|[\w./-]+: (?:.*: )?(?:cannot |no such file|command not found|permission denied))"
)
_EXIT = re.compile(r"^\W*(?:\w+ ){0,2}(?:exit(?:ed with)?(?: code| status)|return ?code)\W{1,3}[1-9]", re.MULTILINE)
_FAILED = re.compile(
    r"\bnot (?:be )?(?:found|valid|provided|allowed|permitted|authori[sz]ed|recogni[sz]ed|a valid)\b"
    r"|\b(?:does not|doesn't) exist|\bno such\b|\bmust be one of\b|\b(?:access|permission) denied|\btimed out\b"
    r"|\b(?:is|are) (?:required|invalid)\W*$|\brate limit(?:ed| exceeded)|\bunknown (?:tool|function|command)"
    r"|^(?:invalid|missing|failed to|could not|couldn't|unable to) |^no [\w ]+ (?:provided|given|specified)|\bне найден"
)
_NOT_DONE = re.compile(
    r"\b(?:not|cannot|\w+n't|unable|fail(?:s|ed|ure)?|unsuccessful|denied|refused|invalid|insufficient|unavailable"
    r"|must|nothing|aborted|error|already (?:exists|taken))\b|^(?:no|sorry)\b(?! content)"
)
_NO_ROWS = re.compile(
    r"\b(?:0|no|zero) (?:rows?|row\(s\)|records?|documents?) (?:\w+ )?(?:affected|updated|deleted|changed|matched)"
    r"|\b(?:affected|updated|deleted|changed):? 0\b(?![.,]\d)|rows?[ _]?(?:affected|count)\W+0\b"
    r"|^(?:update|delete|insert 0) 0$"
)
_NOTHING = re.compile(
    r"\W*(?:(?:no|0|zero) (?:[\w-]+ ){0,4}(?:found|match\w*|returned|available|exist)\b.*|found (?:no|0|nothing)\b.*"
    r"|(?:no|0) (?:results?|rows?|records?|data|output)|nothing(?: found)?|none|null|empty(?: set)?|)\W*"
)
_MESSAGES = ("message", "msg", "detail", "reason", "stderr", "stdout", "output", "text")
_CONTENTS = ("result", "response", "body", "data", "content")
_ENVELOPE = {*_MESSAGES, *_CONTENTS, *STATUSES, *HTTP_CODES, *EXIT_CODES, "ok", "success", "headers", "type", "title"}
_PAGING = re.compile(r"total\w*|\w*count|(?:next|prev)\w*|\w*page\w*|\w*cursor|limit|offset|hasmore|columns|query")


def failure_in(result: Any, writes: bool) -> str:
    """What a result plainly reports as a failure, else "". A read may well return a record of some other failure."""
    value = structured(result)
    if isinstance(value, dict) and (error := value.get("error") or value.get("errors")):
        return spelled(error)[:LONGEST_QUOTE]
    failed = _fails(value, writes) or (isinstance(result, str) and _text_fails(result, writes))
    return spelled(result).strip()[:LONGEST_QUOTE] if failed else ""


def is_empty(result: Any) -> bool:
    """Whether a read found nothing, which is no failure."""
    value = structured(result)
    if isinstance(value, str):
        return len(value) <= LONGEST_QUOTE and bool(_NOTHING.fullmatch(value.strip().casefold()))
    if not isinstance(value, dict):
        return value is None or value == []
    fields = {field_name(key): item for key, item in value.items()}
    contents = [item for key, item in fields.items() if isinstance(item, list) or key in (*_CONTENTS, "stdout")]
    is_wrapping = all(key in _ENVELOPE or _PAGING.fullmatch(key) or item == [] for key, item in fields.items())
    return not fields or (is_wrapping and bool(contents) and all(map(is_empty, contents)))


def _fails(value: Any, writes: bool) -> bool:
    if isinstance(value, str):
        return _text_fails(value, writes)
    if isinstance(value, dict):
        return _record_fails({field_name(key): item for key, item in value.items()}, writes)
    if isinstance(value, list):
        if not writes:
            return len(value) == 1 and _is_an_error(value[0])
        return any(isinstance(item, dict) and _fails(item, writes) for item in value)
    return writes and value is False


def _is_an_error(item: Any) -> bool:
    """In place of a row. A row that has fields of its own is a record of some other failure."""
    if isinstance(item, dict):
        return {*map(field_name, item)} <= {*_ENVELOPE, "error", "errors"} and bool(
            item.get("error") or item.get("errors")
        )
    return isinstance(item, str) and bool(re.match(r"(?i)(?:\w*error|exception|fatal)\s*:", item))


def _text_fails(text: str, writes: bool) -> bool:
    lines = [line[:LONGEST_QUOTE] for line in text.strip().casefold().replace("’", "'").splitlines()]
    if not lines or re.match(r"\s*(?:\{|\[\s*[\[{\"'(])", text):  # JSON is judged by its fields
        return False
    if any(map(_MARKED.match, lines if writes else lines[:1])) or _EXIT.search("\n".join([*lines[:3], lines[-1]])):
        return True
    opening = QUOTED.sub("…", lines[0])  # what is quoted is the caller's own text
    if writes and _NO_ROWS.search(opening):
        return True
    clauses = re.split(r"[:.;] ", opening)
    if writes:  # what follows the news of a deed describes it, as in "Ticket created: Login failed"
        deed = next((at for at, clause in enumerate(clauses) if any(map(tells_of_a_deed, words(clause)))), 1)
        return any(_FAILED.search(clause) or _NOT_DONE.search(_up_to_deed(clause)) for clause in clauses[: deed + 1])
    return len(lines) <= _MESSAGE_LINES and bool(_FAILED.search(clauses[0]))


def _up_to_deed(clause: str) -> str:
    """There is no failure in "Created task Fix failed login", though there is in "Saved but not sent"."""
    deed = next((word for word in re.finditer(r"\w+", clause) if tells_of_a_deed(word[0])), None)
    return clause[: deed.end()] if deed and " but " not in clause else clause


def _record_fails(fields: dict[str, Any], writes: bool) -> bool:
    is_envelope = fields.keys() <= _ENVELOPE
    if fields.get("error") or fields.get("errors") or fields.get("iserror") is True:
        return True
    if fields.get("ok") is False or fields.get("success") is False:
        return True
    if any(_whole(fields.get(key)) for key in EXIT_CODES):  # to grep, 1 means that it found nothing
        return writes or any(fields.get(key) for key in _MESSAGES) or 1 not in map(fields.get, EXIT_CODES)
    codes = (_whole(fields.get(key)) for key in HTTP_CODES if is_envelope or key != "code")
    if any(400 <= code < 600 for code in codes):
        return True
    statuses = [" ".join(words(str(fields[key]))) for key in STATUSES if isinstance(fields.get(key), str)]
    if any(_MARKED.match(said) or _FAILED.search(said) for said in statuses) and (writes or is_envelope):
        return True
    if writes:
        counts = [item for key, item in fields.items() if key in CHANGED_ROWS and isinstance(item, int)]
        deeds = [item for key, item in fields.items() if tells_of_a_deed(key) and isinstance(item, bool)]
        if (counts and not any(counts)) or (len(fields) <= 2 and deeds and not any(deeds)):
            return True
        if {"failed", "failure", "denied"} & set(statuses):
            return True
    told = (fields.get(key) for key in (*_MESSAGES, *_CONTENTS)) if is_envelope else ()
    has_exited_well = any(fields.get(key) == 0 for key in EXIT_CODES)
    return not has_exited_well and any(_fails(item, writes) for item in told if writes or isinstance(item, str))


def _whole(value: Any) -> int:
    return int(value) if re.fullmatch(r"-?\d{1,9}", str(value)) else 0
