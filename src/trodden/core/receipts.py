"""Receipts: the typed result of each kind of work, as a catalogue keeps it."""

from __future__ import annotations

from typing import Any, ClassVar, Literal, get_args

import msgspec

from trodden.core.batches import Batch
from trodden.text import words

Stage = Literal["ingest", "filter", "verify", "induce", "dedup", "transfer", "publish"]
STAGES: tuple[Stage, ...] = get_args(Stage)


class Receipt(msgspec.Struct, omit_defaults=True, kw_only=True, tag_field="kind"):
    """Proof that a unit of work is done."""

    stage: ClassVar[Stage]
    of: ClassVar[Literal["files", "part", "day", "app", "store"]]  # what its subject is
    counted: ClassVar[bool] = True  # false for the bookkeeping between a stage and the next
    resumable: ClassVar[bool] = True  # it follows from its fingerprint alone, so another run may take it over

    fingerprint: str = ""
    files: dict[str, str] = {}  # by table
    digest: str = ""  # of its result, which is all that later work depends on
    provisional: bool = False  # some of the work is left, so the next run tries again
    errors: list[str] = []  # why, if that is a failure

    @classmethod
    def slot(cls, *subject: str) -> str:
        """The name under which a catalogue keeps the latest receipt for this subject."""
        return "\t".join((str(cls.__struct_config__.tag), *subject))

    def __str__(self) -> str:
        """What came of the work, for a log."""
        return ""


class Read(Receipt, tag="read"):
    stage, of = "ingest", "files"
    batch: Batch
    withdrawn: dict[str, list[str]] = {}  # by part, the keys of recordings that came back changed

    def __str__(self) -> str:
        rejected = sum(sum(source.rejected.values()) for source in self.batch.sources)
        stored = words.counted(sum(part.rows for part in self.batch.parts), "recording")
        return f"{stored} stored, {rejected:,} rejected"


class Rewritten(Receipt, tag="rewrite"):
    stage, of = "ingest", "files"
    changed: int = 0
    rows: int = 0
    actions: int = 0

    def __str__(self) -> str:
        return f"{words.counted(self.changed, 'recording')} masked or deleted"


class Joined(Receipt, tag="join"):
    stage, of, counted, resumable = "ingest", "store", False, False
    batch: Batch | None = None
    groups: dict[str, list[str]] = {}  # the keys of the recordings that came of each group of fragments
    replaced: dict[str, list[str]] = {}  # by part, the keys of those fragments


class Filtered(Receipt, tag="filter"):
    stage, of = "filter", "part"
    kept: str  # a hash of their keys
    counts: dict[str, int] = {}  # kept, and dropped by reason

    def __str__(self) -> str:
        return _listed(self.counts)


class Matched(Receipt, tag="match"):
    """Its digest is of the labels that concern a part, so that other labels do not wake it."""

    stage, of, counted, resumable = "verify", "part", False, False


class Unmatched(Receipt, tag="unmatched"):
    """The labels that concern no recording."""

    stage, of, counted, resumable = "verify", "store", False, False
    count: int
    first: list[str]


class Verified(Receipt, tag="verify"):
    stage, of = "verify", "part"
    decided: bool  # some recording passed or failed
    kept: str = ""  # what the filter had kept
    counts: dict[str, int] = {}

    def __str__(self) -> str:
        return _listed(self.counts)


class Ledger(Receipt, tag="ledger"):
    """One row for each distinct recording of an app and day, with what became of it; and the day's sample."""

    stage, of, counted = "verify", "day", False
    counts: dict[str, int]  # `read`, their `actions`, and each status
    dropped: dict[str, int]
    picks: str  # a hash of the day's sample
    crowded_out: int = 0


class Sampled(Receipt, tag="pick"):
    stage, of, counted = "induce", "app", False
    recordings: int
    actions: int
    passed: int
    crowded_out: int = 0

    def __str__(self) -> str:
        left = f"; pipeline.sample_limit left out {self.crowded_out:,}" if self.crowded_out else ""
        return f"a sample of {self.passed:,} successes and {self.recordings - self.passed:,} others{left}"


class Induced(Receipt, tag="induce"):
    stage, of = "induce", "app"
    drafts: int
    evidence: str  # a hash of the sample
    code: str = ""  # and of the version and settings that its file of known results holds for

    def __str__(self) -> str:
        return words.counted(self.drafts, "draft")


class Merged(Receipt, tag="dedup"):
    stage, of = "dedup", "app"
    drafts: int
    verdicts: dict[str, int] = {}

    def __str__(self) -> str:
        return f"{words.counted(self.drafts, 'draft')} kept; {_listed(self.verdicts)}"


class Agreement(msgspec.Struct):
    behaviour: str
    agreeing: int
    applicable: int
    fallen: bool


class Compared(Receipt, tag="watch"):
    """Tested workflows beside the recordings that came after them."""

    stage, of, counted = "transfer", "app", False
    agreement: list[Agreement]
    tested: str  # the file of those workflows


class Claim(msgspec.Struct):
    """What a recording must have, to count as a workflow's support."""

    shapes: list[str]
    request: str  # a hash of those and of its wordings


class Transferred(Receipt, tag="transfer"):
    stage, of = "transfer", "app"
    workflows: dict[str, Claim]  # by behaviour
    served: list[str]
    period: str  # changes when a retest is due
    outage: str = ""
    held_out: dict[str, int] = {}  # how many of the app's held-out tasks went right, stopped and wrong
    written: dict[str, str] = {}  # the files of the workflows that people wrote, each with what they should know

    def __str__(self) -> str:
        tasks = f"; held-out tasks: {_listed(self.held_out)}" if self.held_out else ""
        return f"{len(self.served):,} of {len(self.workflows):,} workflows passed{tasks}"


class Supported(Receipt, tag="support"):
    """Which of a day's successes support a workflow."""

    stage, of, counted = "publish", "day", False
    basis: str  # a hash of all but the requests that it depends on
    requests: list[str]


class Totalled(Receipt, tag="total"):
    stage, of, counted = "publish", "app", False
    beyond_sample: dict[str, int]  # by request, over the days and without copies


class Published(Receipt, tag="publish"):
    stage, of, resumable = "publish", "store", False  # names come from the memory before it
    rules: dict[str, Any]  # the [publish] settings
    held_apps: list[str]
    held_back: list[str]
    levels: dict[str, int] = {}
    decided: list[str] = []  # after a deletion, which may change names: that of each decision's workflow

    def __str__(self) -> str:
        return _listed(self.levels)


AnyReceipt = (
    (Read | Rewritten | Joined | Filtered | Matched | Unmatched | Verified | Ledger | Sampled | Induced | Merged)
    | (Compared | Transferred | Supported | Totalled | Published)
)  # fmt: skip


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none"
