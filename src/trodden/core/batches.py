"""Files of recordings, and the parts in which a store keeps what they held."""

from typing import Any

import msgspec


class Source(msgspec.Struct, omit_defaults=True):
    """A file of recordings, as it was listed or read."""

    name: str  # an absolute path, an s3:// address, or a day of a tracing service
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
    replaced: list[str] = []  # and of those that became a fragment of a joined one
    judges: list[str] = []  # versions of the evaluators whose verdicts count


class Batch(msgspec.Struct, omit_defaults=True):
    """Files that were read together, and what came of them. Without sources, it holds joined recordings."""

    id: str
    sources: list[Source]
    parts: list[Part]
    reading: str  # a hash of the readers' version and settings
    files: dict[str, str] = {}  # its rejections

    @property
    def names(self) -> set[str]:
        return {source.name for source in self.sources}
