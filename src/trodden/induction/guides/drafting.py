"""From one app's recordings to drafts of its guides: one for each procedure, and one for its tools."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from trodden.core.evidence import Case, Draft, Explanation
from trodden.core.guide import PREFIX, Claim, Guide
from trodden.core.hashing import digest
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Workflow
from trodden.induction import holdout
from trodden.induction.conversations.parts import PEOPLE
from trodden.induction.guides.claims import Evidence, short
from trodden.induction.guides.findings import Findings
from trodden.induction.guides.lessons import lessons
from trodden.induction.guides.pitfalls import pitfalls, untaught
from trodden.induction.guides.public import Public
from trodden.induction.guides.routes import route
from trodden.induction.guides.testing import NEARLY_ALL
from trodden.matching.terms import terms
from trodden.safety.private import FEWEST_SUBJECTS
from trodden.scanning.procedures import Effect, procedures_of
from trodden.scanning.runs import runs_of
from trodden.scanning.wordings import given_in, wording
from trodden.text.verbs import topic
from trodden.text.wording import literal_text, pieces
from trodden.text.words import sentences, stems, words

ENOUGH_FAILURES = 600  # further retries add to the time, and little to the evidence, which goes by tasks
MOST_WORDINGS = 60
LONGEST_WORDING = 400  # characters
LONGEST_NAME = 8  # words
ORIGIN = "guides"

_CLAUSE = re.compile(r"(?<=[:,;] )[^:,;.?!]+")


def induce(
    app: str,
    successes: Sequence[Trajectory],
    failures: Sequence[Trajectory],
    settings: InductionSettings,
    unjudged: Sequence[Trajectory] = (),
) -> list[Draft]:
    """The same recordings give the same drafts, in whatever order they come. The unjudged count as successes."""
    failures = _varied(failures)
    failed = {each.ids.key for each in failures}
    runs = runs_of(sorted((*successes, *failures, *unjudged), key=lambda each: each.ids.key), settings)
    for run in runs:
        run.failed = run.recording.ids.key in failed
    found = {run: Findings(run) for run in runs}
    everything = list(found.values())
    if not _has_witnesses(everything):
        return []
    writer = _Writer(app, Public(everything), {each.ids.key for each in unjudged})
    groups = {each.effect: [found[run] for run in each.runs] for each in procedures_of(runs)}
    drafts = [writer.of_tools(everything), *map(writer.of_route, _with_witnesses(groups))]
    return sorted(filter(None, drafts), key=lambda draft: draft.explanations[0].workflow.behaviour)


def _varied(failures: Sequence[Trajectory]) -> list[Trajectory]:
    """One attempt at every request, then a second at each, and so on until there are enough."""
    attempts, ranked = Counter[tuple[object, str]](), []
    for each in sorted(failures, key=lambda each: each.ids.key):
        attempts[request := (each.task, each.instruction)] += 1
        ranked.append((attempts[request], each))
    return [each for _, each in sorted(ranked, key=lambda pair: pair[0])[: max(ENOUGH_FAILURES, len(attempts))]]


def _has_witnesses(runs: Sequence[Findings], writes: Collection[str] = ()) -> bool:
    return len({run.task for run in runs if not run.failed and run.run.writes >= set(writes)}) >= FEWEST_SUBJECTS


@dataclass
class _Group:
    effect: Effect
    runs: list[Findings]
    asked: set[str]  # the writes that its requests ask for
    borrowed: set[Findings] = field(default_factory=set)  # successes of other procedures, whose requests stay theirs
    untaught: str = ""  # a write that its requests lead to, and that too few of the app's successes make

    @property
    def writes(self) -> tuple[str, ...]:
        return () if self.untaught else self.effect.writes


def _with_witnesses(procedures: dict[Effect, list[Findings]]) -> list[_Group]:
    """A procedure with too few successes still shows how people ask, and what goes wrong.

    It joins the likest one with the same writes. Failing that, each of its writes gets a guide from all successes that
    make it. So do conversations, which seldom ask for the same writes together. Where too few make it, the guide has
    what the procedure's own successes did, and says that the write is not shown.
    """
    groups = {
        effect: _Group(effect, list(runs), set(effect.writes))
        for effect, runs in procedures.items()
        if _has_witnesses(runs, effect.writes) and not (effect.writes[1:] and any(run.run.talks for run in runs))
    }
    own, everything = list(groups), [run for runs in procedures.values() for run in runs]
    for effect, runs in procedures.items():
        if effect in own or not effect.writes:
            continue
        alike = [other for other in own if other.writes == effect.writes and {*effect.reads} <= {*other.reads}]
        if alike and (effect.reads or not alike[1:]):
            groups[min(alike, key=lambda other: len(other.reads))].runs += runs
            continue
        for write in effect.writes:
            makers = [run for run in everything if not run.failed and write in run.run.writes]
            hosts = (
                other
                for other in own
                if other.writes == (write,)
                and (not effect.reads or {*effect.reads} & {*other.reads})
                and len({*makers} & {*procedures[other]}) >= NEARLY_ALL * len(makers)
            )
            if (host := next(hosts, Effect((write,)))) not in groups:
                is_shown = _has_witnesses(makers)
                groups[host] = (
                    _Group(host, makers, set(), set(makers)) if is_shown else _Group(host, [], set(), set(), write)
                )
            group = groups[host]
            joining = (run for run in runs if run.failed or group.untaught or write in (run.run.writes or {write}))
            group.runs = list(dict.fromkeys([*group.runs, *joining]))
            group.asked.update(effect.writes)
            group.borrowed.difference_update(runs)
    return [group for group in groups.values() if _has_witnesses(group.runs, group.writes)]


class _Writer:
    def __init__(self, app: str, public: Public, unjudged: set[str]) -> None:
        self.app, self.public, self.unjudged = app, public, unjudged
        self.limits: dict[str, str] = {}
        self._wordings: dict[tuple[object, ...], str] = {}

    def of_tools(self, runs: Sequence[Findings]) -> Draft | None:
        sources, held_out = _split(runs, ())
        claims = lessons(Evidence(sources, self.public))
        self.limits = {claim.action: claim.detail for claim in claims if claim.kind == "rows"}
        head = {"name": f"{PREFIX}to-tools", "goal": f"What the tools of {self.app} take, give and answer"}
        return self._draft(head, "", claims, sources, held_out) if claims else None

    def of_route(self, group: _Group) -> Draft | None:
        effect = group.effect._replace(writes=group.writes)
        sources, held_out = _split(group.runs, effect.writes)
        asking = [run for run in sources if run not in group.borrowed]
        good, bad = (Evidence([run for run in sources if run.failed == side], self.public) for side in (False, True))
        claims = route(good, effect.writes, is_pooled=bool(group.borrowed))
        steps = [claim.action for claim in claims if claim.kind == "step"]
        mains = [name for name in (*steps, group.untaught) if name in group.effect.writes] or steps[-1:]
        mains = list(dict.fromkeys(filter(self.public.action, mains)))
        wordings = self._asked(asking, mains)
        if not (wordings and steps and set(effect.writes) <= set(steps)):
            return None
        checks = [name for name in steps if name in effect.reads and name not in mains][-1:]
        goal = " and ".join(map(_spoken, mains)) + "".join(f", after {_spoken(name)}" for name in checks)
        named = [word for word in words(goal) if word not in ("the", "that", "request", "names")]
        head = {
            "name": PREFIX + "-".join(named[:LONGEST_NAME]),
            "goal": goal[:1].upper() + goal[1:],
            "wordings": wordings,
            "keywords": self._keywords(asking, steps),
        }
        claims += pitfalls(claims, good.runs, bad, self.limits, group.asked, bool(group.borrowed))
        if group.untaught in mains and group.untaught not in steps:
            claims.append(untaught(group.untaught, good.runs, bad.runs))
        draft = self._draft(head, digest(group.effect), claims, sources, held_out)
        # The test goes by the wordings of the sources. Those of the held-out requests are served too.
        [tested], every = draft.explanations, self._asked([r for r in group.runs if r not in group.borrowed], mains)
        fuller = tested.but(workflow=tested.workflow.but(wordings=every), saw_held_out=True)
        return draft.but(explanations=(tested, fuller))

    def _draft(
        self, head: dict[str, Any], key: str, claims: list[Claim], sources: list[Findings], held_out: list[Findings]
    ) -> Draft:
        runs = [each.run for each in (*sources, *held_out)]
        talks = 2 * sum(run.talks for run in runs) > len(runs)
        unjudged = sum(run.recording.ids.key in self.unjudged for run in runs)
        guide = Guide(key=key, claims=tuple(claims), talks=talks, unjudged=unjudged)
        workflow = Workflow.model_validate(head | {"app": self.app, "steps": (), "guide": guide})
        return Draft(
            explanations=(Explanation(workflow=workflow, fit=1),),
            sources=tuple(_case(run) for run in sources if not run.failed),
            counterexamples=tuple(_case(run) for run in sources if run.failed),
            held_out=tuple(map(_case, held_out)),
            origin=ORIGIN,
        )

    def _asked(self, runs: Sequence[Findings], actions: Sequence[str]) -> tuple[str, ...]:
        """The wordings of their requests, commonest first. One that is little but variables would fit any request."""
        requests = defaultdict(list)
        for each in runs:
            requests[_request(each, actions)].append(each.run)
        found: dict[str, list[str]] = defaultdict(list)
        for request, own in requests.items():
            if (key := (request, *own)) not in self._wordings:
                self._wordings[key] = wording(request, given_in(own), self.public.hides)
            text = self._wordings[key]
            literal = literal_text(text)
            if len(words(literal)) >= len(pieces(text)) and max(terms(literal).values(), default=0) > 0.5:
                found[" ".join(words(literal))] += [text] * (len(text) <= LONGEST_WORDING)
        found = _with_free_text(found)
        ranked = sorted((-len(texts), min(texts)) for texts in found.values() if texts)
        return tuple(text for _, text in ranked[:MOST_WORDINGS])

    def _keywords(self, runs: Sequence[Findings], steps: Sequence[str]) -> tuple[str, ...]:
        """The words of its actions, and those that several of its requests have, even as values."""
        requests = {" ".join(run.run.said[:3]) for run in runs}
        counts = Counter(word for text in requests for word in set(words(text[:LONGEST_WORDING])) if word.isalpha())
        common = {word for word, count in counts.items() if count >= FEWEST_SUBJECTS and not self.public.hides(word)}
        return tuple(sorted(common | {word for name in steps for word in words(name)}))


def _with_free_text(wordings: dict[str, list[str]]) -> dict[str, list[str]]:
    """Where several wordings differ only in one clause after the first, that clause is the user's own to fill."""
    frames: dict[str, list[str]] = defaultdict(list)
    for key, texts in sorted(wordings.items()):
        for clause in _CLAUSE.finditer(text := min(texts, default="")):
            if (
                "{" not in clause[0]
                and "{details}" not in text
                and len(words(literal_text(text[: clause.start()]))) > 1
            ):
                frames[f"{text[: clause.start()]}{{details}}{text[clause.end() :]}"].append(key)
    merged = dict(wordings)
    for frame, keys in frames.items():
        if len(keys) >= FEWEST_SUBJECTS:
            merged[frame] = [frame for key in keys for _ in merged.pop(key, ())]
    return merged


