"""From a request to a workflow and its arguments, or to the reason why not."""

from trodden.matching.choice import Binding, Unsure, choose
from trodden.matching.exact import fit

VERSION = 1  # raised whenever a request may get another answer, so that stored tests of the choice are made again

__all__ = ["VERSION", "Binding", "Unsure", "choose", "fit"]
