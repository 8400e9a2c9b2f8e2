"""Delete recordings for good, with their copies and all that was derived from them.

The memory is computed again without them, and earlier snapshots expire. Only hashes are kept, so that a new upload
does not bring them back. The source files are yours to delete.

    trodden forget rec-0042 rec-0043
    trodden forget --field customer=c-1729
"""

import argparse

from trodden.cli.frame import emit, settings_of, store_of
from trodden.core.errors import UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="recordings, by their recorded ids")
    parser.add_argument(
        "--field", action="append", default=[], metavar="NAME=VALUE", help="every recording that has it, later ones too"
    )
    parser.add_argument("--app", help="only the present recordings of this app")
    parser.add_argument("--dry-run", action="store_true", help="only count them")


def main(args: argparse.Namespace) -> int:
    from trodden.cli.funnel import Progress, finish
    from trodden.flows.history import to_forget
    from trodden.flows.launch import launch
    from trodden.tasks.work import Request
    from trodden.text.words import counted

    fields: dict[str, list[str]] = {}
    for name, equals, value in (field.partition("=") for field in args.field):
        if not (name and equals):
            raise UsageError(f"--field {name} has no value. Write it as in --field customer=c-1729.")
        fields.setdefault(name, []).append(value)
    if not (args.ids or fields):
        raise UsageError("Say what to forget: a recording's id, or --field NAME=VALUE.")
    settings, store = settings_of(args), store_of(args)
    forgotten, count = to_forget(store, set(args.ids), fields, args.app)
    if args.dry_run:
        emit(args, {"forgotten": count}, f"This would forget {counted(count, 'recording')}, and any copies.")
        return 0
    summary = launch(Request("forget", forget=forgotten), store, settings, Progress())
    notes = [] if summary["errors"] else [f"Forgot {counted(count, 'recording')}, and any copies."]
    return finish(args, summary | {"forgotten": count, "notes": [*notes, *summary["notes"]]})
