"""Learn from the example's recordings, and run what was learned.

It writes generated recordings of an equipment catalogue, their evaluator and settings to a folder, and runs the
pipeline there. The other commands can then be tried in that folder. It needs no browser, key or network.
"""

import argparse
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from trodden.cli.frame import emit
from trodden.core.errors import UsageError

if TYPE_CHECKING:
    from trodden.runtime import Outcome

NUMBER = "Н-117"
QUESTION = f"When was {NUMBER} last inspected?"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: the current folder")


def main(args: argparse.Namespace) -> int:
    from trodden.cli.funnel import Progress, finish, funnel
    from trodden.core.settings import load_settings
    from trodden.example.catalogue import Catalogue, invent_machine
    from trodden.example.folder import lay_out
    from trodden.flows import run
    from trodden.runtime import Tools
    from trodden.serving.memory import Memory, registry_of
    from trodden.serving.procedure import procedure

    if args.config:
        raise UsageError("The demo writes its own settings. Leave --config out, and edit its trodden.toml afterwards.")
    settings = load_settings(lay_out(args.folder))
    store = args.store or args.folder / ".trodden"
    print(f"Learning from generated recordings of an equipment catalogue, in {args.folder / 'recordings'}", flush=True)
    summary = run(store=store, settings=settings, progress=Progress())
    if summary["errors"]:
        return finish(args, summary)

    memory, machine = Memory.open(store), invent_machine(Random("demo"), NUMBER, "Toolroom")
    outcome = memory.run(QUESTION, Tools(Catalogue([machine]).tools))
    right = outcome.status == "done" and outcome.result == machine.latest("completed")
    paragraphs = [funnel(summary)]
    if outcome.workflow:
        paragraphs.append(procedure(registry_of(memory).named(outcome.workflow), registry_of(memory)))
    if right:
        there = "" if args.folder == Path() else f"In {args.folder}, "
        paragraphs.append(f"{there}`trodden ls` lists the workflows, and `trodden why NAME` traces one to its sources.")
    paragraphs.append(_story(outcome, right))
    trial = {"instruction": QUESTION, "workflow": outcome.workflow, "status": outcome.status, "result": outcome.result}
    emit(args, summary | {"demo": trial}, "\n\n".join(paragraph.strip() for paragraph in paragraphs))
    return 0 if right else 1


def _story(outcome: "Outcome", right: bool) -> str:
    lines = [f"Now a machine that no recording mentions: {QUESTION}"]
    for action in outcome.actions:
        given = ", ".join(f"{name}={value!r}" for name, value in action["arguments"].items())
        lines.append(f"  {action['name']}({given})")
    if outcome.status == "stopped":
        return "\n".join([*lines, f"Stopped: {outcome.reason}"])
    return "\n".join(
        [*lines, f"Answer: {outcome.result} ({'right' if right else 'wrong'}, by the catalogue's own data)"]
    )
