"""Names stay: a workflow keeps its name as it improves, and a merged name still resolves."""

import re
from collections.abc import Collection
from itertools import chain

from trodden.core.evidence import LEVELS, Entry, FormerCall, at_least
from trodden.core.workflow import Workflow
from trodden.publishing.alignment import aligned
from trodden.publishing.arguments import former_calls
from trodden.text.wording import literal_text
from trodden.text.words import words

Key = tuple[str, str]  # an app and a behaviour


def key_of(entry: Entry) -> Key:
    return entry.workflow.app, entry.workflow.behaviour


def requests_of(workflow: Workflow) -> set[str]:
    """Its wordings, whatever their parameters are called."""
    return {" ".join(words(literal_text(wording))) for wording in workflow.wordings}


def name(fresh: dict[Key, Entry], old: dict[Key, Entry], ended: Collection[Key]) -> tuple[dict[Key, Entry], set[Key]]:
    """The fresh entries under their lasting names, and which of the old they stand for.

    An old entry that has `ended` passes its name to no successor, since what takes its place is not the same thing.
    """
    order = sorted(fresh, key=lambda key: (-LEVELS.index(fresh[key].level), -fresh[key].support, key))
    chosen = {key for key in order if fresh[key].is_written and at_least(fresh[key].level, "hint")}  # name and all
    order.sort(key=lambda key: key not in chosen)
    holders = {(key[0], entry.workflow.name): key for key, entry in old.items()}
    claims = {key: holders.get((key[0], fresh[key].workflow.name)) for key in chosen}
    claimed = set(claims.values())
    forebears: dict[Key, list[Key]] = {key: [key] if key in old and key not in claimed else [] for key in order}
    for key, holder in claims.items():
        forebears[key][:0] = [holder] if holder else []
    free: dict[str, dict[Key, Entry]] = {}
    for key, entry in old.items():
        if key not in fresh and key not in claimed:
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
    # A served workflow whose recordings a more general one took over lives on in that one.
    for key in (key for key in order if at_least(fresh[key].level, "hint")):
        for former, entry in list(free.get(key[0], {}).items()):
            if former not in ended and at_least(entry.level, "hint") and _takes_over(fresh[key], entry):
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
        calls = {
            known: call
            for former in forebears[key]
            for known, call in former_calls(old[former], entry.workflow).items()
        }
        # Under a name by which one of today's parameters meant something else, a call would have two readings.
        own = {parameter.name for parameter in entry.workflow.parameters}
        clear = (known for known, call in calls.items() if own.isdisjoint((*call.renamed, *call.fixed)))
        is_free = key in chosen and entry.workflow.name not in taken
        first = entry.workflow.name if is_free else next(clear, None) or _unused(entry.workflow.name, key[0], taken)
        taken[first] = key[0]
        named[key] = entry.but(
            workflow=entry.workflow.but(name=first),
            aliases=tuple(known for known in calls if known != first),
            former={known: call for known, call in calls.items() if call != FormerCall()},
        )
    return named, continued


def without_traces(named: dict[Key, Entry], fresh: dict[Key, Entry], apps: Collection[str]) -> dict[Key, Entry]:
    """After recordings were deleted, a name stays only if its words are still in the workflow that bears it."""
    taken = {known: key[0] for key, entry in named.items() for known in (entry.workflow.name, *entry.aliases)}
    clean = dict(named)
    for key, entry in named.items():
        if key[0] in apps:
            text = " ".join(words(fresh[key].workflow.model_dump_json()))

            def is_clean(name: str, text: str = text) -> bool:
                return all(word in text for word in words(re.sub(r"[-_]\d{1,2}$", "", name)))

            names = list(filter(is_clean, (entry.workflow.name, *entry.aliases)))
            first, *aliases = names or [_unused(fresh[key].workflow.name, key[0], taken)]
            taken[first] = key[0]
            calls = {
                name: call
                for name, call in entry.former.items()
                if name in names
                and all(map(is_clean, (*call.renamed, *call.implied.values(), *chain(*call.fixed.values()))))
            }
            clean[key] = entry.but(workflow=entry.workflow.but(name=first), aliases=tuple(aliases), former=calls)
    return clean


def _kinship(new: Entry, old: Entry) -> float:
    """Above zero if the one looks like a later form of the other."""
    if (new.workflow.guide is None) != (old.workflow.guide is None):
        return 0
    proposal, shared = re.escape(new.workflow.name), _shared(new, old)
    if re.fullmatch(rf"{proposal}([-_]{_slug(new.workflow.app, '[-_]')})?([-_]\d+)?", old.workflow.name):
        return 1 + shared
    return shared if _takes_over(new, old) else 0


def _shared(new: Entry, old: Entry) -> float:
    before = {*old.sources, *old.held_out}
    return len(before.intersection((*new.sources, *new.held_out))) / max(len(before), 1)


def _takes_over(new: Entry, old: Entry) -> bool:
    """A part shares its callers' recordings too, but answers none of their requests."""
    if _shared(new, old) < 0.5:
        return False
    theirs, ours = ([set(request.split()) for request in requests_of(entry.workflow)] for entry in (old, new))
    return any(one <= other or other <= one for one in theirs for other in ours) or any(
        aligned(old.workflow, new.workflow)
    )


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
