"""Names stay: a workflow keeps its name as it improves, and a merged name still resolves."""

import re
from collections.abc import Collection, Sequence

from trodden.core.evidence import LEVELS, Entry

Key = tuple[str, str]  # an app and a behaviour


def key_of(entry: Entry) -> Key:
    return entry.workflow.app, entry.workflow.behaviour


def name(fresh: dict[Key, Entry], old: dict[Key, Entry], ended: Collection[Key]) -> tuple[dict[Key, Entry], set[Key]]:
    """The fresh entries under their lasting names, and which of the old they stand for.

    An old entry that has `ended` passes its name to no successor, since what takes its place is not the same thing.
    """
    order = sorted(fresh, key=lambda key: (-LEVELS.index(fresh[key].level), -fresh[key].support, key))
    forebears: dict[Key, list[Key]] = {key: [key] if key in old else [] for key in order}
    free: dict[str, dict[Key, Entry]] = {}
    for key, entry in old.items():
        if key not in fresh:
            free.setdefault(key[0], {})[key] = entry

    for key in order:
        left = free.get(key[0], {})
        merged = [(key[0], behaviour) for behaviour in fresh[key].merged if (key[0], behaviour) in left]
        forebears[key] += sorted(merged, key=lambda found: (-left.pop(found).support, found))
    pairs = [
        (-kinship, rank, key, former)
        for rank, key in enumerate(order)
        if not forebears[key]
        for former, entry in free.get(key[0], {}).items()
        if former not in ended and (kinship := _kinship(fresh[key], entry))
    ]
    for _, _, key, former in sorted(pairs):
        if not forebears[key] and former in free[key[0]]:
            del free[key[0]][former]
            forebears[key].append(former)

    continued = {former for formers in forebears.values() for former in formers}
    taken = {
        known: key[0]
        for key, entry in old.items()
        if key in continued or entry.level != "candidate"
        for known in (entry.workflow.name, *entry.aliases)
    }
    named = {}
    for key in order:
        entry = fresh[key]
        names = [known for former in forebears[key] for known in (old[former].workflow.name, *old[former].aliases)]
        first, *aliases = names or [_unused(entry.workflow.name, key[0], taken)]
        taken[first] = key[0]
        named[key] = entry.but(workflow=entry.workflow.but(name=first), aliases=tuple(aliases))
    return named, continued


def _kinship(new: Entry, old: Entry) -> float:
    """Above zero if the one looks like a later form of the other."""
    before, now = {*old.sources, *old.held_out}, {*new.sources, *new.held_out}
    shared = len(before & now) / max(len(before), 1)
    proposal = re.escape(new.workflow.name)
    if re.fullmatch(rf"{proposal}([-_]{_slug(new.workflow.app, '[-_]')})?([-_]\d+)?", old.workflow.name):
        return 1 + shared
    return shared if shared >= 0.5 and _share_a_wording(new.workflow.wordings, old.workflow.wordings) else 0


def _share_a_wording(these: Sequence[str], those: Sequence[str]) -> bool:
    return not set(these).isdisjoint(those)


def _unused(proposal: str, app: str, taken: dict[str, str]) -> str:
    joint = "_" if "_" in proposal else "-"
    if taken.get(proposal, app) != app and (slug := _slug(app, joint)):
        proposal = f"{proposal}{joint}{slug}"
    number, unused = 1, proposal
    while unused in taken:
        number += 1
        unused = f"{proposal}{joint}{number}"
    return unused


def _slug(app: str, joint: str) -> str:
    return joint.join(re.findall(r"[^\W_]+", app.lower()[:24]))
