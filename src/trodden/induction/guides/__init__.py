"""Guides: text for work that no program explains, made of claims that are counted in recordings.

A draft of a guide is a `Draft` whose workflow has a `guide` and no steps. Any inducer may write one.
"""

from trodden.induction.guides.drafting import induce
from trodden.induction.guides.testing import examine

__all__ = ["examine", "induce"]
