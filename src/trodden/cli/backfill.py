"""Bring stored history up to today's evaluators and settings.

The result is that of a clean rebuild, without the source files. The old verdicts stay readable.

    trodden backfill --dry-run
    trodden backfill --app shop --since 2025-03-01
"""

import argparse

from trodden.cli.frame import emit, settings_of, store_of
from trodden.cli.selection import add_selection, selection


def arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.add_argument("--dry-run", action="store_true", help="show what is stale and what would flip; change nothing")


def main(args: argparse.Namespace) -> int:
    from trodden.cli.funnel import Progress, finish
    from trodden.flows import backfill, preview
    from trodden.flows.funnel import previewed
    from trodden.tasks.work import Request

    settings, store = settings_of(args), store_of(args)
    if not args.dry_run:
        return finish(args, backfill(**selection(args), store=store, settings=settings, progress=Progress()))
    found = preview.dry_run(Request("backfill", **selection(args)), store, settings, Progress())
    emit(args, found, previewed(found))
    return 1 if found["errors"] else 0
