"""What a store holds at one snapshot: the files read, the work done, and what people decided."""

from typing import Any, Literal, get_args

import msgspec

Stage = Literal["ingest", "filter", "verify", "induce", "dedup", "transfer", "publish"]
STAGES: tuple[Stage, ...] = get_args(Stage)


class Source(msgspec.Struct, omit_defaults=True):
    """A file of recordings, as it was listed or read."""

    name: str  # an absolute path, or an s3:// address
    size: int
    stamp: str  # changes whenever the file may have
    digest: str = ""  # of its bytes
    recordings: int = 0  # or parts of recordings
    rejected: dict[str, int] = {}  # by reason
    read_to: int = 0  # where to go on if it grows, provided that each line is one recording
    limits: str = ""  # a hash of the readers and limits that refused it; others may not


class Part(msgspec.Struct, omit_defaults=True):
    """The recordings of one app and day from one batch: a file of the table `recordings`."""

    file: str
    app: str
    day: str
    rows: int
    actions: int
    privacy: dict[str, Any] = {}  # the masking that its rows have had, beyond the default
    screened: str = ""  # a hash of what had been forgotten when it was written
    linked: bool = False  # some of its recordings may go on in other files
    withdrawn: list[str] = []  # keys of recordings that a later form of their file replaced
    replaced: list[str] = []  # and of those that became a piece of a joined one
    judges: list[str] = []  # versions of the evaluators whose verdicts count


class Batch(msgspec.Struct, omit_defaults=True):
    """Files that were read together, and what came of them. Without sources, it holds joined recordings."""

    id: str
    sources: list[Source]
    parts: list[Part]
    reading: str  # a hash of the readers' version and settings
    files: dict[str, str] = {}  # its rejections


class Receipt(msgspec.Struct, omit_defaults=True):
    """Proof that a unit of work is done."""

    fingerprint: str = ""
    files: dict[str, str] = {}  # by table
    digest: str = ""  # of its result, which is all that later work depends on
    facts: dict[str, Any] = {}
    batch: Batch | None = None
    provisional: bool = False  # something was out of reach, so the next run tries again


class Tested(msgspec.Struct, omit_defaults=True):
    """When an app's workflows were last tried live, and what has called for a retest since."""

    on: str = ""
    retests: int = 0
    trials: str = ""  # the file of live trials, which need not run again
    failures: dict[str, int] = {}  # reported failures already answered by a retest, by behaviour


class Decision(msgspec.Struct):
    kind: Literal["block", "approve"]
    name: str
    behaviour: str
    reason: str
    time: str


class Forgotten(msgspec.Struct, omit_defaults=True):
    """Hashes of what must never be stored again."""

    marks: set[str] = set()  # of recordings, their copies, their later forms and their other pieces
    values: dict[str, set[str]] = {}  # of a recorded field, by its name


class Catalogue(msgspec.Struct, omit_defaults=True):
    batches: list[Batch] = []
    done: dict[str, Receipt] = {}  # by slot: the kind of work and its subject
    earned: dict[str, dict[str, Receipt]] = {}  # by app and kind, the results that the memory was published from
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

    def verdicts(self, part: Part) -> list[str]:
        """The files of the verdicts that count."""
        return [self.done[slot("verify", part.file, version)].files["verdicts"] for version in part.judges]

    @property
    def receipts(self) -> list[Receipt]:
        return [*self.done.values(), *(receipt for kinds in self.earned.values() for receipt in kinds.values())]

    @property
    def files(self) -> set[str]:
        """Every artifact that it refers to."""
        named = [*(receipt.files for receipt in self.receipts), *(batch.files for batch in self.batches)]
        trials = {tested.trials for tested in self.tested.values() if tested.trials}
        return {file for files in named for file in files.values()} | {part.file for part in self.parts} | trials


def slot(kind: str, *subject: str) -> str:
    """The name under which a catalogue keeps the latest receipt for one piece of work."""
    return "\t".join((kind, *subject))
