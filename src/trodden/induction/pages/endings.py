"""Work that ends on another button is other work, however alike its requests and its first steps are."""

from collections import Counter, defaultdict

from trodden.core.facts import role_of
from trodden.induction import thresholds
from trodden.induction.demonstration import Demonstration
from trodden.induction.pages.moves import Move
from trodden.induction.pages.templates import Template
from trodden.text.results import scalars
from trodden.text.words import folded, spelled


def by_ending(templates: list[Template]) -> list[list[Template]]:
    """Those that end on no button, as with Enter, go with the ones whose other steps are most like theirs."""
    endings = {template: _ending(template) for template in templates}
    parts: dict[str, list[Template]] = defaultdict(list)
    for template in filter(endings.get, templates):
        parts[endings[template]].append(template)
    routes = {ending: set[tuple[str, str]]().union(*map(route_of, part)) for ending, part in parts.items()}
    for template in templates:
        if not endings[template]:
            own, last = route_of(template), end_of(template)
            possible = [each for each in routes if ("click", each) in last or "press" in dict(last)]
            nearest = max(possible, key=lambda ending: len(own & routes[ending]) / len(routes[ending]), default="")
            is_near = nearest and len(own & routes[nearest]) >= thresholds.MAJORITY * len(own)
            parts[nearest if is_near else ""].append(template)
    return [[template for template in templates if template in part] for part in parts.values()]


def _ending(template: Template) -> str:
    last = [(each, each.moves[-1]) for each in template.demonstrations]
    names = Counter(_name(each, move) for each, move in last if _is_a_command(each, move))
    return next((name for name, count in names.items() if count > thresholds.USUAL * len(last)), "")


def _is_a_command(demonstration: Demonstration, move: Move) -> bool:
    """Work that changes something may also end on a link, a menu's item or an icon with a title."""
    if not move.node or move.kind != "click":
        return False
    is_named = role_of(move.node) in ("link", "menuitem") or bool({"title", "label"} & move.node.attrs.keys())
    return role_of(move.node) == "button" or (is_named and not demonstration.recording.answer)


def end_of(template: Template) -> set[tuple[str, str]]:
    """Its last moves, whatever the way there."""
    return {(each.moves[-1].kind, _name(each, each.moves[-1])) for each in template.demonstrations}


def route_of(template: Template) -> set[tuple[str, str]]:
    shown = template.demonstrations[: thresholds.MOST_REPLAYS]
    return {
        (move.kind, name)
        for each in shown
        for move in each.moves
        if move.kind != "press" and (name := _name(each, move))
    }


def _name(demonstration: Demonstration, move: Move) -> str:
    """Empty where it is, or may be, a record's."""
    name = folded(next(iter(move.page.fact("called", move.at)), "")) if move.page and move.at is not None else ""
    given = (folded(spelled(value)) for value in scalars(demonstration.arguments))
    return "" if any(map(str.isdigit, name)) or any(value in name for value in given) else name
