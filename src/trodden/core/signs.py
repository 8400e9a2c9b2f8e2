"""What the results of a call that worked look like. `trodden.safety.signs` learns and checks them."""

from typing import Literal

from pydantic import Field

from trodden.core.query import Data

Shape = Literal["nothing", "code", "text", "list", "record"]


class Signs(Data):
    """Served with the workflow, so it holds no subject's data. What is empty demands nothing."""

    shapes: tuple[Shape, ...] = ()
    fields: tuple[str, ...] = ()  # that every record had
    statuses: dict[str, tuple[str, ...]] = {}  # what a status or a count of changed rows was
    wordings: tuple[str, ...] = ()  # the words that messages shared, without their values
    failures: tuple[str, ...] = ()  # the same, of the calls that failed
    echoes: tuple[str, ...] = Field((), exclude_if=lambda names: not names)  # arguments, each an id that all repeated
