"""Finds what conversations share: a call with what consistently comes before it, and calls that feed one another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from trodden.core.hashing import digest
from trodden.induction import thresholds
from trodden.induction.conversations.dialogue import Conversation, Use, is_prose, share, subjects
from trodden.safety.private import is_identifier
from trodden.text.words import stems

PEOPLE = stems("human person staff operator supervisor colleague specialist escalate handoff handover")


@dataclass(frozen=True, eq=False)
class Instance:
    """A procedure as one conversation went through it."""

    before: dict[str, Use]  # by tool; a conversation may have skipped one
    last: Use
    repeats: tuple[Use, ...] = ()  # in a loop, every call of the last tool

    def use(self, tool: str) -> Use | None:
        return self.last if tool == self.last.tool else self.before.get(tool)

    @property
    def indices(self) -> tuple[int, ...]:
        return tuple(sorted({use.index for use in (*self.before.values(), self.last, *self.repeats)}))


def uses_by_tool(conversations: Iterable[Conversation]) -> dict[str, list[Use]]:
    """The calls that worked, each once however often a conversation repeated it."""
    found: dict[str, list[Use]] = defaultdict(list)
    for conversation in conversations:
        distinct = {digest(use.tool, use.arguments): use for use in reversed(conversation.uses) if use.worked}
        for use in sorted(distinct.values(), key=lambda use: use.index):
            found[use.tool].append(use)
    return dict(sorted(found.items()))


def hands_over(uses: Sequence[Use], description: str) -> bool:
    """Whether a tool passes the user to a person: it speaks of one, and nothing follows it."""
    if share((use for use in uses if use is use.conversation.uses[-1]), uses) < thresholds.CONSISTENT:
        return False
    announced = [use for use in uses if use.heard and PEOPLE & stems(use.heard[-1].text)]
    return bool(PEOPLE & stems(f"{uses[0].tool} {description}")) or (
        _takes_prose(uses) and share(announced, uses) > thresholds.MOST
    )


def is_aside(uses: Sequence[Use]) -> bool:
    """Whether a tool is the agent's scratch pad: it takes prose and gives nothing back."""
    return _takes_prose(uses) and not any(use.step.result for use in uses)


def _takes_prose(uses: Sequence[Use]) -> bool:
    return share((use for use in uses if all(map(is_prose, use.given))), uses) > thresholds.MOST


def feeds(source: Use, use: Use) -> bool:
    """Whether one call is about what another was given or showed."""
    return any(isinstance(value, str) or value > 99 for value in use.given & (source.given | source.shown) if value)


def _supplies(source: Use, use: Use) -> bool:
    """Whether a call was given something that an earlier one showed, and that the user had not said."""
    taken = (use.given & source.shown) - source.given
    return source.index < use.index and any(value and use.told_in(value) is None for value in taken)


def _closest(use: Use, tool: str) -> Use | None:
    """The earlier call of a tool that has most to do with this one."""

    def bearing(other: Use) -> tuple[int, int, int]:
        same_subject = sum(map(is_identifier, use.given & other.given))
        return same_subject, sum(map(is_identifier, use.given & other.shown)), other.index

    return max((other for other in use.earlier if other.tool == tool), key=bearing, default=None)


def aligned(use: Use, tools: Sequence[str]) -> Instance:
    return Instance({tool: other for tool in tools if (other := _closest(use, tool))}, use)


def prerequisites(
    uses: Sequence[Use], everything: Mapping[str, Sequence[Use]], writes: Callable[[str], bool], strictly: bool
) -> tuple[str, ...]:
    """What consistently comes before a write stays; before a read, only what supplies it."""
    last = uses[0].tool
    instances = [aligned(use, [tool for tool in everything if tool != last]) for use in uses]
    needed = thresholds.CONSISTENT if subjects(uses) >= thresholds.ENOUGH_FOR_EXCEPTIONS and not strictly else 1
    places = {
        tool: mean(each.before[tool].index - each.last.index for each in having)
        for tool in everything
        if (having := [each for each in instances if tool in each.before])
        and share((each.last for each in having), uses) >= needed
    }
    kept: list[str] = []
    for tool in sorted(places, key=lambda tool: (places[tool], tool), reverse=True):
        supplied = [name for name in (*kept, last) if _supplied(instances, tool, name) >= thresholds.MOST]
        if writes(tool):
            stays = writes(last) and subjects(uses) > 1  # one customer's two requests are two intents
        elif any(_only_finds(instances, tool, everything[name]) for name in supplied if name != last):
            stays = False
        else:
            stays = writes(last) or bool(supplied)
        kept[:0] = [tool] * stays
    return tuple(kept)


def _supplied(instances: Sequence[Instance], source: str, tool: str) -> float:
    pairs = ((each, each.use(source), each.use(tool)) for each in instances)
    supplied = (each.last for each, earlier, later in pairs if earlier and later and _supplies(earlier, later))
    return share(supplied, (each.last for each in instances))


def _only_finds(instances: Sequence[Instance], source: str, found: Sequence[Use]) -> bool:
    """Whether a tool was just the way to another's subject, which elsewhere is often reached without it."""
    if share((use for use in found if _closest(use, source)), found) >= thresholds.CONSISTENT:
        return False
    # An answer that leaves no choice is simply the first step.
    pairs = [(each.last, a, b) for each in instances if (a := each.use(source)) and (b := each.use(found[0].tool))]
    needing = (
        last for last, a, b in pairs if b.given <= _outright(a) or last.given & (a.given | a.shown - b.shown - b.given)
    )
    return share(needing, (each.last for each in instances)) < thresholds.MOST


def _outright(use: Use) -> set[Any]:
    """What a result shows outside any list."""
    result = use.step.result
    values = result.values() if isinstance(result, dict) else [result]
    return {value for value in values if not isinstance(value, dict | list)}


def links(source: str, uses: Sequence[Use]) -> Iterator[Instance]:
    """Calls that directly follow one of another tool and are given only what that showed."""
    for use in uses:
        previous = use.earlier[-1:]
        if previous and previous[0].tool == source and use.given and use.given <= previous[0].shown:
            yield Instance({source: previous[0]}, use)


def loops(source: str, uses: Sequence[Use]) -> Iterator[Instance]:
    """Calls of one tool on several of the values that one call of another showed."""
    repeats: dict[Use, list[Use]] = defaultdict(list)
    for use in uses:
        if (head := _closest(use, source)) and (use.given - head.given) & head.shown:
            repeats[head].append(use)
    return (Instance({source: head}, each[-1], tuple(each)) for head, each in repeats.items() if len(each) > 1)
