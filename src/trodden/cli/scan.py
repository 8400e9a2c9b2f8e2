"""Show what your recordings repeat, and what to do with them next. Stores nothing, and needs no rewards.

For each procedure: its share of the recordings, its usual route, its errors and retries, and the
model calls that a workflow would save, at one for each action.
"""

import argparse
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from textwrap import fill, shorten
from typing import TYPE_CHECKING

from trodden.cli.frame import emit, settings_of
from trodden.core.errors import TroddenError, UsageError

if TYPE_CHECKING:
    from trodden.scanning.summary import Repeated, Scan

SHOWN, WIDTH, INDENT = 10, 110, " " * 7


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="local files or folders")
    parser.add_argument("--all", action="store_true", help=f"every procedure (default: the {SHOWN} commonest)")
    parser.add_argument("--html", type=Path, metavar="FILE", help="draw it as a page too")


def main(args: argparse.Namespace) -> int:
    from trodden.readers import read_path
    from trodden.scanning.summary import scan

    for path in args.paths:
        if not Path(path).exists():
            remedy = "Copy it to this machine first." if "://" in path else "Check the path."
            raise UsageError(f"There is no file or folder {path}. {remedy}")
    settings = settings_of(args)
    found = scan(chain.from_iterable(read_path(path, settings) for path in args.paths), settings, args.paths)
    lines = list(_lines(found, len(found.procedures) if args.all else SHOWN))
    if args.html:
        from trodden.serving.report.rendering import scan_page

        try:
            args.html.parent.mkdir(parents=True, exist_ok=True)
            args.html.write_text(scan_page(found), encoding="utf-8", errors="replace")
        except OSError as error:
            raise TroddenError(f"Cannot write {args.html}: {error.strerror}. Name another file.") from None
        lines.insert(1, f"The page is {args.html}.")
    emit(args, asdict(found), "\n".join(lines))
    return 0 if found.recordings else 1


def _lines(found: "Scan", shown: int) -> Iterator[str]:
    procedures, apps = found.procedures, {each.app for each in found.procedures}
    repeated = sum(each.recordings for each in procedures)
    head = f"{_counted(found.recordings, 'recording')}, with {_counted(found.actions, 'action')}."
    yield head + (
        f" {repeated / found.recordings:.0%} repeat {_counted(len(procedures), 'procedure')}." if apps else ""
    )
    for procedure in procedures[:shown]:
        yield from ("", *_procedure(procedure, len(apps) > 1))
    rest = sum(each.recordings for each in procedures[shown:])
    remarks = [
        (rest, f"in {_counted(len(procedures[shown:]), 'more procedure')} (--all shows them)"),
        (found.single, "like no other"),
        (found.idle, "with no action that worked"),
    ]
    yield from [""] * any(count for count, _ in remarks)
    yield from (f"{_share(count / found.recordings)}  {text}" for count, text in remarks if count)
    if found.rejected:
        yield f"\nNot read: {', '.join(f'{count:,} {reason}' for reason, count in found.rejected.items())}"
        yield from (f"  {' '.join(line.split())}" for line in found.rejections)
    yield from ("", *(line if line.startswith(" ") else fill(line, WIDTH) for line in found.next))


def _procedure(procedure: "Repeated", names_app: bool) -> Iterator[str]:
    count, example = procedure.recordings, " ".join(procedure.example.split())
    example = example if len(example) < WIDTH - 10 else f"{example[: WIDTH - 11]}…"
    yield f'{_share(procedure.share)}  {f"{procedure.app}: " * names_app}"{example}"'
    steps = (name + "\0[writes]" * (name in procedure.writes) for name in procedure.route)  # no break before the mark
    yield _wrapped(" → ".join(steps)).replace("\0", " ")
    facts = [_counted(count, "recording")]
    facts += [f"{procedure.succeeded / procedure.judged:.0%} succeeded"] if procedure.judged else []
    facts += [f"{procedure.with_errors / count:.0%} met an error"] * bool(procedure.with_errors)
    facts += [f"{procedure.retries:,} {'retry' if procedure.retries == 1 else 'retries'}"] * bool(procedure.retries)
    yield _wrapped(", ".join([*facts, f"up to {_counted(procedure.model_calls, 'model call')} to save"]))
    if procedure.commonest_error:
        yield INDENT + shorten(f"Usual error: {procedure.commonest_error}", WIDTH - len(INDENT), placeholder="…")


def _wrapped(text: str) -> str:
    return fill(text, WIDTH, initial_indent=INDENT, subsequent_indent=INDENT + "  ", break_long_words=False)


def _share(share: float) -> str:
    return f"{share:>5.0%}" if share >= 0.01 else "  <1%"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
