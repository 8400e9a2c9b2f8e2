"""Keeps an agent's conversations as recordings: one file each, replaced as the conversation grows."""

import logging
import os
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from trodden.core.errors import UsageError
from trodden.core.hashing import digest
from trodden.core.settings.reading import PrivacySettings
from trodden.core.trajectory import Step, Tool, Trajectory, Turn
from trodden.readers import native
from trodden.readers.masking import mask
from trodden.serving.conversation.history import History, PastCall
from trodden.text.words import spelled

_log = logging.getLogger("trodden")


class Transcripts:
    def __init__(self, folder: str | os.PathLike[str], app: str | None) -> None:
        self._folder, self._app = Path(folder), app or ""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Cannot write recordings to {folder}: {error.strerror}. Name another folder.") from None

    def keep(self, before: History, after: History, system: str, tools: Sequence[Tool], replayed: bool) -> None:
        """`before` and `after` are the conversation without and with the agent's latest reply."""
        if not after.exchanges:
            return
        path, fresh = self._path(after.turns, after.calls), self._folder / f".{uuid.uuid4().hex}"
        said = list(before.turns)
        while said and said[-1].role == "user" and said[-1].position == len(before.calls):
            said.pop()  # it came after the file was last written
        recording = self._recording(path.stem, after, system, tools, replayed)
        mask(recording, PrivacySettings())
        try:
            fresh.write_bytes(native.dumps(recording) + b"\n")
            self._path(said, before.calls).unlink(missing_ok=True)
            fresh.replace(path)
        except OSError as error:  # the agent's work goes on
            _log.warning("A run was not recorded in %s: %s. Mend the folder.", self._folder, error.strerror)

    def _path(self, turns: Sequence[Turn], calls: Sequence[PastCall]) -> Path:
        """Named by its content, so that any process can find what to replace."""
        name = digest([turn.text for turn in turns], [(call.id, call.tool, call.arguments) for call in calls])
        return self._folder / f"{name[:24]}.jsonl"

    def _recording(self, id: str, history: History, system: str, tools: Sequence[Tool], replayed: bool) -> Trajectory:
        calls, turns = list(history.calls), list(history.turns)
        if calls and calls[-1].tool not in {tool.name for tool in tools} and turns[-1].position < len(calls):
            turns.append(Turn("assistant", spelled(calls.pop().arguments), len(calls)))  # an answer with a schema
        has_answered = turns[-1].role == "assistant" and turns[-1].position == len(calls)
        recording = Trajectory(
            id=id,
            app=self._app,
            instruction=history.exchanges[0].reply,
            steps=list(map(_step, calls)),
            answer=turns[-1].text if has_answered else None,
            time=datetime.now(UTC),
            system="\n\n".join(filter(None, [system, *history.system])),
            tools=list(tools),
            turns=turns,
            replayed=replayed,
        )
        copy = msgspec.to_builtins(recording, enc_hook=str, str_keys=True)  # masking changes it in place
        return msgspec.convert(copy, Trajectory)


def _step(call: PastCall) -> Step:
    error = spelled(call.result) if call.failed else None
    return Step("call", call.tool, call.arguments, call.result, call.answered, error)
