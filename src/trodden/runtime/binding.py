"""The former home of `choose`."""

from trodden.matching import Binding, Unsure, choose

__all__ = ["Binding", "Unsure", "choose"]
