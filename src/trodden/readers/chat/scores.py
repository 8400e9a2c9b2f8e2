"""Which of a conversation's scores is its reward."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import set_reward
from trodden.readers.chat.spans import Span, recording_of
from trodden.readers.source import Source


class Score(NamedTuple):
    value: Any  # a number, true or false, or a label
    time: str
    trace: str  # none for a score of the whole session
    span: str = ""


def scored(spans: list[Span], scores: Iterable[Score], source: Source) -> Trajectory:
    """A session's score counts before a trace's, that before its root span's, and that before another span's.

    Among equals the latest counts. Scores whose spans lie in another file make an empty recording, to be joined.
    """
    scores, ids = list(scores), {span.id for span in spans}
    recording = recording_of(spans, source) if spans else Trajectory(scores[0].trace, "", "")
    roots = {span.id for span in spans if span.parent not in ids or span.parent == "the trace"}
    if scores:
        best = max(scores, key=lambda s: (not s.trace, not s.span, s.span in roots, s.time, str(s.value)))
        set_reward(recording, best.value, source)
        if not spans:  # the same score, given again later, must count as news
            recording.time = source.time(best.time)
    return recording
