"""What every command shares: its options, its settings and store, and its output."""

import argparse
import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trodden.core.settings import Settings
    from trodden.storage import Store

CONTROLS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def add_common_options(parser: argparse.ArgumentParser) -> None:
    """They have no defaults here, so that they may stand before or after a command's name."""
    group = parser.add_argument_group("common options", argument_default=argparse.SUPPRESS)
    group.add_argument("--store", metavar="PATH", help="a folder or s3://bucket/prefix (default: .trodden)")
    group.add_argument("--config", metavar="FILE", help="the settings (default: trodden.toml, if it is there)")
    group.add_argument("--json", action="store_true", help="print one JSON value on stdout")


def settings_of(args: argparse.Namespace) -> "Settings":
    from trodden.core.settings import load_settings

    return load_settings(args.config)


def location_of(args: argparse.Namespace) -> str:
    """Where the store is: by `--store`, else by the settings, else `.trodden`."""
    location = settings_of(args).store_location
    return str(args.store or location)


def store_of(args: argparse.Namespace) -> "Store":
    from trodden.storage import Store

    return Store.open(location_of(args))


def emit(args: argparse.Namespace, value: Any, text: str) -> None:
    """Prints the value under `--json`, else the text, in which recorded text cannot steer the terminal."""
    print(json.dumps(value, indent=2, default=str) if args.json else text.translate(CONTROLS), file=args.stdout)


def columns(rows: Iterable[Sequence[object]]) -> str:
    """A table in plain text."""
    cells = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
