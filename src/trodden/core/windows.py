"""The tree of a desktop program: a root that holds its windows, of which the one in front is `selected`."""

from trodden.core.tree import Node

PROGRAM, WINDOW, DIALOG, POPUP = "program", "window", "dialog", "popup"
MESSAGE = "alertdialog"  # the role of a dialog that only tells or asks something
ONE_LINE = 60  # pixels
DOUBLE_CLICK = 0.4  # seconds, as most desktops have it


def is_program(root: Node | None) -> bool:
    return root is not None and root.tag == PROGRAM


def is_an_entry(document: Node) -> bool:
    """A text area of one line, as a calculator has. It makes something of each key, and holds nobody's work."""
    return bool(document.box and document.box[3] < ONE_LINE)


def front_of(root: Node | None) -> Node | None:
    """The window that keys go to."""
    windows = root.children if root and is_program(root) else []
    return next((window for window in windows if "selected" in window.attrs), None)


def focus_of(root: Node) -> Node | None:
    """The innermost element of the front window that has the focus."""
    front = front_of(root)
    focused = [node for node in front.walk() if "focused" in node.attrs] if front else []
    return focused[-1] if focused else None


def open_menus(root: Node) -> list[Node]:
    """Outermost first."""
    return [node for node in root.walk() if node.attrs.get("role") == "menu"]


def under(root: Node, x: int, y: int) -> Node | None:
    """The innermost element that a click at this point of the screen reaches. Menus lie over windows."""
    popups = [window for window in root.children if window.tag == POPUP]
    layers = [*reversed(open_menus(root)), *popups, *filter(None, [front_of(root)]), *root.children]
    if (layer := next((each for each in layers if _covers(each, x, y)), None)) is None:
        return None
    found = layer
    while inner := next((node for child in found.children for node in child.walk() if _covers(node, x, y)), None):
        found = inner
    return found


def _covers(node: Node, x: int, y: int) -> bool:
    left, top, width, height = node.box or (0, 0, 0, 0)
    return left <= x < left + width and top <= y < top + height
