"""Measure each evaluator's precision and recall against labels that you bring.

LABELS is a CSV, JSON Lines or Parquet file with a recording's id and its true outcome. Today's evaluators judge those
of the store's recordings, so an edit can be measured before it is backfilled. No verdict is stored.

    trodden calibrate labels.csv --key trace_id --column resolved
"""

import argparse
from pathlib import Path

from trodden.cli.frame import columns, emit, settings_of, store_of


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", type=Path, metavar="LABELS")
    parser.add_argument("--key", default="id", help="the column that says which recording is meant (default: id)")
    parser.add_argument("--on", metavar="FIELD", help='what it is compared with: "id", "task" or a recorded field')
    parser.add_argument("--column", help="the column of the outcome (default: the only other one)")
    parser.add_argument("--app", help="only this app")


def main(args: argparse.Namespace) -> None:
    from trodden.core.settings.evaluators import LabelsSettings
    from trodden.evaluators.labels import Labels
    from trodden.flows.calibration import calibrate
    from trodden.tasks.work import Context

    truth = Labels(LabelsSettings(file=str(args.labels), key=args.key, on=args.on, column=args.column), args.labels)
    found = calibrate(truth, Context(store_of(args), settings_of(args)), args.app)

    def share(value: float | None) -> str:
        return "-" if value is None else f"{value:.1%}"

    table = [
        (s["name"], share(s["precision"]), share(s["recall"]), s["false_passes"], s["false_fails"], s["unknown"])
        for s in found["evaluators"]
    ]
    lines = [
        f"{found['labelled']:,} labelled recordings, {found['successes']:,} of them successes",
        columns([("EVALUATOR", "PRECISION", "RECALL", "FALSE PASSES", "FALSE FAILS", "UNKNOWN"), *table]),
    ]
    if wrong := found["evaluators"][-1]["misjudged"]:
        lines.append(f"Misjudged: {', '.join(wrong[:8])}{', …' * bool(wrong[8:])}")
    if unmatched := found["unmatched"]:
        lines.append(f"{len(unmatched):,} labels match no recording, such as {', '.join(unmatched[:5])}.")
    emit(args, found, "\n".join([*lines, *truth.notes]))
