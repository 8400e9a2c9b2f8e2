"""The next memory, from what the tests earned, the memory before it, and what people decided."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from trodden.core.catalogue import Decision
from trodden.core.evidence import Entry, at_least
from trodden.core.settings.pipeline import PublishSettings
from trodden.publishing import naming
from trodden.publishing.naming import Key, key_of
from trodden.publishing.trials import after_trials

WAITS = "it writes, so it waits for a person: `trodden approve {name}`"


def is_served(entry: Entry) -> bool:
    return at_least(entry.level, "hint")


def compose(
    earned: Iterable[Entry],
    before: Iterable[Entry],
    decisions: Sequence[Decision],
    rules: PublishSettings,
    standing: Collection[str],
    scrubbed: Collection[str] = (),
) -> list[Entry]:
    """`standing` has the keys of those old sources that still count as successes."""
    old = {key_of(entry): entry for entry in before}
    fresh = {key: _despite_outage(entry, old.get(key)) for entry in earned for key in [key_of(entry)]}
    lost = {
        key: sum(source not in standing for source in entry.sources) for key, entry in old.items() if key not in fresh
    }
    ended = {
        key
        for key, count in lost.items()
        if not _block(old[key], key, decisions) and (old[key].level == "revoked" or 2 * count > len(old[key].sources))
    }
    named, continued = naming.name(fresh, old, ended)

    memory, blocked = {}, _blocked(named, decisions)
    for key, entry in naming.without_traces(named, fresh, scrubbed).items():
        block = _block(named[key], key, decisions) or _behind(entry, blocked)
        memory[key] = (
            _revoked(entry, _said("blocked", block))
            if block
            else after_trials(_decided(entry, key, old.get(key), named, decisions, rules), decisions)
        )
    for key, entry in old.items():
        if key not in continued and entry.level != "candidate" and key[0] not in scrubbed:
            memory[key] = entry if entry.level == "revoked" else _revoked(entry, _why_gone(entry, lost[key]))
    return sorted(_without_broken_callers(memory), key=lambda entry: (entry.workflow.app, entry.workflow.name))


def names_decided(decisions: Sequence[Decision], memory: Sequence[Entry]) -> list[str]:
    """For each decision, what its workflow is called in this memory, if it is still there."""

    def concerns(decision: Decision, entry: Entry) -> bool:
        return decision.name in (entry.workflow.name, *entry.aliases) or decision.behaviour == entry.workflow.behaviour

    names = []
    for decision in decisions:
        own = [entry for entry in memory if concerns(decision, entry)]
        own += [entry for entry in memory if entry.reason == _said("blocked", decision)]
        names.append(own[0].workflow.name if own else "")
    return names


def under_blocks(entries: Iterable[Entry], decisions: Sequence[Decision]) -> list[Entry]:
    """An earlier memory, as a rollback may serve it."""
    memory = {key_of(entry): entry for entry in entries}
    blocked = _blocked(memory, decisions)
    for key, entry in memory.items():
        if block := _block(entry, key, decisions) or _behind(entry, blocked):
            memory[key] = _revoked(entry, _said("blocked", block))
    return _without_broken_callers(memory)


def held_apps(before: Sequence[Entry], after: Sequence[Entry], rules: PublishSettings) -> set[str]:
    """If the memory would shrink by more than the rules allow, the apps in which it would."""
    had, has = (Counter(entry.workflow.app for entry in entries if is_served(entry)) for entries in (before, after))
    lost = had - has
    return set(lost) if had.total() >= rules.guard_from and lost.total() > rules.max_withdrawn * had.total() else set()


def _despite_outage(entry: Entry, old: Entry | None) -> Entry:
    """An environment that is down demotes nothing."""
    live = {test.result for test in entry.tests if test.kind == "live"}
    if old and "untested" in live and "wrong" not in live and is_served(old) and not at_least(entry.level, old.level):
        return entry.but(level=old.level, reason=old.reason, tests=old.tests)
    return entry


def _decided(
    entry: Entry,
    key: Key,
    old: Entry | None,
    library: Mapping[Key, Entry],
    decisions: Sequence[Decision],
    rules: PublishSettings,
) -> Entry:
    # An approval is of the very behaviour that the person saw, so a later form needs its own.
    if approval := next((d for d in decisions if d.kind == "approve" and d.behaviour == key[1]), None):
        is_raised = entry.level == "candidate" and not entry.workflow.guide  # a guide's claims have to hold
        return entry.but(level="hint", reason=_said("approved", approval)) if is_raised else entry
    is_new = at_least(entry.level, "guide") and not (old and at_least(old.level, "guide"))
    if rules.approve_writes and is_new and _writes(key, library):
        return entry.but(level="candidate", reason=WAITS.format(name=entry.workflow.name))
    return entry


def _block(entry: Entry, key: Key, decisions: Sequence[Decision]) -> Decision | None:
    """A block follows the name, so that a later form of the workflow does not slip past it."""
    names, behaviours = {entry.workflow.name, *entry.aliases}, {key[1], *entry.merged}
    return next((d for d in decisions if d.kind == "block" and (d.name in names or d.behaviour in behaviours)), None)


def _blocked(memory: Mapping[Key, Entry], decisions: Sequence[Decision]) -> list[tuple[set[str], Decision]]:
    """The recordings of each workflow that is blocked."""
    found = ((entry, _block(entry, key, decisions)) for key, entry in memory.items() if not entry.workflow.guide)
    return [({*entry.sources, *entry.held_out}, block) for entry, block in found if block]


def _behind(entry: Entry, blocked: Sequence[tuple[set[str], Decision]]) -> Decision | None:
    """A guide must not tell an agent what a blocked workflow did, so it goes with one that has most of its sources."""
    sources = entry.sources if entry.workflow.guide and entry.workflow.guide.key else ()
    return next((block for own, block in blocked if 2 * len(own.intersection(sources)) > len(sources)), None)


def _said(verb: str, decision: Decision) -> str:
    return f"{verb} by a person on {decision.time[:10]}" + (f": {decision.reason}" if decision.reason else "")


def _writes(key: Key, library: Mapping[Key, Entry]) -> bool:
    pending, seen = [key], {key}
    while pending:
        entry = library.get(pending.pop())
        if entry is None or entry.workflow.writes:
            return True
        called = {(key[0], behaviour) for behaviour in entry.workflow.calls} - seen
        pending += called
        seen |= called
    return False


def _why_gone(entry: Entry, lost: int) -> str:
    if lost:
        return f"{lost} of its {len(entry.sources)} source recordings no longer count as successes in the evidence"
    return "today's evidence no longer gives this procedure"


def _revoked(entry: Entry, reason: str) -> Entry:
    return entry.but(level="revoked", reason=reason)


def _without_broken_callers(memory: dict[Key, Entry]) -> list[Entry]:
    callers: dict[Key, list[Key]] = {}
    for key, entry in memory.items():
        for behaviour in entry.workflow.calls:
            callers.setdefault((key[0], behaviour), []).append(key)
    broken = sorted(key for key in callers if key not in memory or memory[key].level == "revoked")
    while broken:
        called = broken.pop()
        name = memory[called].workflow.name if called in memory else "a workflow"
        for key in callers.get(called, ()):
            if memory[key].level != "revoked":
                memory[key] = _revoked(memory[key], f"it calls {name}, which was withdrawn")
                broken.append(key)
    return list(memory.values())
