"""Compare the memories of two snapshots: what was added, revoked and changed."""

import argparse
import difflib
from typing import Any

from trodden.cli.frame import emit, store_of


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", type=int, metavar="A", help="a snapshot's number, as `trodden log` lists it")
    parser.add_argument("b", type=int, metavar="B", nargs="?", help="another (default: the newest)")


def main(args: argparse.Namespace) -> None:
    from trodden.publishing.composing import is_served
    from trodden.serving.procedure import procedure
    from trodden.serving.registry import Registry

    store = store_of(args)
    numbers = args.a, store.snapshot(args.b).number
    memories = [store.entries(number) for number in numbers]
    shelves = [Registry.of(memory) for memory in memories]
    old, new = ({name: e for e in memory for name in (*e.aliases, e.workflow.name)} for memory in memories)

    found: dict[str, Any] = {"from": numbers[0], "to": numbers[1], "added": [], "revoked": [], "changed": []}
    lines = []
    for name in sorted({entry.workflow.name for memory in memories for entry in memory if is_served(entry)}):
        was, now = old.get(name), new.get(name)
        if now and not (was and is_served(was)):
            found["added"].append(name)
            lines.append(f"+ {name} ({now.workflow.app}): {now.level}, support {now.support}")
        elif not (now and is_served(now)):
            found["revoked"].append(name)
            lines.append(f"- {name}: {now.reason if now else f'snapshot {numbers[1]} does not have it'}")
        elif was:
            sides = [(e.workflow.name, e.level, e.support, e.workflow.behaviour) for e in (was, now)]
            pairs = zip(("name", "level", "support", "behaviour"), *sides, strict=True)
            changes: dict[str, Any] = {key: [before, after] for key, before, after in pairs if before != after}
            if (was.is_written or now.is_written) and was.workflow != now.workflow:  # a person's words count too
                changes["origin"] = [was.origin, now.origin]
            if changes:
                found["changed"].append(
                    {"name": name} | {key.replace("name", "merged"): pair for key, pair in changes.items()}
                )
                said = ["steps" if key == "behaviour" else f"{key} {a} -> {b}" for key, (a, b) in changes.items()]
                lines.append(f"~ {name}: {', '.join(said)}")
            if "behaviour" in changes or "origin" in changes:
                texts = [
                    procedure(entry, registry).splitlines() for entry, registry in zip((was, now), shelves, strict=True)
                ]
                lines += [f"    {line}" for line in difflib.ndiff(texts[0], texts[1]) if line[0] in "+-"]
    guides = [{name for name, entry in side.items() if entry.level == "guide"} for side in (old, new)]
    lost = guides[0] - guides[1]
    gone = [entry.workflow.name for entry in memories[0] if entry.workflow.name in lost]
    come = [
        e.workflow.name
        for e in memories[1]
        if e.level == "guide" and guides[0].isdisjoint((e.workflow.name, *e.aliases))
    ]
    found["guides"] = {"added": come, "revoked": gone}
    lines += [*(f"+ {name}" for name in come), *(f"- {name}" for name in gone)]
    emit(args, found, "\n".join(lines) or "They serve the same workflows.")
