"""The reward that was recorded."""

from trodden.core.settings.evaluators import RewardSettings
from trodden.core.trajectory import Trajectory
from trodden.core.verdict import Status
from trodden.evaluators.base import Evaluator, by_threshold


class Reward(Evaluator):
    reads_pages = False

    def __init__(self, own: RewardSettings) -> None:
        super().__init__(own.kind, own)
        self._at_least = own.at_least

    def judge(self, recording: Trajectory) -> tuple[Status, str]:
        if recording.reward is None:
            return "unknown", "no reward was recorded"
        return by_threshold("the reward", recording.reward, self._at_least)
