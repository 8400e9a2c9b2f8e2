"""The versions of the packages that decide things, which fingerprints cover."""

import re
import sys
from functools import cache
from importlib.resources import files


def version_of(package: str) -> int:
    """Its `VERSION`, without importing it: that would take longer than the rest of a night with nothing to do."""
    loaded = sys.modules.get(f"trodden.{package}")
    return int(getattr(loaded, "VERSION", None) or _written(package))


@cache
def _written(package: str) -> str:
    source = files("trodden").joinpath(package, "__init__.py").read_text("utf-8")
    [number] = re.findall(r"^VERSION = (\d+)", source, re.MULTILINE)
    return str(number)
