"""Time limits on a user's code."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

GRACE = 20  # seconds for which code may outlive its limit, before `is_stuck` says so

_deadlines: list[float] = []


class Overdue(TimeoutError):
    """Unlike a timeout of the code's own."""


class _Interruption(BaseException):
    """It passes the handlers of the code that it interrupts."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises Overdue. Only a process's main thread can be interrupted; in another, `is_stuck` is the one defence."""
    alarm = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGALRM, _interrupt) if alarm else None
    _deadlines.append(deadline := time.monotonic() + seconds)
    try:
        try:
            if alarm:
                signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e8))
            yield
        finally:
            if alarm:
                signal.setitimer(signal.ITIMER_REAL, 0)
    except _Interruption:
        raise Overdue(f"it ran past its timeout of {seconds:g} s") from None
    finally:
        _deadlines.remove(deadline)
        if alarm:
            signal.signal(signal.SIGALRM, before)


def is_stuck() -> bool:
    """Whether code has outlived its limit, so that only the end of its process will stop it."""
    return any(time.monotonic() > deadline + GRACE for deadline in _deadlines[:])


def _interrupt(*_: object) -> None:
    raise _Interruption
