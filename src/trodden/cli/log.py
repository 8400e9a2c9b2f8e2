"""List the store's snapshots, the newest first."""

import argparse

from trodden.cli.frame import columns, emit, store_of
from trodden.text.words import counted


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--limit", "-n", type=int, metavar="N", help="only the latest N")


def main(args: argparse.Namespace) -> None:
    store = store_of(args)
    head = store.snapshot()
    listed, table = [], []
    for snapshot in map(store.log.read, store.log.numbers()[::-1][: args.limit]):
        served = snapshot.number == (head.pinned or head.number)
        expired = snapshot.number < head.oldest and not served
        own = {"snapshot": snapshot.number, "time": snapshot.time.isoformat(), "kind": snapshot.kind}
        listed.append(snapshot.summary | own | {"is_served": served, "expired": expired})

        workflows, read = snapshot.summary.get("workflows", {}), snapshot.summary.get("trajectories", {}).get("read", 0)
        said = [f"{len(workflows[key])} {key}" for key in ("added", "changed", "revoked") if workflows.get(key)]
        said += [f"{counted(len(gone), 'guide')} revoked"] if (gone := workflows.get("revoked_guides")) else []
        said += [f"holds {snapshot.pinned}"] * bool(snapshot.pinned) + ["expired"] * expired + ["(served)"] * served
        when = f"{snapshot.time:%Y-%m-%d %H:%M}"
        table.append((snapshot.number, when, snapshot.kind, f"{read:,}", workflows.get("served", ""), ", ".join(said)))
    emit(args, listed, columns([("SNAPSHOT", "TIME (UTC)", "KIND", "RECORDINGS", "WORKFLOWS", ""), *table]))
