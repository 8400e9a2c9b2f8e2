"""What the commands that act on an app share: its tools, browser or program, and the questions put to the person."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from trodden.cli.frame import CONTROLS
from trodden.core.errors import UsageError

if TYPE_CHECKING:
    from trodden.core.settings import Settings
    from trodden.runtime import Action, Desktop, World


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--tools", metavar="MODULE:FUNCTION", help="a function beside the settings that returns the tools")
    add("--url", help="work in a browser, starting each task at this address")
    add_interface_options(parser)


def add_interface_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--desktop", metavar="APP", help="work in the running program of that name or process id")
    parser.add_argument("--login", metavar="FILE", help="a login, saved by: playwright open --save-storage=FILE URL")
    parser.add_argument("--screenshots", metavar="FOLDER", help="where a workflow that stops leaves a picture")
    parser.add_argument("--downloads", metavar="FOLDER", default="downloads", help="for the files that a page sends")


def check_options(args: argparse.Namespace) -> None:
    if not (args.tools or args.url or args.desktop):
        raise UsageError("There is nothing to work with. Give --tools MODULE:FUNCTION, --url URL or --desktop APP.")
    if args.url and args.desktop:
        raise UsageError("A task is done in a browser or in a desktop program. Give --url or --desktop, and not both.")
    if args.url and "://" not in args.url:
        raise UsageError(f'"{args.url}" is not a whole address. Begin it with https:// or http://.')
    if args.login and not args.url:
        raise UsageError("--login is for a browser. Give --url URL too.")


@contextmanager
def opened(args: argparse.Namespace, settings: "Settings") -> Iterator[Callable[[], "World"]]:
    from trodden.runtime import Browser, Tools

    tools = _tools(args.tools, settings) if args.tools else {}
    if args.desktop:
        desktop = running_program(args, tools)
        yield lambda: desktop
        return
    if not args.url:
        yield lambda: Tools(tools)
        return
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise UsageError("--url needs Playwright. Install it with: pip install 'trodden[browser]'") from None
    from trodden.runtime.chromium import launch, saved_login

    login = saved_login(args.login)
    with ExitStack() as stack:
        page = stack.enter_context(launch(stack.enter_context(sync_playwright()))).new_page(storage_state=login)

        def at_the_start() -> "World":
            try:
                page.goto(args.url)
            except Error as error:
                raise UsageError(f"{args.url} did not open ({error.message.splitlines()[0]}). Check it.") from None
            return Browser(page, tools=tools, screenshots=args.screenshots, downloads=args.downloads)

        yield at_the_start


def running_program(args: argparse.Namespace, tools: dict[str, Callable[..., Any]]) -> "Desktop":
    from trodden.runtime import Desktop

    desktop = Desktop(args.desktop, tools=tools, screenshots=args.screenshots)
    desktop.attach()
    return desktop


def _tools(reference: str, settings: "Settings") -> dict[str, Callable[..., Any]]:
    from trodden.evaluators.plugins import load_function
    from trodden.runtime import Tools

    if not all(reference.partition(":")):
        raise UsageError(f'--tools is "{reference}". Give a module and a function in it, as in mytools:functions.')
    function, _ = load_function(reference, settings.folder)
    try:
        tools = function()
    except Exception as error:
        remedy = "Name a function that takes no arguments and returns the tools."
        raise UsageError(f"{reference} raised {type(error).__name__}: {error}. {remedy}") from error
    try:
        return Tools(tools).functions
    except (TypeError, UsageError):
        raise UsageError(
            f"{reference} did not return tools. Have it return a dictionary of functions by name."
        ) from None


def tell(text: str) -> None:
    print(text.translate(CONTROLS), file=sys.stderr)


def ask(question: str) -> str:
    print(question.translate(CONTROLS), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def confirm(action: "Action") -> bool:
    return ask(f"{action.kind} {action.name} {action.arguments or action.value or ''}? [y/N]").lower() in ("y", "yes")
