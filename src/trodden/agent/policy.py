"""The rules that an app's recorded agents were given, for ours."""

from collections.abc import Iterable

from trodden.core.trajectory import Trajectory
from trodden.induction.conversations.dialogue import Conversation
from trodden.induction.conversations.vocabulary import Vocabulary

ENOUGH = 40  # recordings, to tell what all were told from what was written for one customer


def policy_of(recordings: Iterable[Trajectory]) -> str:
    told = sorted((each for each in recordings if each.system), key=lambda each: each.ids.key)[:ENOUGH]
    return "\n".join(Vocabulary(list(map(Conversation, told))).policy).strip()
