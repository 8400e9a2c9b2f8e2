"""Tests the choice among an app's workflows: each must leave alone the requests that are not its own."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from trodden.core.catalogue import Result
from trodden.core.evidence import Case, Entry, TestResult, at_least
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import UseTool, Workflow
from trodden.induction.conversations import is_conversation
from trodden.induction.demonstration import request_of
from trodden.induction.holdout import split
from trodden.matching import Binding, choose, embeddings, fit
from trodden.transfer.near_misses import near_misses
from trodden.transfer.overlaps import written_first

Judge = Callable[[Workflow, Mapping[str, Any], Trajectory], Result]  # runs it against what the recording shows

CHANGED = 2  # requests of each workflow that near misses are made from
SLIPS = 20  # recordings of its own, for each one of another's that it may take: some are mislabelled
MOST_REQUESTS = 200  # of each workflow's, and of those that none explains; more show few further wordings
ANOTHER = "a request for something else"


@dataclass
class ChoiceTests:
    recordings: Mapping[str, Trajectory]  # the app's sample
    judge: Judge

    def applied(self, entries: Sequence[Entry], settings: Settings) -> list[Entry]:
        """Each with its tests. One that took a request which is not its own is a candidate."""
        model = _embedding_model(settings)
        entries = [entry.but(workflow=entry.workflow.but(embeddings=model)) for entry in entries]
        entries = [self._on_near_misses(entry) if _is_served(entry) else entry for entry in entries]
        return self._among_others(written_first(entries))

    def held_out(self, entries: Sequence[Entry]) -> dict[str, int]:
        """How the memory as a whole does on the held-out successes, with none of their wordings known."""
        unexplained = [Case(recording=key, task=self.recordings[key].ids.task) for key in self._unexplained(entries)]
        held = {key for entry in entries if entry.workflow.wordings for key in entry.held_out}
        held |= {
            test.case
            for entry in entries
            for test in entry.tests
            if test.kind == "held_out" and not entry.held_out and _is_fifth(test.case)
        }
        held |= {case.recording for case in split(unexplained)[1]}
        blind = [entry.but(workflow=self._without_wordings_of(held, entry)) for entry in entries]
        tested = {
            (test.behaviour, test.case): test.result for e in entries for test in e.tests if test.kind == "held_out"
        }
        counts = Counter[str]()
        for key in sorted(held):
            if not (chosen := self._chosen(key, blind)):
                counts["stopped"] += 1
            else:
                known = tested.get((chosen.workflow.behaviour, key)) if chosen.exact else None
                counts[
                    (known != "untested" and known)
                    or self.judge(chosen.workflow, chosen.arguments, self.recordings[key])
                ] += 1
        return {result: counts[result] for result in ("right", "stopped", "wrong")}

    def _on_near_misses(self, entry: Entry) -> Entry:
        workflow, tests = entry.workflow, []
        own = ((key, self._chosen(key, [entry])) for key in (*entry.held_out, *entry.sources))
        for key, bound in islice(((key, bound) for key, bound in own if bound), CHANGED):
            recording = self.recordings[key]
            for miss in near_misses(request_of(recording), bound):
                taken = isinstance(choose(miss.request, [workflow], recording.first_page), Binding)
                tests.append(_test(workflow, miss.change, key, taken, miss.wording))
        entry = entry.but(tests=(*tests, *entry.tests))
        if wrong := next((test for test in tests if test.result == "wrong"), None):
            return _demoted(entry, f'It took a near miss ({wrong.change}) for its own request: "{wrong.instruction}"')
        return entry

    def _among_others(self, entries: list[Entry]) -> list[Entry]:
        """What a workflow took in new words, it learns to leave. What it took in its own words, it cannot."""
        owners = {
            key: entry for entry in entries if entry.workflow.wordings for key in (*entry.sources, *entry.held_out)
        }
        taken: dict[int, list[tuple[str, Binding]]] = {id(entry.workflow): [] for entry in entries}
        groups = [sorted({*entry.sources, *entry.held_out} & owners.keys()) for entry in entries]
        for key in sorted({key for keys in (*groups, self._unexplained(entries)) for key in keys[:MOST_REQUESTS]}):
            if (chosen := self._chosen(key, entries)) and self._is_mistaken(chosen, key, owners.get(key)):
                taken[id(chosen.workflow)].append((key, chosen))
        return [_with_lessons(entry, taken[id(entry.workflow)]) for entry in entries]

    def _is_mistaken(self, chosen: Binding, key: str, owner: Entry | None) -> bool:
        recording, workflow = self.recordings[key], chosen.workflow
        if is_conversation(recording):  # its first turn need not say what came of it
            return False
        if owner and (owner.workflow is workflow or not owner.is_rival or (recording.first_page and not chosen.gist)):
            return False
        if not chosen.gist:  # it was asked in its own words, so another route or a poor recording is no fault
            tools = {step.tool for step in workflow.parts(UseTool)}
            alike = not chosen.exact or any(step.name in tools for step in recording.steps)
            if not tools or not recording.steps or (not owner and alike):
                return False
        return self.judge(workflow, chosen.arguments, recording) != "right"

    def _unexplained(self, entries: Sequence[Entry]) -> list[str]:
        """The rewarded recordings that no workflow was learned from."""
        known = {key for entry in entries for key in (*entry.sources, *entry.held_out)}
        return [key for key, each in sorted(self.recordings.items()) if key not in known and (each.reward or 0) >= 1]

    def _chosen(self, key: str, entries: Sequence[Entry]) -> Binding | None:
        served = [entry.workflow for entry in entries if _is_served(entry)]
        rivals = [entry.workflow for entry in entries if not _is_served(entry) and entry.is_rival]
        recording = self.recordings[key]
        chosen = choose(request_of(recording), served, recording.first_page, rivals) if served else None
        return chosen if isinstance(chosen, Binding) else None

    def _without_wordings_of(self, held: set[str], entry: Entry) -> Workflow:
        workflow = entry.workflow
        parameters = {parameter.name: parameter for parameter in workflow.parameters}
        hidden, seen = (
            [request_of(self.recordings[key]) for key in (*entry.sources, *entry.held_out) if (key in held) == side]
            for side in (True, False)
        )

        def fits(wording: str, requests: list[str]) -> bool:
            return any(fit(wording, parameters, request) is not None for request in requests)

        kept = (wording for wording in workflow.wordings if not fits(wording, hidden) or fits(wording, seen))
        return workflow.but(wordings=tuple(kept), unlike=())


def _with_lessons(entry: Entry, taken: list[tuple[str, Binding]]) -> Entry:
    workflow = entry.workflow
    tests = [_test(workflow, ANOTHER, key, not chosen.gist) for key, chosen in taken]
    unlike = tuple(sorted({chosen.gist for _, chosen in taken if chosen.gist}))
    entry = entry.but(workflow=workflow.but(unlike=unlike), tests=(*tests, *entry.tests))
    wrong = sum(test.result == "wrong" for test in tests)
    if wrong * SLIPS > min(entry.support, MOST_REQUESTS):
        return _demoted(entry, f"Its wordings fit {wrong} of the app's recorded requests for something else.")
    return entry


def _is_fifth(key: str) -> bool:
    """Where each task was left out in turn, some must stay to show the wordings."""
    return int(key, 16) % 5 == 0


def _test(workflow: Workflow, change: str, key: str, taken: bool, wording: str = "") -> TestResult:
    test = TestResult(behaviour=workflow.behaviour, kind="near_miss", change=change, case=key, result="right")
    return test.but(instruction=wording, **{"result": "wrong", "detail": "It would have run."} if taken else {})


def _demoted(entry: Entry, reason: str) -> Entry:
    return entry.but(level="candidate", reason=reason)


def _is_served(entry: Entry) -> bool:
    return at_least(entry.level, "hint") and bool(entry.workflow.wordings)


def _embedding_model(settings: Settings) -> str:
    """A folder by its full path, as the memory is served from elsewhere."""
    if not (name := settings.matching.embeddings):
        return ""
    folder = Path(settings.locate(name))
    name = str(folder.resolve()) if folder.is_dir() or name[0] in "./~" else name
    embeddings.load(name)  # a night that cannot test what was asked for fails
    return name
