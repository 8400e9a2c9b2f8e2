"""Cuts work into tasks: few enough that Prefect costs little, and enough to keep every worker busy."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from trodden.core.batches import Part
from trodden.core.catalogue import Catalogue
from trodden.core.receipts import Read, Rewritten
from trodden.flows.graph import Node
from trodden.tasks import filter, ingest, verify
from trodden.tasks.work import Work

FEW_DAYS = 64  # of all apps together. A night has no more, and each gets a task; in a longer history they are packed
TASK_ROWS = 5_000  # recordings, about a second's work
TASK_PARTS = 50  # to write again


def batches(work: Work) -> Iterator[Work]:
    units = list(work.joined().missing(ingest.plan))
    groups = [[unit] for unit in units if unit.kind is Read]
    rewrites = sorted((unit for unit in units if unit.kind is Rewritten), key=lambda unit: unit.app)
    for own in (list(own) for _, own in groupby(rewrites, lambda unit: unit.app)):
        groups += [own[start : start + TASK_PARTS] for start in range(0, len(own), TASK_PARTS)]
    for number, group in enumerate(groups, 1):
        yield work.share(Catalogue(), assigned=group, label=group[0].app or f"batch {number}")


def apps(work: Work) -> list[tuple[Work, list[Work]]]:
    """Each app, with its shares of the days that need filtering or judging. The largest come first."""
    owns = [work.share(catalogue, label=app) for app, catalogue in work.catalogue.by_app().items()]
    owns.sort(key=lambda own: -sum(part.actions for part in own.catalogue.parts))
    pending = [{unit.day for plan in (filter.plan, verify.plan) for unit in own.joined().missing(plan)} for own in owns]
    packed = sum(map(len, pending)) > FEW_DAYS
    return [(own, list(_days(own, days, packed))) for own, days in zip(owns, pending, strict=True)]


def _days(app: Work, days: set[str], packed: bool) -> Iterator[Work]:
    groups: list[list[Part]] = []
    cut: set[str] = set()  # days that lie in several groups
    rows = TASK_ROWS
    for day, parts in app.catalogue.days[app.label].items():
        large = len(parts) > 1 and sum(part.rows for part in parts) > 2 * TASK_ROWS
        for part in parts if day in days else ():
            if (rows >= TASK_ROWS or large or not packed) if part is parts[0] else (large and rows >= TASK_ROWS):
                groups.append([])
                rows = 0
            groups[-1].append(part)
            rows += part.rows
        if large and day in days:
            cut.add(day)
            rows = TASK_ROWS

    def share_of(group: list[Part], number: int) -> Work:
        first, last = group[0].day, group[-1].day
        label = f"{app.label} {first}" + f" to {last}" * (first != last) + f" ({number + 1})" * (first in cut)
        return app.share(catalogues[number], label=label, whole_days=first not in cut)

    numbers = {part.file: number for number, group in enumerate(groups) for part in group}
    catalogues = app.catalogue.divided(lambda part: numbers.get(part.file))
    return (share_of(group, number) for number, group in enumerate(groups))


def origins(share: Work, batches: Sequence[Node], joined: Node) -> list[Node]:
    """The tasks of ingest that wrote this share's parts."""
    files = {part.file for part in share.catalogue.parts}
    return [node for node in batches if not files.isdisjoint(node.parts)] + [joined] * bool(joined.future)
