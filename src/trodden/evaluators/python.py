"""A user's own function."""

import inspect
import traceback
from pathlib import Path

from trodden.core.errors import UsageError
from trodden.core.settings.evaluators import PythonSettings
from trodden.core.timeouts import Overdue, time_limit
from trodden.core.trajectory import Trajectory
from trodden.core.verdict import Status, Verdict
from trodden.evaluators.base import CouldNotJudge, Evaluator, TooSlow
from trodden.evaluators.plugins import load_function
from trodden.safety.secrets import masked


class Function(Evaluator):
    def __init__(self, own: PythonSettings, folder: Path) -> None:
        self._function, source = load_function(own.function, folder)
        self._own = own
        super().__init__(own.function, own, source)
        try:
            inspect.signature(self._function).bind(None, **own.options)
        except TypeError as error:
            raise UsageError(f"{own.function} must take a recording, then its options, but: {error}.") from None

    def judge(self, recording: Trajectory) -> tuple[Status, str]:
        try:
            with time_limit(self._own.timeout):
                result = self._function(recording, **self._own.options)
        except Overdue as error:
            raise TooSlow(error) from None
        except (Exception, SystemExit) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            cause = masked(f"{type(error).__name__}: {error}")[:300]
            raise CouldNotJudge(f"line {place.lineno} of {Path(place.filename).name} raised {cause}") from None
        if isinstance(result, Verdict) and result.status in ("pass", "fail", "unknown"):
            return result.status, str(result.basis)
        if result is None:
            return "unknown", f"{self._own.function} returned None"
        if type(result).__name__ in ("bool", "bool_"):  # NumPy's too
            return "pass" if result else "fail", f"{self._own.function} returned {result}"
        raise CouldNotJudge(f"it returned a {type(result).__name__}, not True, False, None or a Verdict")
