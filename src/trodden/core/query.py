"""The expressions of a workflow: where a value comes from, which node is meant, and what must hold."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import is_
from typing import Annotated, Any, Literal, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from trodden.text.values import Weekdays

PAGE = "page"  # the name under which the current page is queried
NOW = "@now"  # and the one under which a run keeps its time; no parameter can have it

_PLAIN = {str, int, float, bool, list, type(None)}  # hold no parts
D = TypeVar("D", bound="Data")


class Data(BaseModel):
    """Immutable, with no unknown fields."""

    __slots__ = ("_below",)  # searches ask for the same parts again and again; a slot is not copied or compared
    model_config = ConfigDict(frozen=True, extra="forbid")

    def but(self: D, **changes: Any) -> D:
        return self.model_copy(update=changes)

    def parts(self, kind: type[D]) -> Iterator[D]:
        """Every part of the given type, however deep, this one included."""
        return (part for part in (self, *self._descendants()) if isinstance(part, kind))

    def _descendants(self) -> tuple[Data, ...]:
        try:
            return cast("tuple[Data, ...]", _BELOW.__get__(self))
        except AttributeError:
            _BELOW.__set__(self, below := tuple(_parts_in(vars(self))))
            return below

    def rewritten(self: D, change: Callable[[Any], Any]) -> D:
        """A copy in which `change` has been applied to every part, innermost first."""

        def visit(part: Any) -> Any:
            if isinstance(part, tuple):
                items = tuple(map(visit, part))
                return part if all(map(is_, items, part)) else items
            if not isinstance(part, dict | Data):
                return part
            own = part if isinstance(part, dict) else vars(part)
            nested = (name for name, value in own.items() if type(value) not in _PLAIN)
            changes = {name: new for name in nested if (new := visit(own[name])) is not own[name]}
            if isinstance(part, dict):
                return part | changes if changes else part
            return change(part.but(**changes) if changes else part)

        return visit(self)  # type: ignore[no-any-return]


_BELOW = vars(Data)["_below"]


def _parts_in(holder: Any) -> Iterator[Data]:
    for value in holder.values() if isinstance(holder, dict) else holder:
        if isinstance(value, Data):
            yield value
            yield from value._descendants()
        elif isinstance(value, dict | tuple):
            yield from _parts_in(value)


class Constant(Data):
    kind: Literal["constant"] = "constant"
    value: JsonValue


class Variable(Data):
    """A parameter, a loop's item, or what an earlier step left under this name."""

    kind: Literal["variable"] = "variable"
    name: str


class Read(Data):
    """What a query finds. A query that picks `all` gives a list."""

    kind: Literal["read"] = "read"
    query: Query
    take: Literal["value", "count", "sum", "mean", "growth", "kind", "label"] = "value"


class Transform(Data):
    """A value respelled by one of `trodden.core.transforms`."""

    kind: Literal["transform"] = "transform"
    name: str
    of: Value
    option: str = ""


class Lookup(Data):
    """A table of pairs seen in the recordings. Its keys are in lower case, and any other key stops the run."""

    kind: Literal["lookup"] = "lookup"
    of: Value
    pairs: dict[str, JsonValue]


class Join(Data):
    """Text put together from parts."""

    kind: Literal["join"] = "join"
    pieces: tuple[Value, ...]


class Statement(Data):
    """SQL, a shell command, a URL or a JSON body. Each hole's value is quoted as that language demands."""

    kind: Literal["statement"] = "statement"
    language: Literal["sql", "shell", "url", "json"]
    pieces: tuple[str, ...]  # the fixed text around the holes
    holes: tuple[Value, ...]


class Arithmetic(Data):
    kind: Literal["arithmetic"] = "arithmetic"
    left: Value
    op: Literal["plus", "minus", "times"]
    right: Value


class Clock(Data):
    """The moment of the run."""

    kind: Literal["clock"] = "clock"


class Day(Data):
    """The day of a moment, or the one that words such as "tomorrow" or "next Friday" name."""

    kind: Literal["day"] = "day"
    of: Value
    weekdays: Weekdays = ""


class Shift(Data):
    """A day or a moment, later by a duration."""

    kind: Literal["shift"] = "shift"
    of: Value
    by: Value
    back: bool = False


class FreeSlot(Data):
    """The first moment of a day, between two times, from which nothing is booked for a duration."""

    kind: Literal["free_slot"] = "free_slot"
    starts: Value  # of what is booked
    ends: Value  # for each of them: a moment, a duration or minutes
    day: Value
    hours: tuple[str, str]
    length: Value


class Record(Data):
    kind: Literal["record"] = "record"
    fields: dict[str, Value]


class Items(Data):
    kind: Literal["items"] = "items"
    items: tuple[Value, ...]


class Collect(Data):
    """A list with one value for each item of another."""

    kind: Literal["collect"] = "collect"
    item: str
    over: Value
    value: Value


Value = Annotated[
    Constant
    | Variable
    | Read
    | Transform
    | Lookup
    | Join
    | Statement
    | Arithmetic
    | Clock
    | Day
    | Shift
    | FreeSlot
    | Record
    | Items
    | Collect,
    Field(discriminator="kind"),
]

Operator = Literal[
    "is", "like", "has", "includes", "starts", "ends", "fits", "not", "above", "below", "at_least", "at_most"
]
Pick = Literal["one", "any", "first", "last", "nth", "least", "greatest", "commonest", "rarest", "all"]


class Match(Data):
    """A demand on one of a node's facts (see `trodden.core.facts`).

    `like` ignores case and outer punctuation, and `has` looks for whole words, as `includes` does in any case.
    `fits` asks for the whole text, in which <number> and <text> stand for any.
    A list of values is met by any of them.
    A demand on an optional parameter that was not given is left out.
    """

    fact: str
    op: Operator = "is"
    value: Value


class Query(Data):
    """Finds nodes. With `pick="one"`, anything but exactly one match stops the run."""

    source: str = PAGE  # or the variable that holds a result or a loop's item
    where: tuple[Match, ...] = ()  # with no demand at all, the source itself
    beside: tuple[Query, ...] = ()  # in the same row or record as what each of these finds
    pick: Pick = "one"
    number: Value | None = None  # which for `nth`, from 1; how many for `all`
    by: Query | None = None  # what `least` and `greatest` compare, in the same row; else the node's own value
    otherwise: Query | None = None  # tried when nothing matches


class Exists(Data):
    kind: Literal["exists"] = "exists"
    query: Query


class Compare(Data):
    kind: Literal["compare"] = "compare"
    left: Value
    op: Operator = "is"
    right: Value


class Relation(Data):
    """A comparison that the request puts in words, such as "fewer than". Of a list, any item may meet it."""

    kind: Literal["relation"] = "relation"
    left: Value
    relation: Value
    right: Value
    margin: Value | None = None  # in per cent of the right side


class Given(Data):
    """An optional parameter has a value."""

    kind: Literal["given"] = "given"
    name: str


class Not(Data):
    kind: Literal["not"] = "not"
    condition: Condition


class Every(Data):
    kind: Literal["every"] = "every"
    conditions: tuple[Condition, ...]


Condition = Annotated[Exists | Compare | Relation | Given | Not | Every, Field(discriminator="kind")]

for model in Data.__subclasses__():  # they refer to each other, so none is complete until now
    model.model_rebuild()
