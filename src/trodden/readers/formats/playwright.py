"""Playwright's trace archives. Set-up, checks and reads of the page are no actions."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node
from trodden.readers.formats.playwright_pages import Snapshots
from trodden.readers.screens.pages import Refs, aimed, demonstration
from trodden.readers.screens.selectors import element_of
from trodden.readers.source import LOCAL, Fragment, Source
from trodden.readers.values import Json, dig, first, mapping, objects, string

HAS_BOOKKEEPING = True

_ACTORS = ("Frame", "Page", "ElementHandle", "Dialog")
_NO_ACTION = re.compile(
    r"_.*|expect.*|wait.*|is[A-Z].*|query.*|get.*|inner.*|textContent|inputValue|title|content.*|screenshot|close|pdf|"
    r"set(?!InputFiles|Content|Checked).*|add.*|expose.*|update.*|emulate.*|.*[sS]napshot.*|boundingBox|dispose|"
    r"highlight|resolve.*|ownerFrame|frameElement|bringToFront|.*LocatorHandler.*|pause|keyboardUp|mouseMove"
)
_READS = ("innerText", "textContent", "inputValue")
_CLICKS = ("click", "tap", "check", "uncheck")
_PLUMBING = ("selector", "strict", "timeout", "noWaitAfter", "force", "waitUntil")


def recognises(record: Json) -> bool:
    kind = record.get("type")
    if kind in ("before", "after"):
        return "callId" in record
    if kind == "action":
        return "callId" in record or "metadata" in record
    return kind in ("context-options", "frame-snapshot", "screencast-frame")


def read(record: Json, source: Source) -> Iterator[Fragment]:
    """The members of one archive are one recording, and each has its own clock."""
    yield Fragment([LOCAL + (source.archive or source.name)], [source.name, record])


def join(fragments: list[tuple[str, Json]], source: Source) -> Iterator[Trajectory]:
    members: defaultdict[str, list[Json]] = defaultdict(list)
    for member, event in fragments:
        members[member].append(event)
    traces = [_Trace(events, source) for events in members.values()]
    steps = [step for trace in traces for step in trace.steps]
    if all(step.time for step in steps):
        steps.sort(key=lambda step: step.time or 0)
    title = next(filter(None, (string(trace.context.get("title")) for trace in traces)), "")
    instruction = re.sub(r"^\S+:\d+ › ", "", title)  # a test's title begins with its file
    recording = demonstration(instruction, steps, next((trace.answer for trace in traces if trace.answer), None))
    recording.media = {name: frame for trace in traces for name, frame in trace.media.items()}
    recording.last_page = next((trace.last_page for trace in reversed(traces) if trace.last_page), None)
    yield recording


class _Trace:
    def __init__(self, events: list[Json], source: Source) -> None:
        of_type: defaultdict[str, list[Json]] = defaultdict(list)
        for event in events:
            of_type[event["type"]].append(event)
        self.source, self.refs, self.url = source, Refs(), ""
        self.context = next(iter(of_type["context-options"]), {})
        self.snapshots = Snapshots([event["snapshot"] for event in of_type["frame-snapshot"]])
        self.frames = sorted(of_type["screencast-frame"], key=lambda frame: frame["timestamp"])
        self.focused: Node | None = None
        self.media: dict[str, bytes] = {}
        ends = {event["callId"]: event for event in of_type["after"]}
        calls = [event | ends.get(event["callId"], {}) for event in of_type["before"]]
        calls += [_whole(event) for event in of_type["action"]]
        calls = sorted((call for call in calls if call.get("class") in _ACTORS), key=lambda call: call["startTime"])
        self.steps = [self._step(call) for call in calls if not _NO_ACTION.fullmatch(string(call.get("method")))]
        closing = takewhile(lambda call: _NO_ACTION.fullmatch(string(call.get("method"))), reversed(calls))
        read = [string(dig(call, "result", "value")).strip() for call in closing if call.get("method") in _READS]
        self.answer = "\n".join(reversed(read))  # what the script took from its last page
        pages = (self.snapshots.page(call["callId"], "after") for call in reversed(calls))
        self.last_page = next((page[0] for page in pages if page), None)

    def _step(self, call: Json) -> Step:
        params = mapping(call.get("params"))
        step = self._action(call, params)
        page, target = self.snapshots.page(call["callId"], "action", "before") or (None, None)
        if page and call["class"] == "Page":  # keys go to the element that was acted on last
            target = page.find(self.focused.ref) if self.focused and call["method"].startswith("keyboard") else None
        if page and (target or "selector" not in params):
            step.page, step.target = page, target.ref if target else None
        elif call["method"].startswith("keyboard"):
            aimed(step, self.focused, self.url, self.refs)
        else:
            tag = {"type": "input", "select": "select"}.get(step.kind, "")
            aimed(
                step,
                element_of([string(params["selector"])], tag) if "selector" in params else None,
                self.url,
                self.refs,
            )
        if call["method"] in ("type", "keyboardType") and target:  # key by key, after what the field holds
            step.arguments["text"] = target.attrs.get("value", "") + step.arguments["text"]
        self.focused = step.page.find(step.target) if step.page and step.arguments.get("key") != "Tab" else None
        self.url = step.arguments["url"] if step.kind == "navigate" else self.url
        if error := call.get("error"):
            step.error = string(dig(error, "message") or dig(error, "error", "message") or error)
        step.answered = "endTime" in call
        if "wallTime" in call:
            step.time = self.source.time(call["wallTime"])
        elif self.context.keys() >= {"wallTime", "monotonicTime"}:
            step.time = self.source.time(self.context["wallTime"] + call["startTime"] - self.context["monotonicTime"])
        for name, moment, later in (("before", "startTime", 0), ("after", "endTime", 1)):
            if moment in call and (frame := self._frame(call[moment], later)):
                step.frames[name] = frame
        return step

    def _action(self, call: Json, params: Json) -> Step:
        method = call["method"]
        if method in _CLICKS and params.get("button", "left") == "left":
            return Step("click")
        if method in ("fill", "type", "keyboardType", "keyboardInsertText"):
            return Step("type", arguments={"text": string(first(params, "value", "text"))})
        if method == "selectOption":
            labels = self.snapshots.option_values(call["callId"])
            asked = [string(first(each, "valueOrLabel", "label", "value")) for each in objects(params.get("options"))]
            chosen = [labels.get(value, value) for value in (labels and dig(call, "result", "values")) or asked]
            return Step("select", arguments={"text": ", ".join(chosen)})
        if method in ("press", "keyboardPress"):
            return Step("press", arguments={"key": string(params.get("key"))})
        if method == "goto":
            return Step("navigate", arguments={"url": string(params.get("url"))})
        if method in ("reload", "hover"):
            return Step(method)
        if method in ("mouseWheel", "scrollIntoViewIfNeeded"):
            return Step("scroll")
        return Step("unknown", method, {name: value for name, value in params.items() if name not in _PLUMBING})

    def _frame(self, moment: float, later: int) -> str | None:
        if not self.frames:
            return None
        place = bisect(self.frames, moment, key=lambda frame: frame["timestamp"]) - 1 + later
        frame = self.frames[min(max(place, 0), len(self.frames) - 1)]
        path = string(frame.get("file")) or f"resources/{frame.get('sha1')}"
        if path not in self.media and (content := self.source.beside(path)):
            self.media[path] = content
        return path if path in self.media else None


def _whole(action: Json) -> Json:
    """Old traces have one event for a call."""
    call = action.get("metadata") or action
    return {"callId": call.get("id"), "class": call.get("type"), **call}
