"""Compute one stage again, and whatever that changes below it.

It mends the artifacts that `trodden check` finds damaged. Only `rerun ingest` needs the source files.

    trodden rerun transfer --app shop
    trodden rerun verify --since 2025-03-01 --until 2025-03-07
"""

import argparse

from trodden.cli.frame import settings_of, store_of
from trodden.cli.selection import add_selection, selection
from trodden.core.receipts import STAGES


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("stage", choices=STAGES, metavar="STAGE", help=", ".join(STAGES))
    add_selection(parser)


def main(args: argparse.Namespace) -> int:
    from trodden.cli.funnel import Progress, finish
    from trodden.flows import rerun

    settings, store = settings_of(args), store_of(args)
    return finish(args, rerun(args.stage, **selection(args), store=store, settings=settings, progress=Progress()))
