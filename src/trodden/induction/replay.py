"""A recording as a world. It answers what was recorded, and notes where a workflow departs from that."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from trodden.core.facts import role_of
from trodden.core.index import Index, members
from trodden.core.query import Read
from trodden.core.tree import decoded
from trodden.core.workflow import Workflow
from trodden.induction import costs
from trodden.induction.demonstration import Demonstration
from trodden.induction.pages.moves import INPUTS, Move, is_for_searching
from trodden.runtime import Action, Failed, Flow, Outcome, World, drive, execute
from trodden.runtime.flow import finished
from trodden.text.results import scalars
from trodden.text.words import folded, spelled


@dataclass(frozen=True)
class Replayed:
    result: Literal["right", "stopped", "wrong"]
    detail: str
    outcome: Outcome


class Recorded(World):
    live = False

    def __init__(self, demonstration: Demonstration) -> None:
        self.demonstration, self.moves = demonstration, demonstration.moves
        self.used: list[Move] = []
        self.departure: Action | None = None
        self._cursor = 0
        self._searching = False

    def look(self) -> Flow[Index | None]:
        ahead = (move.page for move in self.moves[self._cursor :] if move.page)
        behind = (move.page for move in reversed(self.moves) if move.page)
        return finished(next(ahead, None) or self.demonstration.last_page or next(behind, None))

    def wait(self, since: float) -> Flow[bool]:
        """During a search, the person's further tries stand for the workflow's."""
        more = self._searching and self._cursor < len(self.moves)
        self._cursor += more
        return finished(more)

    def perform(self, action: Action) -> Flow[Any]:
        self._searching = action.searching and action.kind != "call"
        if self._searching:
            if self._cursor >= len(self.moves):
                raise Failed("The recording ends before the search does.")
            if not self._is_a_try(action, self.moves[self._cursor]):
                raise Failed(f"The recording does not search with {action.name}.")
            self.used += self.moves[self._cursor : self._cursor + 1]
            self._cursor = min(self._cursor + 1, len(self.moves))
            return finished(None)
        ahead = self.moves[self._cursor :] + self.moves[: self._cursor]
        unused = [move for move in ahead if move not in self.used or (move.kind == "call" and not action.writes)]
        if self.demonstration.about_case and action.kind == "type":
            unused = [move for move in unused if move.value == action.value]
        same = [move for move in unused if _is_same(action, move)]
        if not same and self._only_searches(action):
            return finished(None)
        same = same or [move for move in unused if _submits(action, move)]
        if not same:
            self.departure = action
            raise Failed(f"The recording does not {action.kind} {action.name}{_with(action)}.")
        move = next((move for move in same if not move.failed), same[0])
        self.used.append(move)
        self._cursor = max(self._cursor, self.moves.index(move) + 1)
        if move.kind == "call" and move.failed:
            raise Failed(f"{action.name} failed: {move.step.error or spelled(move.step.result)}")
        return finished(decoded(move.step.result))

    def _is_a_try(self, action: Action, move: Move) -> bool:
        """A click on the very record that the request names is a step, and stands for no other."""
        if _is_same(action, move) or not (move.page and move.at):
            return True
        names = {folded(value) for value in scalars(self.demonstration.arguments) if isinstance(value, str)}
        parts = {folded(text) for text in move.page.fact("part", move.at)}
        return move is self.moves[-1] or not any(name in parts and not name.isdigit() for name in names)

    def _only_searches(self, action: Action) -> bool:
        """A person who saw the record at once did not search for it."""
        ahead = self.moves[self._cursor :]
        page = next((move.page for move in ahead if move.page), None)
        if action.writes or not (page and action.locate) or any(move.searches for move in self.moves):
            return False
        if action.kind == "type" and folded(spelled(action.value)) not in folded(page.texts[0]):
            return False
        return any(is_for_searching(page, at) for at in members(action.locate(page)))

    def left_undone(self, writers: frozenset[str], own: tuple[int, ...]) -> Move | None:
        """A recorded move that mattered, and that the workflow did not make."""
        filled = {_field(move) for move in self.used if move.kind in INPUTS}
        for move in self.moves:
            if move in self.used or move.failed or (own and move.number not in own):
                continue
            if move.kind == "call":
                matters = move.step.name in writers
            elif move.kind in INPUTS:
                matters = _field(move) not in filled and move.value != "" and not (move.searches and self._passed(move))
            else:
                matters = move is self.moves[-1] and not any(_field(used) == _field(move) for used in self.used)
            if matters and move.kind != "unknown":
                return move
        return None

    def _passed(self, move: Move) -> bool:
        return any(used.number > move.number for used in self.used)


def replay(
    workflow: Workflow,
    demonstration: Demonstration,
    writers: frozenset[str],
    library: Mapping[str, Workflow] | None = None,
    own: tuple[int, ...] = (),
    world: Recorded | None = None,
) -> Replayed:
    """Right means the same writes and inputs, and a result that the answer gives. `writers` names tools."""
    world = world or Recorded(demonstration)
    names = {parameter.name for parameter in workflow.parameters}
    arguments = {name: value for name, value in demonstration.arguments.items() if name in names}
    outcome = drive(execute(workflow, arguments, world, library, now=demonstration.recording.clock))
    while (question := outcome.question) and (not question.into or question.into in demonstration.arguments):
        outcome = outcome.resume(demonstration.arguments[question.into] if question.into else True)
    if outcome.status == "stopped":
        committed = world.departure is not None and world.departure.writes
        return Replayed("wrong" if committed else "stopped", outcome.reason, outcome)
    if undone := world.left_undone(writers, own):
        what = undone.step.name or (undone.node and (undone.node.full_text[:40] or undone.node.tag))
        return Replayed("wrong", f"It ended where the recording went on to {undone.kind} {what}.", outcome)
    whole = len(demonstration.recording.turns) <= 2 and workflow.wordings and demonstration.recording.answer
    if whole and not all(map(demonstration.cites, scalars(outcome.result))):
        return Replayed("wrong", "Its result is not the one that the recorded answer gives.", outcome)
    if whole and _only_echoes(workflow, outcome.result, arguments):
        return Replayed("wrong", "Its result only repeats the request.", outcome)
    return Replayed("right", "", outcome)


def _only_echoes(workflow: Workflow, result: Any, arguments: Mapping[str, Any]) -> bool:
    """An answer names its subject too, so being cited is no merit there, unless the request gave a choice."""
    given = {folded(spelled(value)) for value in scalars(dict(arguments)) if isinstance(value, str)}
    chooses = isinstance(workflow.returns, Read) and workflow.returns.query.pick in ("least", "greatest")
    return isinstance(result, str) and folded(result) in given and not result.isdigit() and not chooses


def typed_alike(recorded: Any, value: Any) -> float:
    """People type in lower case, and stop at a prefix when a list of suggestions will finish it."""
    typed, wanted = spelled(recorded), spelled(value)
    if typed == wanted:
        return 1.0
    if folded(typed) == folded(wanted):
        return costs.OTHER_CASE
    short, long = sorted((folded(typed), folded(wanted)), key=len)
    return costs.PREFIX if len(short) >= 2 and long.startswith(short) and not short.isdigit() else 0.0


def _is_same(action: Action, move: Move) -> bool:
    if action.kind == "upload":
        action = replace(action, kind="type")
    if action.kind != move.kind and (action.kind, move.kind, move.value) != ("click", "check", True):
        return False
    if action.kind == "call":
        given = {name: value for name, value in move.step.arguments.items() if value is not None}
        return action.name == move.step.name and action.arguments == given
    if action.kind in ("type", "select", "press") and move.value is not None:
        if not typed_alike(move.value, action.value):
            return False
    elif action.kind == move.kind in ("check", "click"):
        if move.value != (action.value is not False if action.kind == "check" else action.value):
            return False
    elif action.kind == "navigate":
        return spelled(move.value).endswith(spelled(action.value))
    if action.locate is None or move.page is None:
        return action.locate is None
    return any(at in move.targets for at in members(action.locate(move.page)))


def _submits(action: Action, move: Move) -> bool:
    """Enter in a field and a click on its form's button are one thing."""
    if action.kind == "press" and action.value == "Enter":
        return move.kind == "click" and move.node is not None and role_of(move.node) == "button"
    if action.kind != "click" or move.kind != "press" or move.value != "Enter" or not (move.page and action.locate):
        return False
    return bool(action.locate(move.page))


def _field(move: Move) -> tuple[Any, ...]:
    node = move.node
    return (node.tag, node.attrs.get("id") or node.ref, move.kind) if node else (move.number,)


def _with(action: Action) -> str:
    return f" with {spelled(action.arguments)}" if action.arguments else ""
