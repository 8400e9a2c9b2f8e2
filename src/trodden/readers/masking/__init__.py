"""Masks the secrets of a recording. Equal values get equal pseudonyms, so that induction can still follow them."""

import re
from collections.abc import Iterator

from trodden.core.fields import mark_of, paths
from trodden.core.settings.reading import PrivacySettings
from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node
from trodden.readers.masking.masker import Masker
from trodden.readers.problems import MAX_DEPTH, too_deep

__all__ = ["Masker", "mask"]

_SECRET = re.compile(r"\[(password|token|key|card)-\d+\]")
_SHOWN = frozenset(("value", "label", "placeholder", "title", "href", "url"))  # other attributes are the page's own


def mask(recording: Trajectory, privacy: PrivacySettings, masker: Masker | None = None) -> Trajectory:
    """Changes the recording in place, and returns it. Masking it again by the same settings changes nothing.

    A `masker` carries the pseudonyms over from earlier parts of the same recording.
    """
    masker, nodes = masker or Masker(privacy), list(_nodes(recording))
    _learn(masker, recording, nodes)
    if masker.pseudonyms:
        _replace(masker, recording, nodes)
    if not privacy.frames:
        recording.media = {}
        for step in recording.steps:
            step.frames = {}
    return recording


def _nodes(recording: Trajectory) -> Iterator[Node]:
    """Each node once: the pages of a recording may share subtrees."""
    level = [page for page in (recording.first_page, *(s.page for s in recording.steps), recording.last_page) if page]
    seen: dict[int, Node] = {}
    for _ in range(MAX_DEPTH):
        level = [seen.setdefault(id(node), node) for node in level if id(node) not in seen]
        if not (level := [child for node in level for child in node.children]):
            return iter(seen.values())
    raise too_deep()


def _held_by(masker: Masker, node: Node | None) -> str | None:
    """What kind of secret an input is for."""
    if node is None or node.attrs.get("type") in ("checkbox", "radio", "submit", "button"):
        return None
    names = (node.attrs.get(name, "") for name in ("type", "name", "id", "label", "placeholder", "selector"))
    return next(filter(None, map(masker.kind_of, names)), None)


def _typed(masker: Masker, step: Step) -> str | None:
    return _held_by(masker, step.page.find(step.target)) if step.kind == "type" and step.page else None


def _learn(masker: Masker, recording: Trajectory, nodes: list[Node]) -> None:
    masker.learn([recording.instruction, recording.answer, recording.system, *(turn.text for turn in recording.turns)])
    for step in recording.steps:
        if kind := _typed(masker, step):
            masker.learn_secret(kind, str(step.arguments.get("text", "")))
        for value in filter(None, (step.arguments, step.result, step.error)):
            masker.learn(value)
    masker.learn_fields(recording.fields)
    for tool in recording.tools:
        masker.learn_schema([tool.description, tool.parameters])
    texts = masker.texts
    for node in nodes:
        texts[node.text] = None
        if not _SHOWN.isdisjoint(attrs := node.attrs):
            texts.update((value, None) for name, value in attrs.items() if name in _SHOWN)
            if "value" in attrs and (kind := _held_by(masker, node)):
                masker.learn_secret(kind, attrs["value"], mentions=len(attrs["value"]) >= 8)  # else maybe half typed
    masker.settle()


def _replace(masker: Masker, recording: Trajectory, nodes: list[Node]) -> None:
    recording.instruction = masker.replace_in(recording.instruction, spoken=True)
    recording.answer = recording.answer and masker.replace_in(recording.answer, spoken=True)
    recording.system = masker.replace_in(recording.system)
    for turn in recording.turns:
        turn.text = masker.replace_in(turn.text, spoken=True)
    for step in recording.steps:
        if (kind := _typed(masker, step)) and "text" in step.arguments:
            step.arguments["text"] = masker.replace(step.arguments["text"], kind)
        step.arguments, step.result, step.error = map(masker.replace, (step.arguments, step.result, step.error))
    plain, recording.fields = dict(paths(recording.fields)), masker.replace_fields(recording.fields)
    for path, value in paths(recording.fields):  # so that `forget` finds a person; a secret's hash could be guessed at
        if isinstance(value, str) and path in plain and plain[path] != value and not _SECRET.search(value):
            recording.marks[path] = mark_of(plain[path])
    for tool in recording.tools:
        tool.description, tool.parameters = masker.replace(tool.description), masker.replace(tool.parameters)
    for node in nodes:
        node.text = node.text and masker.replace_in(node.text)
        for name in _SHOWN.intersection(node.attrs):
            node.attrs[name] = masker.replace(node.attrs[name], _held_by(masker, node) if name == "value" else None)
