from collections import Counter

import pytest

from trodden.core.errors import UsageError
from trodden.example import recordings
from trodden.example.checks import inspection_completed
from trodden.example.environment import TASKS, episode
from trodden.example.folder import lay_out
from trodden.readers import read_path
from trodden.runtime import Outcome


def test_a_seed_gives_the_same_recordings_and_each_says_it_is_generated():
    assert list(recordings.generate(20)) == list(recordings.generate(20)) != list(recordings.generate(20, seed=1))
    assert all(recording["generated"] for recording in recordings.generate(20))


@pytest.mark.parametrize("seed", range(3))
def test_the_evaluator_fails_the_planned_dates_and_no_other_rewarded_recording(tmp_path, seed):
    recordings.write(tmp_path, 40, seed)
    rewarded = [recording for recording in read_path(tmp_path) if recording.reward]
    verdicts = {recording.id: inspection_completed(recording) for recording in rewarded}
    failed = {int(name[-3:]): verdict.basis for name, verdict in verdicts.items() if verdict.status == "fail"}
    assert list(failed) == [4, 13, 24, 33]
    assert all("is planned" in basis for basis in failed.values())
    assert Counter(verdict.status for verdict in verdicts.values())["pass"] > 5


@pytest.mark.parametrize("seed", range(len(TASKS)))
def test_the_environment_accepts_no_empty_answer_and_asks_nothing_that_was_recorded(seed):
    task = episode("catalogue", seed)
    assert not all(task.judge(Outcome("done", result="")).values())
    [number] = [word.rstrip(".?") for word in task.instruction.split() if "-" in word]
    assert number not in str(list(recordings.generate()))


def test_the_recordings_are_untidy(tmp_path):
    recordings.write(tmp_path)
    every = list(read_path(tmp_path))
    good = [each for each in every if each.reward and inspection_completed(each).status != "fail"]
    assert len(good) == len(every) / 2
    assert len({tuple(step.name for step in each.steps) for each in good}) > 15
    assert sum(any(step.error for step in each.steps) for each in good) > 5


def test_the_environment_knows_no_other_app():
    assert episode("shop", 0) is None


@pytest.mark.parametrize("name", ["trodden.toml", "checks.py", "recordings", ".trodden"])
def test_the_demo_keeps_out_of_someones_own_project(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match=name):
        lay_out(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_a_second_demo_keeps_edits(tmp_path):
    lay_out(tmp_path)
    (tmp_path / "checks.py").write_text("edited")
    lay_out(tmp_path)
    assert (tmp_path / "checks.py").read_text() == "edited"
