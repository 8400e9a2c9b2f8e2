"""Where recordings were lost on their way to the memory, and why."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

from trodden.storage.view import View

EXAMPLES = 5  # of each reason
MOST_FLIPS = 50

_JUDGED = {"fail": "judged a failure", "unknown": "no verdict"}


@dataclass(frozen=True)
class Loss:
    stage: str
    reason: str
    count: int
    examples: list[tuple[str, str]]  # where, and the detail


def funnel(view: View) -> dict[str, int]:
    counts = sum(view.apps().values(), Counter[str]())
    return {
        "Found": counts["read"] + view.losses()["ingest"].total(),
        "Readable": counts["read"],
        "Kept by the filter": counts["read"] - counts["dropped"],
        "Verified as successes": counts["pass"],
    }


def losses(view: View) -> list[Loss]:
    examples: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for row in view.rejections(EXAMPLES):
        examples.setdefault((row["stage"], row["reason"]), []).append((row["where"], row["detail"]))
    found = [
        Loss(stage, reason, count, examples.get((stage, reason), []))
        for stage, reasons in view.losses().items()
        for reason, count in reasons.most_common()
    ]
    apps = view.apps()
    for status, reason in _JUDGED.items():
        if count := sum(counts[status] for counts in apps.values()):
            worst = max(apps, key=lambda app: apps[app][status])
            rows = islice(view.find("status", [status], worst), EXAMPLES)
            found.append(Loss("verify", reason, count, [(row["id"], row["basis"]) for row in rows]))
    return found
