"""Why something cannot be read."""

from trodden.core.errors import TroddenError
from trodden.core.trajectory import Rejection

MAX_DEPTH = 160  # of values and pages; later stages walk them by recursion


class Unreadable(TroddenError):
    """Raised by a reader to reject one record. The message must not quote the record: it has not been masked."""

    def __init__(self, detail: str, reason: str = "unreadable") -> None:
        super().__init__(detail)
        self.reason = reason

    def at(self, where: str) -> Rejection:
        return Rejection(where, self.reason, str(self))


def too_deep() -> Unreadable:
    return Unreadable(f"It is nested more than {MAX_DEPTH} levels deep. Flatten it, or leave it out.", "too_deep")


def too_large(megabytes: int) -> Unreadable:
    remedy = "Write one recording a line, or raise reading.max_megabytes."
    return Unreadable(f"It is larger than {megabytes} MB. {remedy}", "too_large")


def invalid(cause: str) -> Unreadable:
    return Unreadable(f"It is not valid JSON: {cause}. Mend it, or export it again.")


def cut_short() -> Unreadable:
    remedy = "If the file is still being written, the next run reads the rest; otherwise export it again."
    return Unreadable(f"The JSON is cut short. {remedy}")
