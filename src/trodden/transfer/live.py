"""Live trials. A failure is a counterexample, after which the next explanation has its turn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from trodden.core.errors import UsageError
from trodden.core.evidence import FEWEST_TRIALS, Draft, TestResult
from trodden.core.hashing import digest
from trodden.core.settings import Settings
from trodden.core.workflow import Workflow
from trodden.matching import Binding, Unsure, choose
from trodden.runtime import drive, execute
from trodden.transfer.environments import environment_version, judged, opened
from trodden.transfer.episode import Episode

ENOUGH = 14  # right episodes, after which a workflow needs no more
IDLE = 20  # episodes in a row that no workflow wanted
OUTAGES = 3
NEW_WORDING = "new wording"
QUESTION = "a question with no one to answer"
_HOSTILE = ("look-alike", "changed layout", "denial", NEW_WORDING, QUESTION)  # where stopping is no fault


@dataclass(eq=False)
class Contest:
    """One draft's explanations, tried in their order."""

    draft: Draft
    current: int | None = 0
    settled: bool = False  # all have had their turn, and the best of them is back
    tests: list[TestResult] = field(default_factory=list)

    @property
    def workflow(self) -> Workflow:
        return self.draft.explanations[self.current or 0].workflow

    def of(self, workflow: Workflow, fresh: bool = False) -> list[TestResult]:
        behaviour = workflow.behaviour
        return [test for test in self.tests if test.behaviour == behaviour and not (fresh and test.choosing)]

    @property
    def wants_more(self) -> bool:
        return self.current is not None and _count(self.of(self.workflow, fresh=True), "right") < ENOUGH

    @property
    def passed(self) -> bool:
        tests = self.of(self.workflow, fresh=True) if self.current is not None else []
        done = [test for test in tests if test.result == "right" and not test.detail]
        return _count(tests, "right") >= FEWEST_TRIALS and len(done) >= max(2, faults(tests) / 2)

    def record(self, test: TestResult) -> None:
        self.tests.append(test)
        own = self.of(self.workflow, fresh=True)
        stalls = not self.settled and faults(own) >= 2 and faults(own) * 6 > len(own)
        if self.current is None or not (test.result == "wrong" or stalls):
            return
        if self.current + 1 < len(self.draft.explanations) and not self.settled:
            self.current += 1
        else:
            self.settled, self.current = True, self._best_so_far()
        if test.result == "wrong" or len(self.draft.explanations) > 1:
            self.tests = [each.but(choosing=True) for each in self.tests]

    def _best_so_far(self) -> int | None:
        scores = {}
        for place, explanation in enumerate(self.draft.explanations):
            tests = self.of(explanation.workflow)
            if not _count(tests, "wrong") and (_count(tests, "right") or not place):
                scores[place] = (_count(tests, "right") + 0.5) / (len(tests) + 1)
        return max(scores, key=scores.__getitem__, default=None)


def _count(tests: Sequence[TestResult], result: str) -> int:
    return sum(test.result == result for test in tests)


def faults(tests: Sequence[TestResult]) -> int:
    return sum(test.result == "stopped" and test.change not in _HOSTILE for test in tests)


class Trials:
    def __init__(self, app: str, settings: Settings, library: Mapping[str, Workflow], period: str) -> None:
        self.app, self.settings, self.library = app, settings, library
        self.context = (environment_version(settings), period, settings.transfer.read_only)
        self.outage = ""

    def run(self, contests: Sequence[Contest], known: Mapping[str, TestResult]) -> None:
        """Each episode goes to the workflow that its instruction would be served by."""
        idle = outages = 0
        with opened(self.settings) as open_episode:
            for seed in range(self.settings.transfer.episodes):
                wanting = [contest for contest in contests if contest.wants_more and self._may_run(contest.workflow)]
                if not wanting or idle >= IDLE:
                    return
                found = next(((c, known[key]) for c in wanting if (key := self._key(c.workflow, seed)) in known), None)
                if found is None and outages < OUTAGES:
                    try:
                        with open_episode(self.app, seed) as episode:
                            if episode is None and not seed:
                                return
                            found = self._try(episode, seed, contests, wanting) if episode else None
                    except UsageError:
                        raise
                    except Exception as error:
                        outages += 1
                        self.outage = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
                idle = 0 if found else idle + 1
                if found:
                    found[0].record(found[1].but(choosing=False))

    def _try(
        self, episode: Episode, seed: int, contests: Sequence[Contest], wanting: list[Contest]
    ) -> tuple[Contest, TestResult] | None:
        standing = [contest for contest in contests if contest.current is not None]
        page = drive(episode.world.look())
        chosen = choose(episode.instruction, [contest.workflow for contest in standing], page)
        for rival in (
            sorted(wanting, key=lambda each: (not each.draft.is_written, each.draft.origin != "search"))
            if isinstance(chosen, Unsure)
            else ()
        ):
            if isinstance(own := choose(episode.instruction, [rival.workflow], page), Binding) and own.exact:
                chosen = own  # drafts of two inducers may have the same wording
                break
        if not isinstance(chosen, Binding):
            return None
        contest = next(contest for contest in standing if contest.workflow is chosen.workflow)
        if contest not in wanting:
            return None
        workflow = contest.workflow
        outcome = drive(execute(workflow, chosen.arguments, episode.world, self.library, None, episode.instruction))
        if _is_outage(outcome.reason) and not episode.must_stop:
            raise ConnectionError(outcome.reason)
        result, detail = judged(episode, outcome)
        secrets = [str(chosen.arguments.get(p.name)) for p in workflow.parameters if p.secret]
        change = episode.change if chosen.exact or episode.change != "new values" else NEW_WORDING
        return contest, TestResult(
            behaviour=workflow.behaviour,
            kind="live",
            change=QUESTION if outcome.question and result == "stopped" else change,
            case=str(seed),
            result=result,
            detail=detail,
            instruction=workflow.goal if secrets else episode.instruction,
            key=self._key(workflow, seed),
        )

    def _may_run(self, workflow: Workflow) -> bool:
        """Those that share a caller's trials have no wording. A read-only environment never gets a write."""
        return bool(workflow.wordings) and not (self.settings.transfer.read_only and writes(workflow, self.library))

    def _key(self, workflow: Workflow, seed: int) -> str:
        return digest(workflow.behaviour, seed, self.context)


def writes(workflow: Workflow, library: Mapping[str, Workflow]) -> bool:
    return workflow.writes or any(
        called not in library or writes(library[called], library) for called in workflow.calls
    )


def _is_outage(reason: str) -> bool:
    """An app that cannot be reached says nothing about the workflow."""
    signs = ("ConnectionError", "ConnectionRefusedError", "ConnectError", "ConnectTimeout", "URLError", "net::ERR_")
    return any(sign in reason for sign in (*signs, "The page could not be read"))
