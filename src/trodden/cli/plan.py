"""Say what `run` would compute, and why. It changes nothing."""

import argparse

from trodden.cli.frame import emit, settings_of, store_of


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files, folders or s3:// prefixes (default: `sources`)"
    )


def main(args: argparse.Namespace) -> None:
    from trodden.flows.funnel import planned
    from trodden.flows.preview import plan
    from trodden.tasks.work import Request

    found = plan(Request("run", tuple(args.paths)), store_of(args), settings_of(args))
    emit(args, found, planned(found))
