"""What in the store does not follow from today's settings, and what would bring it up to date."""

from typing import NamedTuple

from trodden.planning import intake
from trodden.planning.planner import Planner


class Stale(NamedTuple):
    stage: str
    recordings: int
    why: str  # the cause, then the remedy


def stale(planner: Planner) -> list[Stale]:
    if planner.request.decision:
        return []
    catalogue, terms = planner.catalogue, planner.terms
    judges = {judge.version: judge.name for judge in planner.versions.judges}
    judged = [p for p in catalogue.parts if p.judges and set(p.judges) != set(judges) and not planner.is_renewed(p)]
    changed = sorted({name for part in judged for version, name in judges.items() if version not in part.judges})
    cause = f"{', '.join(changed)} is new or has changed" if changed else "one has been removed"
    needs_files = "That needs their source files: `trodden rerun ingest`."
    found = [
        Stale(
            "verify",
            sum(part.rows for part in judged),
            f"their verdicts are of earlier evaluators ({cause}). "
            "`trodden backfill --dry-run` shows what would flip, and `trodden backfill` judges them again.",
        ),
        Stale(
            "ingest",
            sum(part.rows for batch in catalogue.batches if batch.reading != terms.reading for part in batch.parts),
            f"the readers or their settings have changed since they were read. {needs_files}",
        ),
        Stale(
            "ingest",
            sum(part.rows for part in catalogue.parts if intake.exceeds(part.privacy, terms.masking)),
            f"they were masked more strictly than the settings now ask. {needs_files}",
        ),
    ]
    return [item for item in found if item.recordings]
