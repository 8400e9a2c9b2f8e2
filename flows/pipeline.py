"""The pipeline. Each task takes what the tasks above it return, and after ingest every app goes its own way."""

from trodden.flows import shares
from trodden.flows.graph import Graph, Task
from trodden.tasks import dedup, filter, induce, ingest, publish, transfer, verify
from trodden.tasks.work import Request, Work

READ = Task("ingest", ingest.plan_assigned)
INGEST = Task("ingest", ingest.plan)
FILTER = Task("filter", filter.plan)
VERIFY = Task("verify", verify.plan)
INDUCE = Task("induce", induce.plan)
DEDUP = Task("dedup", dedup.plan)
TRANSFER = Task("transfer", transfer.plan)
SUPPORT = Task("publish", publish.plan_support)
PUBLISH = Task("publish", publish.plan)


def pipeline(graph: Graph, work: Work) -> Work:
    if work.request.decision:  # a person's decision changes only what is published
        return graph.result(graph.add(PUBLISH, work))

    batches = [graph.add(READ, batch) for batch in shares.batches(work)]
    stored = graph.result(ingested := graph.add(INGEST, work, *batches))

    apps = []
    for app, days in shares.apps(stored):
        kept = [graph.add(FILTER, day, after=shares.origins(day, batches, ingested)) for day in days]
        judged = [graph.add(VERIFY, day) for day in kept]
        evidence = graph.add(VERIFY, app, *judged)  # the ledgers of days that were too large for one task
        drafts = graph.add(INDUCE, evidence)
        merged = graph.add(DEDUP, drafts)
        tested = graph.add(TRANSFER, merged)
        apps.append(graph.add(SUPPORT, tested))

    return graph.result(graph.add(PUBLISH, stored, *apps))


def in_order(request: Request) -> tuple[Task, ...]:
    """The same tasks over the whole store, for whoever only asks what they would do."""
    return (PUBLISH,) if request.decision else (INGEST, FILTER, VERIFY, INDUCE, DEDUP, TRANSFER, SUPPORT, PUBLISH)