def _request(run: Findings, actions: Sequence[str]) -> str:
    """In a conversation, the first of the user's sentences that says most about these actions.

    A hand-over ends requests of every kind, and a guide cannot say when. So it is only for those who ask for a person.
    """
    if not run.run.talks:
        return run.run.recording.instruction
    about = frozenset().union(*map(topic, actions))
    said = [sentence for turn in run.run.said for sentence in sentences(turn)]
    if all(PEOPLE & stems(name) for name in actions):
        said = [sentence for sentence in said if PEOPLE & stems(sentence)]
    return max(said, key=lambda sentence: len(about & stems(sentence)), default="")


def _case(run: Findings) -> Case:
    return Case(recording=run.run.recording.ids.key, task=digest(run.task))


def _split(runs: Sequence[Findings], writes: Collection[str]) -> tuple[list[Findings], list[Findings]]:
    """Some are held out of the tasks that were done, of those that needed nothing, and of those that only failed."""
    ranks: dict[str, int] = defaultdict(int)
    for run in runs:
        ranks[run.task] = max(ranks[run.task], 0 if run.failed else 1 + (run.run.writes >= set(writes)))
    cases = [[Case(recording=task, task=digest(task)) for task in ranks if ranks[task] == rank] for rank in range(3)]
    held = {case.recording for own in cases for case in holdout.split(own)[1]}
    return [run for run in runs if run.task not in held], [run for run in runs if run.task in held]


def _spoken(action: str) -> str:
    tool, _, statement = action.partition(": ")
    return statement or (action if " " in action else " ".join(words(short(tool))))
