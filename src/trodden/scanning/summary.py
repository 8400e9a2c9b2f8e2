"""What a log repeats, what goes wrong in it, and what to do with it next."""

import json
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from trodden.core.settings import DEFAULT_FILE, Settings
from trodden.core.settings.evaluators import DEFAULT_EVALUATORS, RewardSettings
from trodden.core.trajectory import Rejection, Trajectory
from trodden.safety.private import FEWEST_SUBJECTS
from trodden.scanning.procedures import Procedure, procedures_of
from trodden.scanning.runs import Run, error_of, runs_of
from trodden.text.verbs import topic
from trodden.text.words import stems

SHOWN_REJECTIONS = 5
LONGEST_EXAMPLE = 300  # characters


@dataclass
class Repeated:
    app: str
    recordings: int
    share: float  # of all that were read
    calls: list[str]  # for each step of the usual route, its tool or its action on a page
    route: list[str]  # those steps, with their statements
    writes: list[str]
    example: str
    judged: int  # recordings with a reward
    succeeded: int
    with_errors: int  # recordings
    commonest_error: str  # of a step of the route
    retries: int  # calls of what had failed before
    model_calls: int  # at most: one to choose each action


@dataclass
class Scan:
    recordings: int = 0
    actions: int = 0
    idle: int = 0  # recordings in which no action worked
    single: int = 0  # and those that are like no other
    rejected: dict[str, int] = field(default_factory=dict)  # by reason
    rejections: list[str] = field(default_factory=list)
    procedures: list[Repeated] = field(default_factory=list)
    next: list[str] = field(default_factory=list)  # lines; those to be typed are indented


def scan(items: Iterable[Trajectory | Rejection], settings: Settings, paths: Sequence[str]) -> Scan:
    found, apps = Scan(), defaultdict[str, list[Run]](list)
    rewards = (own.at_least for own in settings.evaluators if isinstance(own, RewardSettings))
    passing = next(rewards, RewardSettings().at_least)
    for run in runs_of(_recordings(items, found), settings.induction):
        run.failed = run.recording.reward is not None and run.recording.reward < passing
        apps[run.recording.app].append(run)
    for app, runs in apps.items():
        found.idle += sum(not run.worked for run in runs)
        routes: dict[tuple[str, ...], Procedure] = {}
        for procedure in procedures_of(run for run in runs if run.worked):  # two that would look alike are one
            key = (*procedure.effect.writes, "", *procedure.route)
            routes.setdefault(key, Procedure(procedure.effect, [])).runs += procedure.runs
        for procedure in routes.values():
            if len(procedure.runs) > 1:
                found.procedures.append(_repeated(app, procedure, found.recordings))
            else:
                found.single += 1
    found.procedures.sort(key=lambda each: (-each.recordings, each.app, each.route))
    found.next = list(_next(found, [run for runs in apps.values() for run in runs], settings, shlex.join(paths)))
    return found


def _recordings(items: Iterable[Trajectory | Rejection], found: Scan) -> Iterator[Trajectory]:
    """One that was uploaded twice counts once."""
    seen = set()
    for item in items:
        if isinstance(item, Rejection):
            found.rejected[item.reason] = found.rejected.get(item.reason, 0) + 1
            found.rejections += [f"{item.where}: {item.detail}"] * (len(found.rejections) < SHOWN_REJECTIONS)
        elif item.ids.key not in seen:
            seen.add(item.ids.key)
            found.recordings += 1
            found.actions += len(item.steps)
            yield item


def _repeated(app: str, procedure: Procedure, total: int) -> Repeated:
    runs, route = procedure.runs, procedure.route
    tools = {action.name: action.tool for run in runs for action in run.actions}
    errors = Counter((a.name, error_of(a)) for run in runs for a in run.actions if a.error and a.name in route)
    name, error = min(errors, key=lambda each: (-errors[each], each), default=("", ""))
    return Repeated(
        app=app,
        recordings=len(runs),
        share=round(len(runs) / total, 4),
        calls=[tools[name] or name for name in route],
        route=route,
        writes=[
            name
            for name in route
            if tools[name] and (name in procedure.effect.writes or any(name in run.writes for run in runs))
        ],
        example=_example(runs, route, procedure.effect.writes)[:LONGEST_EXAMPLE],
        judged=sum(run.recording.reward is not None for run in runs),
        succeeded=sum(run.recording.reward is not None and not run.failed for run in runs),
        with_errors=sum(any(action.error for action in run.actions) for run in runs),
        commonest_error=f"{name}: {error}" if errors else "",
        retries=sum(map(_retries, runs)),
        model_calls=sum(len(run.actions) for run in runs),
    )


def _example(runs: Sequence[Run], route: list[str], writes: Sequence[str]) -> str:
    """The commonest request that took the usual route. Of a conversation, the opening that says most of its writes."""
    about = frozenset().union(*map(topic, writes))
    asked = Counter(
        (-len(about & stems(text)) if run.talks else 0, run.worked != route, run.failed, text)
        for run in runs
        for text in [run.recording.instruction]
    )
    return min(asked, key=lambda each: (*each[:3], -asked[each], len(each[3]), each))[3]


def _retries(run: Run) -> int:
    failing, count = set[str](), 0
    for action in run.actions:
        count += action.name in failing
        (failing.add if action.error else failing.discard)(action.name)
    return count


def _next(found: Scan, runs: Sequence[Run], settings: Settings, paths: str) -> Iterator[str]:
    rewards = sorted(run.recording.reward for run in runs if run.recording.reward is not None)
    command = f"    trodden run {paths}"
    if not found.recordings:
        yield "Nothing was readable as a recording. `trodden inspect PATH` shows how a file is understood."
    elif not found.actions:
        yield "No recording has a tool call or an action on a page. `trodden inspect PATH` shows what was read."
    elif not found.procedures or found.procedures[0].recordings < FEWEST_SUBJECTS:
        yield f"Nothing is repeated often enough yet: it takes {FEWEST_SUBJECTS} tasks of a kind. Add recordings."
    elif not rewards and settings.evaluators == DEFAULT_EVALUATORS and not settings.induction.unjudged:
        yield from _evaluator(runs)
        yield from ("Then learn from them:", command)
        yield "For guides alone, with no evaluator, set `unjudged = true` under [induction]."
    elif rewards and all(run.failed for run in runs if run.recording.reward is not None):
        yield f"No reward counts as a success; the best is {rewards[-1]:g}. If that is one, put in {DEFAULT_FILE}:"
        yield from ("    [[evaluators]]", '    kind = "reward"', f"    at_least = {rewards[-1]!r}")
        yield from ("Then learn from them:", command)
    else:
        yield from ("Learn workflows and guides from them:", command)


def _evaluator(runs: Sequence[Run]) -> Iterator[str]:
    """A recorded field that is true or false is the likeliest verdict."""
    trues = Counter(name for run in runs for name, value in run.recording.fields.items() if value is True)
    flags = {name: count for name, count in trues.items() if count < len(runs) and name[:1] != "_"}
    lead = "No recording says whether it succeeded."
    if flags:
        name = json.dumps(min(flags, key=lambda each: (-flags[each], each)))
        yield f"{lead} If the field {name} does, put in {DEFAULT_FILE}:"
        yield from ("    [[evaluators]]", '    kind = "rules"', f"    fields = {{ {name} = true }}")
    else:
        yield f"{lead} To begin with, take the runs without an error for successes, in {DEFAULT_FILE}:"
        yield from ("    [[evaluators]]", '    kind = "rules"', "    max_errors = 0")
        yield 'That passes a run that did the wrong thing smoothly. A "labels" or "python" evaluator is better.'
