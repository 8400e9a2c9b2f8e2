"""What the page that a request is about adds to its words."""

from __future__ import annotations

from functools import cached_property

from trodden.core.evaluate import Scope
from trodden.core.index import Index
from trodden.core.query import PAGE, Exists, Read, Variable
from trodden.core.tree import Node
from trodden.core.workflow import Act, Workflow
from trodden.matching.thesaurus import root_of
from trodden.text.words import folded, words

LONGEST_LABEL = 30  # characters of a text that names something to do


class Page:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.texts = set(index.holders("text"))

    @classmethod
    def of(cls, page: Node | Index | None, request: str) -> Page | None:
        return None if page is None else cls(Index(page, request) if isinstance(page, Node) else page)

    @cached_property
    def labels(self) -> frozenset[str]:
        """The stems of its short texts."""
        return frozenset(root_of(word) for text in self.texts if len(text) < LONGEST_LABEL for word in words(text))

    def listed(self, workflow: Workflow) -> dict[str, set[str]]:
        """By parameter, the values that it shows."""
        scope = Scope({}, self._index)
        shown = ((p.name, p.shown_at) for p in workflow.parameters if p.shown_at and p.shown_at.source == PAGE)
        return {name: {folded(text) for text in scope.value(Read(query=query))} for name, query in shown}

    def can_begin(self, workflow: Workflow) -> bool:
        """Whether its first target is here, as far as that can be told without arguments."""
        first = next(workflow.parts(Act), None)
        if workflow.start or first is None or first.target is None:
            return True
        unset = dict.fromkeys(variable.name for variable in first.parts(Variable))
        return Scope(unset, self._index).decides(Exists(query=first.target)) is not False
