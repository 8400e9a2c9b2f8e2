"""A recording as a list of named actions, whether it called many tools, one that does everything, or used a page."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from msgspec.structs import replace

from trodden.core.facts import role_of
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node
from trodden.safety.private import FEWEST_SUBJECTS, has_a_code
from trodden.safety.results import LONGEST_QUOTE, failure_in
from trodden.safety.writes import Writes
from trodden.text.languages import Parsed, statements_in
from trodden.text.languages.urls import method_in
from trodden.text.mentions import places
from trodden.text.results import leaves, structured
from trodden.text.words import QUOTED, folded

LONGEST_RUN = 400  # actions that are read of one recording
LONGEST_ERROR = 200  # characters
LONGEST_LABEL = 40  # characters; a longer text is content

STATUS = re.compile(r"(?:^|(?i:error|http|status|code)\W{1,3})[45]\d\d\b")  # of HTTP, and so nobody's number
_CODE = re.compile(r"[\w.:/@+-]*[\d@][\w.:/@+-]*\w|\w*\d")
_VERBS = {"click": "click", "type": "type into", "select": "choose in", "hover": "hover over"}
_NOUNS = {"textbox": "field", "combobox": "list", "listitem": "list item", "radio": "radio button", "": "element"}


@dataclass(eq=False)
class Action:
    name: str  # such as `get_order`, `run_sql: update orders` or `click the button "Save"`
    tool: str = ""  # none on a page
    arguments: list[tuple[str, Any]] = field(default_factory=list)  # plain values; a statement's literals too
    statement: Parsed | None = None
    result: Any = None
    writes: bool = False  # on a page, the action that ends the run
    error: str = ""
    position: int = 0  # among the recording's steps

    @cached_property
    def shown(self) -> list[tuple[str, Any]]:
        """The plain values of its result, each with its key."""
        is_rows = isinstance(self.result, list) and all(
            isinstance(row, dict) and "text" not in row for row in self.result
        )
        return list(leaves(self.result if is_rows else structured(self.result)))

    @property
    def is_a_note(self) -> bool:
        return self.result == "" and not (self.writes or self.statement)


@dataclass(eq=False)
class Run:
    recording: Trajectory  # without its pages
    actions: list[Action]
    failed: bool = False

    @cached_property
    def worked(self) -> list[str]:
        """The names of the actions that worked, in the order of their first use. A scratch pad does no work."""
        done = (each for each in self.actions if not each.error and not each.is_a_note)
        return list(dict.fromkeys(action.name for action in done))

    @cached_property
    def writes(self) -> frozenset[str]:
        return frozenset(action.name for action in self.actions if action.writes and not action.error)

    @cached_property
    def said(self) -> list[str]:
        return [turn.text for turn in self.recording.turns if turn.role == "user"] or [self.recording.instruction]

    @cached_property
    def talks(self) -> bool:
        """Whether the user said more than the request and a thank-you."""
        spoken = [turn.position for turn in self.recording.turns if turn.role == "user"]
        return len(spoken) > 2 or any(position < len(self.recording.steps) for position in spoken[1:])


def runs_of(recordings: Iterable[Trajectory], settings: InductionSettings, writes: Writes | None = None) -> list[Run]:
    """Each recording's pages are let go as soon as it is read. `writes` is by default what these recordings show."""
    runs, controls = [], defaultdict(list)
    for recording in recordings:
        run = Run(_without_pages(recording), [])
        for position, step in enumerate(recording.steps[:LONGEST_RUN]):
            if step.kind == "call":
                run.actions.append(_call(step, position))
            elif step.kind not in ("scroll", "unknown"):
                action, unnamed = _on_a_page(step, position, recording.instruction)
                run.actions.append(action)
                controls[recording.app, action.name, unnamed].append((recording.ids.task, action))
        runs.append(run)

    for (_, _, unnamed), uses in controls.items():
        if len({task for task, _ in uses}) < FEWEST_SUBJECTS:  # its label is one record's
            for _, action in uses:
                action.name = unnamed
    apps = defaultdict(list)
    for run in runs:
        apps[run.recording.app].append(run.recording)
    judges = {app: writes or Writes(own, settings) for app, own in apps.items()}
    for run in runs:
        writes = judges[run.recording.app]
        for action in run.actions:
            step = run.recording.steps[action.position]
            action.writes = writes(step.name, step.arguments) if action.tool else action is run.actions[-1]
            action.error = step.error or (_failure(step.result, action.writes) if action.tool else "")
    return runs


