"""A site's host belongs to one deployment of the app, so workflows keep only the rest of an address."""

import re
from urllib.parse import unquote_plus, urlsplit

from trodden.core.trajectory import Trajectory
from trodden.text.wording import tokens


def home_of(recording: Trajectory) -> str:
    """The scheme and host of the first site that it visited."""
    visited = (
        step.arguments.get("url") if step.kind == "navigate" else step.page and step.page.attrs.get("url")
        for step in recording.steps
    )
    for address in visited if recording.steps else [recording.last_page and recording.last_page.attrs.get("url")]:
        if found := re.match(r"https?://[^/?#]+", _public(str(address))):
            return found[0]
    return ""


def relative(address: str, home: str) -> str:
    rest = address.removeprefix(home)
    return address if rest == address or rest[:1] not in "/?#" else f"/{rest.lstrip('/')}"


def parts_of(address: str) -> list[str]:
    return [unquote_plus(part) for part in re.split(r"[/?&=#]", re.sub(r"^\w+://[^/]*", "", address)) if part]


def names_a_value(address: str, request: str) -> bool:
    """Whether it leads to something that this request asks for, and not merely to the app."""
    values = {token.text.casefold() for token in tokens(request)[1:] if token.is_value or token.text[:1].isupper()}
    return any(values & {part.casefold(), *part.casefold().split()} for part in parts_of(address))


def common_start(addresses: list[str]) -> str | None:
    """The first, if they are all one page, though of different copies of the app."""
    pages = [urlsplit(_public(address)) for address in addresses]
    if not pages or not pages[0].scheme.startswith("http") or len({page[2:4] for page in pages}) > 1:
        return None
    return pages[0]._replace(fragment="").geturl()


def _public(address: str) -> str:
    """Without credentials."""
    return re.sub(r"(?i)^(https?://)[^/?#]*@", r"\1", address)
