"""Tests workflows on changed tasks, and gives each its level."""

from trodden.transfer.episode import Episode

__all__ = ["Episode"]
