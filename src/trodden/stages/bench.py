"""What a unit of work is given, and how it is carried out."""

from __future__ import annotations

import importlib
import os
import traceback
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from trodden.core.catalogue import Receipt
from trodden.core.errors import TroddenError
from trodden.core.evidence import Draft
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.planning.units import Unit
from trodden.storage import Store, recordings
from trodden.storage.blobs import StoreError
from trodden.storage.sources import Sources

if TYPE_CHECKING:
    from trodden.evaluators import Evaluator
    from trodden.llm import Model


class Result(msgspec.Struct):
    receipt: Receipt | None = None
    error: str = ""
    postponed: str = ""  # why the model could not be asked now
    tokens: int = 0


class Bench:
    def __init__(self, store: Store, settings: Settings, spent: int = 0) -> None:
        self.store, self.artifacts, self.settings = store, store.artifacts, settings
        self.sources = Sources()
        self._spent_before = spent

    def perform(self, unit: Unit) -> Result:
        """Whatever goes wrong with one unit leaves the others alone. Only a failure of the store is raised."""
        before = self._tokens
        try:
            receipt = importlib.import_module(f"trodden.stages.{unit.stage}").perform(unit, self)
            receipt.fingerprint = unit.fingerprint
            if unit.resumable and not receipt.provisional:
                self.store.write_receipt(receipt)
            result = Result(receipt)
        except StoreError:
            raise
        except (Exception, SystemExit) as error:
            result = self._failure(unit, error)
        result.tokens = self._tokens - before
        return result

    @cached_property
    def model(self) -> Model:
        from trodden.llm import Model

        assert self.settings.model
        return Model(self.settings.model, replies=self.store.replies, spent=self._spent_before)

    @cached_property
    def _evaluators(self) -> dict[str, Evaluator]:
        from trodden import evaluators

        return {evaluator.version: evaluator for evaluator in evaluators.load(self.settings)}

    def evaluator(self, version: str) -> Evaluator:
        if version not in self._evaluators:
            raise TroddenError("An evaluator was edited during the run, or differs on a worker. Run again.")
        return self._evaluators[version]

    def sample(self, file: str, media: bool = False) -> list[tuple[str, Trajectory]]:
        """Each recording, after its verdict."""
        rows = self.artifacts.stream(file, [*recordings.columns(media=media), "status"])
        return [(row["status"], recordings.from_row(row)) for row in rows]

    def read_drafts(self, file: str) -> list[Draft]:
        return [Draft.model_validate_json(row["draft"]) for row in self.artifacts.stream(file, ["draft"])]

    def write_drafts(self, table: str, unit: Unit, drafts: Sequence[Draft]) -> str:
        rows = [
            {"app": unit.app, "behaviour": draft.explanations[0].workflow.behaviour, "draft": draft.model_dump_json()}
            for draft in drafts
        ]
        return self.artifacts.write(table, unit.fingerprint, rows)

    @property
    def _tokens(self) -> int:
        return self.model.usage.tokens if "model" in vars(self) else 0

    def _failure(self, unit: Unit, error: BaseException) -> Result:
        if unit.model:
            from trodden.llm import BudgetSpent, Postponed

            if isinstance(error, Postponed):
                return Result(postponed=str(error), error="" if isinstance(error, BudgetSpent) else str(error))
        if os.environ.get("TRODDEN_DEBUG"):
            traceback.print_exception(error)
        return Result(error=failure(unit, error))


def failure(unit: Unit, error: BaseException) -> str:
    work = f"{unit.stage} of {unit.app}" if unit.app else unit.stage
    if isinstance(error, TroddenError):
        return f"{work} failed: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    place = f" at {frames[-1].filename}:{frames[-1].lineno}" if frames else ""
    return (
        f"{work} failed with {type(error).__name__}{place}: {str(error)[:300]}. "
        "Its earlier results stay, and the next run tries again; TRODDEN_DEBUG=1 shows the traceback."
    )
