"""The geometry of a small line chart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import floor, log10

LEFT, RIGHT, TOP, BOTTOM = 46, 306, 10, 120  # the plot, in a drawing of 320 by 144


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    label: str


@dataclass(frozen=True)
class Series:
    name: str
    points: list[Mark]
    peak: float


@dataclass(frozen=True)
class Chart:
    title: str
    series: list[Series]
    levels: list[Mark]
    ticks: list[Mark]


def chart(title: str, snapshots: Sequence[int], series: Mapping[str, Sequence[float | None]], unit: str = "") -> Chart:
    """A value of None is a night with nothing to measure."""
    peaks = {name: max(filter(None, values), default=0) for name, values in series.items()}
    top = 100 if unit == "%" else _rounded_up(max(peaks.values()))
    last = len(snapshots) - 1

    def x(at: int) -> float:
        return round(LEFT + 8 + (RIGHT - LEFT - 16) * (at / last if last else 0.5), 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * value / top, 1)

    def line(values: Sequence[float | None]) -> list[Mark]:
        return [Mark(x(at), y(v), _short(v) + unit) for at, v in enumerate(values) if v is not None]

    return Chart(
        title,
        [Series(name, points, peaks[name]) for name, values in series.items() if (points := line(values))],
        [Mark(LEFT, y(value), _short(value) + unit) for value in (0, top / 2, top)],
        [Mark(x(at), BOTTOM, f"#{snapshots[at]}") for at in range(last, -1, -(last // 7 + 1))],
    )


def _rounded_up(value: float) -> float:
    """To a number whose half is round too."""
    power = 10 ** floor(log10(max(value, 1)))
    return float(next(step * power for step in (2, 4, 6, 8, 10) if step * power >= value))


def _short(value: float) -> str:
    for size, mark in ((1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:.3g}{mark}"
    return f"{value:.0f}" if value >= 10 else f"{round(value, 1):g}"
