"""Write the served workflows and guides out: as Agent Skills, as text for each app, or as JSON.

trodden export skills DIR   a skill's folder for each of them. Skills that are no longer served are
                            removed; those that a person wrote or edited are never touched.
trodden export text DIR     APP.txt for each app, in the style of Agent Workflow Memory
trodden export json DIR     workflows.json, and its schema in workflows.schema.json
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from trodden.cli.frame import emit, store_of
from trodden.core.errors import TroddenError

if TYPE_CHECKING:
    from trodden.serving.registry import Registry


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=("skills", "text", "json"))
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it is not there")
    parser.add_argument("--app", metavar="A", help="only that app's workflows")
    parser.add_argument("--snapshot", type=int, metavar="N", help="as of that snapshot (default: the one served)")


def main(args: argparse.Namespace) -> None:
    from trodden.serving.registry import Registry
    from trodden.text.words import counted

    store = store_of(args)
    registry = Registry.read(store, args.snapshot)
    registry.require(args.app)
    try:
        done = _skills(args, registry, store.location) if args.kind == "skills" else _files(args, registry)
    except OSError as error:
        raise TroddenError(f"Cannot write to {args.folder}: {error.strerror}. Name another folder.") from None
    served = len(registry.places("hint", args.app))
    guides = f" and {counted(count, 'guide')}" if (count := len(registry.guides.served(args.app))) else ""
    lines = [f"Snapshot {registry.snapshot} serves {counted(served, 'workflow')}{guides}. In {args.folder}:"]
    lines += [f"  {what}: {', '.join(names)}" for what, names in done.items() if names]
    if done.get("edited"):
        lines.append("The edited skills were left as they are, and may be out of date. Delete one to export it anew.")
    emit(args, {"snapshot": registry.snapshot, "folder": str(args.folder), **done}, "\n".join(lines))


def _skills(args: argparse.Namespace, registry: "Registry", store: str) -> dict[str, list[str]]:
    from trodden.serving.skills_folder import export

    return asdict(export(registry, args.folder, store, args.app))


def _files(args: argparse.Namespace, registry: "Registry") -> dict[str, list[str]]:
    from trodden.serving import exports

    if args.kind == "text":
        files = exports.as_texts(registry, args.app)
    else:
        values = {"workflows.json": exports.as_json(registry, args.app), "workflows.schema.json": exports.schema()}
        files = {name: json.dumps(value, indent=2, ensure_ascii=False) + "\n" for name, value in values.items()}
    args.folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (args.folder / name).write_text(text, encoding="utf-8")
    return {"written": list(files)}
