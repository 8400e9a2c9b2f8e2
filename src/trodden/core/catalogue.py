"""What a store holds at one snapshot: the files read, the work done, and what people decided."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from copy import copy
from typing import Any, Literal, TypeVar

import msgspec
from msgspec.structs import replace

from trodden.core.batches import Batch, Part, Source
from trodden.core.hashing import digest
from trodden.core.receipts import AnyReceipt, Compared, Receipt, Totalled, Transferred, Verified

R = TypeVar("R", bound=Receipt)
K = TypeVar("K", bound=Hashable)
Result = Literal["right", "stopped", "wrong"]


class Earned(msgspec.Struct, omit_defaults=True):
    """The results that an app's part of the memory is published from."""

    transfer: Transferred
    total: Totalled | None = None
    watch: Compared | None = None

    @property
    def receipts(self) -> list[Receipt]:
        return [receipt for receipt in (self.transfer, self.total, self.watch) if receipt]


class Tested(msgspec.Struct, omit_defaults=True):
    """When an app's workflows were last tried live, and what has called for a retest since."""

    on: str = ""
    retests: int = 0
    trials: str = ""  # the file of live trials, which need not run again
    failures: dict[str, int] = {}  # reported failures already answered by a retest, by behaviour


class Decision(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Literal["block", "approve", "try"]
    name: str
    behaviour: str
    reason: str
    time: str
    result: Result = "stopped"  # of a trial
    values: str = ""  # a hash of those that it was tried with; none if it had nothing to do


class Forgotten(msgspec.Struct, omit_defaults=True):
    """Hashes of what must never be stored again."""

    marks: set[str] = set()  # of recordings, their copies, their later forms and their other fragments
    values: dict[str, set[str]] = {}  # of a recorded field, by its path

    @property
    def digest(self) -> str:
        return digest(self) if self.marks or self.values else ""


class Catalogue(msgspec.Struct, omit_defaults=True):
    format: int = 1
    batches: list[Batch] = []
    done: dict[str, AnyReceipt] = {}  # by slot: the kind of work and its subject
    earned: dict[str, Earned] = {}  # by app
    privacy: dict[str, Any] = {}  # the masking that the latest run asked for
    tested: dict[str, Tested] = {}
    decisions: list[Decision] = []
    forgotten: Forgotten = msgspec.field(default_factory=Forgotten)

    @property
    def parts(self) -> list[Part]:
        return [part for batch in self.batches for part in batch.parts]

    @property
    def sources(self) -> dict[str, Source]:
        """Each file as it was last read."""
        return {source.name: source for batch in self.batches for source in batch.sources}

    @property
    def days(self) -> dict[str, dict[str, list[Part]]]:
        """The parts, by app and day."""
        apps: dict[str, dict[str, list[Part]]] = {}
        for part in sorted(self.parts, key=lambda part: (part.app, part.day)):
            apps.setdefault(part.app, {}).setdefault(part.day, []).append(part)
        return apps

    def get(self, kind: type[R], *subject: str) -> R | None:
        receipt = self.done.get(kind.slot(*subject))
        return receipt if isinstance(receipt, kind) else None

    def verdicts(self, part: Part) -> list[str]:
        """The files of the verdicts that count."""
        return [self.done[Verified.slot(part.file, version)].files["verdicts"] for version in part.judges]

    @property
    def receipts(self) -> list[Receipt]:
        return [*self.done.values(), *(receipt for earned in self.earned.values() for receipt in earned.receipts)]

    @property
    def files(self) -> set[str]:
        """Every artifact that it refers to."""
        named = [*(receipt.files for receipt in self.receipts), *(batch.files for batch in self.batches)]
        trials = {tested.trials for tested in self.tested.values() if tested.trials}
        return {file for files in named for file in files.values()} | {part.file for part in self.parts} | trials

    def by_app(self) -> dict[str, Catalogue]:
        apps = self.divided(lambda part: part.app)
        for name, receipt in self.done.items():
            if receipt.of == "app" and (own := apps.get(_app_of(name, receipt))):
                own.done[name] = receipt
        for app in apps.keys() & self.tested.keys():
            apps[app].tested[app] = self.tested[app]
        return apps

    def divided(self, key: Callable[[Part], K]) -> dict[K, Catalogue]:
        """The parts of each key, with their receipts and those of their days."""
        shares: dict[K, Catalogue] = {}
        owners: dict[str, Catalogue] = {}
        for part in self.parts:
            if (name := key(part)) not in shares:
                shares[name] = Catalogue(batches=[Batch("", [], [], "")])
            shares[name].batches[0].parts.append(part)
            owners[part.file] = owners[f"{part.app}\t{part.day}"] = shares[name]
        for slot, receipt in self.done.items():
            subject = slot.partition("\t")[2]
            if receipt.of in ("part", "day"):
                if owner := owners.get(subject.partition("\t")[0] if receipt.of == "part" else subject):
                    owner.done[slot] = receipt
        return shares

    def with_shares(self, shares: Iterable[Catalogue]) -> Catalogue:
        """A copy that may be changed, with what became of some of its parts."""
        done, tested, parts = dict(self.done), dict(self.tested), dict[str, Part]()
        for share in shares:
            done |= share.done
            tested |= share.tested
            parts |= {part.file: part for part in share.parts}

        def updated(part: Part) -> Part:
            return replace(part, judges=parts.get(part.file, part).judges)

        return replace(
            self,
            batches=[replace(batch, parts=list(map(updated, batch.parts))) for batch in self.batches],
            done=done,
            earned=dict(self.earned),
            tested={app: copy(own) for app, own in tested.items()},
        )

    def prune(self) -> None:
        """Lets go of the results for parts, days and apps that are no longer there."""
        apps = self.by_app()
        live = {name for own in apps.values() for name in own.done}
        self.done = {name: receipt for name, receipt in self.done.items() if receipt.of == "store" or name in live}
        self.tested = {app: tested for app, tested in self.tested.items() if app in apps}

    def drop_derived(self, app: str, days: set[str]) -> None:
        """Nothing that was derived from deleted rows may outlive them, even if a later stage fails."""
        self.earned.pop(app, None)
        subjects = {f"{app}\t{day}" for day in days}
        for name, receipt in list(self.done.items()):
            if _app_of(name, receipt) == app if receipt.of == "app" else name.partition("\t")[2] in subjects:
                del self.done[name]


def _app_of(slot: str, receipt: Receipt) -> str:
    subject = slot.partition("\t")[2]
    return subject.rpartition("\t")[0] if isinstance(receipt, Compared) else subject
