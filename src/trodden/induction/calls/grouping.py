"""Gathers wordings into procedures: two belong together if one program explains both at little more cost."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice, product

from trodden.core.workflow import UseTool
from trodden.induction import costs, thresholds
from trodden.induction.calls import cues
from trodden.induction.calls.tasks import Task
from trodden.induction.calls.wordings import Hole, Procedure, Wording
from trodden.induction.synthesis.idioms import Idioms
from trodden.induction.synthesis.search import Synthesis
from trodden.text.words import COMMON_WORDS, folded, stem

Synthesise = Callable[[Procedure], Synthesis | None]
Explains = Callable[[Synthesis, Procedure, Wording], bool]  # whether the program does that wording's tasks
Vector = dict[str, float]
MOST_ALIGNMENTS = 2000  # of one wording's holes with a procedure's parameters, that are scored
AS_NEAR = 0.1
UNALIGNED = 0.05  # less likeness, for each value that one of two wordings has and the other has not
CLOSE = 0.5  # an alignment that scores within this of the best is tried too


def procedures_of(
    wordings: Sequence[Wording], synthesise: Synthesise, explains: Explains, idioms: Idioms
) -> list[Procedure]:
    """The best attested wordings go first, so that the others have something to join."""
    vectors = _vectors(wordings)
    found: list[Procedure] = []
    programs: dict[Procedure, Synthesis | None] = {}
    for wording in sorted(wordings, key=lambda each: (-_writing(each), -len(each.values), each.literals, each.order)):
        known = _reworded(wording, found, programs, synthesise, explains) if "merging" in idioms else None
        place, joined = known or _joined(wording, found, vectors, synthesise, idioms)
        found[place : place + 1] = [joined]
    for procedure in list(found) if "merging" in idioms else ():  # with more evidence, one that was left alone may fit
        if len(procedure.members) == 1 and procedure in found:
            others = [each for each in found if each is not procedure and len(each.members) > 1]
            place, joined = _joined(procedure.members[0][0], others, vectors, synthesise, idioms)
            if place < len(others):
                found = [joined if each is others[place] else each for each in found if each is not procedure]
    return found


def _reworded(
    wording: Wording,
    found: Sequence[Procedure],
    programs: dict[Procedure, Synthesis | None],
    synthesise: Synthesise,
    explains: Explains,
) -> tuple[int, Procedure] | None:
    """A large log has hundreds of wordings for one job. One with no new word or value needs no search of its own."""
    fitting = [
        place
        for place, procedure in enumerate(found)
        if len(procedure.arguments) >= thresholds.MOST_INSTANCES and procedure.words >= set(wording.words)
        if _may_join(wording, procedure)
    ]
    successes = any(task.successes for task in wording.values)
    for place in fitting if successes or len(fitting) == 1 else ():
        procedure = found[place]
        if successes and wording.effect != procedure.effect:
            continue
        if procedure not in programs:
            programs[procedure] = synthesise(procedure)
        if not ((program := programs[procedure]) and (procedure.effect or program.answers)):
            continue
        for both in _unions(wording, procedure, strictly=True):
            if both.holes.keys() == procedure.holes.keys() and explains(program, both, wording):
                programs[both] = programs.pop(procedure)
                return place, both
    return None


def _joined(
    wording: Wording, found: Sequence[Procedure], vectors: dict[Wording, Vector], synthesise: Synthesise, idioms: Idioms
) -> tuple[int, Procedure]:
    alone = Procedure.of(wording)
    own = synthesise(alone) if wording.effect or not wording.is_conditional else None
    is_proven = bool(own and (wording.effect or own.answers))
    if ("merging" if is_proven else "attaching") not in idioms or "merging" not in idioms:
        return len(found), alone
    likeness = {
        place: max(
            _cosine(vectors[wording], vectors[other]) - UNALIGNED * abs(len(wording.holes) - len(other.holes))
            for other, _ in procedure.members
        )
        for place, procedure in enumerate(found)
        if _may_join(wording, procedure)
    }
    nearest = sorted(likeness, key=lambda place: -likeness[place])
    tried = nearest if is_proven else _worded_alike(wording, found, {place: likeness[place] for place in nearest})
    for place in tried[: thresholds.NEIGHBOURS]:
        is_idle = bool(found[place].effect) and not wording.effect  # a look-up is no write that lacks a value
        for both in _unions(wording, found[place], strictly=is_idle or not is_proven):
            if _is_one(synthesise(found[place]), own if is_proven else None, synthesise(both), both):
                return place, both
    # Two that are known only by when nothing is needed can share that, whatever else each asks for.
    half = synthesise(alone) if wording.is_conditional and not wording.effect else None
    for place in (at for at in nearest if half and not found[at].effect and _is_alike(synthesise(found[at]), half)):
        for both in _unions(wording, found[place], strictly=False):
            if _is_alike(half, synthesise(both)) and _is_one(synthesise(found[place]), half, synthesise(both), both):
                return place, both
    return len(found), alone


def _worded_alike(wording: Wording, found: Sequence[Procedure], likeness: dict[int, float]) -> list[int]:
    """With no success that writes, little but its words can show that a wording does not belong."""
    alike = [
        place
        for place, near in likeness.items()
        if near >= thresholds.ALIKE and cues.marks(wording.words) == cues.marks(found[place].members[0][0].words)
        if _unions(wording, found[place], strictly=True)
    ]
    return [place for place in alike[:2] if likeness[place] >= likeness[alike[0]] - AS_NEAR]


def _is_alike(one: Synthesis | None, other: Synthesis | None) -> bool:
    """Whether they call the same tools, and are of one size."""
    if one is None or other is None:
        return False
    ours, theirs = ([step.tool for step in each.workflows[0].parts(UseTool)] for each in (one, other))
    return ours == theirs and abs(one.size - other.size) < costs.FILTER


def _is_one(before: Synthesis | None, own: Synthesis | None, both: Synthesis | None, procedure: Procedure) -> bool:
    apart = [each for each in (before, own) if each]
    if both is None:  # with nothing to go by, like wordings still pool their evidence
        return not apart and not procedure.effect
    if not apart:
        return True
    if both.statements > max(each.statements for each in apart) and not procedure.is_conditional:
        return False  # it would choose between two jobs by something other than the request's words
    is_forked = both.statements and both.guards > max(each.guards for each in apart)
    is_part = own and before and own.statements != before.statements and not procedure.is_conditional
    if is_forked and own and (own.answers or is_part):
        return False  # likewise, between a job and a question, or a job and a part of it
    allowed = max(each.size for each in apart) + sum(each.misfit for each in apart)
    return both.size + both.misfit <= allowed + (costs.MERGE if own else costs.ATTACH)


def _may_join(wording: Wording, procedure: Procedure) -> bool:
    if wording.is_conditional != procedure.is_conditional:
        return False
    if any(cues.conflict(wording.words, other.words) for other, _ in procedure.members[: thresholds.NEIGHBOURS]):
        return False
    if wording.effect:
        return bool(wording.effect & procedure.effect) or (wording.is_conditional and bool(procedure.effect))
    tried, theirs = (
        _tried(wording),
        procedure.effect or {name for each, _ in procedure.members for name in _tried(each)},
    )
    if tried or theirs:
        return not (tried and theirs) or bool(tried & theirs)
    return bool(_read(wording) & _read(procedure.members[0][0]))


def _unions(wording: Wording, procedure: Procedure, strictly: bool) -> list[Procedure]:
    """The procedure with this wording, in the likeliest ways to give each hole one of its parameters or a new one."""
    options = []
    for number, hole in enumerate(wording.holes):
        scores = {name: _kinship(wording, number, procedure, name) for name in procedure.holes}
        fitting = sorted(((score, name) for name, score in scores.items() if score > 0), reverse=True)[:3]
        options.append([*fitting, (0.0, f"{hole.kind}{len(procedure.holes) + number}")])
    own = {at for at, hole in enumerate(wording.holes) if len(wording.distinct(at)) > 1 or not _is_plain(hole)}
    theirs = {
        name
        for name, holes in procedure.holes.items()
        if len(set(map(folded, procedure.texts[name]))) > 1 or not _is_plain(holes[0])
    }
    scored = []
    for chosen in islice(product(*options), MOST_ALIGNMENTS):
        names = tuple(name for _, name in chosen)
        new = [number for number, name in enumerate(names) if name not in procedure.holes]
        missing = [
            name
            for name, holes in procedure.holes.items()
            if name not in names and len(holes) == len(procedure.members)
        ]
        varying = len(set(new) & own) + len(set(missing) & theirs)
        if len(set(names)) == len(names) and varying <= (0 if strictly else 1):
            scored.append((sum(score for score, _ in chosen), names))
    scored.sort(reverse=True)
    best = (names for score, names in scored[:2] if score >= scored[0][0] - CLOSE)
    return [Procedure((*procedure.members, (wording, names))) for names in best]


def _is_plain(hole: Hole) -> bool:
    """Whether, where it never varies, it may as well be a word of the wording."""
    return bool(hole.terms) or hole.kind == "comparison"


def _kinship(wording: Wording, number: int, procedure: Procedure, name: str) -> float:
    """By where their values went, and by the words around them."""
    hole, others = wording.holes[number], procedure.holes[name]
    terms = {place for other in others for place in other.terms}
    if hole.kind != others[0].kind or (hole.terms and terms and not hole.terms & terms):
        return 0
    sorts = {sort for other in others for sort in other.sorts}
    if hole.kind == "text" and not terms and hole.sorts and sorts and not hole.sorts & sorts:
        return 0  # a person, and the title of something
    coded = [
        {bool(re.search(r"\d", text)) for text in own} for own in (wording.distinct(number), procedure.texts[name])
    ]
    if hole.kind == "text" and not (hole.is_quoted or wording.effect) and not coded[0] & coded[1]:
        return 0  # a code, and a name
    if not hole.is_quoted and all(other.is_quoted for other in others) and not wording.effect:
        return 0  # a name is no title, unless a success shows that it serves as one
    flow = _cosine(_unit(hole.places), _unit(procedure.places[name]))
    same = bool(wording.distinct(number) & set(map(folded, procedure.texts[name])))
    if bool(hole.terms) != bool(terms) and not flow:
        return 0
    context = max(len(hole.context & other.context) for other in others)
    return 1 + 3 * flow + same + context / 4 + any(hole.is_quoted == other.is_quoted for other in others) / 2


def _vectors(wordings: Sequence[Wording]) -> dict[Wording, Vector]:
    """Half by what it says, and half by what its attempts did. What is rare among wordings counts for more."""
    said = {
        each: Counter(
            {stem(word) for word in each.words if word not in COMMON_WORDS}
            | cues.picks(each.words)
            | cues.ways(each.words)
        )
        for each in wordings
    }
    done = {each: Counter(f"<{name}>" for task in each.values for name in _deeds(task)) for each in wordings}
    vectors: dict[Wording, Vector] = {each: {} for each in wordings}
    for bags in (said, done):
        counts = Counter(key for bag in bags.values() for key in bag)
        for each, bag in bags.items():
            unit = _unit({key: math.sqrt(count) * math.log(1 + len(bags) / counts[key]) for key, count in bag.items()})
            vectors[each] |= {key: weight / math.sqrt(2) for key, weight in unit.items()}
    return vectors


def _deeds(task: Task) -> set[str]:
    calls = [call for episode in task.episodes for call in episode.calls if not call.failed]
    fields = {
        f"{call.operation.name} {value}"
        for call in calls
        for value in call.arguments.values()
        if call.operation.writes and isinstance(value, str) and value.isidentifier() and "_" in value
    }
    return {call.operation.name for call in calls} | fields


def _unit(weights: dict[str, float] | Counter[tuple[str, ...]]) -> Vector:
    length = math.hypot(*weights.values())
    return {str(key): weight / length for key, weight in sorted(weights.items())}


def _cosine(one: Vector, other: Vector) -> float:
    return sum(weight * other.get(key, 0) for key, weight in one.items())


def _writing(wording: Wording) -> int:
    return sum(bool(task.effect) for task in wording.values)


def _tried(wording: Wording) -> set[str]:
    return {call.operation.name for task in wording.values for calls in task.effects.values() for call in calls}


def _read(wording: Wording) -> set[str]:
    return {call.operation.name for task in wording.values for each in task.episodes for call in each.calls}
