"""Answers from one snapshot: what became of the recordings."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from trodden.core.catalogue import Catalogue
from trodden.core.receipts import Ledger, Merged, Verified
from trodden.storage.artifacts import Row
from trodden.storage.log import Snapshot
from trodden.storage.store import Store


def ledgers(catalogue: Catalogue, app: str | None = None) -> Iterator[tuple[str, str, Ledger]]:
    """The account of each app and day."""
    for name, days in catalogue.days.items():
        for day in days:
            if app in (None, name) and (receipt := catalogue.get(Ledger, name, day)):
                yield name, day, receipt


def tally(catalogue: Catalogue) -> dict[str, Counter[str]]:
    """By app: the recordings `read`, their `actions`, and how many `pass`, `fail`, are `unknown` or were `dropped`."""
    apps: dict[str, Counter[str]] = {}
    for app, _, receipt in ledgers(catalogue):
        apps.setdefault(app, Counter()).update(receipt.counts)
    return apps


def losses(catalogue: Catalogue) -> dict[str, Counter[str]]:
    """By stage and reason, how many files, lines and recordings went no further."""
    stages: dict[str, Counter[str]] = {"ingest": Counter(), "filter": Counter()}
    for source in catalogue.sources.values():
        if source.rejected:
            stages["ingest"].update(source.rejected)
    for _, _, receipt in ledgers(catalogue):
        stages["filter"].update(receipt.dropped)
    return stages


class Dedup(NamedTuple):
    verdict: str
    other: str  # the workflow that the verdict is about

    def said(self, name: str) -> str:
        link = {"duplicate": " of", "branch": " of", "conflict": " with"}.get(self.verdict, "")
        other = "what the memory had" if self.other == name else self.other
        return f"{self.verdict}{link} {other}" if other else self.verdict


class View:
    def __init__(self, store: Store, snapshot: Snapshot) -> None:
        self.store, self.artifacts, self.snapshot = store, store.artifacts, snapshot
        self.catalogue = store.read_catalogue(snapshot)

    def apps(self) -> dict[str, Counter[str]]:
        return tally(self.catalogue)

    def losses(self) -> dict[str, Counter[str]]:
        return losses(self.catalogue)

    def rejections(self, each: int | None = 20) -> list[Row]:
        """The latest of each reason: `where`, `stage`, `reason`, `detail`, and `app` where it is known."""
        found: dict[tuple[str, str], list[Row]] = {}

        def wanted(stage: str, reason: str) -> bool:
            return each is None or len(found.get((stage, reason), ())) < each

        latest = self.catalogue.sources
        for batch in reversed(self.catalogue.batches):
            current = [source for source in batch.sources if latest[source.name] is source]
            if names := {source.name for source in current if any(wanted("ingest", why) for why in source.rejected)}:
                for row in self.artifacts.stream(batch.files["rejections"]):
                    if row["source"] in names and wanted("ingest", row["reason"]):
                        found.setdefault(("ingest", row["reason"]), []).append(row | {"stage": "ingest", "app": ""})
        for app, _, receipt in sorted(ledgers(self.catalogue), key=lambda ledger: ledger[1], reverse=True):
            if any(wanted("filter", reason) for reason in receipt.dropped):
                for row in self.artifacts.stream(receipt.files["ledger"], ["id", "reason", "basis"]):
                    if row["reason"] and wanted("filter", row["reason"]):
                        rejection = {"where": row["id"], "reason": row["reason"], "detail": row["basis"]}
                        found.setdefault(("filter", row["reason"]), []).append(
                            rejection | {"stage": "filter", "app": app}
                        )
        return [row for rows in found.values() for row in rows]

    def flips(self, limit: int | None = None) -> list[Row]:
        """The recordings whose verdict this snapshot changed: `key`, `id`, `app`, `day`, `old`, `new`, `basis`."""
        return list(islice(self.artifacts.stream(self.snapshot.flips), limit)) if self.snapshot.flips else []

    def dedup(self, app: str, names: Mapping[str, str]) -> dict[str, Dedup]:
        """By the behaviour that was tested, dedup's verdict on its draft. `names` are of the behaviours."""
        if not (merged := self.catalogue.get(Merged, app)) or "dedup" not in merged.files:
            return {}
        rows = self.artifacts.stream(merged.files["dedup"])
        return {
            behaviour: Dedup(row["verdict"], names.get(row["other"], row["other"] and "an earlier form"))
            for row in rows
            for behaviour in row["explanations"]
        }

    def find(self, column: str, values: Collection[str], app: str | None = None) -> Iterator[Row]:
        """The rows of the ledger that have one of these values."""
        wanted = set(values)
        for _, _, receipt in ledgers(self.catalogue, app):
            table = self.artifacts.table(receipt.files["ledger"])
            for number, value in enumerate(table[column].to_pylist()):
                if value in wanted:
                    yield table.slice(number, 1).to_pylist()[0]

    def recordings(self, keys: Collection[str], app: str | None = None) -> dict[str, Row]:
        """By key, each one's row of the ledger, with its `source` and all its `verdicts`, `current` or not."""
        found: dict[str, Row] = {
            row["key"]: row | {"verdicts": []} for row in islice(self.find("key", keys, app), len(set(keys)))
        }
        for part in self.catalogue.parts:
            rows = {key: row for key, row in found.items() if row["part"] == part.file}
            if not rows:
                continue
            for stored in self.artifacts.take(part.file, [row["row"] for row in rows.values()], ["key", "source"]):
                rows[stored["key"]]["source"] = stored["source"]
            for name, receipt in self.catalogue.done.items():
                if name.startswith(Verified.slot(part.file, "")):
                    for verdict in self.artifacts.stream(receipt.files["verdicts"]):
                        if verdict["key"] in rows:
                            current = verdict["version"] in part.judges
                            rows[verdict["key"]]["verdicts"].append(verdict | {"current": current})
        return found
