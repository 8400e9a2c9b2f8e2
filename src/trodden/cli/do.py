"""Have an agent do a task with the model, and with the memory.

  trodden do "Who owns М-042?" --tools mytools:functions
  trodden do "Add a lathe to the catalogue" --url http://127.0.0.1:8000/

A workflow that fits runs first. The agent takes over where it stops, or where there is none.
With --learn, each attempt is judged, and what succeeded is in the memory for the next task.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from trodden.cli.frame import CONTROLS, emit, settings_of, store_of
from trodden.core.errors import UsageError

if TYPE_CHECKING:
    from trodden.agent import Attempt
    from trodden.core.settings import Settings
    from trodden.runtime import Action, World


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("instructions", nargs="+", metavar="INSTRUCTION", help="several are done one by one; - reads lines of stdin")
    add("--tools", metavar="MODULE:FUNCTION", help="a function beside the settings that returns the tools")
    add("--url", help="work in a browser, starting each task at this address")
    add("--app", help="whose memory to use and add to (default: any; with --learn, the site's or the module's name)")
    add("--memory", choices=("none", "text", "actions", "both"), default="both", help="how the agent gets it")
    add("--min-level", choices=("callable", "hint"), default="callable", help="of the workflows that it may run")
    add("--policy", metavar="FILE", help="rules for the agent (default: the app's recorded system message)")
    add("--agent-first", action="store_true", help="ask the model even where a workflow fits")
    add("--confirm", action="store_true", help="ask before each step that writes")
    add("--learn", action="store_true", help="online mode: put each attempt through the pipeline")


def main(args: argparse.Namespace) -> int:
    from trodden.agent import Agent
    from trodden.agent.advice import from_memory
    from trodden.agent.redaction import Redactor
    from trodden.flows.online import learn, recorded_policy
    from trodden.llm import Model
    from trodden.serving.memory import Memory

    settings, store = settings_of(args), store_of(args)
    _check(args, settings)
    assert settings.model
    piped = args.instructions == ["-"]
    ask = _ask if sys.stdin.isatty() and not piped else None
    app = args.app or (
        (urlsplit(args.url).hostname if args.url else args.tools.partition(":")[0]) if args.learn else None
    )
    policy = _policy(args.policy) if args.policy else recorded_policy(store, app)
    agent = Agent(Model(settings.model), settings, _confirm if args.confirm else None, ask, policy=policy)
    reports = []
    with _worlds(args, settings) as fresh_world:
        for instruction in filter(None, map(str.strip, sys.stdin if piped else args.instructions)):
            memory = Memory.open(store) if store.log.newest() else Memory()
            advice = from_memory(memory, instruction, app, args.memory, args.min_level, not args.agent_first)
            attempt = agent.do(instruction, fresh_world(), advice)
            reports.append(report := _report(Redactor(settings.privacy).mask(instruction), attempt))
            if args.learn and not attempt.postponed:
                attempt.recording.app = app or "default"
                learned = learn(attempt.recording, store, settings)
                report["learned"] = {"verdict": learned.verdict, "tokens": learned.tokens, **learned.summary}
            if not args.json:
                emit(args, None, _told(report))
                args.stdout.flush()
            if attempt.postponed:
                break
    if args.json:
        emit(args, reports[0] if len(args.instructions) == 1 and not piped else reports, "")
    return int(any(r["status"] != "done" or r.get("learned", {}).get("errors") for r in reports))


def _check(args: argparse.Namespace, settings: "Settings") -> None:
    if settings.model is None:
        raise UsageError("An agent needs a model. Add [model] to the settings, with its name and base_url.")
    if not (args.tools or args.url):
        raise UsageError("The agent has nothing to work with. Give --tools MODULE:FUNCTION, --url URL, or both.")
    if not all(map(str.strip, args.instructions)):
        raise UsageError("An instruction is empty. Say what the agent is to do.")
    if args.url and "://" not in args.url:
        raise UsageError(f'"{args.url}" is not a whole address. Begin it with https:// or http://.')
    if args.confirm and args.instructions == ["-"]:
        raise UsageError("--confirm reads its answers from stdin. Give the instructions as arguments.")
    if args.learn and all(evaluator.kind in ("reward", "grounding") for evaluator in settings.evaluators):
        raise UsageError('No evaluator can pass a live attempt. Add one, such as [[evaluators]] with kind = "model".')


@contextmanager
def _worlds(args: argparse.Namespace, settings: "Settings") -> Iterator[Callable[[], "World"]]:
    from trodden.runtime import Browser, Tools

    tools = _tools(args.tools, settings) if args.tools else {}
    if not args.url:
        yield lambda: Tools(tools)
        return
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise UsageError("--url needs Playwright. Install it with: pip install 'trodden[browser]'") from None
    from trodden.runtime.chromium import launch

    with ExitStack() as stack:
        page = stack.enter_context(launch(stack.enter_context(sync_playwright()))).new_page()

        def at_the_start() -> "World":
            try:
                page.goto(args.url)
            except Error as error:
                raise UsageError(f"{args.url} did not open ({error.message.splitlines()[0]}). Check it.") from None
            return Browser(page, tools=tools)

        yield at_the_start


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


def _policy(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UsageError(f"Cannot read the policy {path} ({error}). Name a text file in UTF-8.") from None


def _ask(question: str) -> str:
    print(question.translate(CONTROLS), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def _confirm(action: "Action") -> bool:
    return _ask(f"{action.kind} {action.name} {action.arguments or action.value or ''}? [y/N]").lower() in ("y", "yes")


def _report(instruction: str, attempt: "Attempt") -> dict[str, Any]:
    outcome = attempt.outcome
    report = {name: getattr(outcome, name) for name in ("status", "reason", "result", "workflow", "actions")}
    return {"instruction": instruction, **report, "working_memory": outcome.working_memory.model_dump()} | {
        "tokens": attempt.tokens
    }


def _told(report: dict[str, Any]) -> str:
    from trodden.llm.describe import value_text

    said = report["reason"] if report["result"] is None else value_text(report["result"])
    by = f", by {report['workflow']}" if report["workflow"] else ""
    lines = [
        f"{report['status']}: {said}".rstrip(": "),
        f"  {len(report['actions'])} actions, {report['tokens']:,} tokens{by}",
    ]
    if learned := report.get("learned"):
        added = "".join(f"; learned {name}" for name in learned["workflows"]["added"])
        lines += [f"  verdict: {learned['verdict']}{added}", *(f"  {error}" for error in learned["errors"])]
    return "\n".join(lines)
