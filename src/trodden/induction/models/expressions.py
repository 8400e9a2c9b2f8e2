"""Reads a sketch's values and conditions. They have Python's syntax, and are only ever parsed, never run.

A ValueError tells the model what to mend.
"""

import ast
import keyword
import re
import warnings
from collections.abc import Sequence
from typing import Any

from trodden.core import query as q
from trodden.core.transforms import TRANSFORMS
from trodden.text.languages import parse
from trodden.text.words import spelled

SLOT = re.compile(r"\{([\w(\[][^{}]*)\}")
NAME = re.compile(r"[^\W\d]\w*")
_STEP = re.compile(r"step\d+")
_KEYWORD = re.compile(rf"\.({'|'.join(keyword.kwlist)})\b")  # as a field's name
_MARK = 7_319_000_100  # and those after it stand for a statement's variables while it is parsed
_MARKS = re.compile(r"73190001\d\d")
_SIGNS: dict[type, Any] = {ast.Add: "plus", ast.Sub: "minus", ast.Mult: "times"}
_ORDERS: dict[type, q.Operator] = {ast.Lt: "below", ast.LtE: "at_most", ast.Gt: "above", ast.GtE: "at_least"}
_TAKES: dict[str, Any] = {"count": "count", "len": "count", "sum": "sum", "mean": "mean", "growth": "growth"}
_TYPES = {"time": "time", "daytime": "time", "minutes": "duration"}  # of what these transforms take


def at(field: str) -> q.Match:
    return q.Match(fact="path" if "." in field or "[]" in field else "key", value=q.Constant(value=field))


def marked(text: str) -> str:
    """With a number in place of each variable."""
    places = iter(range(_MARK, _MARK + len(text)))
    return SLOT.sub(lambda _: str(next(places)), text)