def _failure(result: Any, writes: bool) -> str:
    if isinstance(result, list) and not writes:
        result = result[:2]  # a read that gives several rows has worked, whatever they hold
    is_a_message = isinstance(result, str) and len(result) <= LONGEST_QUOTE  # tools repeat those
    return _failure_in_message(result, writes) if is_a_message else failure_in(result, writes)


_failure_in_message = lru_cache(maxsize=4096)(failure_in)


def error_of(action: Action) -> str:
    """Its first line, or a traceback's last, without the call's own values and without codes."""
    lines = action.error.strip().splitlines() or [""]
    text = lines[-1 if lines[0].startswith("Traceback") else 0][:LONGEST_ERROR]
    given = {value.lower(): "" for _, value in action.arguments if isinstance(value, str) and len(value) > 2}
    is_a_list = text.count(", ") > 1  # of the valid values, some of which the call may have had
    for start, end, _ in sorted(() if is_a_list else places(text.lower(), given), reverse=True):
        text = text[:start] + "…" + text[end:]
    statuses = {found.end() for found in STATUS.finditer(text)}
    return re.sub(r"…(?:, …)+", "…", _CODE.sub(lambda code: code[0] if code.end() in statuses else "…", text))


def _without_pages(recording: Trajectory) -> Trajectory:
    if not (recording.first_page or recording.media or any(step.page for step in recording.steps)):
        return recording
    steps = [replace(step, page=None) for step in recording.steps]
    return replace(recording, identity=recording.ids, steps=steps, first_page=None, last_page=None, media={})


def _call(step: Step, position: int) -> Action:
    action, statements = (
        Action(step.name, step.name, result=step.result, position=position),
        statements_in(step.arguments),
    )
    method = method_in(step.arguments)
    for name, value in step.arguments.items():
        if not isinstance(value, str):
            action.arguments += ((name if key == name else f"{name}.{key}", each) for key, each in leaves(value, name))
        elif parsed := statements.get(name):
            action.arguments += zip(parsed.names, parsed.literals, strict=True)
            action.statement = action.statement or (parsed if parsed.language != "json" else None)
        elif value and value.upper() != method:
            action.arguments.append((name, value))
    if summary := action.statement.summary if action.statement else method.lower():
        action.name = f"{step.name}: {summary}"
    return action


def _on_a_page(step: Step, position: int, request: str) -> tuple[Action, str]:
    """The action, and its name without the label of its target."""
    action = Action("", arguments=list(leaves(step.arguments)), position=position)
    if step.kind not in _VERBS:
        key = str(step.arguments.get("key", ""))
        plain = {"press": f"press {key if len(key) > 1 else 'a key'}", "navigate": "go to an address"}
        action.name = plain.get(step.kind, "reload the page")
        action.arguments = []
        return action, action.name
    node = (step.page and step.page.find(step.target)) or Node("")
    noun, label = _NOUNS.get(role := role_of(node), role), _label(node, role)
    verb, said = _VERBS[step.kind], request.casefold()
    is_named = bool(label) and step.kind == "click" and folded(label) in said
    unnamed = f"{verb} the {noun} that the request names" if is_named else f"{verb} a{'n' * (noun[0] in 'aeio')} {noun}"
    is_a_value = is_named and any(folded(label) == folded(quoted) for quoted in QUOTED.findall(request))
    has_label = label and not is_a_value and not has_a_code(label)
    action.name = f'{verb} the {noun} "{label}"' if has_label else unnamed
    return action, unnamed


def _label(node: Node, role: str) -> str:
    attrs, is_field = node.attrs, role in ("textbox", "combobox")
    shown = "" if is_field else attrs.get("value", "") if node.tag == "input" and role == "button" else node.full_text
    names = (attrs.get("label"), shown, *map(attrs.get, ("placeholder", "title", "name", "id", "class")))
    return next((name for name in names if name and len(name) <= LONGEST_LABEL), "")
