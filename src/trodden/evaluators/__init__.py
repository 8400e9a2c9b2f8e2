"""Evaluators say whether a recording succeeded."""

from collections import Counter
from pathlib import Path

from trodden.core.settings import Settings
from trodden.core.settings.evaluators import EvaluatorSettings
from trodden.evaluators.base import CouldNotJudge, Evaluator, TooSlow
from trodden.evaluators.grounding import Grounding
from trodden.evaluators.labels import Labels, read_labels
from trodden.evaluators.python import Function
from trodden.evaluators.reward import Reward
from trodden.evaluators.rules import Rules

__all__ = ["CouldNotJudge", "Evaluator", "TooSlow", "load", "read_labels"]


def load(settings: Settings) -> list[Evaluator]:
    """Each has a name of its own: the second of a kind is "rules-2"."""
    evaluators = [_built(own, settings) for own in settings.evaluators]
    names: Counter[str] = Counter()
    for evaluator in evaluators:
        names[evaluator.name] += 1
        if names[evaluator.name] > 1:
            evaluator.name += f"-{names[evaluator.name]}"
    return evaluators


def _built(own: EvaluatorSettings, settings: Settings) -> Evaluator:
    match own.kind:
        case "reward":
            return Reward(own)
        case "rules":
            return Rules(own)
        case "grounding":
            return Grounding(own)
        case "python":
            return Function(own, settings.folder)
        case "labels":
            return Labels(own, Path(settings.locate(own.file)))
        case "model":
            from trodden.evaluators.model import Judge  # slow to import

            return Judge(own, settings.model)
