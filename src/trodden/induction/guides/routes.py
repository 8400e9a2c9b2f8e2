"""The usual route of a procedure's successes: its steps, where each value comes from, and what comes before a write."""

from collections.abc import Iterator, Sequence

from trodden.core.guide import Claim
from trodden.induction.guides.claims import Evidence
from trodden.induction.guides.findings import CLOCK, CONSTANT, REQUEST, RESULT, tally
from trodden.induction.guides.testing import NEARLY_ALL
from trodden.scanning.procedures import NOTABLE, OFTEN, USUAL, route_of

MOST_STATEMENTS = 2  # of one step
MOST_ARGUMENTS = 6

_LIKELIEST = (REQUEST, CONSTANT, RESULT, CLOCK)  # of sources that fit about as well


def route(successes: Evidence, writes: Sequence[str], is_pooled: bool) -> list[Claim]:
    """Where the runs of several procedures are pooled, only what most of them did is a step."""
    runs = [each.run for each in successes.runs]
    tools = {action.name: action.tool for run in runs for action in run.actions}
    written = {name for run in runs for name in run.writes}
    claims = []
    for name in filter(successes.public.action, route_of(runs, writes)):
        text = f"Call {name}" if tools[name] else name[0].upper() + name[1:]
        step = Claim(text=text, action=name, writes=bool(tools[name]) and name in written)
        claims += [step, *_statements(successes, name), *_arguments(successes, name)]
        claims += [Claim(text="only once the user has confirmed it", kind="consent", action=name)]
        claims += [Claim(text="once for each, where there are several", kind="repeated", action=name)] * bool(
            tools[name]
        )
    if writes:
        claims.append(Claim(text="Write only where it is called for: some successes wrote nothing", kind="idle"))
    counted = (claim.but(seen=tally(claim, successes.runs)) for claim in claims)
    least = {"repeated": OFTEN, "idle": NOTABLE, "statement": NOTABLE, "step": USUAL if is_pooled else OFTEN}
    usual = [claim for claim in counted if claim.seen.share >= least.get(claim.kind, USUAL)]
    steps = {claim.action for claim in usual if claim.kind == "step"}
    return [claim for claim in usual if {claim.action, *_feeders(claim)} <= {*steps, ""}]


def _feeders(claim: Claim) -> list[str]:
    kind, *rest = claim.detail.split("\t")
    return rest[:1] if claim.kind == "source" and kind == RESULT else []


def _statements(successes: Evidence, action: str) -> Iterator[Claim]:
    for key, runs in successes.details(("statement", action, ""))[:MOST_STATEMENTS]:
        if text := successes.statement(key, runs):
            yield Claim(text=f"as in `{text}`", kind="statement", action=action, detail=key)


def _arguments(successes: Evidence, action: str) -> list[Claim]:
    claims, callers = [], sum(action in each.run.worked for each in successes.runs)
    for _, _, argument in successes.keys("source", action):
        found = [
            (detail, text, len(runs))
            for detail, text, runs in successes.sources(action, argument)
            if not detail.startswith(CONSTANT) or len(runs) >= NEARLY_ALL * callers
        ]
        if found and successes.public.text(argument):
            close = (each for each in found if each[2] >= NEARLY_ALL * found[0][2])
            detail, text, _ = min(close, key=lambda each: _LIKELIEST.index(each[0].partition("\t")[0]))
            claims.append(
                Claim(text=f"{argument} {text}", kind="source", action=action, argument=argument, detail=detail)
            )
    # What a result or the clock gives is what an agent gets wrong.
    return sorted(claims, key=lambda claim: claim.detail.startswith(REQUEST))[:MOST_ARGUMENTS]
