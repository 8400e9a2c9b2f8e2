"""URLs, whole or from the path on, with or without an HTTP method in front."""

import re
from collections.abc import Mapping
from typing import Any
from urllib import parse as urllib

from trodden.text.languages.parsed import Found, Parsed, cut
from trodden.text.verbs import READING, WRITING
from trodden.text.words import spelled, words

METHODS = {"GET": False, "HEAD": False, "OPTIONS": False, "POST": True, "PUT": True, "PATCH": True, "DELETE": True}
_URL = re.compile(
    rf"(?:(?P<method>{'|'.join(METHODS)}) +)?(?P<site>https?://[^\s/?#]+)?(?P<path>/[^\s?#]*)?"
    r"(?:\?(?P<query>[^\n#]*))?(?P<fragment>#\S*)?"
)
_ARGUMENTS = {"url", "uri", "endpoint", "route", "href"}
_OF_AN_API = re.compile(r"^/(?:api|rest|v\d+)/|\?\w+=")  # a file's path also begins with a slash
_VALUE = re.compile(r"(?!v\d+(?:\.\d+)?$|oauth2$).*[\d@%]")
_PLURAL = re.compile(r"(?<![sue])s$|(?<=[^si]e)s$")  # a regular one
_FORMAT = re.compile(r"\.(?:json|xml|csv|html|pdf)$")


def method_in(arguments: Mapping[str, Any]) -> str:
    given = (str(arguments[name]).upper() for name in ("method", "http_method", "verb") if name in arguments)
    return next((method for method in given if method in METHODS), "")


def parse(argument_name: str, text: str) -> Parsed | None:
    if not (url := _URL.fullmatch(text)) or not (url["site"] or url["path"]):
        return None
    if not (url["site"] or url["method"] or _ARGUMENTS & set(words(argument_name)) or _OF_AN_API.search(text)):
        return None
    found, path, fixed = [], "", [""]
    for segment in re.finditer(r"[^/]+", url["path"] or ""):
        bare, start = _FORMAT.sub("", segment[0]), url.start("path") + segment.start()
        names_a_member = path.endswith("s") and (bare[:1].isupper() or _may_be_a_name(bare))  # as in /users/ada
        if _VALUE.match(bare) or names_a_member:
            found.append(
                Found(
                    start, start + len(bare), urllib.unquote(bare), re.sub(r"(?<![sue])s$|(?<=[^si]e)s$", "", fixed[-1])
                )
            )
            path += "/{}" + segment[0][len(bare) :]
        else:
            fixed.append(bare)
            path += f"/{segment[0]}"
    terms = []
    for term in sorted(re.finditer(r"([^&=]+)(?:=([^&]*))?", url["query"] or ""), key=lambda term: term[1]):
        terms.append(name := urllib.unquote_plus(term[1]))
        if term[2] is not None:
            start, end = (url.start("query") + offset for offset in term.span(2))
            found.append(Found(start, end, urllib.unquote_plus(term[2]), name))
    method = url["method"] or ""
    key = f"{method} {(url['site'] or '').lower()}{path or '/'}?{'&'.join(terms)}".strip(" ?") + (url["fragment"] or "")
    telling = [word for word in fixed if not re.fullmatch(r"|api|rest|v[\d.]+", word)]
    return cut("url", text, found, key, " ".join([method.lower(), *telling[-2:]]).strip(), METHODS.get(method))


def _may_be_a_name(segment: str) -> bool:
    """A verb is an action, and a plural a further collection."""
    said = words(segment)
    return bool(said) and not (READING | WRITING).intersection(said) and not re.fullmatch(r".*s|v[\d.]+", segment)


def quote(value: Any, before: str) -> str:
    text = spelled(value)
    if "?" in before:
        return urllib.quote(text, safe="@:,")
    if not text or {".", ".."} & set(re.split(r"[/\\]", text)):  # servers resolve these even when they are quoted
        raise ValueError("it would lead to another path")
    return urllib.quote(text, safe="@")
