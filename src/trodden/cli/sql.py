"""Query the store's tables with DuckDB.

The tables: recordings, ledger, rejections, verdicts, flips, drafts, merged, trials, workflows and snapshots.

    trodden sql "SELECT app, status, count(*) FROM recordings GROUP BY ALL"
    trodden sql "DESCRIBE verdicts"
"""

import argparse

from trodden.cli.frame import columns, emit, store_of

WIDTH = 120  # of a cell; --json gives all of it


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument("--snapshot", type=int, metavar="N", help="as of that snapshot (default: the newest)")


def main(args: argparse.Namespace) -> None:
    from trodden.storage.sql import query

    names, rows = query(store_of(args).view(args.snapshot), args.query)
    cells = (["" if value is None else str(value) for value in row.values()] for row in rows)
    emit(args, rows, columns([names, *([cell[:WIDTH] + "…" * bool(cell[WIDTH:]) for cell in row] for row in cells)]))
