"""The command line.

A command is a module with a docstring (its help), `arguments(parser)` and `main(args)`, which returns the exit code or
None. It imports what is slow inside `main`, so that help and quick commands stay quick.
"""

import argparse
import atexit
import difflib
import gc
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout

from trodden.cli.frame import add_common_options
from trodden.core.errors import TroddenError, UsageError

COMMANDS = (
    "demo",
    "init",
    "record",
    "scan",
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
    "edit",
    "try",
    "check",
    "sql",
    "gc",
    "forget",
)
SERVERS = ("mcp", "record", "schedule")  # they have their own ways to end

ABOUT = """Turns recordings of work into tested workflows for agents.

Start with `trodden demo`, or with `trodden scan FOLDER` on your own recordings.
`trodden COMMAND --help` explains a command."""
EXIT_CODES = "exit codes: 0 done; 1 some work failed, or nothing was readable; 2 bad usage or settings"


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None:  # the process is ours, and looking for garbage slows its imports and its exit
        gc.set_threshold(100_000, 20, 100)
        atexit.register(gc.freeze)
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
        with redirect_stdout(sys.stderr if args.json else sys.stdout), _as_a_command(args.command):
            return args.handler(args) or 0
    except TroddenError as error:
        print(f"trodden: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt as interrupt:
        print("trodden: interrupted. Finished work is kept; run the command again to go on.", file=sys.stderr)
        return 128 + (signal.SIGTERM if isinstance(interrupt, _Terminated) else signal.SIGINT)
    except BrokenPipeError:  # as in `trodden ls | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


class _Terminated(KeyboardInterrupt):
    pass


@contextmanager
def _as_a_command(command: str) -> Iterator[None]:
    """SIGTERM ends the pipeline as Ctrl-C does, and Prefect's log goes to its server but not to the terminal."""
    if command in SERVERS or threading.current_thread() is not threading.main_thread():
        yield
        return
    if "PREFECT_LOGGING_LEVEL" not in os.environ:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
        os.environ.setdefault("PREFECT_LOGGING_INTERNAL_LEVEL", "CRITICAL")

    def terminate(*_: object) -> None:
        raise _Terminated

    before = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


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
