"""The expressions of a workflow: where a value comes from, which node is meant, and what must hold."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue

PAGE = "page"  # the name under which the current page is queried

D = TypeVar("D", bound="Data")


class Data(BaseModel):
    """Immutable, with no unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def but(self: D, **changes: Any) -> D:
        return self.model_copy(update=changes)

    def parts(self, kind: type[D]) -> Iterator[D]:
        """Every part of the given type, however deep, this one included."""
        pending: list[Any] = [self]
        while pending:
            part = pending.pop()
            if isinstance(part, kind):
                yield part
            if isinstance(part, Data | dict):
                pending.extend(reversed((vars(part) if isinstance(part, Data) else part).values()))
            elif isinstance(part, tuple):
                pending.extend(reversed(part))

    def rewritten(self: D, change: Callable[[Any], Any]) -> D:
        """A copy in which `change` has been applied to every part, innermost first."""

        def visit(part: Any) -> Any:
            if isinstance(part, Data):
                return change(part.but(**{name: visit(value) for name, value in vars(part).items()}))
            if isinstance(part, dict):
                return {name: visit(value) for name, value in part.items()}
            return tuple(map(visit, part)) if isinstance(part, tuple) else part

        return visit(self)  # type: ignore[no-any-return]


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
    take: Literal["value", "count", "sum", "kind", "label"] = "value"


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
    Constant | Variable | Read | Transform | Lookup | Join | Statement | Arithmetic | Record | Items | Collect,
    Field(discriminator="kind"),
]

Operator = Literal["is", "like", "has", "starts", "ends", "not", "above", "below"]


class Match(Data):
    """A demand on one of a node's facts (see `trodden.core.facts`).

    `like` ignores case and outer punctuation, and `has` looks for whole words. A list of values is met by any of them.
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
    pick: Literal["one", "any", "first", "last", "nth", "least", "greatest", "all"] = "one"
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


Condition = Annotated[Exists | Compare | Given | Not | Every, Field(discriminator="kind")]

for model in Data.__subclasses__():  # they refer to each other, so none is complete until now
    model.model_rebuild()
