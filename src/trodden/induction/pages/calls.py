"""Tool calls between the actions on a page: those that the recordings usually made, with each argument explained."""

from collections.abc import Sequence

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.induction import thresholds
from trodden.induction.pages.moves import Move
from trodden.induction.pages.plan import Option, Slot, Trace
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import explain
from trodden.text.words import words


def call_slots(traces: Sequence[Trace], terms: Sequence[Term], writers: frozenset[str]) -> list[Slot]:
    made: dict[str, dict[int, list[Move]]] = {}
    moves = [(move, trace) for trace in traces for move in trace.moves]
    for move, trace in sorted(moves, key=lambda pair: pair[0].number):
        if move.kind == "call" and not move.failed:
            made.setdefault(move.step.name, {}).setdefault(trace.case, [move])
    slots = []
    for tool, hits in made.items():
        if len(hits) >= thresholds.USUAL * len(traces):
            calls = [(trace, hits[trace.case][0]) for trace in traces if trace.case in hits]
            into, arguments, asked = "_".join([*words(tool), "result"]), dict[str, q.Value](), list[w.WorkflowStep]()
            for name in sorted({name for _, move in calls for name in move.step.arguments}):
                found = explain(
                    [trace.need(move.step.arguments.get(name), move) for trace, move in calls], terms, len(traces)
                )
                is_explained = found and len(found[0].cases) >= thresholds.USUAL * len(calls)
                arguments[name] = found[0].value if is_explained else q.Variable(name=f"{into}_{name}")
                asked += (
                    [] if is_explained else [w.Open(question=f"What is the {name} for {tool}?", into=f"{into}_{name}")]
                )
            for trace, move in calls:
                trace.variables[into] = move.result
            slots.append(
                Slot(
                    [Option((*asked, w.UseTool(tool=tool, arguments=arguments, into=into, writes=tool in writers)))],
                    hits,
                )
            )
    return slots
