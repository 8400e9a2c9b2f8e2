"""The pipeline in order: seven stages, and the bookkeeping between them."""

from collections.abc import Callable, Iterator

from trodden.planning import judging, learning
from trodden.planning.planner import Planner
from trodden.planning.request import Request
from trodden.planning.units import Unit

Step = Callable[[Planner], Iterator[Unit]]

INGEST = (judging.read, judging.rewrite, judging.join)
FILTER = (judging.filter,)
VERIFY = (judging.match, judging.verify, judging.ledger)
INDUCE = (learning.pick, learning.induce)
DEDUP = (learning.dedup,)
TRANSFER = (learning.watch_arrivals, learning.transfer, learning.watch_latest_day)
PUBLISH = (learning.support, learning.total, learning.publish)


def steps(request: Request) -> tuple[Step, ...]:
    """A person's decision changes only what is published."""
    return (learning.publish,) if request.decision else INGEST + FILTER + VERIFY + INDUCE + DEDUP + TRANSFER + PUBLISH
