"""All that a plan is made from, and the questions that its steps ask of it. Work is wanted less recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from trodden.core.catalogue import Catalogue, Part, Receipt, Source, Stage, slot
from trodden.core.hashing import digest
from trodden.core.settings import Settings
from trodden.core.trajectory import UNDATED
from trodden.planning import intake
from trodden.planning.request import Request, Versions
from trodden.planning.units import Unit

VERSION = 2  # of the bookkeeping: ledgers, picks, support and names


@dataclass
class Planner:
    catalogue: Catalogue
    request: Request
    settings: Settings
    versions: Versions
    today: date
    listed: Sequence[Source] = ()
    memories: Sequence[str] = ()  # files of the latest snapshots' workflows
    scrubbed: set[str] = field(default_factory=set)  # apps whose stored rows this run has masked or deleted
    arrived: set[str] = field(default_factory=set)  # files of the parts that this run has read

    @property
    def terms(self) -> intake.Terms:
        reading, limits = self.settings.reading, {"settle_minutes", "max_megabytes", "max_expansion"}
        return intake.Terms(
            reading=digest(self.versions.readers, reading.model_dump(exclude_defaults=True, exclude=limits)),
            limits=digest(self.versions.readers, reading.model_dump(include=limits)),
            masking=intake.masking(self.settings.privacy),
        )

    def done(self, kind: str, *subject: str) -> Receipt | None:
        return self.catalogue.done.get(slot(kind, *subject))

    def is_recorded(self, unit: Unit) -> bool:
        receipt = self.catalogue.done.get(unit.slot)
        return bool(receipt and receipt.fingerprint == unit.fingerprint and not receipt.provisional and not unit.again)

    def again(self, stage: Stage, app: str | None = None) -> bool:
        if self.request.stage != stage:
            return False
        return app is None or any(part.app == app for part in self.selected_parts())

    def is_renewed(self, part: Part) -> bool:
        """Whether today's evaluators judge the part. A night leaves judged history alone."""
        if not self.request.covers(part.app, part.day):
            return False
        decided = any((found := self.done("verify", part.file, v)) and found.facts["decided"] for v in part.judges)
        return self.request.judges_history or not decided

    def selected_parts(self) -> list[Part]:
        return [part for part in self.catalogue.parts if self.request.covers(part.app, part.day)]

    def results(self, kind: str) -> list[tuple[str, Receipt]]:
        return [
            (app, found) for app in self.catalogue.days if self.request.covers(app) and (found := self.done(kind, app))
        ]

    def windows(self, everywhere: bool = False) -> dict[str, dict[str, Receipt]]:
        """By app and day, the ledgers that count as evidence. A window ends at the app's own latest day."""
        apps, length = {}, self.settings.pipeline.window_days
        for app, days in self.catalogue.days.items():
            if everywhere or self.request.covers(app):
                dated, first = [day for day in days if day <= str(self.today)], date.min
                if length and dated:
                    latest = date.fromisoformat(dated[-1])
                    first = latest - timedelta(min(length, latest.toordinal()) - 1)
                ledgers = {day: self.done("ledger", app, day) for day in days if day == UNDATED or day >= str(first)}
                apps[app] = {day: receipt for day, receipt in ledgers.items() if receipt}
        return apps
