"""What a procedure's failures did, and its successes seldom did."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from math import comb

from trodden.core.guide import Claim, Tally
from trodden.induction.guides.claims import Evidence, quoted, short
from trodden.induction.guides.findings import CLOCK, REQUEST, Findings, tally
from trodden.induction.guides.testing import TELLING
from trodden.scanning.procedures import USUAL

MOST_PITFALLS = 4  # the test may leave fewer
RAREST = 0.08  # of the failures, which no other pitfall describes
FEWEST_TASKS = 2
CHANCE = 0.05  # that so many more failed tasks than successful ones show it, if it has no bearing on failure

_pitfall = partial(Claim, role="pitfall")


def pitfalls(
    route: Sequence[Claim],
    successes: Sequence[Findings],
    failures: Evidence,
    limits: Mapping[str, str],
    asked: Collection[str],
    is_pooled: bool,
) -> list[Claim]:
    """Each describes the most failures that those before it do not.

    `limits` has the rows at which lists are cut, and `asked` the writes that some of these requests ask for. Where
    the successes are pooled from other requests, their arguments are no measure for the failures'.
    """
    telling: dict[Claim, set[Findings]] = {}
    for claim in _candidates(route, failures, limits):
        if (claim.kind == "step" and claim.action in asked) or (is_pooled and claim.kind in ("source", "omitted")):
            continue
        described = {run for run in failures.runs if run.holds(claim)}
        if len(described) < RAREST * len(failures.runs):
            continue
        claim = claim.but(seen=tally(claim, failures.runs), in_successes=tally(claim, successes))
        stands_out = claim.in_successes.of and claim.seen.share > (TELLING + 1) * claim.in_successes.share
        if stands_out and _chance(_tasks(claim, failures.runs), _tasks(claim, successes)) <= CHANCE:
            telling[claim] = described
    chosen: list[Claim] = []
    while telling and len(chosen) < MOST_PITFALLS:
        # That a step is missing says less than why.
        best = max(
            telling, key=lambda c: (len(telling[c]) * (USUAL if c.kind == "skipped" else 1), -c.in_successes.holds)
        )
        described = telling.pop(best)
        if len(described) >= RAREST * len(failures.runs) and len({run.task for run in described}) >= FEWEST_TASKS:
            chosen.append(best.but(text=f"Failed runs {best.text}"))
            telling = {claim: runs - described for claim, runs in telling.items()}
    return chosen


def _tasks(claim: Claim, runs: Sequence[Findings]) -> Tally:
    """Retries of one task repeat its mistake, so they count once."""
    said = {(run.task, holds) for run in runs if (holds := run.holds(claim)) is not None}
    return Tally(holds=sum(holds for _, holds in said), of=len({task for task, _ in said}))


def _chance(failures: Tally, successes: Tally) -> float:
    """Fisher's exact test, one-sided."""
    both = failures + successes
    ways = (comb(failures.of, n) * comb(successes.of, both.holds - n) for n in range(failures.holds, both.holds + 1))
    return sum(ways) / comb(both.of, both.holds)


def untaught(write: str, successes: Sequence[Findings], failures: Sequence[Findings]) -> Claim:
    text = f"Runs that went on to {write} seldom succeeded, so nothing shows when or how that is right"
    claim = _pitfall(text=text, action=write)
    return claim.but(seen=tally(claim, failures), in_successes=tally(claim, successes), writes=True)


def _candidates(route: Sequence[Claim], failures: Evidence, limits: Mapping[str, str]) -> Iterator[Claim]:
    public, steps = failures.public, [claim for claim in route if claim.kind == "step"]
    sources = [claim for claim in route if claim.kind == "source"]
    settled = {(claim.action, claim.argument) for claim in sources if not claim.detail.startswith(REQUEST)}
    for step in steps:
        action, name = step.action, short(step.action)
        if len(steps) > 1 and not (step.writes and sum(each.writes for each in steps) == 1):
            yield _pitfall(text=f"left out {'the step: ' * (' ' in name)}{name}", kind="skipped", action=action)
        if step.writes:
            yield _pitfall(text=f"called {name} more than once", kind="repeated", action=action)
        if rows := limits.get(action):
            text = f"took {rows} rows from {name} for the whole list"
            yield _pitfall(text=text, kind="unpaged", action=action, detail=rows)
        for _, _, argument in failures.keys("guessed", action):
            text = f"made up the {argument} for {name}"
            yield _pitfall(text=text, kind="guessed", action=action, argument=argument)
        for error, runs in failures.details(("unmended", action, "")):
            if public.quote(error, runs):
                text = f"gave up when {name} answered {quoted(error)}"
                yield _pitfall(text=text, kind="unmended", action=action, detail=error)
        for _, _, argument in failures.keys("source", action):
            for detail, said, runs in failures.sources(action, argument):
                shown = (run.details["source", action, argument] for run in runs)
                given = sum(any(each.startswith(REQUEST) for each in own) for own in shown)
                was_asked_for = not detail.startswith(REQUEST) and given > USUAL * len(runs)
                # Unless the route has another way, the value only tells which requests are hard.
                if was_asked_for or not (detail.startswith(CLOCK) or (action, argument) in settled):
                    continue
                text = f"called {name} with {argument} {'taken straight ' * (detail == REQUEST)}{said}"
                yield _pitfall(text=text, kind="source", action=action, argument=argument, detail=detail)
    for claim in sources:
        text = f"called {short(claim.action)} without {claim.argument}"
        yield _pitfall(text=text, kind="omitted", action=claim.action, argument=claim.argument)
    others = {name for run in failures.runs for name in run.run.writes} - {step.action for step in steps}
    for name in filter(public.action, sorted(others)):
        yield _pitfall(text=f"went on to {name}" if " " in name.partition(":")[0] else f"called {name}", action=name)
