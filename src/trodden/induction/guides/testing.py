"""Tests each claim of a guide on recordings that it was not induced from. A claim that fails is left out."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import msgspec

from trodden.core.evidence import Case, Draft, Entry, TestResult
from trodden.core.guide import Claim
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Trajectory
from trodden.induction.guides.findings import CLOCK, Findings, tally
from trodden.matching.guides import GuideHead, GuideIndex
from trodden.safety.writes import Writes
from trodden.scanning.procedures import OFTEN
from trodden.scanning.runs import runs_of

BORNE_OUT = 0.6  # of a claim's share in its sources must be its share in the held-out recordings, which are few
NEARLY_ALL = 0.85  # for a claim that says "only" or "never"
TELLING = 2  # a pitfall is so many times as common in failures as in successes
SERVED = 3  # guides that a prompt has by default, at most
CHANGE = "a claim"


def examine(
    drafts: Sequence[Draft], recordings: Mapping[str, Trajectory], failed: Collection[str], settings: InductionSettings
) -> list[Entry]:
    """Gives the level `guide` or `candidate` to each of one app's drafts of guides.

    `recordings` are by key, and `failed` has the keys of the failures. A guide is tested on its own held-out
    recordings, and on those of other guides that it would be served for. Claims without counts get them here.
    """
    if not drafts:
        return []
    uncounted = [draft for draft in drafts if any(not claim.seen.of for claim in _claims(draft))]
    cases = [case for draft in drafts for case in draft.held_out]
    cases += [case for draft in uncounted for case in (*draft.sources, *draft.counterexamples)]
    # What a control is called depends on all recordings of pages.
    keys = {case.recording for case in cases} | {k for k, r in recordings.items() if any(s.page for s in r.steps)}
    steps = [claim for draft in drafts for claim in _claims(draft) if claim.kind == "step" and claim.seen.of]
    writes = Writes(recordings.values(), settings, {s.action for s in steps if s.role == "route" and not s.writes})
    runs = runs_of((recordings[key] for key in sorted(keys)), settings, writes)
    failures, found = set(failed), dict[str, Findings]()
    for run in runs:
        run.failed = run.recording.ids.key in failures
        found[run.recording.ids.key] = Findings(run)
    strays = _strays(drafts, found)
    return [_entry(draft, strays[place], found) for place, draft in enumerate(drafts)]


def _claims(draft: Draft) -> tuple[Claim, ...]:
    guide = draft.explanations[0].workflow.guide
    return guide.claims if guide else ()


def _strays(drafts: Sequence[Draft], found: Mapping[str, Findings]) -> dict[int, list[Case]]:
    """For each guide, the held-out recordings that would get it in the place of their own.

    A conversation has no one request, so it tests only its own guide.
    """
    heads = [msgspec.convert(each.explanations[0].workflow.model_dump(), GuideHead) for each in drafts]
    index, requests = GuideIndex(heads), defaultdict(list)
    for place, (head, draft) in enumerate(zip(heads, drafts, strict=True)):
        for case in draft.held_out if head.guide.key and not head.talks else ():
            requests[found[case.recording].run.recording.instruction].append((place, case))
    strays: dict[int, list[Case]] = defaultdict(list)
    for request, cases in requests.items():
        served = [place for place, _ in index.fitting(request, None, SERVED)]
        if served and {place for place, _ in cases}.isdisjoint(served):
            strays[served[0]] += (case for _, case in cases)
    return strays


def _entry(draft: Draft, strays: Sequence[Case], found: Mapping[str, Findings]) -> Entry:
    workflow, learned = draft.explanations[0].workflow, (*draft.sources, *draft.counterexamples)
    assert workflow.guide
    behaviour, tasks = workflow.behaviour, {case.task for case in learned}
    keys = sorted({case.recording for case in (*draft.held_out, *strays) if case.task not in tasks})
    held_out, kept, tests = [found[key] for key in keys], [], []
    for claim in workflow.guide.claims:
        if not claim.seen.of:
            claim = _counted(claim, [found[key] for key in sorted({case.recording for case in learned})])
        claim, holds = _tested(claim, held_out)
        kept += [claim] * holds
        result = "right" if holds else "wrong" if claim.tested.of else "untested"
        detail = "" if holds else f"{claim.action}: {claim.text} ({claim.tested})"
        test = {"behaviour": behaviour, "kind": "held_out", "change": CHANGE, "case": "", "result": result}
        tests.append(TestResult.model_validate(test | {"detail": detail}))

    guide = workflow.guide.but(claims=tuple(claim for claim in kept if _stands(claim, kept)))
    steps = {claim.action for claim in guide.steps}
    main = max((claim.seen.share for claim in workflow.guide.steps if claim.writes), default=0)
    needed = [claim for claim in workflow.guide.steps if claim.writes and claim.seen.share >= NEARLY_ALL * main]
    needed = (
        needed or [claim for claim in workflow.guide.steps if claim.seen.share >= OFTEN and not guide.untaught][-1:]
    )
    lost = [claim.action for claim in needed if claim.action not in steps]
    lost += [claim.action for claim in workflow.guide.untaught if not guide.untaught]
    is_served = bool(steps and not lost if guide.key else kept)
    reason = f"{len(kept)} of its {len(tests)} claims hold in {len(keys)} held-out recording{'s' * (len(keys) != 1)}"
    if not is_served:
        reason += f", and {lost[0] if lost else 'its route'} is not among them" if guide.key else ""
    sources = tuple(dict.fromkeys(case.recording for case in draft.sources))
    return Entry(
        workflow=draft.explanations[-1].workflow.but(guide=guide if is_served else workflow.guide),
        level="guide" if is_served else "candidate",
        reason=f"{reason}." if keys else "Too few tasks to hold one out for a test. Add recordings.",
        support=len({*sources, *(case.recording for case in draft.held_out if not found[case.recording].failed)}),
        sources=sources,
        held_out=tuple(key for key in keys if not found[key].failed),
        tests=tuple(tests),
        origin=draft.origin,
    )


def _stands(claim: Claim, kept: Sequence[Claim]) -> bool:
    """A remark goes with its step, and a warning against one source of a value with the route's own."""
    if claim.role == "lesson" or claim.kind == "step" or not claim.action:
        return True
    route = {(each.kind, each.argument) for each in kept if each.role == "route" and each.action == claim.action}
    is_by_clock = claim.detail.startswith(CLOCK)
    is_a_contrast = claim.role == "pitfall" and claim.kind in ("source", "omitted") and not is_by_clock
    return ("step", "") in route and (not is_a_contrast or ("source", claim.argument) in route)


