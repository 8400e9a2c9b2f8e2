"""The memory inside an agent framework: one module for each, around `pilot`, which holds all that they share."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around a framework's imports."""
    try:
        yield
    except ImportError as error:
        raise ImportError(f"{error}. Install the framework with: pip install 'trodden[{extra}]'") from error
