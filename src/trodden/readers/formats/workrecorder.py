"""WorkRecorder's raw exports: a folder whose steps are in `trajectory.json`."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node
from trodden.readers.chat.conversation import describe
from trodden.readers.problems import Unreadable
from trodden.readers.screens.pages import Refs, aimed, demonstration, node_of
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, dig, first, mapping, objects, string

_MODIFIERS = {"command": "Meta", "control": "Control", "option": "Alt"}
_KEYS = {"left": "ArrowLeft", "right": "ArrowRight", "up": "ArrowUp", "down": "ArrowDown", "return": "Enter"}
_ROLES = {"push button": "button", "entry": "textbox", "text": "textbox", "check box": "checkbox"}
_COMPANION = re.compile(r"(^|/)(keylog|dom_hits|summary|meta|actions|ocr|vm_|drag_)[^/]*$")
_LOGIN = re.compile(r"user|login|mail|account", re.IGNORECASE)


def recognises(record: Json) -> bool:
    if "session_id" not in record:
        return False
    return "keyframes" in record or ("steps" in record and all("kind" in step for step in objects(record["steps"])))


def accompanies(source: Source) -> bool:
    """Whether the file lies in an export, whose other files add nothing to its steps."""
    if not _COMPANION.search(source.name):
        return False
    places = (source, replace(source, name=posixpath.dirname(source.name)))
    return any("keyframes" in _head(place) for place in places)


def _head(source: Source) -> Json:
    return mapping((source.beside("recording.json") or b"").decode("utf-8-sig", errors="replace"))


def read(record: Json, source: Source) -> Iterator[Fragment]:
    if "steps" in record:
        yield Fragment([string(record["session_id"])], [source.name, _head(source), record])
    elif source.beside("trajectory.json") is None:
        raise Unreadable("The WorkRecorder export has no trajectory.json beside it. Export it again.")


def join(exports: list[tuple[str, Json, Json]], source: Source) -> Iterator[Trajectory]:
    """A session may be exported once for each fallback mode."""
    name, head, record = min(exports, key=lambda export: (export[1].get("fallback_mode") != "normal", export[0]))
    source = replace(source, name=name)
    actions = [step for step in objects(record["steps"]) if step.get("kind") == "action"]
    if head.get("action_count", 0) < head.get("total_action_count", 0):
        raise Unreadable("The WorkRecorder export holds only some of its actions. Export it in full.", "cut_off")
    timeline = _Timeline(actions, source)
    folder = replace(source, name=posixpath.dirname(name))
    instruction = string(first(head, "task", "user_note")) or posixpath.basename(folder.name).partition("+")[0]
    recording = demonstration(instruction, timeline.steps, app=source.settings.app or _app(folder, instruction))
    _add_media(recording, head, source)
    known = {key: head.get(key) for key in ("app", "reward", "task_id", "workspace_id", "status", "session_id")}
    known |= {"id": record["session_id"], "time": first(head, "started_at", "created_at")}
    yield describe(recording, known, source)


def _app(export: Source, note: str) -> str:
    """The folder that holds the exports, which the app puts under `<note>/video/`."""
    for name in ("video", note):
        if export.folder == name:
            export = replace(export, name=posixpath.dirname(export.name))
    return export.folder


class _Timeline:
    """Typed text is a guess: it is replayed from key presses, which are off by default and miss what is pasted."""

    def __init__(self, actions: list[Json], source: Source) -> None:
        self.source, self.refs = source, Refs()
        self.steps: list[Step] = []
        self.focus: Node | None = None
        self.has_keys = any(action.get("action_kind") == "key_down" for action in actions)
        self.has_hotkeys = any(action.get("action_kind") == "hotkey" for action in actions)
        for action in actions:
            self._take(string(action.get("action_kind")), action)

    def _take(self, kind: str, action: Json) -> None:
        chord = mapping(dig(action, "action_summary", "key_chord"))
        held = [name for modifier, name in _MODIFIERS.items() if modifier in (chord.get("modifiers") or ())]
        label, characters = string(chord.get("normalized_key_label")), string(chord.get("characters"))
        key = "+".join([*held, _KEYS.get(label) or (label.title() if len(label) > 1 else label)])
        if kind in ("click", "drag"):
            self.focus = _target(action)
            self._add(Step("click") if kind == "click" else Step("unknown", kind), action)
        elif kind == "hotkey":
            self._add(Step("press", arguments={"key": key}), action)
        elif kind == "key_down" and (label == "backspace" or (characters.isprintable() and characters and not held)):
            typing = self._typing(action).arguments
            typed = typing.get("text", "")
            typing["text"] = typed[:-1] if label == "backspace" else typed + characters
        elif kind == "key_down" and not (self.has_hotkeys and (held or key in ("Enter", "Escape"))):
            self._add(Step("press", arguments={"key": key}), action)
            if key == "Tab":  # where it leads is not recorded; after a user's name, assume the worst
                is_login = self.focus and _LOGIN.search(" ".join(self.focus.attrs.values()))
                self.focus = Node("input", attrs={"type": "password"}) if is_login else None
        elif kind == "typing_pause" and not self.has_keys:
            self._typing(action)
        elif kind not in ("key_down", "key_up", "typing_pause", "user_mark"):
            self._add(Step("scroll") if kind == "scroll" else Step("unknown", kind), action, aim=False)

    def _typing(self, action: Json) -> Step:
        if not self.steps or self.steps[-1].kind != "type":
            self._add(Step("type"), action)
        self.steps[-1].frames |= {name: id for name, id in _keyframes(action).items() if name == "after"}
        return self.steps[-1]

    def _add(self, step: Step, action: Json, aim: bool = True) -> None:
        step.time, step.frames = self.source.time(action.get("occurred_at")), _keyframes(action)
        self.steps.append(aimed(step, self.focus if aim else None, "", self.refs))


def _target(action: Json) -> Node | None:
    hit = mapping(action.get("dom_hit"))
    role, label = string(hit.get("role")), first(hit, "aria") or (None if "tag" in hit else hit.get("name"))
    if not hit and not (label := dig(action, "action_summary", "target", "display_label")):
        return None
    attributes = {key: hit.get(key) for key in ("id", "href", "type")} | {"class": hit.get("cls"), "aria-label": label}
    attributes |= {"type": "password"} if "password" in role else {"role": _ROLES.get(role, role)}
    attributes["name"] = hit.get("name") if "tag" in hit else None
    return node_of(string(hit.get("tag")).lower(), attributes, string(hit.get("text")))


def _keyframes(action: Json) -> dict[str, str]:
    summary = mapping(action.get("action_summary"))
    after = [*(summary.get("after_keyframe_ids") or ()), summary.get("result_keyframe_id")]
    ids = {"before": (summary.get("before_keyframe_ids") or [None])[-1], "after": after[0]}
    return {name: string(id) for name, id in ids.items() if id}


def _add_media(recording: Trajectory, head: Json, source: Source) -> None:
    """Follows the index, as old files may remain; a keyframe's id may lead nowhere."""
    paths = {
        string(keyframe.get("keyframe_id")): f"{keyframe.get('folder')}/{name}"
        for keyframe in objects(head.get("keyframes"))
        for name in keyframe.get("evidence_files") or ()
        if string(name).startswith("screenshot.")
    }
    videos = [
        "video.mp4",
        *(f"video/{number:02}.mp4" for number in range(2 * min(head.get("video_file_count", 0), 50))),
    ]
    used = [paths[id] for step in recording.steps for id in step.frames.values() if id in paths]
    recording.media = {path: content for path in dict.fromkeys(used + videos) if (content := source.beside(path))}
    for step in recording.steps:
        step.frames = {name: paths[id] for name, id in step.frames.items() if paths.get(id) in recording.media}
