"""What `block` and `approve` share."""

import argparse
from typing import Literal

from trodden.cli.frame import emit, store_of


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="as `trodden ls --all` lists it")
    parser.add_argument("--reason", default="", help="kept with the decision, and shown by `trodden why`")
    parser.add_argument("--undo", action="store_true", help="take the decision back")


def decide(kind: Literal["block", "approve"], args: argparse.Namespace) -> int:
    from trodden.flows import history

    store = store_of(args)
    summary = history.decide(store, kind, args.name, args.reason, args.undo)
    entry = history.named([*store.entries(summary["snapshot"]), *store.entries()], args.name)
    lines = [f"{entry.workflow.name} is {entry.level}: {entry.reason}"]
    for event in ("added", "revoked"):
        if others := [name for name in summary["workflows"][event] if name != entry.workflow.name]:
            lines.append(f"Also {event}, since they call it: {', '.join(others)}")
    emit(args, summary, "\n".join([*lines, *summary["errors"]]))
    return 1 if summary["errors"] else 0
