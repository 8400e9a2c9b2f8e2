"""What the page says of each workflow: what it does, what it rests on, and how its tests went."""

from collections import Counter
from dataclasses import dataclass

from trodden.core.evidence import Entry, TestResult
from trodden.serving.procedure import TESTS, Section, callees, sections
from trodden.serving.registry import Registry
from trodden.serving.report.nights import Agreement, Night
from trodden.storage import Store
from trodden.storage.artifacts import Row
from trodden.storage.view import View

MOST_WORKFLOWS = {"callable": 150, "hint": 150, "candidate": 60, "revoked": 40}
MOST_GUIDES = 150
EXAMPLES = 4  # of its sources, and of its failed tests


@dataclass(frozen=True)
class Sheet:
    entry: Entry
    sections: list[Section]
    calls: list[str]
    writes: bool
    tests: dict[tuple[str, str], Counter[str]]  # by kind and change
    failures: list[TestResult]
    sources: list[Row]
    reported: Counter[str]
    agreement: Agreement | None
    dedup: str


def sheets(store: Store, view: View, registry: Registry, tonight: Night) -> dict[str, Sheet]:
    """By name. Of a large memory, those that changed tonight and then those with the most support."""
    first = {*tonight.workflows.added, *tonight.workflows.changed, *tonight.workflows.revoked}
    agreement = {row.name: row for row in tonight.agreement}
    places = sorted(range(len(registry.rows)), key=lambda place: registry.rows[place]["name"] not in first)
    entries = [
        registry.entry(place)
        for level, most in MOST_WORKFLOWS.items()
        for place in sorted([place for place in places if registry.rows[place]["level"] == level][:most])
    ]
    keys: dict[str, set[str]] = {}
    for entry in entries:
        keys.setdefault(entry.workflow.app, set()).update(entry.sources[:EXAMPLES])
    recordings = {key: row for app in keys for key, row in view.recordings(keys[app], app).items()}
    names = {row["behaviour"]: row["name"] for row in registry.rows}
    dedup = {behaviour: own for app in keys for behaviour, own in view.dedup(app, names).items()}
    reported: dict[str, Counter[str]] = {}
    for outcome in store.outcomes():
        reported.setdefault(outcome.behaviour, Counter())[outcome.status] += 1

    found: dict[str, Sheet] = {}
    for entry in entries:
        workflow, parts = entry.workflow, callees(entry.workflow, registry)
        sheet = Sheet(
            entry,
            sections(workflow, registry),
            [part.name for part in parts],
            any(each.writes for each in (workflow, *parts)),
            _tally(entry),
            _failures(entry),
            [recordings[key] for key in entry.sources[:EXAMPLES] if key in recordings],
            reported.get(workflow.behaviour, Counter()),
            agreement.get(workflow.name),
            own.said(workflow.name) if (own := dedup.get(workflow.behaviour)) else "",
        )
        found.setdefault(workflow.name, sheet)
    return found


def guide_sheets(registry: Registry) -> list[tuple[Entry, list[Section]]]:
    """Those that are served, and of those the ones with the most support, come first."""
    entries = map(registry.guides.entry, range(min(len(registry.guides.rows), MOST_GUIDES)))
    return [(entry, sections(entry.workflow, registry) if entry.level == "guide" else []) for entry in entries]


def _tally(entry: Entry) -> dict[tuple[str, str], Counter[str]]:
    tally: dict[tuple[str, str], Counter[str]] = {}
    for test in sorted(entry.tests, key=lambda test: list(TESTS).index(test.kind)):
        change = f"{test.change} (to choose an explanation)" if test.choosing else test.change
        tally.setdefault((TESTS[test.kind], change), Counter())[test.result] += 1
    return tally


def _failures(entry: Entry) -> list[TestResult]:
    """The worst first, and each detail once."""
    failed = [test for test in entry.tests if test.result != "right"]
    distinct: dict[str, TestResult] = {}
    for test in sorted(failed, key=lambda test: (test.result != "wrong", test.kind == "perturbed", test.choosing)):
        distinct.setdefault(test.detail, test)
    return list(distinct.values())[:EXAMPLES]
