"""Turns verified recordings into drafts of workflows."""

from trodden.induction.dedup import deduplicate
from trodden.induction.drafts import induce
from trodden.induction.sampling import shape_of, supports

VERSION = 5

__all__ = ["VERSION", "deduplicate", "induce", "shape_of", "supports"]
