"""Serve an earlier snapshot's memory, until it is released.

Nights go on computing meanwhile, and what they publish is served from the release on:

    trodden rollback 41
    trodden rollback --release
"""

import argparse

from trodden.cli.frame import emit, store_of


def arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("number", type=int, nargs="?", metavar="N", help="the snapshot, as `trodden log` lists it")
    which.add_argument("--release", action="store_true", help="serve the newest memory again")


def main(args: argparse.Namespace) -> None:
    from trodden.flows.history import rollback

    summary = rollback(store_of(args), args.number)
    which = "The newest memory is served again" if args.release else f"Snapshot {args.number} is served"
    until = "" if args.release else ", until `trodden rollback --release`"
    emit(args, summary, f"{which} ({summary['workflows']['served']} workflows){until}.")
