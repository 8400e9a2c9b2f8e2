"""Generated recordings of a small shop, and short ways to run the pipeline on them."""

import json
import os
import sys
from pathlib import Path
from random import Random

from trodden import flows
from trodden.core.settings import Settings
from trodden.flows.driver import Driver
from trodden.flows.graph import InProcess
from trodden.storage import Store, leases
from trodden.tasks.work import Request

STAGES = ["ingest", "filter", "verify", "induce", "dedup", "transfer", "publish"]


def recording(number, kind="status", *, day="2025-03-01", app="shop", reward=1.0, **more):
    """Each number gives other values. `status_v2` answers the request of `status` with another tool."""
    random = Random(f"{kind}{number}")
    order, parcel, item = (f"{letter}-{random.randrange(10**5, 10**6)}" for letter in "APK")
    status, carrier, left = (
        random.choice(options) for options in (["packed", "sent"], ["Swift", "Otter"], range(11, 99))
    )
    instruction, calls, answer = {
        "status": (
            f"What is the status of order {order}?",
            [("get_order", {"order": order}, {"status": status})],
            status,
        ),
        "status_v2": (
            f"What is the status of order {order}?",
            [("find_sale", {"ref": order}, {"stage": status})],
            status,
        ),
        "carrier": (
            f"Which carrier has the parcel of sale {order}?",
            [
                ("list_parcels", {"sale": order}, {"parcel": parcel}),
                ("get_parcel", {"parcel": parcel}, {"by": carrier}),
            ],
            carrier,
        ),
        "stock": (f"How many of item {item} are left?", [("get_stock", {"item": item}, {"left": left})], left),
        "restock": (f"Reorder item {item} now.", [("place_reorder", {"item": item}, {"done": True})], "Done"),
    }[kind]
    messages = [{"role": "user", "content": instruction}]
    for index, (tool, arguments, result) in enumerate(calls):
        call = {"id": f"c{index}", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": f"c{index}", "content": json.dumps(result)})
    messages.append({"role": "assistant", "content": f"{answer}."})
    head = {"id": f"{kind}-{number}", "app": app, "time": day and f"{day}T10:00:00Z", "reward": reward}
    return {key: value for key, value in head.items() if value is not None} | {"messages": messages} | more


def some(kind="status", count=8, start=0, **options):
    return [recording(number, kind, **options) for number in range(start, start + count)]


def write(path, recordings, mode="w"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode) as file:
        file.writelines(json.dumps(item) + "\n" for item in recordings)
    return path


def settings(at_least=1.0, **sections):
    pipeline = {"workers": 1} | sections.pop("pipeline", {})
    common = {"evaluators": [{"kind": "reward", "at_least": at_least}], "induction": {"reads": ["get_*", "list_*"]}}
    return Settings.model_validate(common | sections | {"pipeline": pipeline})


def drive(store, *paths, using=None, kind="run", **request):
    """The driver without Prefect, for the tests that run it hundreds of times."""
    store = Store.open(store)
    driver = Driver(store, using or settings(), Request(kind, tuple(map(str, paths)), **request))
    if summary := driver.if_idle():
        return summary
    with leases.writing(store.blobs):
        return driver.drive(InProcess())


def run_with(variables, store, path):
    """The whole flow, for a forked process, whose environment is its server's and not the test's."""
    os.environ.update(variables)
    sys.exit(len(flows.run(path, store=store, settings=settings())["errors"]))


def computed(summary):
    return {stage: counts["computed"] for stage, counts in summary["stages"].items() if counts["computed"]}


def by_tool(store, snapshot=None):
    """The memory by each workflow's last tool, since names are induction's to propose."""
    entries = sorted(Store.open(store).entries(snapshot), key=lambda entry: entry.level != "revoked")
    return {tools[-1]: e for e in entries if (tools := [s.tool for s in e.workflow.steps if s.do == "tool"])}


def levels(store, snapshot=None):
    return {tool: entry.level for tool, entry in by_tool(store, snapshot).items()}


def stored_text(folder):
    """All that a store's files hold, unpacked."""
    import gzip

    import pyarrow.parquet as pq

    texts = []
    for path in filter(Path.is_file, Path(folder).rglob("*")):
        if path.suffix == ".parquet":
            texts.append(str(pq.read_table(path).to_pylist()))
        else:
            texts.append((gzip.decompress(path.read_bytes()) if ".gz" in path.suffixes else path.read_bytes()).decode())
    return "\n".join(texts)
