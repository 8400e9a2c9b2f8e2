"""The histories that browser-use saves."""

import base64
import posixpath
from collections.abc import Iterator
from itertools import zip_longest

from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node
from trodden.readers.chat.conversation import describe
from trodden.readers.screens.pages import Refs, aimed, demonstration, node_of
from trodden.readers.source import Source
from trodden.readers.values import Json, decoded, dig, first, mapping, objects, string


def recognises(record: Json) -> bool:
    return any("model_output" in item for item in objects(record.get("history"))[:1])


def read(record: Json, source: Source) -> Iterator[Trajectory]:
    history = objects(record["history"])
    steps, refs, media, claim = [], Refs(), {}, {}
    for number, item in enumerate(history, 1):
        state, actions = mapping(item.get("state")), objects(dig(item, "model_output", "action"))
        lined_up = zip_longest(actions, objects(item.get("result")), state.get("interacted_element") or ())
        for place, (action, result, element) in enumerate(lined_up):
            name = next((key for key, value in mapping(action).items() if value is not None), "")
            arguments = dig(action, name)
            if name == "done":
                claim = mapping(arguments) | {"answer": dig(result, "extracted_content")}
                claim["judgement"] = dig(result, "judgement", "verdict")
            elif name:
                step = aimed(_step(name, mapping(arguments)), _target(element), string(state.get("url")), refs)
                step.time = source.time(dig(item, "metadata", "step_start_time"))
                step.result = decoded(dig(result, "extracted_content"))
                step.error = string(dig(result, "error")) or None
                step.answered = result is not None  # the page changed, and the rest of the batch was not run
                if not place and (frame := _frame(state, source)):
                    step.frames["before"], media[f"{number}.png"] = f"{number}.png", frame
                steps.append(step)
    told = string(history[0].get("state_message")).partition("<user_request>")[2].partition("</user_request>")[0]
    instruction = string(first(record, "task", "instruction")) or told.strip()
    recording = demonstration(instruction, steps, string(first(claim, "text", "answer", "data")) or None)
    recording.media = media
    claims = {"success": claim.get("success"), "judgement": claim.get("judgement")}  # fields: neither is a reward
    yield describe(recording, claims | {key: value for key, value in record.items() if key != "task"}, source)


def _step(name: str, arguments: Json) -> Step:
    text = {"text": string(arguments.get("text"))}
    match name:
        case "click" | "click_element" | "click_element_by_index" if arguments.get("index") is not None:
            return Step("click")
        case "input" | "input_text":
            return Step("type", arguments=text)
        case "select_dropdown" | "select_dropdown_option":
            return Step("select", arguments=text)
        case "navigate" | "go_to_url" | "open_tab":
            return Step("navigate", arguments={"url": string(arguments.get("url"))})
        case "send_keys":
            return Step("press", arguments={"key": string(arguments.get("keys"))})
        case "scroll" | "scroll_down" | "scroll_up" | "scroll_to_text" | "find_text":
            return Step("scroll")
    return Step("unknown", name, arguments)


def _target(element: Json | None) -> Node | None:
    """Its index is valid for one view of the page only, so it is known by its attributes."""
    if not element:
        return None
    node = node_of(string(first(element, "node_name", "tag_name")).lower(), mapping(element.get("attributes")))
    if name := " ".join(string(element.get("ax_name")).split()):
        if node.tag in ("input", "select", "textarea"):
            node.attrs.setdefault("label", name)
        elif "label" not in node.attrs:
            node.text = name
    return node


def _frame(state: Json, source: Source) -> bytes | None:
    if embedded := state.get("screenshot"):
        try:
            return base64.b64decode(embedded)
        except ValueError:
            return None
    name = posixpath.basename(string(state.get("screenshot_path")).replace("\\", "/"))
    return source.beside(f"screenshots/{name}") if name else None
