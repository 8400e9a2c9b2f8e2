"""Keeps a program in sight in the background, between the strokes that a person makes."""

import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from threading import Event, RLock, Thread

from trodden.core.errors import TroddenError
from trodden.core.trajectory import Step
from trodden.recording.desktop.steps import SHOWING, Composer, Sight
from trodden.recording.desktop.strokes import Listener, Stroke
from trodden.runtime.desktop.program import NO_TREE, PATIENCE, Program, Reading

TYPING_PAUSE = 0.3  # seconds without a key, after which the whole tree is read again and not only the field
LONGEST_REST = 0.25  # seconds between two readings of a program in which nothing happens
LAST_REACTION = 0.4  # seconds that the program gets after the last action

_log = logging.getLogger("trodden")


class Watcher:
    """`keep` gets each step with the picture from before it, and `show` every picture, if any are wanted."""

    def __init__(
        self, app: str | int, keep: Callable[[Step, bytes | None], None], show: Callable[[bytes], None] | None
    ) -> None:
        self.program = Program(app)
        self.program.find(PATIENCE)
        self._composer, self._show = Composer(keep), show
        self._strokes: deque[Stroke] = deque()
        self._stirred, self._stopped, self._lock = Event(), Event(), RLock()
        self._listener = Listener(self.program, self._hear, self._stirred.set)
        self._thread = Thread(target=self._watch, daemon=True)
        self._reading: Reading | None = None
        self._last = Stroke("other", at=0)
        self._picture: bytes | None = None
        self._failure: Exception | None = None

    def start(self) -> None:
        if not self.program.has_tree:
            _log.warning(
                "%s Without one, its clicks, shortcuts and frames are recorded, for a model to study. Typed text is "
                "left out, since it may be a password.",
                NO_TREE.format(self.program.name),
            )
        elif self.program.uses("libgtk-4"):
            _log.warning(
                "%s uses GTK 4, which may show a password as plain text in its tree. A field is masked only if its "
                "name or label says that it holds one. Type no password into any other.",
                self.program.name,
            )
        self._listener.start()
        self._composer.see(self._sight())
        self._thread.start()

    def flush(self) -> None:
        with self._lock:
            self._catch_up()
            self._composer.flush()

    def stop(self) -> Sight:
        """Gives the program as the work left it."""
        time.sleep(SHOWING)  # the last stroke may still be on its way
        self._listener.stop()
        time.sleep(max(0.0, (self._strokes or [self._last])[-1].at + LAST_REACTION - time.monotonic()))
        self._stopped.set()
        self._stirred.set()
        self._thread.join()
        if self._failure:
            self._composer.flush()
            raise TroddenError(f"The recording of {self.program.name} broke off: {self._failure}") from self._failure
        self._catch_up()
        self._composer.see(last := self._sight(whole=True))
        self._composer.flush()
        if unseen := self._composer.unseen:
            _log.warning(
                "%d of the actions came before %s could be read, and are kept as unknown. Record again, and wait a "
                "moment after a menu or a dialog has opened.",
                unseen,
                self.program.name,
            )
        return last if self.program.is_running else replace(last, tree=None)

    def _hear(self, stroke: Stroke) -> None:
        self._strokes.append(stroke)
        self._stirred.set()

    def _watch(self) -> None:
        rest, last = 0.0, None
        try:
            while not self._stopped.is_set():
                self._stirred.clear()
                with self._lock:
                    self._catch_up()
                if not self._last.edits:
                    time.sleep(max(0.0, self._last.at + SHOWING - time.monotonic()))
                    if self._is_interrupted():
                        continue
                sight = self._sight()
                with self._lock:
                    self._composer.see(sight)
                is_calm = sight.tree == last and time.monotonic() - self._last.at > TYPING_PAUSE
                rest, last = min(2 * rest + SHOWING, LONGEST_REST) if is_calm else SHOWING / 2, sight.tree
                self._stirred.wait(rest)
        except Exception as error:  # it is raised where the recording ends
            self._failure = error

    def _catch_up(self) -> None:
        while self._strokes:
            self._last = self._strokes.popleft()
            self._composer.hear(self._last)

    def _is_interrupted(self) -> bool:
        return any(not stroke.edits for stroke in list(self._strokes))

    def _sight(self, whole: bool = False) -> Sight:
        window, began, known = self._listener.window, time.monotonic(), self._reading
        field = self._composer.field if known and began - self._last.at < TYPING_PAUSE and not whole else None
        reading = self.program.reread(known, field) if known and field in known.elements and field else None
        if self._show and not reading and (picture := self.program.picture()):
            self._show(picture)
            self._picture = picture
        if not self.program.has_tree:
            return Sight(None, window, began, picture=self._picture)
        if reading is None:
            # Once a field is known, the first key in it is worth more than one more reading of the rest.
            is_known = bool(known and known.whole and self._composer.is_ready(window) and not self._last.edits)
            reading = self.program.read(lambda: bool(self._strokes) if is_known else self._is_interrupted())
            self._reading = reading if reading.whole or not is_known else known
        is_whole = reading.whole and not self._is_interrupted() and (window == self._listener.window or whole)
        return Sight(reading.tree, window, began, is_whole, self._picture)
