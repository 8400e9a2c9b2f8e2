"""Tests workflows on changed tasks, and gives each its level."""

from trodden.transfer.agreement import agreement
from trodden.transfer.environments import environment_version
from trodden.transfer.episode import Episode
from trodden.transfer.gate import Examined, examine

VERSION = 3

__all__ = ["VERSION", "Episode", "Examined", "agreement", "environment_version", "examine"]
