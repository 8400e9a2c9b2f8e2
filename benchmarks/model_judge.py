"""The judge's precision and recall on recordings whose rewards it is not shown."""

from collections import Counter
from pathlib import Path

import msgspec

from trodden.core.settings.evaluators import JudgeSettings
from trodden.core.trajectory import Trajectory
from trodden.core.verdict import Verdict
from trodden.evaluators.base import CouldNotJudge
from trodden.evaluators.model import Judge
from trodden.llm import Model
from trodden.readers import read_path


def measure(model: Model, recordings: Path, sample: int) -> dict:
    """The sample is half successes and half failures, each of another task, chosen by hash."""
    read = sorted((r for r in read_path(recordings) if isinstance(r, Trajectory)), key=lambda r: r.ids.key)
    read = list({recording.ids.task: recording for recording in read}.values())
    chosen = [
        r for succeeded in (True, False) for r in [r for r in read if (r.reward == 1) == succeeded][: sample // 2]
    ]
    hidden = [msgspec.structs.replace(recording, reward=None) for recording in chosen]
    verdicts = [_verdict(recording, model) for recording in hidden]
    counts = Counter((r.reward == 1, verdict.status) for r, verdict in zip(chosen, verdicts, strict=True))
    right, passed = counts[True, "pass"], counts[True, "pass"] + counts[False, "pass"]
    return {
        "successes": {status: counts[True, status] for status in ("pass", "fail", "unknown")},
        "failures": {status: counts[False, status] for status in ("pass", "fail", "unknown")},
        "precision": right / passed if passed else None,
        "recall": right / (sample // 2),
        "bases": [verdict.basis[:200] for verdict in verdicts],
    }


def _verdict(recording: Trajectory, model: Model) -> Verdict:
    try:
        return Judge(JudgeSettings(), model.settings).verdicts([recording], model)[0]
    except CouldNotJudge as error:
        return Verdict("unknown", str(error))
