"""Delete the artifacts that only old snapshots and unfinished runs left.

It is safe at any time: while a run is at work it deletes nothing, and says so.
"""

import argparse

from trodden.cli.frame import emit, store_of
from trodden.core.errors import UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep", type=int, default=30, metavar="N", help="snapshots that stay readable (default: 30)")
    parser.add_argument("--wait", type=float, default=0, metavar="SECONDS", help="for running flows to finish")
    parser.add_argument("--dry-run", action="store_true", help="only count what would be deleted")


def main(args: argparse.Namespace) -> None:
    from trodden.flows.history import collect
    from trodden.storage.leases import Busy

    if args.keep < 1:
        raise UsageError("--keep must be 1 or more, since the newest snapshot is the memory.")
    try:
        found = collect(store_of(args), args.keep, args.wait, args.dry_run)
    except Busy as busy:
        return emit(args, {"deleted": 0, "bytes": 0, "busy": True}, str(busy))
    files = f"{found['deleted']:,} files ({found['bytes'] / 1e6:,.1f} MB)"
    text = (
        f"{'Would delete' if args.dry_run else 'Deleted'} {files}. Snapshots from {found['oldest']} on stay readable."
    )
    return emit(args, found | {"busy": False}, text)
