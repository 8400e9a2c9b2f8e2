"""The command line.

A command is a module with a docstring (its help), `arguments(parser)` and `main(args)`, which returns the exit code or
None. It imports what is slow inside `main`, so that help and quick commands stay quick.
"""

import argparse
import difflib
import importlib
import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from trodden.cli.frame import add_common_options
from trodden.core.errors import TroddenError, UsageError

COMMANDS = (
    "demo",
    "init",
    "record",
    "inspect",
    "run",
    "plan",
    "ls",
    "show",
    "why",
    "report",
    "export",
    "mcp",
    "do",
    "experiment",
    "schedule",
    "rerun",
    "backfill",
    "calibrate",
    "log",
    "diff",
    "rollback",
    "block",
    "approve",
    "check",
    "sql",
    "gc",
    "forget",
)

ABOUT = """Turns recordings of work into tested workflows for agents.

Start with `trodden demo`, or with `trodden run FOLDER` on your own recordings.
`trodden COMMAND --help` explains a command."""
EXIT_CODES = "exit codes: 0 done; 1 some work failed, or nothing was readable; 2 bad usage or settings"


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console that lacks a letter is no reason to fail
    try:
        parser = _parser(words)
        args = parser.parse_args(words)
        if args.command is None:
            parser.print_help(sys.stderr)
            return 2
        args.stdout = sys.stdout
        # Whatever a plug-in prints must not spoil the one JSON value on stdout.
        with redirect_stdout(sys.stderr if args.json else sys.stdout):
            return args.handler(args) or 0
    except TroddenError as error:
        print(f"trodden: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        print("trodden: interrupted. Finished work is kept; run the command again to go on.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `trodden ls | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _parser(words: list[str]) -> argparse.ArgumentParser:
    first = words[0] if words else "-"
    if first not in COMMANDS and not first.startswith("-"):
        close = difflib.get_close_matches(first, COMMANDS, n=1)
        remedy = f"Did you mean `trodden {close[0]}`?" if close else "`trodden --help` lists the commands."
        raise UsageError(f'there is no command "{first}". {remedy}')

    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("trodden", description=ABOUT, epilog=EXIT_CODES, formatter_class=layout)
    parser.add_argument("--version", action="version", version=_version() if "--version" in words else "")
    add_common_options(parser)
    parser.set_defaults(store=None, config=None, json=False)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name in [first] if first in COMMANDS else COMMANDS:
        module = importlib.import_module(f"trodden.cli.{name}")
        about = (module.__doc__ or "").strip()
        command = commands.add_parser(name, help=about.partition("\n")[0], description=about, formatter_class=layout)
        module.arguments(command)
        add_common_options(command)
        command.set_defaults(handler=module.main)
    return parser


def _version() -> str:
    from importlib.metadata import version

    return f"trodden {version('trodden')}"
