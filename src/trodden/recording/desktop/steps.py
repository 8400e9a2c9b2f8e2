"""Makes steps of the strokes, and of the sights of the program that were had between them.

A tree takes longer to read than a quick person leaves between two actions. What was not seen is never guessed: such an
action is kept as `unknown`.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field

from trodden.core.facts import role_of
from trodden.core.trajectory import Step
from trodden.core.tree import Node
from trodden.core.windows import DIALOG, DOUBLE_CLICK, focus_of, front_of, open_menus, under
from trodden.recording.desktop.entries import inserted, pieces, whole_content
from trodden.recording.desktop.strokes import DRAG_PIXELS, Stroke

SHOWING = 0.04  # seconds, after which a program shows a key's effect
NO_ECHO = 0.2  # seconds of typing without any effect: the keys went to a locked screen, or to a prompt that hides them


@dataclass(frozen=True)
class Sight:
    tree: Node | None  # None in a program that has none
    window: int  # the program's window that had the keyboard
    began: float
    whole: bool = True
    picture: bytes | None = None


@dataclass
class _Typing:
    before: Sight | None
    strokes: list[Stroke]
    sights: list[Sight] = field(default_factory=list)


class Composer:
    """`keep` gets each step once it is whole, with the picture from before it."""

    def __init__(self, keep: Callable[[Step, bytes | None], None]) -> None:
        self._keep = keep
        self.unseen = 0  # actions that came too quickly
        self._sights: list[Sight] = []  # since the last action
        self._last = Sight(None, 0, 0)  # the last whole one, however old
        self._typing: _Typing | None = None
        self._click: tuple[Stroke, Step, bytes | None] | None = None
        self._clicked: int | None = None  # the ref that the last step was a click on

    @property
    def field(self) -> int | None:
        """The element that is being typed in, where that is known."""
        typing = self._typing
        sight = typing and (typing.sights[-1] if typing.sights else typing.before)
        focus = focus_of(sight.tree) if sight and sight.tree and sight.whole else None
        return focus.ref if focus and role_of(focus) == "textbox" else None

    def is_ready(self, window: int) -> bool:
        """Whether the program has been seen whole since the last action."""
        return any(each.whole and each.window == window for each in self._sights)

    def see(self, sight: Sight) -> None:
        self._sights = [*([] if sight.whole else [each for each in self._sights if each.whole]), sight]
        self._last = sight if sight.whole else self._last
        if self._typing and sight.tree and focus_of(sight.tree) or self._typing and sight.whole:
            self._typing.sights[1:] = [sight]
        if self._click and sight.began - self._click[0].at > DOUBLE_CLICK:
            self._end_click()

    def hear(self, stroke: Stroke) -> None:
        if self._typing and self._typing.strokes[0].window != stroke.window:
            self._end_typing()
        if self._is_second_click(stroke):
            return
        self._end_click()
        sight = self._before(stroke)
        if self._is_typing(stroke, sight):
            self._typing = self._typing or _Typing(sight, [])
            self._typing.strokes.append(stroke)
            return
        self._end_typing()
        if stroke.kind == "click":
            self._start_click(stroke, sight)
        elif stroke.kind == "drag":
            self._add(stroke, Step("unknown", "drag"), sight)
        elif stroke.kind != "other":
            self._press(stroke, sight)
        self._sights = []

    def flush(self) -> None:
        self._end_click()
        self._end_typing()

    def _before(self, stroke: Stroke) -> Sight | None:
        """A sight of the program as the person had it, with no action between."""
        same = [each for each in self._sights if each.window == stroke.window or not (each.window and stroke.window)]
        return next((each for each in same if each.whole), same[-1] if same else None)

    def _is_typing(self, stroke: Stroke, sight: Sight | None) -> bool:
        """Keys that move the caret are part of filling in a field of one line. Anywhere else they are steps."""
        tree = sight.tree if sight else None
        focus = focus_of(tree) if tree else None
        if not stroke.edits or (tree and not self._typing and not _is_line(focus) and open_menus(tree)):
            return False
        if stroke.kind == "character":
            return bool(self._typing) or stroke.value != " " or not focus or role_of(focus) == "textbox"
        return (focus is None or _is_line(focus)) or (bool(self._typing) and stroke.value == "Backspace")

    def _press(self, stroke: Stroke, sight: Sight | None) -> None:
        step = Step("press", arguments={"key": "Space" if stroke.value == " " else stroke.value})
        if sight and sight.tree and (target := focus_of(sight.tree) or front_of(sight.tree)):
            step.target = target.ref
        self._add(stroke, step, sight)

    def _start_click(self, stroke: Stroke, sight: Sight | None) -> None:
        known = sight or self._last
        target = under(known.tree, *stroke.point) if known.tree else None
        if not stroke.is_sure and not (known.tree and target and _may_have_closed(known.tree, target)):
            return
        step = Step("click", arguments={} if stroke.value == "left" else {"button": stroke.value})
        if known.tree is None:
            step.arguments |= dict(zip("xy", stroke.point, strict=True))
        elif sight and target and (sight.whole or (target.text and not open_menus(known.tree))):
            step.target = target.ref
        else:
            step, self.unseen = Step("unknown", "click"), self.unseen + 1
        if stroke.value not in ("left", "right"):
            step = Step("unknown", f"{stroke.value} click", target=step.target)
        step.page, step.time = sight.tree if sight else None, stroke.time
        self._click = stroke, step, known.picture

    def _is_second_click(self, stroke: Stroke) -> bool:
        """On a record it opens that. On a button or a menu it is one more click."""
        if not self._click or (stroke.kind, stroke.value) != ("click", "left") or self._click[0].value != "left":
            return False
        first, step, _ = self._click
        is_near = all(abs(a - b) <= DRAG_PIXELS / 2 for a, b in zip(first.point, stroke.point, strict=True))
        if not is_near or stroke.at - first.at > DOUBLE_CLICK:
            return False
        target = step.page.find(step.target) if step.page else None
        if target and (role_of(target) in ("button", "menuitem", "checkbox") or step.kind != "click"):
            return False
        step.arguments["button"], self._sights = "double", []
        return True

    def _end_click(self) -> None:
        if click := self._click:
            self._click, self._clicked = None, click[1].target
            self._keep(*click[1:])

    def _add(self, stroke: Stroke, step: Step, sight: Sight | None) -> None:
        step.page, step.time, self._clicked = sight.tree if sight else None, stroke.time, None
        self._keep(step, (sight or self._last).picture)

    def _end_typing(self) -> None:
        typing, self._typing = self._typing, None
        if typing is None:
            return
        first, before = typing.strokes[0], typing.before
        during = [each for each in typing.sights if each.window in (first.window, 0)]
        seen = during[-1] if during else before
        target = (focus_of(seen.tree) or (front_of(seen.tree) if seen.whole else None)) if seen and seen.tree else None
        if not (seen and seen.tree and target) or _may_be_hidden(target, seen.tree, first, before, during):
            self.unseen += self._last.tree is not None and not target
            for stroke, text in pieces(typing.strokes):
                if text is None:
                    self._press(stroke, before)
                else:  # with no field to be seen, any of it may be a password
                    self._add(stroke, Step("unknown", "type"), before)
            return
        earlier = before.tree.find(target.ref) if before and before.tree else None
        old, shown = (
            earlier.attrs.get("value", "") if earlier else None,
            target.attrs.get("value", "") if during else None,
        )
        page = before if before and earlier else Sight(_emptied(seen.tree, target), seen.window, seen.began)
        is_final = bool(during) and seen.began > typing.strokes[-1].at + SHOWING
        if target.attrs.get("type") == "password":
            self._typed(first, "".join(text or "" for _, text in pieces(typing.strokes)), target, page)
        elif not _is_line(target):
            self._insert(typing.strokes, target, page, old, shown if is_final else None)
        elif (content := whole_content(typing.strokes, old, shown, is_final)) != old or old is None:
            self._typed(first, content, target, page)

    def _insert(self, strokes: list[Stroke], target: Node, page: Sight, old: str | None, shown: str | None) -> None:
        parts = list(pieces(strokes))
        is_a_document = target.tag == "textarea" and "readonly" not in target.attrs
        if is_a_document and old and self._clicked == target.ref and parts and parts[0][1]:
            self._add(strokes[0], _caret_step(old, shown, target), page)
        for stroke, text in parts:
            if text is None:
                self._press(stroke, page)
            else:
                self._typed(
                    stroke, inserted(text, old, shown if is_a_document and not parts[1:] else None), target, page
                )

    def _typed(self, stroke: Stroke, text: str | None, target: Node, page: Sight) -> None:
        self.unseen += text is None
        step = Step("unknown", "type") if text is None else Step("type", arguments={"text": text})
        step.target = target.ref
        self._add(stroke, step, page)


def _is_line(node: Node | None) -> bool:
    return node is not None and node.tag == "input" and role_of(node) == "textbox" and "readonly" not in node.attrs


def _may_have_closed(tree: Node, target: Node) -> bool:
    """A click can close a menu or a dialog before it is known whose window was under the pointer."""
    holders = [*open_menus(tree), *(window for window in tree.children if window.tag == DIALOG)]
    return target not in holders and any(holder.find(target.ref) for holder in holders)


def _may_be_hidden(target: Node, tree: Node, first: Stroke, before: Sight | None, during: list[Sight]) -> bool:
    """Whether the keys may have gone where a password does, and not to the target."""
    if target.attrs.get("type") == "password":
        return False
    if not during:
        return target.tag == "terminal" or any(node.attrs.get("type") == "password" for node in tree.walk())
    is_unchanged = before is not None and all(each.tree == before.tree for each in during)
    is_a_prompt = target.tag == "terminal" and not (before and not is_unchanged)
    return is_a_prompt or (is_unchanged and during[-1].began > first.at + NO_ECHO)


def _emptied(tree: Node, target: Node) -> Node:
    """A field that was first seen with the input already in it."""
    copy = deepcopy(tree)
    if field := copy.find(target.ref):
        field.attrs.pop("value", None)
    return copy


def _caret_step(old: str, shown: str | None, document: Node) -> Step:
    """A click in a document means a place in its text. Only the two ends can be found again."""
    if shown and (shown.startswith(old) or shown.endswith(old)):
        key = "Control+End" if shown.startswith(old) else "Control+Home"
        return Step("press", arguments={"key": key}, target=document.ref)
    return Step("unknown", "place the caret", target=document.ref)
