"""A recording as induction works with it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from msgspec.structs import replace as replace_fields

from trodden.core.evidence import Case
from trodden.core.hashing import digest
from trodden.core.index import Index
from trodden.core.trajectory import Trajectory
from trodden.induction.pages.moves import Move
from trodden.induction.pages.noise import moves_of
from trodden.induction.synthesis.idioms import Idioms
from trodden.text.values import read_date, read_number
from trodden.text.wording import tokens
from trodden.text.words import folded, spelled, whole_words

_YES_OR_NO = re.compile(r"\W*(?:(?P<yes>yes|да|ja|oui|sí)|no|нет|nein|non)\s*(?:[,.!:;—-]|$)", re.IGNORECASE)


@dataclass(eq=False)
class Demonstration:
    recording: Trajectory
    moves: list[Move]
    arguments: dict[str, Any] = field(default_factory=dict)
    idioms: Idioms = field(default_factory=lambda: Idioms({}))  # that may explain it

    @classmethod
    def of(cls, recording: Trajectory, case: Case | None = None) -> Demonstration:
        moves = moves_of(recording)
        if case and case.span:
            moves = [move for move in moves if case.span[0] <= move.number < case.span[1]]
        return cls(recording, moves, dict(case.arguments) if case else {})

    def given(self, arguments: dict[str, Any]) -> Demonstration:
        return replace(self, arguments=arguments)

    def using(self, idioms: Idioms) -> Demonstration:
        inferred = [move for move in self.moves if move.kind == "hover" != move.step.kind]
        moves = [move for move in self.moves if "fly-out menus" in idioms or move not in inferred]
        return replace(self, moves=moves, idioms=idioms)

    @property
    def task(self) -> str:
        return self.recording.ids.task

    @cached_property
    def content(self) -> str:
        """A hash of it as it is stored, which stricter masking or a reader's fix can change."""
        return digest(replace_fields(self.recording, media={}))

    @property
    def case(self) -> Case:
        return Case(recording=self.recording.ids.key, task=self.task, arguments=self.arguments)

    @cached_property
    def last_page(self) -> Index | None:
        return self.moves[-1].after if self.moves else None

    @cached_property
    def request(self) -> str:
        return request_of(self.recording)

    @property
    def is_question(self) -> bool:
        """It asks to be told something, and was. "Could you…?" asks for a deed."""
        polite = re.match(r"(?i)(?:can|could|would|will) (?:you|we|i)\b", self.request)
        return bool(self.recording.answer) and self.request.endswith(("?", "？")) and not polite

    @cached_property
    def about_case(self) -> bool:
        """Whether the request says in which case to write."""
        return bool(
            re.search(r"(?i)\b(?:upper|lower|capital|caps\b|small letter|строчн|заглавн|прописн)", self.request)
        )

    def cites(self, value: Any) -> bool:
        """Whether the recorded answer gives this value, in any spelling of a date or a number."""
        answer, text = self.recording.answer or "", spelled(value)
        if not answer or not folded(text):
            return False
        if text in ("true", "false") and (opening := _YES_OR_NO.match(answer)):
            return (text == "true") == bool(opening["yes"])
        if folded(text) in (lowered := answer.casefold()) and whole_words(folded(text)).search(lowered):
            return True
        days, numbers = self._quantities
        if day := read_date(text[:10] if text[10:11] in ("T", " ") and text[4] == "-" else text):
            return day in days
        return text.lstrip("-").replace(".", "", 1).isdecimal() and float(text) in numbers

    @cached_property
    def numbers(self) -> set[float]:
        """Those that the answer gives, in figures or in words, and the request does not."""

        def said(text: str) -> set[float]:
            amounts = (
                token.text
                for token in tokens(text)
                if token.kind == "word" and (token.text.isalpha() or not token.text[0].isalpha())
            )
            return {number for amount in amounts if (number := read_number(amount)) is not None}

        return said(self.recording.answer or "") - said(self.request)

    @cached_property
    def _quantities(self) -> tuple[set[Any], set[Any]]:
        found = tokens(self.recording.answer or "")
        days = {read_date(token.text, order) for token in found if token.kind == "date" for order in (True, False)}
        amounts = (token.text for token in found if token.kind == "word" and not token.text[:1].isalpha())
        return days, set(map(read_number, amounts))


def request_of(recording: Trajectory) -> str:
    return " ".join(recording.instruction.split())
