"""Sets recordings aside for the transfer tests."""

from collections.abc import Sequence

from trodden.core.evidence import Case
from trodden.induction import thresholds


def split(cases: Sequence[Case]) -> tuple[tuple[Case, ...], tuple[Case, ...]]:
    """Sources and held-out cases. Whole tasks are held out, those of highest hash, so retries stay on one side."""
    tasks = sorted({case.task for case in cases})
    held = (
        set(tasks[-max(1, round(len(tasks) * thresholds.HELD_OUT)) :]) if len(tasks) >= thresholds.WITNESSES else set()
    )
    ordered = sorted(cases, key=lambda case: (case.task, case.recording, case.span or (0, 0)))
    return tuple(c for c in ordered if c.task not in held), tuple(c for c in ordered if c.task in held)
