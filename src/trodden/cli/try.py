"""Run a hint on your own app, and say whether it did the job.

  trodden try move-machine machine="Neroma Grinder" place="Hall 5" --url http://127.0.0.1:8000/

It asks before each write. Three right trials, on different values, make it callable. A wrong one withdraws it.
"""

import argparse
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from trodden.cli import worlds
from trodden.cli.frame import emit, settings_of, store_of
from trodden.core.errors import UsageError

if TYPE_CHECKING:
    from trodden.core.catalogue import Result
    from trodden.core.workflow import Workflow
    from trodden.runtime import Outcome


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s NAME [PARAMETER=VALUE ...] [options]"
    parser.add_argument("name", metavar="NAME", help="as `trodden ls` lists it")
    parser.add_argument("values", nargs="*", metavar="PARAMETER=VALUE", help="a list is in JSON; others are asked for")
    worlds.add_options(parser)
    parser.add_argument("--undo", action="store_true", help="take back all trials of this workflow")


def main(args: argparse.Namespace) -> int:
    from trodden.core.evidence import at_least
    from trodden.core.hashing import digest
    from trodden.flows import history
    from trodden.runtime import drive, execute
    from trodden.serving.registry import Registry
    from trodden.text.words import folded, spelled
    from trodden.transfer.live import writes

    registry = Registry.read(store := store_of(args))
    entry = registry.named(args.name)
    workflow, name = entry.workflow, entry.workflow.name
    result: Result | None = None
    if args.undo:
        summary = history.add_trial(store, workflow, None)
    else:
        if not at_least(entry.level, "hint"):
            raise UsageError(f"{name} is {entry.level}, and only a hint is tried. `trodden why {name}` says why.")
        worlds.check_options(args)
        values = _values(workflow, args.values)
        with worlds.opened(args, settings_of(args)) as fresh_world:
            outcome = drive(execute(workflow, values, fresh_world(), registry, worlds.confirm))
            while outcome.question:
                outcome = outcome.resume(worlds.ask(outcome.question.text) or None)
            result = _verdict(outcome)
        secret = {each.name for each in workflow.parameters if each.secret}
        told = sorted((key, folded(spelled(value))) for key, value in values.items() if key not in secret)
        is_idle = writes(workflow, registry) and not _wrote(outcome)  # it shows nothing of the write
        summary = history.add_trial(
            store, workflow, result, "" if is_idle else digest(workflow.behaviour, told or None)
        )
    entry = history.named([*store.entries(summary["snapshot"]), *store.entries()], name)
    report = {"name": name, "trial": result, "level": entry.level, "reason": entry.reason, "errors": summary["errors"]}
    emit(args, report, "\n".join([f"{name} is {entry.level}: {entry.reason}", *summary["errors"]]))
    return int(bool(summary["errors"]) or result in ("stopped", "wrong"))


def _values(workflow: "Workflow", words: list[str]) -> dict[str, Any]:
    import json
    from getpass import getpass

    parameters, values = {each.name: each for each in workflow.parameters}, dict[str, Any]()
    for name, sign, text in (word.partition("=") for word in words):
        if not sign or name not in parameters:
            raise UsageError(
                f"Give each value as PARAMETER=VALUE. {workflow.name} takes: {', '.join(parameters) or 'none'}."
            )
        values[name] = text
    for name, parameter in parameters.items():
        if parameter.required and name not in values:
            values[name] = (getpass if parameter.secret else worlds.ask)(f"{name}:")
        if parameter.type == "list" and name in values:
            with suppress(ValueError):
                values[name] = json.loads(values[name])
    return values


def _verdict(outcome: "Outcome") -> "Result":
    from trodden.text.words import spelled

    picture = f" See {outcome.screenshot}." * bool(outcome.screenshot)
    if outcome.status == "stopped":
        worlds.tell(f"It stopped. {outcome.reason}{picture}")
        return "wrong" if _wrote(outcome) and _answer("Did it change anything that it should not have?") else "stopped"
    worlds.tell(f"It is done. {outcome.reason if outcome.result is None else spelled(outcome.result)}")
    return "right" if _answer("Check your app. Did it do the job, and nothing else?") else "wrong"


def _wrote(outcome: "Outcome") -> bool:
    return any(action["writes"] for action in outcome.actions)


def _answer(question: str) -> bool:
    while (answer := worlds.ask(f"{question} [y/n]").lower()) not in ("y", "yes", "n", "no"):
        if not answer:
            raise UsageError("There was no verdict, so the trial was not recorded. Answer y or n.")
    return answer[0] == "y"
