"""Write the report: one HTML page on what changed, what was lost, and what each workflow does.

The page needs no network. Each run also leaves it in the store, as reports/N.html.
"""

import argparse
from pathlib import Path

from trodden.cli.frame import emit, store_of
from trodden.core.errors import TroddenError, UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE.html", type=Path, help="replaced if it is there")
    parser.add_argument("--snapshot", type=int, metavar="N", help="as of that snapshot (default: the newest)")


def main(args: argparse.Namespace) -> None:
    from trodden.serving.report import page

    if args.file.is_file() and args.file.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{args.file} is not a page, so it was left as it is. Name a file such as report.html.")
    store = store_of(args)
    number = store.snapshot(args.snapshot).number
    text = page(store, number)
    try:
        args.file.parent.mkdir(parents=True, exist_ok=True)
        args.file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise TroddenError(f"Cannot write {args.file}: {error.strerror}. Name another file.") from None
    emit(args, {"snapshot": number, "file": str(args.file)}, f"Wrote the report of snapshot {number} to {args.file}.")
