"""What an agent holds: the served workflows of one snapshot."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from trodden.core.errors import UsageError
from trodden.core.evidence import Entry
from trodden.runtime import Outcome, World, drive, drive_async
from trodden.runtime.acting import Confirm
from trodden.serving.prompt import Prompt, prompt_for
from trodden.serving.registry import Registry
from trodden.serving.running import by_instruction, by_name
from trodden.serving.search import Matches, Request, matches
from trodden.storage import Store

if TYPE_CHECKING:
    from trodden.core.settings import Settings
    from trodden.serving.asking import Adviser

Served = Literal["callable", "hint"]


class Memory:
    """Threads and tasks may share one. Only `open`, `refresh` and `report` touch the store."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._registry = Registry.of(entries)
        self._adviser: Adviser | None = None
        self._store: Store | None = None
        self._file: str | None = None  # the table that was read; None if the memory does not follow its store

    @classmethod
    def open(
        cls,
        store: str | os.PathLike[str] | Store = ".trodden",
        snapshot: int | None = None,
        config: str | os.PathLike[str] | Settings | None = None,
    ) -> Memory:
        """The memory that a folder or an s3:// prefix serves now, or as of a snapshot.

        If `config` is a settings file with a [model], `run` asks that model where it is unsure what is meant.
        """
        memory = cls()
        if config is not None:
            from trodden.core.settings import Settings, load_settings
            from trodden.llm import Model
            from trodden.serving.asking import Adviser

            model = (config if isinstance(config, Settings) else load_settings(os.fspath(config))).model
            memory._adviser = Adviser(Model(model)) if model else None
        memory._store = Store.open(store)
        if snapshot is None:
            memory._file = ""
            memory.refresh()
        else:
            memory._registry = Registry.read(memory._store, snapshot)
        return memory

    @property
    def snapshot(self) -> int | None:
        return self._registry.snapshot

    def refresh(self) -> bool:
        """Moves on to what the store serves now, and says whether the workflows changed."""
        if self._store is None or self._file is None:
            return False
        newest = self._store.snapshot()
        if newest.served == self._file:
            self._registry.snapshot = newest.pinned or newest.number
            return False
        self._registry, self._file = Registry.read(self._store), newest.served
        return True

    def search(self, instruction: Request, app: str | None = None, k: int = 3) -> Matches:
        """Up to `k` workflows that fit an instruction or a list of chat messages, best first."""
        return matches(self._registry, instruction, app, k)

    def prompt(self, instruction: Request, app: str | None = None, k: int = 3, budget: int = 2000) -> Prompt:
        """The workflows and guides that fit, as text of at most `budget` tokens; "" where nothing fits."""
        return prompt_for(self._registry, instruction, app, k, budget)

    def run(
        self,
        instruction: Request,
        world: World,
        app: str | None = None,
        min_level: Served = "callable",
        confirm: Confirm | None = None,
        now: datetime | None = None,
    ) -> Outcome:
        """Does what the instruction asks, or stops and says why. `confirm` is asked before each step that writes.

        "Today" and "next Friday" count from `now`, which is by default this machine's time.
        Of a list of chat messages it does the latest request, and repeats no write that they show.
        """
        return drive(by_instruction(self._registry, instruction, world, app, min_level, confirm, now, self._adviser))

    def call(
        self,
        name: str,
        arguments: Mapping[str, Any],
        world: World,
        min_level: Served = "callable",
        confirm: Confirm | None = None,
        now: datetime | None = None,
    ) -> Outcome:
        """Runs that workflow with those arguments."""
        return drive(by_name(self._registry, name, arguments, world, min_level, confirm, now))

    async def run_async(
        self,
        instruction: Request,
        world: World,
        app: str | None = None,
        min_level: Served = "callable",
        confirm: Confirm | None = None,
        now: datetime | None = None,
    ) -> Outcome:
        """`run`, where the page, the tools and `confirm` may be async."""
        return await drive_async(
            by_instruction(self._registry, instruction, world, app, min_level, confirm, now, self._adviser)
        )

    async def call_async(
        self,
        name: str,
        arguments: Mapping[str, Any],
        world: World,
        min_level: Served = "callable",
        confirm: Confirm | None = None,
        now: datetime | None = None,
    ) -> Outcome:
        """`call`, where the page, the tools and `confirm` may be async."""
        return await drive_async(by_name(self._registry, name, arguments, world, min_level, confirm, now))

    def report(self, name: str, result: Literal["right", "stopped", "wrong"]) -> None:
        """Tells the pipeline how a workflow did in use. Repeated failures force a retest."""
        if self._store is None:
            raise UsageError("This memory has no store to report to. Get one from Memory.open.")
        self._store.add_outcome(self._registry.named(name).workflow.behaviour, result)


def registry_of(memory: Memory) -> Registry:
    """For Trodden's own modules; no part of the public API."""
    return memory._registry


def has_a_model(memory: Memory) -> bool:
    return memory._adviser is not None
