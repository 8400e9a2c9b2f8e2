"""A guide as text: its route, what the failures did, and the lessons of the tools that it uses."""

from collections.abc import Collection, Iterable

from trodden.core.guide import Claim, Guide
from trodden.serving.outline import Line

COUNTS = "(9/10) means in 9 of 10 recorded runs"
UNJUDGED = "Nobody judged {} of the recordings behind this: they count as successes, and may not be"
BY_A_MODEL = "A model wrote these words. The counts show that the steps were taken, and not that the words are right."


def route(guide: Guide, counted: bool = True) -> list[Line]:
    """A line for each step, with what is known of its arguments."""
    lines, done = [], set[str]()
    for step in guide.steps:
        own = [c for c in guide.claims if c.role == "route" and c.kind != "step" and c.action == step.action]
        details = "; ".join(said(claim, counted) for claim in own if step.action not in done)
        done.add(step.action)
        lines.append(Line(f"{said(step)}{': ' * bool(details)}{details}.", "write" if step.writes else "read"))
    return lines


def remarks(guide: Guide) -> list[Line]:
    general = [f"{said(claim)}." for claim in guide.claims if claim.role == "route" and not claim.action]
    general += [*map(_warning, guide.untaught), *[BY_A_MODEL] * guide.is_prose]
    return list(map(Line, general + [f"{UNJUDGED.format(guide.unjudged)}."] * bool(guide.unjudged)))


def pitfalls(guide: Guide) -> list[Line]:
    return [Line(_warning(claim)) for claim in guide.claims if claim.role == "pitfall" and not claim.writes]


def _warning(claim: Claim) -> str:
    return f"{claim.text.rstrip('.')} ({claim.seen + claim.tested} failures, {claim.in_successes} successes)."


def lessons(guide: Guide, tools: Collection[str] | None = None) -> list[Claim]:
    """All of them, or those that concern these tools or actions."""
    own = (claim for claim in guide.claims if claim.role == "lesson")
    return [
        claim
        for claim in own
        if tools is None
        or claim.kind in ("first", "schema")
        or {claim.action, claim.action.partition(": ")[0]} & {*tools}
    ]


def lines(claims: Iterable[Claim]) -> list[Line]:
    """A tool's arguments of one format share a line."""
    groups: dict[object, list[Claim]] = {}
    for claim in claims:
        groups.setdefault((claim.action, claim.detail) if claim.kind == "form" else claim, []).append(claim)
    return [Line(f"{_formats(own) if own[1:] else said(own[0])}.") for own in groups.values()]


def _formats(claims: list[Claim]) -> str:
    *names, last = (f"{claim.argument} ({claim.seen + claim.tested})" for claim in claims)
    return f"{claims[0].action} takes {', '.join(names)} and {last} as {claims[0].detail}"


def said(claim: Claim, counted: bool = True) -> str:
    """A count is left out only where it would say "always"."""
    tally = claim.seen + claim.tested
    return claim.text.rstrip(".") + (f" ({tally})" if counted or tally.holds < tally.of else "")
