"""Serve the memory to an agent over MCP, on stdin and stdout.

It has tools to search and read workflows, and to report how one went. Given an upstream server, a browser or a
desktop program, it also offers each callable workflow that these can run as a typed tool. With a [model] in
the settings, run_instruction picks the workflow and its arguments from a task's words. For example:

  trodden mcp --store /srv/memory --upstream "mcp-server-git --repository ."
"""

import argparse
from contextlib import redirect_stdout
from importlib.util import find_spec

from trodden.cli.frame import location_of, settings_of
from trodden.cli.worlds import add_interface_options, running_program
from trodden.core.errors import UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--upstream", metavar="SERVER", help="the command line or address of the tools' own server")
    parser.add_argument("--browser", metavar="URL", help="run workflows in a browser, which starts at this address")
    parser.add_argument("--cdp", metavar="URL", help="use the running Chromium that has this debugging address")
    add_interface_options(parser)
    parser.add_argument("--app", metavar="A", help="serve only that app's workflows")
    parser.add_argument(
        "--min-level",
        choices=("callable", "hint"),
        default="callable",
        help="what is offered as a tool (default: callable)",
    )


def main(args: argparse.Namespace) -> None:
    if not find_spec("mcp"):
        raise UsageError("The server needs the MCP SDK. Install it with: pip install 'trodden[mcp]'")
    if args.login and (args.cdp or not args.browser):
        raise UsageError("--login is for the browser that --browser URL starts. One under --cdp has its own logins.")
    if args.desktop and (args.browser or args.cdp):
        raise UsageError("One server works in a browser or in a desktop program. Start one for each.")
    import anyio

    from trodden.serving.mcp.server import serve
    from trodden.serving.mcp.worlds import Places
    from trodden.serving.memory import Memory, registry_of

    memory = Memory.open(location_of(args), config=settings_of(args))
    registry_of(memory).require(args.app)
    program = running_program(args, {}).program if args.desktop else None
    places = Places(args.upstream, args.browser, args.cdp, args.login, program, args.screenshots, args.downloads)
    with redirect_stdout(args.stdout):
        anyio.run(serve, memory, args.app, args.min_level, places)
