"""Groups units into tasks: few enough that Prefect costs little, and enough to keep every worker busy."""

from collections.abc import Sequence

from trodden.planning import units
from trodden.planning.units import Unit

HEAVY = (units.Read, units.Induce, units.Transfer)
MOST_TASKS = 500  # in one step
UNIT_ROWS, TASK_ROWS = 50, 1_000  # what starting each costs, in rows of work


def bundles(wanted: Sequence[Unit], workers: int) -> list[list[Unit]]:
    """The largest come first, so that no worker is left with a long one at the end."""
    if not wanted:
        return []
    ordered = sorted(wanted, key=lambda unit: (unit.actions, unit.rows), reverse=True)
    rows = sum(unit.rows + UNIT_ROWS for unit in wanted)
    if isinstance(wanted[0], HEAVY):
        count = max(MOST_TASKS, 4 * workers)
    else:
        count = min(max(workers, rows // TASK_ROWS), max(2 * workers, min(rows // 100_000, MOST_TASKS)))
    return [ordered[start::count] for start in range(min(count, len(ordered)))]
