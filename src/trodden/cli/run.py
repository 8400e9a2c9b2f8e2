"""Learn from recordings, and publish the workflows that pass their tests.

The recordings are added to what the store holds, and only what is new is computed:

    trodden run recordings/
    trodden run s3://traces/agents --store s3://memory/agents
"""

import argparse

from trodden.cli.frame import settings_of, store_of


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files, folders or s3:// prefixes (default: `sources`)"
    )
    parser.add_argument("--force", action="store_true", help="publish even if much of the memory is withdrawn")


def main(args: argparse.Namespace) -> int:
    from trodden.cli.funnel import Progress, finish
    from trodden.flows import run

    settings, store = settings_of(args), store_of(args)
    return finish(args, run(args.paths, store=store, settings=settings, force=args.force, progress=Progress()))
