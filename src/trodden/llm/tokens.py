"""Counting tokens, and keeping within a budget."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from trodden.core.settings.model import ModelSettings
from trodden.llm.errors import BudgetSpent

BYTES_PER_TOKEN = 3  # fewer than in prose, since ids and numbers split finely
PICTURE_TOKENS = 1_000


def count(text: str) -> int:
    """An estimate that needs no tokeniser."""
    return len(text.encode(errors="replace")) // BYTES_PER_TOKEN + 1


@dataclass
class Usage:
    tokens: int = 0  # paid for, prompts and replies together
    calls: int = 0
    reused: int = 0  # replies that were already stored
    reused_tokens: int = 0  # what those once cost

    @property
    def worth(self) -> int:
        """What the work would have cost with nothing stored."""
        return self.tokens + self.reused_tokens


class Meter:
    """Admits a request when there is a free slot, and room in the budget for the most that it can cost."""

    def __init__(self, settings: ModelSettings, spent: int) -> None:
        self.usage = Usage()
        self._budget, self._slots, self._spent_before = settings.budget, settings.concurrency, spent
        self._in_flight: list[int] = []
        self._changed = threading.Condition()

    @contextmanager
    def admit(self, most: int) -> Iterator[None]:
        with self._changed:
            while len(self._in_flight) >= self._slots or not self._affords(most):
                if not self._in_flight:
                    raise BudgetSpent(
                        f"The budget of {self._budget:,} tokens has no room for a request of up to {most:,}. "
                        "The replies so far are stored: run again to go on from here, or raise model.budget."
                    )
                self._changed.wait()
            self._in_flight.append(most)
        try:
            yield
        finally:
            with self._changed:
                self._in_flight.remove(most)
                self._changed.notify_all()

    def paid(self, tokens: int) -> None:
        with self._changed:
            self.usage.tokens += tokens
            self.usage.calls += 1

    def reused(self, tokens: int) -> None:
        with self._changed:
            self.usage.reused_tokens += tokens
            self.usage.reused += 1

    def _affords(self, most: int) -> bool:
        promised = self._spent_before + self.usage.tokens + sum(self._in_flight)
        return self._budget is None or promised + most <= self._budget


def estimate(stage: str, settings: ModelSettings, recordings: int, actions: int) -> int:
    """Roughly what a stage will spend on so many recordings, if no reply is stored yet."""
    if not recordings:
        return 0
    length = actions / recordings
    recording = 400 + 250 * length

    def request(evidence: float) -> float:
        return min(700 + evidence, settings.context)

    groups = min(settings.studies, recordings)
    if stage == "verify":
        return round(recordings * request(recording))
    if stage == "induce":
        one_pass = request(recording * min(settings.recordings, recordings))
        study = min(settings.turns, 6) * request(recording)
        return round(groups * sum(one_pass if name == "one-pass" else study for name in settings.inducers))
    if stage == "transfer":  # as if one workflow of the app needed an agent
        return round(2 * settings.pairs * min(settings.turns, length + 1) * request(recording / 2))
    return 0
