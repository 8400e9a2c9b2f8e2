"""Groups runs by what they do.

Runs that were asked in one wording stay together, so a failure, or a run that found nothing to do, lies beside the runs
that did the work. Wordings then join where their runs usually make the same writes, after the same reads.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from trodden.scanning.runs import Run
from trodden.scanning.wordings import given_in, wording
from trodden.text.wording import literal_text
from trodden.text.words import words

USUAL = 0.5  # of the runs
OFTEN = 0.3  # of them take a step that is worth naming: agents reach one goal by many routes
OWN_ROUTE = 6  # distinct requests, from which those with the same reads are a procedure of their own
LONGEST_ROUTE = 12  # steps


class Effect(NamedTuple):
    writes: tuple[str, ...]
    reads: tuple[str, ...] = ()


@dataclass
class Procedure:
    effect: Effect
    runs: list[Run]

    @property
    def route(self) -> list[str]:
        return route_of([run for run in self.runs if not run.failed], self.effect.writes)


def procedures_of(runs: Iterable[Run]) -> list[Procedure]:
    """Of one app's runs, commonest first. Each run is in one of them, whatever their order."""
    effects: dict[Effect, list[Run]] = defaultdict(list)
    for alike in _by_wording(runs):
        effects[_effect(alike)] += alike
    grouped: dict[Effect, list[Run]] = defaultdict(list)
    for effect, own in effects.items():
        is_common = len({run.recording.instruction for run in own}) >= OWN_ROUTE and not any(run.talks for run in own)
        grouped[effect if is_common else Effect(effect.writes, () if effect.writes else effect.reads[-1:])] += own
    return sorted((Procedure(*each) for each in grouped.items()), key=lambda each: (-len(each.runs), each.effect))


def route_of(runs: Sequence[Run], writes: Collection[str] = ()) -> list[str]:
    """The actions that these runs often take, in their usual order. Writes are counted in the runs that write."""
    places: dict[str, list[float]] = defaultdict(list)
    for run in runs:
        for place, name in enumerate(run.worked):
            places[name].append(place)
    often = [name for name, own in places.items() if name in writes or len(own) >= OFTEN * len(runs)]
    often = sorted(often, key=lambda name: (name not in writes, -len(places[name]), name))[:LONGEST_ROUTE]
    earlier = Counter[tuple[str, str]]()
    for run in runs:
        own = [name for name in run.worked if name in often]
        earlier.update((one, other) for at, one in enumerate(own) for other in own[at + 1 :])

    def rank(name: str) -> tuple[int, float, str]:
        return sum(earlier[other, name] > earlier[name, other] for other in often), fmean(places[name]), name

    return sorted(often, key=rank)


def _by_wording(runs: Iterable[Run]) -> Iterable[list[Run]]:
    """A conversation's first words say little, so it stays only with the other attempts at its task."""
    requests: dict[str, list[Run]] = defaultdict(list)
    alike: dict[object, list[Run]] = defaultdict(list)
    for run in runs:
        (alike[run.recording.ids.task] if run.talks else requests[run.recording.instruction]).append(run)
    for request, own in requests.items():
        alike[tuple(words(literal_text(wording(request, given_in(own))))) or (request,)] += own
    return alike.values()


def _effect(runs: Sequence[Run]) -> Effect:
    """Where no success writes, the failures show what the request may call for."""
    good = [run for run in runs if not run.failed]
    writing = [run for run in good if run.writes] or [run for run in runs if run.writes]
    if good and len(writing) < OFTEN * USUAL * len(runs) and all(run.failed for run in writing):
        writing = []
    counts = Counter(name for run in writing for name in run.writes)
    most = max(counts.values(), default=0)
    writes = tuple(sorted(name for name, count in counts.items() if count > USUAL * most))
    shown = good or runs
    reads = Counter(name for run in shown for name in run.worked if name not in run.writes)
    usual = [name for name in route_of(shown) if reads[name] > USUAL * len(shown)]
    return Effect(writes, tuple(sorted(usual)) if writes else tuple(usual))
