"""The catalogue's evaluator. It goes by what the tools returned, whatever the agent claims."""

import re

from trodden.core.trajectory import Trajectory
from trodden.core.verdict import Verdict


def inspection_completed(recording: Trajectory) -> Verdict:
    """A date in the answer must be that of the last completed inspection."""
    given = re.search(r"\d{4}-\d\d-\d\d", recording.answer or "")
    if not given:
        return Verdict("unknown", "the answer gives no date")
    logs = [
        step.result for step in recording.steps if step.name == "list_maintenance" and isinstance(step.result, dict)
    ]
    records = logs[-1].get("records", []) if logs else []
    statuses = {record["date"]: record["status"] for record in records if record["kind"] == "inspection"}
    last = max((day for day, status in statuses.items() if status == "completed"), default=None)
    if given[0] == last:
        return Verdict("pass", f"{last} is the date of the last completed inspection")
    if given[0] in statuses and statuses[given[0]] != "completed":
        return Verdict("fail", f"the inspection of {given[0]} is {statuses[given[0]]}, not completed")
    return Verdict("fail", f"{given[0]} is not the date of the last completed inspection in the log")
