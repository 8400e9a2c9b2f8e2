"""The options that choose an app and days."""

import argparse
from datetime import date
from typing import Any


def add_selection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--app", help="only this app")
    parser.add_argument("--since", type=_day, metavar="DAY", help="only recordings of this day (UTC) and later")
    parser.add_argument("--until", type=_day, metavar="DAY", help="only recordings of this day and earlier")


def selection(args: argparse.Namespace) -> dict[str, Any]:
    return {"app": args.app, "since": args.since, "until": args.until}


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f'"{text}" is not a day; write one such as 2025-03-31') from None
