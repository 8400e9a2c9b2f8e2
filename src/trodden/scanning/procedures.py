"""Groups runs by what they do.

Runs that were asked in one wording stay together, so a failure, or a run that found nothing to do, lies beside the runs
that did the work. Wordings then join where their runs usually make the same writes, after the same reads.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from trodden.scanning.runs import Run
from trodden.scanning.wordings import given_in, wording
from trodden.text.wording import literal_text
from trodden.text.words import words

USUAL = 0.5  # of the runs
OFTEN = 0.3  # of them take a step that is worth naming: agents reach one goal by many routes
NOTABLE = 0.15  # of them did it, so it is no accident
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
        return route_of([run for run in self.runs if not run.failed] or self.runs, self.effect.writes)


def procedures_of(runs: Iterable[Run]) -> list[Procedure]:
    """Of one app's runs, commonest first. Each run is in one of them, whatever their order."""
    effects: dict[Effect, list[Run]] = defaultdict(list)
    runs = list(runs)
    working = {name for run in runs for name in run.writes}  # agents also call tools that are not there
    for alike in _by_wording(runs):
        effects[_effect(alike, working)] += alike
    grouped: dict[Effect, list[Run]] = defaultdict(list)
    for effect, own in effects.items():
        is_common = len({run.recording.instruction for run in own}) >= OWN_ROUTE and not any(run.talks for run in own)
        grouped[effect if is_common else Effect(effect.writes, () if effect.writes else tuple(route_of(own)[-1:]))] += (
            own
        )
    merged: dict[Effect, list[Run]] = defaultdict(list)
    for effect, own in grouped.items():  # rare routes, once pooled, may amount to a common one
        merged[
            Effect(effect.writes, _reads(own)) if effect.writes and not any(run.talks for run in own) else effect
        ] += own
    for effect in [effect for effect, own in merged.items() if effect.writes and not any(run.writes for run in own)]:
        if others := [other for other in merged if other.writes == effect.writes and other != effect]:
            merged[max(others, key=lambda other: (len(merged[other]), other))] += merged.pop(effect)  # they gave up
    for effect in sorted(merged, key=lambda effect: (-len(effect.writes), effect)):
        if host := next((other for other in sorted(merged) if _is_optional(effect, other, merged[other])), None):
            merged[host] += merged.pop(effect)
    return sorted((Procedure(*each) for each in merged.items()), key=lambda each: (-len(each.runs), each.effect))


def _is_optional(more: Effect, fewer: Effect, runs: Sequence[Run]) -> bool:
    """Whether the further writes of the one are those that the other's runs often make too."""
    is_wider = more.reads == fewer.reads and set(more.writes) > set(fewer.writes) > set()
    return is_wider and sum(run.writes >= set(more.writes) for run in runs) >= OFTEN * len(runs)


def route_of(runs: Sequence[Run], writes: Collection[str] = ()) -> list[str]:
    """The actions that these runs often take, in their usual order. Writes are counted in the runs that write."""
    places: dict[str, list[float]] = defaultdict(list)
    for run in runs:
        for place, name in enumerate(run.worked):
            places[name].append(place)
    often = [name for name, own in places.items() if name in writes or len(own) >= OFTEN * len(runs)]
    often = sorted(often, key=lambda name: (name not in writes, -len(places[name]), name))[:LONGEST_ROUTE]
    # A read comes before a write, unless many runs show otherwise.
    earlier = Counter({(a, b): 1 + int(NOTABLE * len(runs)) for a in often for b in writes if a not in writes})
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


def _effect(runs: Sequence[Run], working: Set[str]) -> Effect:
    """Where hardly a success writes, the failures show what the request may call for."""
    tried = {run: run.writes or {each.name for each in run.actions if each.writes} & working for run in runs}
    writing = [run for run in runs if run.writes] or [run for run in runs if tried[run]]
    if len(good := [run for run in writing if not run.failed]) >= min(OWN_ROUTE, NOTABLE * len(writing)):
        writing = good
    elif not good and len(writing) < NOTABLE * len(runs):
        writing = []
    counts = Counter(name for run in writing for name in tried[run])
    most = max(counts.values(), default=0)
    return Effect(tuple(sorted(name for name, count in counts.items() if count > USUAL * most)), _reads(runs))


def _reads(runs: Sequence[Run]) -> tuple[str, ...]:
    shown = [run for run in runs if not run.failed] or runs
    counts = Counter(name for run in shown for name in run.worked if name not in run.writes)
    return tuple(sorted(name for name, count in counts.items() if count > USUAL * len(shown)))
