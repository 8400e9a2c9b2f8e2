"""Records a person or an agent at work, on pages, in desktop programs and with tools, in Trodden's own format."""

from trodden.recording.recorder import Recorder

__all__ = ["Recorder"]
