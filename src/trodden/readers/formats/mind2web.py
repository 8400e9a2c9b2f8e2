"""Mind2Web's demonstrations. They carry no outcome."""

from collections.abc import Iterator

from trodden.core.trajectory import Step, StepKind, Trajectory
from trodden.readers.chat.conversation import describe
from trodden.readers.screens.pages import Element, Refs, aimed, demonstration, node_of, page_of, parse_html
from trodden.readers.source import Source
from trodden.readers.values import Json, first, mapping, objects, string

_KINDS: dict[str, StepKind] = {"CLICK": "click", "TYPE": "type", "SELECT": "select", "HOVER": "hover", "ENTER": "press"}
_RENAMED = {"aria_label": "aria-label", "aria_role": "role", "input_value": "value", "input_checked": "checked"}
_RENAMED |= {"option_selected": "selected"}


def recognises(record: Json) -> bool:
    return "confirmed_task" in record and "actions" in record


def read(record: Json, source: Source) -> Iterator[Trajectory]:
    refs, summaries = Refs(), record.get("action_reprs") or []
    actions = enumerate(objects(record["actions"]))
    steps = [_step(action, string(next(iter(summaries[place : place + 1]), "")), refs) for place, action in actions]
    recording = demonstration(string(record["confirmed_task"]), steps)
    known = {key: value for key, value in record.items() if key != "confirmed_task"}
    yield describe(recording, {"id": record.get("annotation_id")} | known, source)


def _step(action: Json, summary: str, refs: Refs) -> Step:
    """`summary` reads like `[button]  Search -> CLICK`."""
    operation = mapping(action.get("operation"))
    name, value = string(first(operation, "original_op", "op")), string(operation.get("value"))
    kind = _KINDS.get(name, "unknown")
    arguments = {"key": "Enter"} if kind == "press" else {"text": value} if value or kind == "type" else {}
    step = Step(kind, name if kind == "unknown" else "", arguments)
    candidates = sorted(objects(action.get("pos_candidates")), key=lambda each: not each.get("is_original_target"))
    candidate = candidates[0] if candidates else {}
    attributes = _renamed(mapping(candidate.get("attributes")))
    role, _, text = summary.rpartition(" -> ")[0].removeprefix("[").partition("]")
    described = node_of(string(candidate.get("tag")), attributes if candidate else {"role": role}, text)
    if candidate and (markup := string(first(action, "cleaned_html", "raw_html"))):
        id = string(candidate.get("backend_node_id"))
        root = _restored(parse_html(markup))
        page, target = page_of(root, refs, lambda element: element.attributes.get("backend_node_id") == id)
        if target is not None:
            target.attrs |= described.attrs  # cleaning took its id and classes
            step.page, step.target = page, target.ref
            return step
    return aimed(step, described if candidate or summary else None, "", refs)


def _renamed(attributes: Json) -> Json:
    return {_RENAMED.get(name, name): value for name, value in attributes.items()}


def _restored(element: Element) -> Element:
    """Its markup wraps text in `<text>`, and spells some attributes its own way."""
    content: list[Element | str] = []
    for part in element.content:
        inner = part if isinstance(part, str) else _restored(part)
        content += inner.content if isinstance(inner, Element) and inner.tag == "text" else [inner]
    return Element(element.tag, _renamed(element.attributes), content)
