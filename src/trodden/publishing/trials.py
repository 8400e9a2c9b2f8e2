"""What people's own trials of a workflow, by `trodden try`, make of its level."""

from collections.abc import Sequence

from trodden.core.catalogue import Decision
from trodden.core.evidence import FEWEST_TRIALS, Entry, TestResult, at_least


def after_trials(entry: Entry, decisions: Sequence[Decision]) -> Entry:
    """A trial is of the very steps that the person saw, so a later form needs its own."""
    behaviour = entry.workflow.behaviour
    trials = [each for each in decisions if each.kind == "try" and each.behaviour == behaviour]
    if not trials:
        return entry
    tests = (
        TestResult(behaviour=behaviour, kind="live", change="a person's values", case=each.time, result=each.result)
        for each in trials
    )
    entry = entry.but(tests=tuple(dict.fromkeys((*entry.tests, *tests))))
    if wrong := next((each for each in trials if each.result == "wrong"), None):
        remedy = "`trodden edit` corrects it, and `trodden try --undo` takes its trials back."
        return entry.but(level="candidate", reason=f"It went wrong in a person's trial on {wrong.time[:10]}. {remedy}")
    if at_least(entry.level, "callable") or not at_least(entry.level, "hint"):
        return entry
    # A workflow that takes no values can only be tried again.
    right = {
        each.values if entry.workflow.parameters else each for each in trials if each.result == "right" and each.values
    }
    if len(right) >= FEWEST_TRIALS:
        return entry.but(level="callable", reason=f"People found it right in {len(right)} trials, and wrong in none.")
    more = f"Right in {len(right)} of the {FEWEST_TRIALS} trials on different values that make it callable."
    return entry.but(reason=f"{entry.reason.rstrip('.')}. {more}")
