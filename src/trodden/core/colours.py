"""Names for a CSS colour, so that "the red ones" can be found."""

import colorsys
import re
from functools import lru_cache

import webcolors  # type: ignore[import-untyped]

_HUES = ((15, "red"), (45, "orange"), (70, "yellow"), (165, "green"), (195, "cyan"), (260, "blue"), (345, "purple"))


@lru_cache(maxsize=1024)
def exact_names(colour: str) -> tuple[str, ...]:
    return tuple(name for name, rgb in _named() if rgb == _channels(colour))


def hue_names(colour: str) -> tuple[str, ...]:
    if not (channels := _channels(colour)):
        return ()
    hue, _, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in channels))
    return (next((name for limit, name in _HUES if hue * 360 < limit), "red"),) if saturation > 0.15 else ()


def _channels(colour: str) -> tuple[int, ...]:
    found = re.match(r"rgba?\((\d+), ?(\d+), ?(\d+)", colour)
    return tuple(map(int, found.groups())) if found else ()


@lru_cache(maxsize=1)
def _named() -> list[tuple[str, tuple[int, ...]]]:
    return [(name, tuple(webcolors.name_to_rgb(name))) for name in webcolors.names()]