def among(claim: Claim, runs: Sequence[Findings]) -> list[Findings]:
    """The runs that a claim speaks of."""
    return [run for run in runs if claim.role == "lesson" or run.failed == (claim.role == "pitfall")]


def _counted(claim: Claim, sources: Sequence[Findings]) -> Claim:
    successes = [run for run in sources if not run.failed and claim.role == "pitfall"]
    called = (each for run in sources for each in run.run.actions if claim.action in (each.name, each.tool))
    claim = claim.but(writes=claim.role == "route" and all([each.writes and each.tool for each in called] or [False]))
    return claim.but(seen=tally(claim, among(claim, sources)), in_successes=tally(claim, successes))


def _tested(claim: Claim, held_out: Sequence[Findings]) -> tuple[Claim, bool]:
    claim = claim.but(tested=(tested := tally(claim, among(claim, held_out))))
    if claim.role == "pitfall":
        against = tally(claim, (run for run in held_out if not run.failed))
        holds = tested.share >= TELLING * against.share and claim.seen.share >= TELLING * claim.in_successes.share
        return claim.but(in_successes=claim.in_successes + against), holds and tested.holds > 0
    least = NEARLY_ALL if claim.kind in ("values", "form", "rows", "schema") else BORNE_OUT * claim.seen.share
    is_usual = claim.kind != "step" or claim.seen.share >= OFTEN
    return claim, is_usual and tested.holds > 0 and tested.share >= least
