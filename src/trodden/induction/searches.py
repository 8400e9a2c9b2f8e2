"""Every search for a program goes through here: it is made once, and if it crashes the others go on."""

from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import TypeAdapter

from trodden.core.trajectory import Trajectory

T = TypeVar("T")


class Searches:
    """`known` has the results of earlier nights, and gets the new ones. Without `on_error`, a crash is raised."""

    def __init__(
        self, known: MutableMapping[str, str] | None = None, on_error: Callable[[str], None] | None = None
    ) -> None:
        self._known, self._on_error = {} if known is None else known, on_error
        self._found: dict[str, Any] = {}
        self._crashes = 0

    def run(self, key: str, form: TypeAdapter[T], search: Callable[[], T], example: Trajectory) -> T | None:
        """`key` covers all that the search reads. None if it crashed, in which case it is tried again next time."""
        if key not in self._found:
            self._found[key], crashes = None, self._crashes
            with self.contained(example):
                stored = self._known.get(key)
                self._found[key] = search() if stored is None else form.validate_json(stored)
                if crashes == self._crashes:
                    self._known[key] = stored or form.dump_json(self._found[key]).decode()
        found: T | None = self._found[key]
        return found

    @contextmanager
    def contained(self, example: Trajectory) -> Iterator[None]:
        """A procedure is named by one of its recordings, since its words may be a subject's."""
        try:
            yield
        except Exception as error:
            if self._on_error is None:
                raise
            self._crashes += 1
            self._on_error(
                f"Induction of the procedure of the recording {example.id} in {example.app} failed with "
                f"{type(error).__name__}. The app's other procedures went on."
            )
