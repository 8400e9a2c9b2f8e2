"""Puts a value, a query or a condition into words."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from trodden.core import query as q
from trodden.core.windows import MESSAGE, PROGRAM
from trodden.text.words import folded, stems

_VERBS = {"is": "is", "like": "is", "has": "includes", "starts": "starts with", "ends": "ends with"}
_VERBS |= {"not": "is not", "above": "is above", "below": "is below", "includes": "includes"}
_VERBS |= {"at_least": "is at least", "at_most": "is at most", "fits": "has the form"}
_IN_TIME = {"above": "is after", "below": "is before", "at_least": "is not before", "at_most": "is not after"}
_IN_TIME |= {"starts": "is on"}
_WEEKDAYS = {"past": "the last such day", "coming": "the next such day", "next week": "that day of next week"}
_NOUNS = {"a": "link", "li": "list item", "listitem": "list item", "td": "cell", "tr": "row", "textbox": "field"}
_NOUNS |= {"input": "field", "textarea": "text area", "select": "list", "combobox": "list", "radio": "radio button"}
_NOUNS |= {"div": "element", "span": "element", "p": "paragraph", "#text": "text", MESSAGE: "message"}
_NOUNS |= {"menuitem": "menu item"}
_NAMING = {"text": "{}", "called": "called {}", "label": "labelled {}", "id": "with the id {}", "name": "named {}"}
_NAMING |= {"class": "of class {}", "within": "in {}", "parent": "directly in {}", "column": "in the column {}"}
_NAMING |= {"place": "at position {}", "hue": "in a shade of {}", "colour": "coloured {}", "sort": "of the sort {}"}
_NAMING |= {"part": "with a part that is just {}"}
_TRANSFORMS = {"upper": "{} in upper case", "lower": "{} in lower case", "title": "{} capitalised", "text": "{}"}
_TRANSFORMS |= {"date": "{} written as {}", "time": "{} written as {}", "number": "the number in {}"}
_TRANSFORMS |= {"plus": "{} plus {}", "times": "{} times {}", "word": "word {1} of {0}", "split": "the items of {}"}
_TRANSFORMS |= {"page": "the page of item {}, at {} a page", "place": "the place of item {} on its page of {}"}
_TRANSFORMS |= {"before": '{} up to "{}"', "after": '{} after "{}"', "joined": '{} in lower case, joined by "{}"'}
_TRANSFORMS |= {"minutes": "{} in minutes", "daytime": "{} in the daytime", "start": "the start of the {1} of {0}"}


def phrase(part: q.Value | q.Query | q.Condition, known: Mapping[str, Any] | None = None) -> str:
    """Variables read as {name}, or as their value where `known` has it."""
    return _Phrases(known or {}).of(part)


class _Phrases:
    def __init__(self, known: Mapping[str, Any]) -> None:
        self.known = known

    def of(self, part: q.Value | q.Query | q.Condition) -> str:
        match part:
            case q.Constant(value=list() as options) if options:
                return " or ".join(map(_quoted, options))
            case q.Constant():
                return _quoted(part.value)
            case q.Variable():
                return f"{{{part.name}}}" if self.known.get(part.name) is None else _quoted(self.known[part.name])
            case q.Read(take="count"):
                return f"the count of {self.query(part.query.but(pick='all'))}"
            case q.Read():
                return ("" if part.take == "value" else f"the {part.take} of ") + self.query(part.query)
            case q.Transform():
                return _TRANSFORMS.get(part.name, "{}").format(self.of(part.of), part.option.rpartition(": ")[2])
            case q.Lookup(of=q.Variable(name=name)) if (key := folded(str(self.known.get(name)))) in part.pairs:
                return _quoted(part.pairs[key])
            case q.Lookup() if _only_respells(part):
                *others, last = dict.fromkeys(map(_quoted, part.pairs.values()))
                return f"{self.of(part.of)}, spelled {' or '.join(filter(None, [', '.join(others), last]))}"
            case q.Lookup():
                pairs = ", ".join(f"{key} → {_quoted(value)}" for key, value in part.pairs.items())
                return f"what goes with {self.of(part.of)} ({pairs})"
            case q.Join() if all(isinstance(piece, q.Constant) for piece in part.pieces[1:]) and any(part.parts(q.Day)):
                time = "".join(str(piece.value) for piece in part.pieces[1:] if isinstance(piece, q.Constant))
                return f"{self.of(part.pieces[0])} at {time.lstrip(' T')}"
            case q.Join(pieces=(day, q.Constant(value=" " | "T"), hour)) if any(day.parts(q.Day)):
                return f"{self.of(day)} at {self.of(hour)}"
            case q.Join():
                return " + ".join(map(self.of, part.pieces))
            case q.Statement():
                holes = (self.of(h.of if isinstance(h, q.Lookup) and _only_respells(h) else h) for h in part.holes)
                return part.pieces[0] + "".join(a + b for a, b in zip(holes, part.pieces[1:], strict=True))
            case q.Arithmetic():
                return f"{self.of(part.left)} {part.op} {self.of(part.right)}"
            case q.Clock():
                return "the current time"
            case q.Day(of=q.Clock()):
                return "today"
            case q.Day():
                return self.of(part.of) + (f" (a weekday means {_WEEKDAYS[part.weekdays]})" if part.weekdays else "")
            case q.Shift():
                by = str(part.by.value) if isinstance(part.by, q.Constant) else self.of(part.by)
                return f"{by} {'before' if part.back else 'after'} {self.of(part.of)}"
            case q.FreeSlot():
                free = f"the first free {self.of(part.length)} on {self.of(part.day)}"
                return f"{free} between {' and '.join(part.hours)}, given {self.of(part.starts)}"
            case q.Relation():
                margin = f" by over {self.of(part.margin)}%" if part.margin else ""
                left = re.sub("^every ", "any ", self.of(part.left))
                relation = self.of(part.relation).strip('"')
                return f"{left} is {relation} {self.of(part.right)}{margin}"
            case q.Record():
                return "(" + ", ".join(f"{name}: {self.of(value)}" for name, value in part.fields.items()) + ")"
            case q.Items():
                return "[" + ", ".join(map(self.of, part.items)) + "]"
            case q.Collect(value=q.Record() as record) if all(_is_field(n, v) for n, v in record.fields.items()):
                return f"the {' and '.join(record.fields)} of {self.of(part.over)}"
            case q.Collect():
                return f"{self.of(part.value)} for each {{{part.item}}} of {self.of(part.over)}"
            case q.Query():
                return self.query(part)
            case q.Exists():
                return f"there is {self.query(part.query, 'a')}"
            case q.Compare():
                return f"{self.of(part.left)} {_VERBS[part.op]} {self.of(part.right)}"
            case q.Given():
                return f"{{{part.name}}} is given"
            case q.Not(condition=q.Not(condition=inner)):
                return self.of(inner)
            case q.Not(condition=q.Exists() as exists):
                return f"there is {self.query(exists.query, 'no')}"
            case q.Not(condition=q.Compare(op="is" | "like") as compare):
                return self.of(compare.but(op="not"))
            case q.Not(condition=q.Given() as given):
                return f"{{{given.name}}} is not given"
            case q.Not():
                return f"it is not so that {self.of(part.condition)}"
            case q.Every() if is_about_a_window(part):
                return _in_front(part)
            case q.Every():
                return " and ".join(map(self.of, part.conditions))

    def query(self, query: q.Query, article: str = "the") -> str:
        if not query.where:
            return "the page" if query.source == q.PAGE else f"{{{query.source}}}"
        noun, rest = self._noun(query)
        names = [match.value for match in rest if match.fact == "called"]
        words = [noun, *(self._demand(match) for match in rest if match.fact == "called" or match.value not in names)]
        if query.source != q.PAGE:
            words.append(f"in {{{query.source}}}")
        anchors = [a for a in query.beside if all(self.known.get(v.name, "") is not None for v in a.parts(q.Variable))]
        if anchors:
            words.append(" and ".join(map(self._anchor, anchors)).replace(" and where ", " and "))
        text = self._picked(query, " ".join(words), article)
        fallback = self.query(query.otherwise, article) if query.otherwise else text
        return fallback if fallback.startswith(text) else f"{text}, or else {fallback}"

    def _picked(self, query: q.Query, text: str, article: str) -> str:
        if article != "the":
            return f"{'an' if article == 'a' and text[0] in 'aeio' else article} {text}"
        counted = query.number.of if isinstance(query.number, q.Transform) and query.number.name == "number" else None
        number = self.of(counted or query.number) if query.number else ""
        if query.pick == "all":
            return f"every {text}, up to {number}" if number else f"every {text}"
        if query.pick == "nth":
            return f"the {text} at {number if number.startswith('the place') else f'place {number}'}"
        if query.pick in ("least", "greatest"):
            measure = self._measure(query.by or query)
            dated = any(
                word in measure.lower().split() for word in ("date", "time", "datetime", "start", "at", "on", "day")
            )
            extreme = {"least": "earliest", "greatest": "latest"}[query.pick] if dated else query.pick
            return f"the {text}, with the {extreme} {measure}" if query.by else f"the {extreme} {text}"
        return {"one": "the", "any": "any"}.get(query.pick, f"the {query.pick}") + f" {text}"

    def _measure(self, query: q.Query) -> str:
        noun, rest = self._noun(query)
        named = [match.value.value for match in rest if isinstance(match.value, q.Constant)]
        return str(named[0]) if named and noun == "element" else noun

    def _noun(self, query: q.Query) -> tuple[str, list[q.Match]]:
        for fact in ("path", "key", "role", "tag"):
            for match in query.where:
                if match.fact == fact and isinstance(match.value, q.Constant) and match.op == "is":
                    rest = [other for other in query.where if other.fact not in ("path", "key", "role", "tag")]
                    name = str(match.value.value)
                    if fact in ("role", "tag"):
                        return _NOUNS.get(name, name), rest
                    last = name.replace(".*", "[]").split(".")[-1].replace("_", " ")
                    if last in ("[]", "*"):
                        return {"[]": "entry", "*": "number"}[last], rest
                    return f"item of {last.rstrip('[]')}" if last.endswith("[]") else last, rest
        return "element" if query.source == q.PAGE else "value", list(query.where)

    def _demand(self, match: q.Match) -> str:
        value = " or ".join(map(self.of, match.value.items if isinstance(match.value, q.Items) else [match.value]))
        if match.op in ("is", "like") and match.fact in _NAMING:
            return _NAMING[match.fact].format(value.strip('"') if match.fact in ("within", "parent") else value)
        return f"whose {'name' if match.fact == 'called' else match.fact} {_VERBS[match.op]} {value}"

    def _anchor(self, anchor: q.Query) -> str:
        noun, rest = self._noun(anchor)
        said = [match for match in rest if match.fact == "text"]
        if not said:
            return f"beside {self.query(anchor, 'a')}"
        if any(match.fact in ("path", "key") for match in anchor.where):
            verbs = _VERBS | _IN_TIME if any(said[0].parts(q.Day)) or any(said[0].parts(q.Clock)) else _VERBS
            options = said[0].value.items if isinstance(said[0].value, q.Items) else (said[0].value,)
            values = (each.of if isinstance(each, q.Lookup) and _only_respells(each) else each for each in options)
            return f"where {noun} {verbs[said[0].op]} {' or '.join(map(self.of, values))}"
        if said[0].op in ("is", "like"):
            return f"in the row of {self.of(said[0].value)}"
        return f"in the row that {_VERBS[said[0].op]} {self.of(said[0].value)}"


def is_about_a_window(part: q.Query | q.Condition) -> bool:
    first = part.conditions[0] if isinstance(part, q.Every) else None
    return isinstance(first, q.Exists) and q.Constant(value=PROGRAM) in first.parts(q.Constant)


def _in_front(window: q.Every) -> str:
    """The condition that a step in a desktop program has."""
    facts = {m.fact: str(m.value.value) for m in window.parts(q.Match) if isinstance(m.value, q.Constant)}
    role = facts.get("role", "window")
    title = f" {_quoted(facts['title'])}" if "title" in facts else ""
    return f"the {_NOUNS.get(role, role)}{title} of {facts.get('name')} is in front"


def _only_respells(lookup: q.Lookup) -> bool:
    return bool(lookup.pairs) and all(stems(key) & stems(str(value)) for key, value in lookup.pairs.items())


def _is_field(name: str, value: q.Value) -> bool:
    """Whether it is the item's own field of that name."""
    query = value.query if isinstance(value, q.Read) and value.take == "value" else None
    return bool(query and not query.beside and [m.value for m in query.where] == [q.Constant(value=name)])


def _quoted(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
