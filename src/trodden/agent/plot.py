"""An experiment's picture: success and tokens for each condition."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

_COLOURS = {"stream": "#33658a", "frozen": "#e0a030"}


def draw(summary: Sequence[dict[str, Any]], title: str, file: Path) -> None:
    from matplotlib.figure import Figure

    names = list(dict.fromkeys(map(_name, summary)))
    phases = list(dict.fromkeys(row["phase"] for row in summary))
    figure = Figure(figsize=(9, 1.6 + 0.3 * len(summary)), layout="constrained")
    success, tokens = figure.subplots(1, 2, sharey=True)
    height = 0.8 / len(phases)
    for number, phase in enumerate(phases):
        rows = [row for row in summary if row["phase"] == phase]
        places = [names.index(_name(row)) + (number + 0.5) * height - 0.4 for row in rows]
        errors = [[row["success"] - row["low"] for row in rows], [row["high"] - row["success"] for row in rows]]
        label, colour = f"{phase}: {rows[0]['tasks']} tasks", _COLOURS[phase]
        success.errorbar([row["success"] for row in rows], places, xerr=errors, fmt="o", color=colour, label=label)
        tokens.barh(places, [row["tokens"] for row in rows], height, color=colour)
    success.set(yticks=range(len(names)), yticklabels=names, xlim=(-0.03, 1.03), xlabel="success, with 95% interval")
    success.invert_yaxis()
    tokens.set(xlabel="tokens a task")
    figure.legend(loc="outside lower center", ncols=len(phases), frameon=False)
    figure.suptitle(title, parse_math=False)
    figure.savefig(file, dpi=130)


def _name(row: dict[str, Any]) -> str:
    return f"{row['memory']}, {row['mode']}" if row["mode"] else str(row["memory"])
