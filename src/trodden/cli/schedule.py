"""Serve the nightly run, the rerun and the backfill as Prefect deployments.

Scheduling needs a Prefect server that stays up:

    prefect server start --host 127.0.0.1
    PREFECT_API_URL=http://127.0.0.1:4200/api trodden schedule --cron "0 3 * * *"
    prefect deployment run trodden-backfill/trodden --param since=2025-03-01
"""

import argparse
import os
from pathlib import Path

from trodden.cli.frame import emit, settings_of, store_of
from trodden.core.errors import UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="what each night reads (default: `sources`)")
    parser.add_argument("--cron", default="0 3 * * *", help='when the night runs (default: "0 3 * * *")')
    parser.add_argument("--timezone", default="UTC", help="of the schedule (default: UTC)")
    parser.add_argument("--name", default="trodden", help="of the deployments; give each store its own")


def main(args: argparse.Namespace) -> None:
    from trodden.core.settings import DEFAULT_FILE
    from trodden.flows import server

    settings, store = settings_of(args), store_of(args)
    if not args.paths and not settings.sources:
        raise UsageError(
            f'A night would have nothing to read. Give a folder, or put sources = ["…"] in {DEFAULT_FILE}.'
        )
    config = Path(args.config or DEFAULT_FILE).expanduser().absolute()
    parameters = {"store": store.location, "config": str(config) if config.exists() else None}
    paths = [path if "://" in path else str(Path(path).absolute()) for path in args.paths]

    server.prepare()
    from trodden.flows.deployments import deployments, serve_forever

    try:
        served = deployments(args.name, args.cron, args.timezone, parameters, paths)
    except ValueError as error:
        cause = str(error).splitlines()[0]
        raise UsageError(f'The schedule is not valid: {cause}. Write one such as --cron "0 3 * * *".') from None
    os.environ["PREFECT_API_URL"] = server.configured()  # the runs go by the variable, not by a profile
    names = [f"{deployment.flow_name}/{deployment.name}" for deployment in served]
    text = f"Serving {', '.join(names)}; nightly at {args.cron} ({args.timezone}). Stop with Ctrl-C."
    emit(args, {"deployments": names, "cron": args.cron, "timezone": args.timezone}, text)
    args.stdout.flush()
    serve_forever(served)