class Expressions:
    """Knows the names of one sketch so far. Any other name is a parameter."""

    def __init__(self) -> None:
        self.results: dict[str, str] = {}  # each with the variable that holds it
        self.items: set[str] = set()  # those that hold a part of a result, whose paths the model cannot know
        self.finds: dict[str, q.Query] = {}
        self.parameters: dict[str, Any] = {}  # with their types

    def text(self, text: str) -> q.Value:
        """Text with expressions in braces."""
        parts = enumerate(SLOT.split(text))
        pieces = [self.value(part) if place % 2 else q.Constant(value=part) for place, part in parts if part]
        return q.Join(pieces=tuple(pieces)) if pieces[1:] else pieces[0] if pieces else q.Constant(value="")

    def statement(self, argument: str, text: str) -> q.Value | None:
        """SQL, a command, a URL or a JSON body, so that its variables are quoted. None if the text is none of them."""
        if not (slots := [slot[0] for slot in SLOT.finditer(text)]) or not (parsed := parse(argument, marked(text))):
            return None
        if _MARKS.search("".join(parsed.pieces)):
            raise ValueError(f"in {text}, a variable can stand only where a value does")

        def hole(literal: Any) -> q.Value:
            if not _MARKS.search(spelled(literal)):
                return q.Constant(value=literal)
            value = self.text(_MARKS.sub(lambda mark: slots[int(mark[0]) - _MARK], spelled(literal)))
            return value if isinstance(literal, str) else self.typed(value, "number")

        return q.Statement(language=parsed.language, pieces=parsed.pieces, holes=tuple(map(hole, parsed.literals)))

    def value(self, source: str) -> q.Value:
        return self._name(source.strip()) if NAME.fullmatch(source.strip()) else self._value(_parsed(source))

    def condition(self, source: str) -> q.Condition:
        return self._condition(_parsed(SLOT.sub(r"(\1)", source)))

    def typed(self, value: q.Value, kind: str) -> q.Value:
        """A parameter takes its type from its use."""
        if isinstance(value, q.Variable) and self.parameters.get(value.name) == "text":
            self.parameters[value.name] = kind
        return value

    def place(self, source: str) -> q.Query:
        """Such as step1.owner, or step1.rows[]."""
        return self._query(_parsed(SLOT.sub(r"\1", source)))

    def _name(self, name: str) -> q.Value:
        if name in self.finds and self.finds[name].pick == "all" and self.finds[name].source != q.PAGE:
            return q.Read(query=self.finds[name])
        if name in self.results:
            return q.Variable(name=self.results[name])
        if name in ("today", "now"):
            return q.Day(of=q.Clock()) if name == "today" else q.Clock()
        if name == q.PAGE or _STEP.fullmatch(name):
            raise ValueError(f"{name} is neither a variable nor an earlier step that gives a value")
        self.parameters.setdefault(name, "text")
        return q.Variable(name=name)

    def _value(self, node: ast.expr) -> q.Value:
        match node:
            case ast.Constant(str() | int() | float() | None as constant):
                return q.Constant(value=constant)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return q.Constant(value=-number)
            case ast.Name("true" | "false" as truth):
                return q.Constant(value=truth == "true")
            case ast.Name(name):
                return self._name(name)
            case ast.Attribute() | ast.Subscript():
                return q.Read(query=self._query(node))
            case ast.List(items) | ast.Tuple(items):
                return q.Items(items=tuple(map(self._value, items)))
            case ast.BinOp(left, sign, right) if type(sign) in _SIGNS:
                return q.Arithmetic(left=self._number(left), op=_SIGNS[type(sign)], right=self._number(right))
            case ast.ListComp(each, [ast.comprehension(ast.Name(item), over, [])]):
                whole = self.typed(self._value(over), "list")
                self.results[item], self.items = item, self.items | {item}
                return q.Collect(item=item, over=whole, value=self._value(each))
            case ast.Call(ast.Name(function), arguments, []):
                return self._call(function, arguments)
        raise ValueError(f"{ast.unparse(node)} is no value that a workflow can work out")

    def _number(self, node: ast.expr) -> q.Value:
        if isinstance(value := self._value(node), q.Clock | q.Day | q.Shift):
            raise ValueError('count days with later(today, 7, "days") or earlier(today, 7, "days")')
        return self.typed(value, "number")

    def _call(self, function: str, nodes: Sequence[ast.expr]) -> q.Value:
        if function in _TAKES and len(nodes) == 1:
            return q.Read(query=self._listed(nodes[0], rows=_TAKES[function] == "count"), take=_TAKES[function])
        given = list(map(self._value, nodes))
        fixed: list[Any] = [each.value if isinstance(each, q.Constant) else None for each in given]
        match function, given:
            case "day", [of, *way] if fixed[1:] in ([], ["coming"], ["past"], ["next week"]):
                return q.Day(of=self.typed(of, "date"), weekdays=fixed[1] if way else "coming")
            case "later" | "earlier", [of, by]:
                return q.Shift(of=of, by=self.typed(by, "duration"), back=function == "earlier")
            case "later" | "earlier", [of, count, unit]:
                by = q.Join(pieces=(self.typed(count, "number"), q.Constant(value=" "), unit))
                return q.Shift(of=of, by=by, back=function == "earlier")
            case "lookup", [of, *pairs] if pairs and not len(pairs) % 2 and None not in fixed[1:]:
                return q.Lookup(of=of, pairs={str(k).lower(): v for k, v in zip(fixed[1::2], fixed[2::2], strict=True)})
            case "free_slot", [_, _, day, q.Constant(value=str(opens)), q.Constant(value=str(closes)), length]:
                starts, ends = (q.Read(query=self._listed(each)) for each in nodes[:2])
                length = self.typed(length, "duration")
                return q.FreeSlot(starts=starts, ends=ends, day=day, hours=(opens, closes), length=length)
            case _, [of, *option] if function in TRANSFORMS and not option[1:] and None not in fixed[1:]:
                transform = q.Transform(name=function, of=of, option=spelled(fixed[1]) if option else "")
                try:
                    TRANSFORMS[function]("1", transform.option)
                except (ValueError, ZeroDivisionError):
                    raise ValueError(
                        f"{function} cannot take {transform.option or 'nothing'} after its value"
                    ) from None
                return transform.but(of=self.typed(of, _TYPES.get(function, "text")))
        raise ValueError(f"there is no {function} that takes {', '.join(map(ast.unparse, nodes)) or 'nothing'}")

    def _query(self, node: ast.expr) -> q.Query:
        source, path, place = _path(node)
        found = self.finds.get(source)
        if source not in self.results:
            raise ValueError(f"{source} is not an earlier step that gives a value")
        if found and found.pick == "all":
            if path != "[]":
                raise ValueError(f"{source} is a list: loop over it, or find that field")
            query = found
        elif not path:
            raise ValueError(f'a step and a field are needed, such as "{source}.id" or "{source}[]"')
        else:
            field = path.replace("[]", "").rpartition(".")[2] if source in self.items else path
            query = q.Query(source=self.results[source], where=(at(field),))
        if place is None:
            return query
        return query.but(pick="last") if place == -1 else query.but(pick="nth", number=q.Constant(value=place + 1))

    def _listed(self, node: ast.expr, rows: bool = False) -> q.Query:
        """All that a find matches, all values of a field or, with `rows`, the items of a list."""
        if isinstance(node, ast.Name) and node.id in self.finds:
            return self.finds[node.id].but(pick="all")
        is_whole = isinstance(node, ast.Name) or (rows and "[]" not in _path(node)[1])
        return self._query(ast.Subscript(node, ast.Constant(...)) if is_whole else node).but(pick="all")

    def _condition(self, node: ast.expr) -> q.Condition:
        match node:
            case ast.UnaryOp(ast.Not(), inner):
                return _negated(self._condition(inner))
            case ast.BoolOp(ast.And(), parts):
                return q.Every(conditions=tuple(map(self._condition, parts)))
            case ast.BoolOp(ast.Or(), parts):
                return _negated(q.Every(conditions=tuple(_negated(self._condition(part)) for part in parts)))
            case ast.Compare(left, [sign], [right]):
                return self._comparison(self._current(left), sign, self._current(right))
            case ast.Name(name) if name in self.finds:
                return q.Exists(query=self.finds[name])
            case ast.Name(name) if name in self.results and name not in self.items:
                anything = q.Match(fact="path", op="not", value=q.Constant(value=""))
                return q.Exists(query=q.Query(source=self.results[name], where=(anything,)))
            case ast.Call(ast.Name("given"), [ast.Name(name)]) if self._name(name) and name in self.parameters:
                return q.Given(name=name)
            case ast.Call(ast.Name("relation"), [left, said, right]):
                words = self.typed(self._value(said), "comparison")
                return q.Relation(left=self._current(left), relation=words, right=self._number(right))
            case ast.Attribute():  # a flag that is set, or a list that is not empty
                query = self._query(node)
                falsy = (q.Match(fact="text", op="not", value=q.Constant(value=no)) for no in ("false", "null", "0"))
                return q.Exists(query=query.but(where=(*query.where, *falsy)))
        raise ValueError(f"{ast.unparse(node)} is no condition; compare two values")

    def _current(self, node: ast.expr) -> q.Value:
        """A loop's condition is tested before the finds in it have run."""
        is_found = isinstance(node, ast.Name) and node.id in self.finds
        return q.Read(query=self.finds[getattr(node, "id", "")]) if is_found else self._value(node)

    def _comparison(self, left: q.Value, sign: ast.cmpop, right: q.Value) -> q.Condition:
        if type(sign) in _ORDERS:
            return q.Compare(left=left, op=_ORDERS[type(sign)], right=right)
        is_list = isinstance(right, q.Items) or (isinstance(right, q.Read) and right.query.pick == "all")
        is_within = isinstance(sign, ast.In | ast.NotIn) and not is_list
        same = q.Compare(left=right, op="includes", right=left) if is_within else q.Compare(left=left, right=right)
        if not is_within and not (isinstance(right, q.Constant) and isinstance(right.value, int | float)):
            same = same.but(op="like")  # which would take -1 for 1
        return _negated(same) if isinstance(sign, ast.NotEq | ast.NotIn | ast.IsNot) else same


def _negated(condition: q.Condition) -> q.Condition:
    return condition.condition if isinstance(condition, q.Not) else q.Not(condition=condition)


def _parsed(source: str) -> ast.expr:
    python = _KEYWORD.sub(r'["\1"]', re.sub(r"(?<=[\w\]])\.?\[\]", "[...]", source.strip()))
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(python, mode="eval").body
    except (SyntaxError, ValueError):
        raise ValueError(f'"{source}" is no expression') from None


def _path(node: ast.expr) -> tuple[str, str, int | None]:
    """The name that it starts from, the path in the form rows[].id, and which of the rows, from 0, if it says."""
    match node:
        case ast.Name(name):
            return name, "", None
        case ast.Attribute(inner, field) | ast.Subscript(inner, ast.Constant(str(field))):
            source, path, place = _path(inner)
            return source, f"{path}.{field}" if path else field, place
        case ast.Subscript(inner, index) if re.fullmatch(r"\.\.\.|-1|\d+", said := ast.unparse(index)):
            source, path, place = _path(inner)
            return source, f"{path}[]", place if said == "..." else int(said)
    raise ValueError(f"{ast.unparse(node)} is no field of a step")
