"""Shows how a file or folder of recordings is understood. Stores nothing.

Secrets are masked as they would be at ingest, and the filter and the evaluators are applied, except a model.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trodden.cli.frame import emit, settings_of
from trodden.core.errors import UsageError

if TYPE_CHECKING:
    from trodden.core.trajectory import Step, Trajectory

WIDTH, STEPS, REJECTIONS = 110, 25, 20


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a local file or folder")
    parser.add_argument("--limit", type=int, default=3, metavar="N", help="recordings to show in full (default: 3)")
    parser.add_argument("--id", help="show the recording with this id, with every step")


def main(args: argparse.Namespace) -> int:
    from trodden import evaluators, filtering, readers
    from trodden.core.trajectory import Rejection
    from trodden.core.verdict import overall

    if not Path(args.path).exists():
        remedy = "Copy it to this machine first." if "://" in args.path else "Check the path."
        raise UsageError(f"There is no file or folder {args.path}. {remedy}")
    settings = settings_of(args)
    judges = evaluators.load(settings.but(evaluators=tuple(own for own in settings.evaluators if own.kind != "model")))
    counts: dict[str, Counter[str]] = {
        name: Counter() for name in ("formats", "apps", "verdicts", "dropped", "rejected")
    }
    shown: list[dict[str, Any]] = []
    rejections: list[dict[str, str]] = []
    actions = 0
    for item in readers.read_path(args.path, settings):
        if isinstance(item, Rejection):
            counts["rejected"][item.reason] += 1
            if len(rejections) < REJECTIONS:
                rejections.append({"where": item.where, "reason": item.reason, "detail": item.detail})
            continue
        dropped = filtering.rejection(item, settings.filter)
        verdicts = [] if dropped else [judge(item) for judge in judges]
        actions += len(item.steps)
        counts["formats"][item.format] += 1
        counts["apps"][item.app] += 1
        counts["dropped" if dropped else "verdicts"][dropped.reason if dropped else overall(verdicts)] += 1
        if len(shown) < args.limit and args.id in (None, item.id):
            judged = [{"evaluator": each.evaluator, "status": each.status, "basis": each.basis} for each in verdicts]
            shown.append(_described(item) | {"dropped": dropped and dropped.detail, "verdicts": judged})
    report = {
        "read": counts["formats"].total(),
        "actions": actions,
        **counts,
        "recordings": shown,
        "rejections": rejections,
    }
    emit(args, report, _text(report, every_step=args.id is not None))
    return 0 if report["read"] else 1


def _described(recording: "Trajectory") -> dict[str, Any]:
    names = ("id", "format", "app", "day", "instruction", "answer", "reward", "task")
    return {name: getattr(recording, name) for name in names} | {
        "user_turns": sum(turn.role == "user" for turn in recording.turns),
        "tools": [tool.name for tool in recording.tools],
        "fields": {name: value for name, value in recording.fields.items() if not name.startswith("_")},
        "media": len(recording.media),
        "steps": [_step(step) for step in recording.steps],
    }


def _step(step: "Step") -> dict[str, Any]:
    target = ""
    if step.page and step.target is not None and (node := step.page.find(step.target)):
        words = node.attrs.get("label") or ("" if node.tag == "select" else node.full_text[:60])
        id = f"#{node.attrs['id']}" if "id" in node.attrs else ""
        target = f"{node.tag or node.attrs.get('role', 'element')}{id}" + (f' "{words}"' if words else "")
    names = ("kind", "name", "arguments", "result", "answered", "error")
    return {name: getattr(step, name) for name in names} | {"target": target}


def _text(report: dict[str, Any], every_step: bool) -> str:
    lines = [line for recording in report["recordings"] for line in (*_recording_lines(recording, every_step), "")]
    lines += [f"rejected {each['where']} ({each['reason']}): {each['detail']}" for each in report["rejections"]]
    lines += [""] * bool(report["rejections"])
    lines.append(f"recordings: {report['read']:,}, with {report['actions']:,} actions")
    for name in ("formats", "apps", "verdicts", "dropped", "rejected"):
        if counted := report[name].most_common():
            lines.append(_fitted(f"{name}: " + ", ".join(f"{key} {count:,}" for key, count in counted), 5 * WIDTH))
    if report["verdicts"].keys() == {"unknown"}:
        lines.append("Nothing is learned without a verdict. Record a reward, or add an evaluator to trodden.toml.")
    return "\n".join(lines)


def _recording_lines(recording: dict[str, Any], every_step: bool) -> list[str]:
    lines = [f"{recording['id']}  ({recording['format']}, app {recording['app']}, {recording['day']})"]
    lines.append(f"  instruction: {recording['instruction'] or '(none)'}")
    steps = recording["steps"] if every_step else recording["steps"][:STEPS]
    lines += [f"  {number:>3}. {_step_line(step)}" for number, step in enumerate(steps, 1)]
    if left_out := len(recording["steps"]) - len(steps):
        lines.append(f"       and {left_out} more; --id shows them all")
    lines += [f"  {name}: {recording[name]}" for name in ("answer", "fields", "dropped") if recording[name]]
    lines += [f"  {each['status']} by {each['evaluator']}: {each['basis']}" for each in recording["verdicts"]]
    return [_fitted(line) for line in lines]


def _step_line(step: dict[str, Any]) -> str:
    given = ", ".join(f"{name}={_json(value)}" for name, value in step["arguments"].items())
    if step["kind"] == "call":
        did = f"{step['name']}({_fitted(given, 50)})"
    else:
        did = " ".join(filter(None, (step["kind"], step["name"], step["target"], given)))
    if step["error"] is not None:
        return f"{did} failed: {step['error']}"
    if not step["answered"]:
        return f"{did} (no result)"
    return did if step["result"] is None else f"{did} -> {_json(step['result'])}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _fitted(line: str, width: int = WIDTH) -> str:
    line = " ".join(line.splitlines())
    return line if len(line) <= width else f"{line[: width - 1]}…"
