"""Outcomes that arrive apart from the recordings, in a file of labels."""

import difflib
from collections.abc import Iterable
from pathlib import Path

from trodden.core.errors import UsageError
from trodden.core.fields import LIFTED, paths
from trodden.core.hashing import digest
from trodden.core.settings.evaluators import LabelsSettings
from trodden.core.trajectory import Trajectory
from trodden.core.verdict import Status
from trodden.evaluators import tables
from trodden.evaluators.base import Evaluator, Row, by_threshold
from trodden.readers import files_under
from trodden.readers.problems import Unreadable
from trodden.readers.values import outcome, string

_USUAL_COLUMNS = ("label", "reward", "success", "outcome", "passed", "verdict", "score", "correct", "resolved", "value")
_NOTES = 5


class Labels(Evaluator):
    reads_pages = False

    def __init__(self, own: LabelsSettings, path: Path) -> None:
        super().__init__(own.kind, own.but(file=""))  # a file that was moved holds the same labels
        self._own = own
        self.labels, problems = read_labels(path, own.key, own.column)
        self.data, self.emptied = digest(self.labels), not self.labels
        more = [f"{path}: {len(problems) - _NOTES} more rows were left out."] * (len(problems) > _NOTES)
        self.notes = (*problems[:_NOTES], *more) if self.labels else (f"{path} holds no label yet.",)

    def _keys(self, row: Row) -> list[str]:
        """The labels' keys that mean this recording: by the field that has the column's name, or else by its id."""
        id, task, fields = row
        name = tables.column_name(self._own.on or self._own.key)
        known = {tables.column_name(field): [value] for field, value in paths(fields)}
        traces = fields["trace_ids"] if isinstance(fields.get("trace_ids"), list) else []
        ids = [*traces, fields.get("conversation_id") if traces else None, id]  # its id changes as traces are added
        known |= {"id": ids, "task": [task], "task_id": [task]} | ({"trace_id": traces} if traces else {})
        values = known.get(name) or known.get(
            name.removeprefix(tables.column_name(LIFTED) + "_"), [] if self._own.on else ids
        )
        return [key for value in values if (key := _spelled(value)) in self.labels]

    def judge(self, recording: Trajectory) -> tuple[Status, str]:
        if keys := self._keys((recording.id, recording.task, recording.fields)):
            return by_threshold("the label", self.labels[keys[-1]], self._own.at_least)
        return "unknown", "it has no label"

    def inputs(self, rows: Iterable[Row]) -> str:
        return digest({key: self.labels[key] for row in rows for key in self._keys(row)})

    def unmatched(self, rows: Iterable[Row]) -> list[str]:
        return sorted(self.labels.keys() - {key for row in rows for key in self._keys(row)})


def read_labels(path: Path, key: str = "id", column: str | None = None) -> tuple[dict[str, float], list[str]]:
    """The labels of a file or folder by their keys, and what is wrong with the rows that were left out.

    A later row corrects an earlier one.
    """
    labels: dict[str, float] = {}
    problems: list[str] = []
    for file in files_under(path):
        try:
            problems += _read_file(file, tables.column_name(key), column and tables.column_name(column), labels)
        except OSError as error:
            raise UsageError(f"The labels {file} cannot be opened: {error.strerror}. Check the path.") from None
        except Unreadable as error:
            raise UsageError(f"The labels {file} cannot be read. {error}") from None
    if problems and not labels:
        raise UsageError(f"No label can be read. {problems[0]}")
    return labels, problems


def _read_file(file: Path, key: str, column: str | None, labels: dict[str, float]) -> list[str]:
    problems = []
    checked = False
    for line, row in tables.rows(file, key):
        try:
            if isinstance(row, Unreadable):
                raise row
            if not checked:
                column, checked = _outcome_column(file, list(row), key, column), True
            if not (name := _spelled(row.get(key))):
                raise Unreadable(f"It has no {key}. Say which recording is meant.")
            if (label := outcome(row.get(column or ""))) is not None:
                labels[name] = label
        except Unreadable as error:
            problems.append(f"{file}:{line}: this row was left out. {error}")
    return problems


def _outcome_column(file: Path, columns: list[str], key: str, column: str | None) -> str:
    for setting, name in (("key", key), ("column", column)):
        if name and name not in columns:
            close = difflib.get_close_matches(name, columns, n=1)
            hint = f'Did you mean {setting} = "{close[0]}"?' if close else f"Set the evaluator's `{setting}`."
            raise UsageError(f'{file} has no column "{name}"; it has {", ".join(columns[:20])}. {hint}')
    others = [name for name in columns if name != key]
    likely = [column] if column else others if len(others) == 1 else [name for name in others if name in _USUAL_COLUMNS]
    if len(likely) != 1:
        listed = ", ".join((likely or others)[:20]) or "it has no other"
        raise UsageError(f"Which column of {file} is the outcome ({listed})? Set the evaluator's `column`.")
    return likely[0]


def _spelled(key: object) -> str:
    """Tables turn the id 17 into 17.0."""
    text = (string(key) if isinstance(key, str | int | float | None) else str(key)).strip()
    return text.removesuffix(".0") if text.removesuffix(".0").isdecimal() else text
