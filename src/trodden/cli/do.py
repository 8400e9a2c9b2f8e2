"""Have an agent do a task with the model, and with the memory.

  trodden do "Who owns М-042?" --tools mytools:functions
  trodden do "Add a lathe to the catalogue" --url http://127.0.0.1:8000/
  trodden do 'Save the note as "~/plan.txt"' --desktop mousepad

A workflow that fits runs first. The agent takes over where it stops, or where there is none.
With --learn, each attempt is judged, and what succeeded is in the memory for the next task.
"""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from trodden.cli import worlds
from trodden.cli.frame import emit, settings_of, store_of
from trodden.core.errors import UsageError

if TYPE_CHECKING:
    from trodden.agent import Attempt
    from trodden.core.settings import Settings


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("instructions", nargs="+", metavar="INSTRUCTION", help="several are done one by one; - reads lines of stdin")
    worlds.add_options(parser)
    add("--app", help="whose memory to use and add to (default: any; with --learn, the site's, program's or module's)")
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
    ask = worlds.ask if sys.stdin.isatty() and not piped else None
    app = args.app or (_app_of(args) if args.learn else None)
    policy = _policy(args.policy) if args.policy else recorded_policy(store, app)
    agent = Agent(Model(settings.model), settings, worlds.confirm if args.confirm else None, ask, policy=policy)
    reports = []
    with worlds.opened(args, settings) as fresh_world:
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


def _app_of(args: argparse.Namespace) -> str | None:
    return urlsplit(str(args.url)).hostname if args.url else str(args.desktop or args.tools.partition(":")[0])


def _check(args: argparse.Namespace, settings: "Settings") -> None:
    if settings.model is None:
        raise UsageError("An agent needs a model. Add [model] to the settings, with its name and base_url.")
    worlds.check_options(args)
    if not all(map(str.strip, args.instructions)):
        raise UsageError("An instruction is empty. Say what the agent is to do.")
    if args.confirm and args.instructions == ["-"]:
        raise UsageError("--confirm reads its answers from stdin. Give the instructions as arguments.")
    if args.learn and all(evaluator.kind in ("reward", "grounding") for evaluator in settings.evaluators):
        raise UsageError('No evaluator can pass a live attempt. Add one, such as [[evaluators]] with kind = "model".')


def _policy(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UsageError(f"Cannot read the policy {path} ({error}). Name a text file in UTF-8.") from None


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
