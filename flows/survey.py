"""What the planner has to be told about the world: the files that are there, and the code that is installed."""

from collections import Counter
from datetime import UTC, date, datetime
from functools import cached_property

from trodden.core.catalogue import Catalogue, Source
from trodden.core.errors import UsageError
from trodden.core.settings import DEFAULT_FILE, Settings
from trodden.planning import bookkeeping
from trodden.planning.planner import Planner
from trodden.planning.request import Judge, Request, Versions
from trodden.storage import Snapshot, Store
from trodden.storage.sources import Sources


def today() -> date:
    return datetime.now(UTC).date()


class Survey:
    def __init__(self, store: Store, settings: Settings, request: Request) -> None:
        self.store, self.settings, self.request = store, settings, request
        self.notes: list[str] = []
        self._sources = Sources()
        self._unchanged: dict[tuple[str, str], bool] = {}

    @property
    def paths(self) -> list[str]:
        return list(self.request.paths or map(self.settings.locate, self.settings.sources))

    def planner(self, head: Snapshot | None) -> Planner:
        catalogue = self.store.read_catalogue(head)
        self._check_request(head, catalogue)
        planner = Planner(catalogue, self.request, self.settings, self.versions, today(), self.listed)
        if head:
            earlier = range(max(head.oldest, head.number - 2), head.number)
            planner.memories = [head.memory, *(self.store.log.read(number).memory for number in reversed(earlier))]
        self._excuse_touches(catalogue)
        bookkeeping.begin(planner, Counter(o.behaviour for o in self.store.outcomes() if o.status != "right"))
        return planner

    @cached_property
    def listed(self) -> list[Source]:
        if self.request.kind != "run":
            return []
        from trodden.readers import is_clutter

        labels = [own.file for own in self.settings.evaluators if own.kind == "labels"]
        ours = [self.store.location, *map(self.settings.locate, [DEFAULT_FILE, *labels])]
        return self._sources.list(self.paths, ours, is_clutter)

    @cached_property
    def versions(self) -> Versions:
        if self.request.decision:
            return Versions()
        from trodden import evaluators, filtering, induction, readers, transfer

        judges, prompts = {}, ""
        for evaluator in evaluators.load(self.settings):
            uses_model = hasattr(evaluator, "verdicts")
            judges[evaluator.version] = Judge(evaluator.name, evaluator.version, evaluator.data, uses_model)
            self.notes += evaluator.notes
        if self.settings.model:
            from trodden.llm import VERSION as prompts
        return Versions(
            readers=str(readers.VERSION),
            filtering=str(filtering.VERSION),
            induction=str(induction.VERSION),
            transfer=str(transfer.VERSION),
            environment=transfer.environment_version(self.settings),
            prompts=prompts,
            judges=tuple(judges.values()),
        )

    def _check_request(self, head: Snapshot | None, catalogue: Catalogue) -> None:
        request = self.request
        if request.kind == "run" and not head and not self.paths:
            raise UsageError(f'There is nothing to read. Give a folder, or put sources = ["…"] in {DEFAULT_FILE}.')
        if request.since and request.until and request.since > request.until:
            raise UsageError(f"--since {request.since} is after --until {request.until}. Swap them.")
        if request.app is not None and request.app not in (apps := list(catalogue.days)):
            some = ", ".join(apps[:20]) + (", …" if apps[20:] else "")
            raise UsageError(f'The store has no app "{request.app}". Choose one of: {some}.')

    def _excuse_touches(self, catalogue: Catalogue) -> None:
        """A file that was only touched, or copied over itself, is not read again."""
        known = catalogue.sources
        for source in self.listed:
            last = known.get(source.name)
            if last and last.stamp and last.stamp != source.stamp and last.size == source.size:
                if (last.name, last.digest) not in self._unchanged:
                    self._unchanged[last.name, last.digest] = self._sources.still_holds(last)
                if self._unchanged[last.name, last.digest]:
                    last.stamp = source.stamp
