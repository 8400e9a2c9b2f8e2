"""Steps that have no target on a page: going to an address, reloading, a bare key, and what no reader understood."""

import re
from collections import defaultdict
from collections.abc import Sequence

from trodden.core import workflow as w
from trodden.induction import thresholds
from trodden.induction.pages.moves import Move
from trodden.induction.pages.plan import Option, Slot, Trace
from trodden.induction.pages.windows import name_of, window_for
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import explain

_HARMLESS = re.compile(r"(\w+\+)*(Arrow\w+|Page(Up|Down)|Home|End|Tab)|(Control|Meta)\+[acf]")


def untargeted_slots(traces: Sequence[Trace], terms: Sequence[Term]) -> list[Slot]:
    groups: dict[tuple[str, str, str, int], dict[int, list[Move]]] = defaultdict(dict)
    for trace in traces:
        seen: list[tuple[str, str, str]] = []
        for move in trace.moves:
            opening = move.kind == "navigate" and move is trace.demonstration.moves[0]
            if move.kind in ("navigate", "reload", "unknown") or (move.kind == "press" and move.at is None):
                key = (
                    move.kind,
                    move.step.name or (move.value if move.kind == "press" else "") or "",
                    name_of(move.page),
                )
                seen.append(key)
                groups[*key, 0 if opening else seen.count(key)][trace.case] = [move]
    slots = []
    for (kind, name, *_), hits in groups.items():
        window = window_for(moves[0] for moves in hits.values())
        share = len(hits) / len(traces)
        if share >= thresholds.UNTARGETED_STEP or (window and share > thresholds.MAJORITY):
            steps = _steps(kind, name, hits, traces, terms)
            slots.append(Slot([Option(tuple(step.but(when=window) for step in steps))], hits))
    return slots


def _steps(
    kind: str, name: str, hits: dict[int, list[Move]], traces: Sequence[Trace], terms: Sequence[Term]
) -> tuple[w.WorkflowStep, ...]:
    if kind == "reload":
        return (w.Act(action="reload", writes=False),)
    needs = [trace.need(move.value, move) for trace in traces for move in hits.get(trace.case, ())]
    if len({need.value for need in needs}) == 1 and not any(
        str(v) in str(needs[0].value) for v in needs[0].variables.values()
    ):
        needs[0].public += f" {needs[0].value}"  # a key, or an address that every recording went to
    found = explain(needs, terms, len(traces)) if kind != "unknown" else []
    if found and len(found[0].cases) >= thresholds.UNTARGETED_STEP * len(hits):
        writes = kind == "press" and not _HARMLESS.fullmatch(name)
        return (w.Act.model_validate({"action": kind, "value": found[0].value, "writes": writes}),)
    return (w.Open(question=f"Do this step yourself, as the recordings do here: {name or kind}. Is it done?"),)
