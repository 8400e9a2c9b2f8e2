"""Units of work. Each holds references to its inputs, never rows."""

from typing import Any, ClassVar

import msgspec

from trodden.core.catalogue import Decision, Forgotten, Part, Receipt, Source, Stage, slot
from trodden.core.settings.pipeline import PublishSettings
from trodden.planning.request import Judge

Earned = dict[str, dict[str, Receipt]]


class Unit(msgspec.Struct, kw_only=True):
    stage: ClassVar[Stage]
    counted: ClassVar[bool] = True  # false for the bookkeeping between a stage and the next
    resumable: ClassVar[bool] = True  # its result follows from its fingerprint alone

    subject: tuple[str, ...]
    fingerprint: str
    why: str = ""
    app: str = ""
    again: bool = False  # computed even if it is recorded
    model: bool = False  # it spends tokens
    rows: int = 0  # recordings that it reads, where that is known and tells its cost
    actions: int = 0

    @property
    def kind(self) -> str:
        return type(self).__name__.lower()

    @property
    def slot(self) -> str:
        return slot(self.kind, *self.subject)


class Read(Unit, kw_only=True):
    """Reads a batch of files."""

    stage = "ingest"
    sources: list[Source]
    reading: str
    limits: str
    forgotten: Forgotten
    before: dict[str, Source] = {}  # their earlier forms
    earlier: list[Part] = []  # and where the recordings of those lie
    replaces: list[str] = []  # the batches that are being read again
    read_before: list[Source] = []  # what those batches had read, which must still be there


class Rewrite(Unit, kw_only=True):
    """Masks a part more strictly, and takes out of it what has been forgotten."""

    stage = "ingest"
    part: Part
    forgotten: Forgotten


class Join(Unit, kw_only=True):
    """Puts together the recordings that lie in several files."""

    stage, counted, resumable = "ingest", False, False
    pieces: list[Part]
    joined: list[Part]
    groups: dict[str, list[str]]  # those joined before, with the keys of what came of them
    reading: str
    forgotten: Forgotten


class Filter(Unit, kw_only=True):
    stage = "filter"
    part: Part


class Match(Unit, kw_only=True):
    """Hashes the labels that concern a part, so that other labels do not wake it."""

    stage, counted, resumable = "verify", False, False
    part: Part
    judge: Judge


class Unmatched(Unit, kw_only=True):
    """Finds the labels that concern no recording."""

    stage, counted, resumable = "verify", False, False
    parts: list[Part]
    judge: Judge


class Verify(Unit, kw_only=True):
    stage = "verify"
    part: Part
    filtered: str
    judge: Judge


class Account(msgspec.Struct):
    part: Part
    filtered: str | None
    verdicts: list[str]


class Ledger(Unit, kw_only=True):
    """One row for each distinct recording of an app and day, with what became of it; and the day's picks."""

    stage, counted = "verify", False
    day: str
    accounts: list[Account]


class Pick(Unit, kw_only=True):
    """Merges the days' picks into an app's sample."""

    stage, counted = "induce", False
    picks: list[str]


class Induce(Unit, kw_only=True):
    stage = "induce"
    picks: str
    memory: str | None


class Dedup(Unit, kw_only=True):
    stage = "dedup"
    drafts: str


class Watch(Unit, kw_only=True):
    """Compares tested workflows with recordings that came after them."""

    stage, counted = "transfer", False
    tested: str
    sample: str
    ledgers: list[str]
    parts: list[str]  # only recordings in these


class Transfer(Unit, kw_only=True):
    stage = "transfer"
    merged: str
    sample: str
    trials: str
    period: str


class Support(Unit, kw_only=True):
    """Finds which of a day's successes have the request of a workflow, and the shape of one of its sources."""

    stage, counted = "publish", False
    tested: str
    workflows: dict[str, dict[str, Any]]  # by behaviour: those `shapes`, and a hash of them and of the `request`
    basis: str  # a hash of all else that the result depends on
    earlier: Receipt | None  # of the same basis: most of its requests are still wanted
    ledger: str


class Total(Unit, kw_only=True):
    """Counts them over the days, without copies and without the sample."""

    stage, counted = "publish", False
    days: list[str]
    sample: str


class Publish(Unit, kw_only=True):
    stage, resumable = "publish", False  # names come from the memory before it
    earned: Earned
    before: Earned  # to fall back on, if the guard holds back
    memories: list[str]  # the latest first; the first that can be read gives the names
    ledgers: dict[str, list[str]]  # by app, of the days in the window
    decisions: list[Decision]
    rules: PublishSettings
    guarded: bool
    scrubbed: list[str]  # apps whose history must not be kept
