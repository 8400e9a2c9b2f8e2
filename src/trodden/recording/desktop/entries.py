"""What a run of keys entered, from the keys and from what the field showed meanwhile."""

from collections.abc import Iterator, Sequence
from os.path import commonprefix

from trodden.recording.desktop.strokes import UNKNOWN, Stroke


def pieces(strokes: Sequence[Stroke]) -> Iterator[tuple[Stroke, str | None]]:
    """Each text with its first stroke, less what was rubbed out; and each other key, with None."""
    first, text = None, ""
    for stroke in strokes:
        if stroke.kind == "character":
            first, text = first or stroke, text + stroke.value
        elif stroke.value == "Backspace" and text:
            text = text[:-1]
        else:
            yield from [(first, text)] if first and text else []
            yield stroke, None
            first, text = None, ""
    yield from [(first, text)] if first and text else []


def whole_content(strokes: Sequence[Stroke], old: str | None, shown: str | None, is_final: bool) -> str | None:
    """Of a field of one line. `old` is what it held, and `shown` what it was last seen with; `is_final`, at the end.

    Enter often follows the last key too quickly for a look. The keys then finish what the field had begun to show.
    """
    if is_final and shown is not None:
        return shown
    *before, (_, typed) = [(strokes[0], ""), *pieces(strokes)]
    if typed is None or UNKNOWN in typed:
        return None
    if before[-1][0].value in ("Control+a", "Meta+a") and before[-1][1] is None:
        return typed
    if any(text for _, text in before):
        return None
    for length in range(len(typed), 0, -1) if shown is not None and shown != old else ():
        head, found, tail = str(shown).rpartition(typed[:length])
        if found and (old is None or old.startswith(head)):
            return head + typed + (tail if old and old.endswith(tail) else "")  # any other tail is a suggestion
    return typed if not (old and before[1:]) else None


def inserted(typed: str, old: str | None, shown: str | None) -> str | None:
    """In a document. Where the keys' letters did not appear, as with dead keys, the text is what did."""
    if old is None or shown is None or _letters(typed) in _letters(shown) and UNKNOWN not in typed:
        return None if UNKNOWN in typed else typed
    head = len(commonprefix([old, shown]))
    tail = len(commonprefix([old[head:][::-1], shown[head:][::-1]]))
    return shown[head : len(shown) - tail] or None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
