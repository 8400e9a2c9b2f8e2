"""Finds the guides that fit a request, by the same measure as workflows. They are ranked apart, and are no rivals."""

from collections.abc import Sequence

import msgspec
import numpy as np

from trodden.matching.ranking import Head, SearchIndex


class _About(msgspec.Struct):
    key: str
    talks: bool = False


class GuideHead(Head):
    guide: _About

    @property
    def talks(self) -> bool:
        return self.guide.talks

    @property
    def writes(self) -> bool:
        """Conversations begin with look-ups, but not with a guide: each has to be asked for."""
        return True


class GuideIndex:
    def __init__(self, heads: Sequence[GuideHead]) -> None:
        self._index = SearchIndex(heads)
        self._apps: dict[str | None, list[int]] = {}
        for place, head in enumerate(heads):
            for app in (None, head.app) if head.guide.key else ():
                self._apps.setdefault(app, []).append(place)

    def fitting(self, request: str, app: str | None, count: int) -> list[tuple[int, float]]:
        """Their places and scores, best first."""
        among = np.array(self._apps.get(app, ()), np.intp)
        return self._index.best(self._index.scores(request, among), among, among, count)
