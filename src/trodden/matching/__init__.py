"""From a request to a workflow and its arguments, or to the reason why not.

`choose` tries the recorded wordings (`exact`), and then reads the request word by word (`loose`) against what each
workflow's wordings teach (`profile`). `ranking` finds the few workflows of a large memory that are worth trying.
"""

from trodden.matching.choice import Binding, Unsure, choose, confirm
from trodden.matching.exact import fit

VERSION = 5  # raised whenever a request may get another answer, so that stored tests of the choice are made again

__all__ = ["VERSION", "Binding", "Unsure", "choose", "confirm", "fit"]
