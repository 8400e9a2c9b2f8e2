"""Trace a workflow back to its recordings, verdicts and tests, or say what became of a recording.

trodden why last-inspection
trodden why rec-0042
trodden why recordings/broken.jsonl
"""

import argparse
import difflib
from collections import Counter
from typing import TYPE_CHECKING, Any

from trodden.cli.frame import columns, emit, store_of
from trodden.core.errors import TroddenError

if TYPE_CHECKING:
    from trodden.core.evidence import Entry
    from trodden.storage.view import View

SHOWN = 8
FIELDS = ("id", "key", "app", "day", "source", "instruction", "status", "reason", "basis", "replayed", "verdicts")


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME-or-ID", help="a workflow's name, a recording's id, or a rejected file")
    parser.add_argument("--snapshot", type=int, metavar="N", help="as of that snapshot (default: the newest)")


def main(args: argparse.Namespace) -> None:
    store = store_of(args)
    view, entries = store.view(args.snapshot), store.entries(args.snapshot)
    if entry := next((e for e in entries if args.name in (e.workflow.name, *e.aliases)), None):
        return emit(args, *_workflow(entry, entries, view))
    if keys := [row["key"] for column in ("id", "key") for row in view.find(column, [args.name])]:
        found = [_recording(row, entries) for row in view.recordings(keys).values()]
        return emit(args, {"recordings": [value for value, _ in found]}, "\n\n".join(text for _, text in found))
    if rejections := [
        row for row in view.rejections(each=None) if row["stage"] == "ingest" and args.name in row["where"]
    ]:
        text = "\n".join(f"{row['where']}: {row['reason']}. {row['detail']}" for row in rejections[:50])
        return emit(args, {"rejections": rejections}, text)
    close = difflib.get_close_matches(args.name, [entry.workflow.name for entry in entries], n=1)
    remedy = f'Did you mean "{close[0]}"?' if close else "`trodden ls --all` lists the workflows."
    raise TroddenError(f'No workflow, recording or rejected file is called "{args.name}". {remedy}')


def _workflow(entry: "Entry", entries: "list[Entry]", view: "View") -> tuple[dict[str, Any], str]:
    workflow = entry.workflow
    stored = view.recordings([*entry.sources, *entry.held_out], workflow.app)
    sources, held_out = (
        [{field: stored[key][field] for field in FIELDS} for key in keys if key in stored]
        for keys in (entry.sources, entry.held_out)
    )
    behaviour, called = workflow.behaviour, workflow.calls
    related = {
        "calls": [other.workflow.name for other in entries if other.workflow.behaviour in called],
        "called_by": [other.workflow.name for other in entries if behaviour in other.workflow.calls],
        "aliases": list(entry.aliases),
    }
    history: list[dict[str, Any]] = [
        {"snapshot": snapshot.number, "kind": snapshot.kind, "day": str(snapshot.time.date()), "event": event}
        for snapshot in view.store.log
        for event in ("added", "changed", "revoked")
        if not {workflow.name, *entry.aliases}.isdisjoint(snapshot.summary.get("workflows", {}).get(event, ()))
    ]
    value: dict[str, Any] = {
        "name": workflow.name,
        "app": workflow.app,
        "behaviour": behaviour,
        **related,
        "history": history,
    }
    value |= entry.model_dump(mode="json", include={"level", "reason", "support", "origin", "tests"})

    lines = [f"{workflow.name} ({workflow.app}) is {entry.level}: {entry.reason}", f"Support: {entry.support:,}"]
    lines += [f"Origin: {entry.origin}"] * (entry.origin != "search")
    if dedup := view.dedup(workflow.app, {other.workflow.behaviour: other.workflow.name for other in entries}).get(
        behaviour
    ):
        value["dedup"] = dedup._asdict()
        lines.append(f"Dedup: {dedup.said(workflow.name)}")
    lines += [
        f"{label.replace('_', ' ').capitalize()}: {', '.join(names)}" for label, names in related.items() if names
    ]
    lines += [
        f"{h['event'].capitalize()} in snapshot {h['snapshot']} ({h['kind']}, {h['day']})" for h in history[-SHOWN:]
    ]
    for title, rows in (("Induced from", sources), ("Held out", held_out)):
        if rows:
            table = columns((row["id"], row["day"], row["status"], row["basis"]) for row in rows[:SHOWN])
            lines += ["", f"{title} ({len(rows)}):", _indented(table), *_more(rows)]
    judges = {(v["evaluator"], v["version"]) for row in sources for v in row["verdicts"] if v["current"]}
    lines += ["", "Judged by " + ", ".join(f"{name} (version {version})" for name, version in sorted(judges))] * bool(
        judges
    )
    if tests := Counter((test.kind.replace("_", "-"), test.change, test.result) for test in entry.tests):
        lines += ["", "Tests:", _indented(columns((*test, count) for test, count in sorted(tests.items())))]
        wrong = [test for test in entry.tests if test.result != "right" and test.detail and not test.choosing]
        lines += dict.fromkeys(f"  {test.result} on {test.change}: {test.detail}" for test in wrong[:SHOWN])
    if misses := {test.instruction: test for test in entry.tests if test.kind == "near_miss" and test.instruction}:
        ordered = sorted(misses.values(), key=lambda test: test.result != "wrong")
        table = columns(("taken" if t.result == "wrong" else "left alone", t.instruction) for t in ordered[:SHOWN])
        lines += ["", "Near misses:", _indented(table), *_more(ordered)]
    return value | {"sources": sources, "held_out": held_out}, "\n".join(lines)


def _recording(row: dict[str, Any], entries: "list[Entry]") -> tuple[dict[str, Any], str]:
    uses = [
        {"name": entry.workflow.name, "level": entry.level, "as": role}
        for entry in entries
        for role, keys in (("source", entry.sources), ("held-out test", entry.held_out))
        if row["key"] in keys
    ]
    fate = f"dropped as {row['reason']}" if row["reason"] else row["status"]
    lines = [f"{row['id']} ({row['app']}, {row['day']}), from {row['source']}", f"Asked: {row['instruction'][:300]}"]
    lines.append(f"Status: {fate}; {row['basis']}")
    if row["verdicts"]:
        verdicts = sorted(row["verdicts"], key=lambda verdict: (not verdict["current"], verdict["evaluator"]))
        table = columns(
            (v["evaluator"], v["version"], "counts" if v["current"] else "former", v["status"], v["basis"])
            for v in verdicts
        )
        lines += ["Verdicts:", _indented(table)]
    lines += [f"A {use['as']} of {use['name']} ({use['level']})" for use in uses]
    if row["replayed"]:
        lines.append("It is a run of a learned workflow, so it adds no support.")
    elif not uses and row["status"] == "pass":
        lines.append("No workflow was induced from it: it is a copy, lies outside the sample, or fits no procedure.")
    return {field: row[field] for field in FIELDS} | {"workflows": uses}, "\n".join(lines)


def _indented(text: str) -> str:
    return "\n".join(f"  {line}" for line in text.splitlines())


def _more(rows: list[Any]) -> list[str]:
    return [f"  and {len(rows) - SHOWN} more; --json has them all"] if rows[SHOWN:] else []
