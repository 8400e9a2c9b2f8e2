"""A running desktop program as a world, by way of its accessibility tree."""

from trodden.runtime.desktop.world import Desktop

__all__ = ["Desktop"]
