"""Today's evaluators against labels that are taken as true."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec

from trodden import evaluators
from trodden.core.errors import TroddenError
from trodden.core.trajectory import Trajectory
from trodden.core.verdict import Status, overall
from trodden.evaluators import Evaluator
from trodden.storage import recordings
from trodden.tasks.verify import AT_ONCE, label_keys
from trodden.tasks.work import Context

TOGETHER = "(all together)"


def calibrate(truth: Evaluator, context: Context, app: str | None = None) -> dict[str, Any]:
    judges = evaluators.load(context.settings)
    parts = [part for part in context.store.view().catalogue.parts if app in (None, part.app)]

    def labelled() -> Iterator[Trajectory]:
        seen: set[str] = set()
        for part in parts:
            gone, numbers = {*part.withdrawn, *part.replaced}, []
            for number, row in enumerate(context.artifacts.stream(part.file, ["key", "id", "task_id", "fields"])):
                head = Trajectory(
                    row["id"], part.app, "", task=row["task_id"], fields=msgspec.json.decode(row["fields"])
                )
                if row["key"] not in seen and row["key"] not in gone and truth(head).status != "unknown":
                    seen.add(row["key"])
                    numbers.append(number)
            yield from map(
                recordings.from_row, context.artifacts.take(part.file, numbers, recordings.columns(media=True))
            )

    cases: list[tuple[str, bool]] = []
    said: dict[str, list[Status]] = {name: [] for name in (*(judge.name for judge in judges), TOGETHER)}
    stream = labelled()
    while some := list(islice(stream, AT_ONCE)):
        cases += [(recording.id, truth(recording).status == "pass") for recording in some]
        verdicts = [context.verdicts(judge, some) for judge in judges]
        for judge, own in zip(judges, verdicts, strict=True):
            said[judge.name] += [verdict.status for verdict in own]
        said[TOGETHER] += [overall(own[number] for own in verdicts) for number in range(len(some))]
    if not cases:
        raise TroddenError("No label matches a recording in the store. Say with --key and --on how they are joined.")
    if len(judges) == 1:
        del said[TOGETHER]
    return {
        "labelled": len(cases),
        "successes": sum(success for _, success in cases),
        "unmatched": truth.unmatched(label_keys(parts, context)),
        "evaluators": [{"name": name} | _scores(cases, statuses) for name, statuses in said.items()],
    }


def _scores(cases: Sequence[tuple[str, bool]], statuses: Sequence[Status]) -> dict[str, Any]:
    """Of `pass`. A success that is left unknown is not learned from, so it counts against recall."""
    pairs = [(success, status) for (_, success), status in zip(cases, statuses, strict=True)]
    right, passed, successes = pairs.count((True, "pass")), statuses.count("pass"), sum(success for _, success in cases)
    errors: tuple[tuple[bool, Status], ...] = ((False, "pass"), (True, "fail"))
    return {
        "precision": right / passed if passed else None,
        "recall": right / successes if successes else None,
        "false_passes": pairs.count(errors[0]),
        "false_fails": pairs.count(errors[1]),
        "unknown": statuses.count("unknown"),
        "misjudged": [name for (name, _), pair in zip(cases, pairs, strict=True) if pair in errors],
    }
