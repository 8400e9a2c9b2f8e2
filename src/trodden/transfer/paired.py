"""Paired tests: an agent does the same changed tasks with a workflow and without it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from trodden.core.errors import TroddenError
from trodden.core.evidence import FEWEST_TRIALS, Entry, TestResult, at_least
from trodden.core.hashing import digest
from trodden.core.settings import Settings
from trodden.core.workflow import Open, Workflow, with_callees
from trodden.matching import Binding, choose
from trodden.runtime import Outcome
from trodden.transfer.environments import Opener, environment_version, judged, opened
from trodden.transfer.episode import Episode
from trodden.transfer.gate import Examined
from trodden.transfer.live import writes

Solver = Callable[[Episode, Entry | None], Outcome]
Pair = tuple[TestResult, TestResult]  # with the workflow, and without it


@dataclass
class PairedTests:
    app: str
    settings: Settings
    solve: Solver
    pairs: int
    agent: str  # changes when the agent does
    known: Mapping[str, TestResult]
    _trials: dict[str, TestResult] = field(default_factory=dict)

    def amend(self, examined: Examined) -> Examined:
        """Sets the level of each workflow that leaves a step to an agent."""
        library = {entry.workflow.behaviour: entry.workflow for entry in examined.entries}
        entries = [self._tested(e, library) if _is_due(e, library) else e for e in examined.entries]
        withdrawn = {
            new.workflow.behaviour for old, new in zip(examined.entries, entries, strict=True) if _fell(old, new)
        }
        for place, entry in enumerate(entries):
            if any(callee.behaviour in withdrawn for callee in with_callees(entry.workflow, library)[1:]):
                entries[place] = entry.but(level="candidate", reason="A workflow that it calls failed its paired test.")
        return Examined(entries, [*examined.trials, *self._trials.values()], examined.held_out)

    def _tested(self, entry: Entry, library: Mapping[str, Workflow]) -> Entry:
        transfer = self.settings.transfer
        if not (transfer.environment and self.pairs) or (transfer.read_only and writes(entry.workflow, library)):
            return entry
        try:
            with opened(self.settings) as open_episode:
                pairs = list(self._pairs(entry, open_episode))
        except TroddenError:  # the model's trouble, or the settings'
            raise
        except Exception as error:
            outage = f"{type(error).__name__}: {error}"
            test = TestResult(
                behaviour=entry.workflow.behaviour, kind="live", change="paired", case="", result="untested"
            )
            return entry.but(tests=(*entry.tests, test.but(detail=outage)))
        return _graded(entry.but(tests=(*entry.tests, *(helped for helped, _ in pairs))), pairs)

    def _pairs(self, entry: Entry, open_episode: Opener) -> Iterator[Pair]:
        found = 0
        for seed in range(self.settings.transfer.episodes):
            with open_episode(self.app, seed) as episode:
                if episode is None:
                    return
                if entry.workflow.wordings and not isinstance(choose(episode.instruction, [entry.workflow]), Binding):
                    continue
                helped = self._trial(episode, seed, entry)
            with open_episode(self.app, seed) as episode:  # afresh, since the first try may have changed it
                assert episode is not None
                yield helped, self._trial(episode, seed, None)
            if (found := found + 1) == self.pairs:
                return

    def _trial(self, episode: Episode, seed: int, entry: Entry | None) -> TestResult:
        """The agent reads a workflow's words too, so the key covers more than its behaviour."""
        key = digest("paired", self.agent, environment_version(self.settings), self.app, seed, entry and entry.workflow)
        test = self._trials.get(key) or self.known.get(key)
        if test is None:
            result, detail = judged(episode, self.solve(episode, entry))
            change = f"{episode.change}, by an agent {'with' if entry else 'without'} it"
            behaviour = entry.workflow.behaviour if entry else ""
            test = TestResult(behaviour=behaviour, kind="live", change=change, case=str(seed), result=result, key=key)
            test = test.but(detail=detail or ("It stopped, as it had to." if episode.must_stop else ""))
        self._trials[key] = test
        return test


def _is_due(entry: Entry, library: Mapping[str, Workflow]) -> bool:
    """One that has already gone wrong gets no second chance."""
    needs_an_agent = any(next(each.parts(Open), None) for each in with_callees(entry.workflow, library))
    return needs_an_agent and (at_least(entry.level, "hint") or not any(t.result == "wrong" for t in entry.tests))


def _fell(old: Entry, new: Entry) -> bool:
    return at_least(old.level, "hint") and not at_least(new.level, "hint")


def _graded(entry: Entry, pairs: list[Pair]) -> Entry:
    helped, alone = (Counter(pair[side].result for pair in pairs) for side in (0, 1))
    tally = (
        f"On {len(pairs)} changed tasks an agent was right {helped['right']} times with it, {alone['right']} without."
    )
    if misled := next((a for a, b in pairs if a.result == "wrong" != b.result), None):
        return entry.but(level="candidate", reason=f"It misled an agent ({misled.change}). {misled.detail} {tally}")
    if helped["right"] < alone["right"]:
        return entry.but(level="candidate", reason=f"It does harm. {tally}")
    if len(pairs) < FEWEST_TRIALS or not any(test.result == "right" and not test.detail for test, _ in pairs):
        return entry.but(reason=f"{entry.reason} {tally} That is too little to tell.")
    return entry.but(level="callable" if entry.level == "callable" else "hint", reason=f"It does no harm. {tally}")
