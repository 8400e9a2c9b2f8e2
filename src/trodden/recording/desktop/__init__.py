"""Records a person at work in a desktop program."""

from trodden.recording.desktop.watcher import Watcher

__all__ = ["Watcher"]
