"""Print one workflow as a procedure: when to use it, its steps, and the evidence for it."""

import argparse

from trodden.cli.frame import emit, store_of


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="as `trodden ls --all` lists it; a former name works too")
    parser.add_argument("--snapshot", type=int, metavar="N", help="as of that snapshot (default: the one served)")


def main(args: argparse.Namespace) -> None:
    from trodden.serving.exports import record
    from trodden.serving.procedure import procedure
    from trodden.serving.registry import Registry

    registry = Registry.read(store_of(args), args.snapshot)
    entry = registry.named(args.name)
    emit(args, record(entry).model_dump(mode="json"), procedure(entry, registry))
