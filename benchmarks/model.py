"""Runs the judge, both inducers, the agent and the experiment against a real model.

    python -m benchmarks.model [--airline FOLDER] [--base-url URL --name MODEL]

Without an address it serves SmolLM2 on this machine. Replies are stored in --folder, so a second run costs nothing.
"""

import argparse
import json
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from benchmarks import model_judge
from benchmarks.model_server import CONTEXT, REPOSITORY, local_server
from trodden.cli.experiment import MEMORIES, table
from trodden.core.settings import load_settings
from trodden.core.settings.model import ModelSettings
from trodden.example.folder import lay_out
from trodden.flows import run
from trodden.flows.experiment import Design, experiment
from trodden.llm import Model
from trodden.storage import Store

# What keeps a small model on one core within minutes. A server of your own gets the usual settings.
FRUGAL = {
    "judge": {"context": 1300, "reply_tokens": 300},
    "inducers": {"reply_tokens": 300, "recordings": 1, "studies": 1, "turns": 2},
    "experiment": {"reply_tokens": 120, "turns": 4},
}


def judge(args, settings):
    if not args.airline:
        return "skipped: give --airline, the folder of tau-bench's airline trajectories"
    model = Model(settings.model, Store.open(args.folder / "judge").replies)
    return json.dumps(model_judge.measure(model, args.airline, args.sample), indent=2)


def inducers(args, settings):
    lines = []
    for inducer in ("one-pass", "studying"):
        store = Store.open(args.folder / inducer)
        summary = run(store=store, settings=settings.but(model=settings.model.but(inducers=(inducer,))))
        levels = Counter(entry.level for entry in store.entries() if entry.origin == inducer)
        tokens = sum(snapshot.summary["stages"]["induce"]["tokens"] for snapshot in store.log)
        lines.append(f"{inducer}: {levels.total()} drafts {dict(levels)}, {tokens:,} tokens")
        lines += summary["errors"]
    return "\n".join(lines)


def agent(args, settings):
    """The memory comes from the model-free inducer, so that only the agent's use of it is measured."""
    design = Design(MEMORIES, ["offline"], args.tasks, memory_tokens=args.memory_tokens)
    settings = settings.but(model=settings.model.but(inducers=()))
    return table(experiment(design, [], settings, args.folder / "experiment", lambda t: print(t, file=sys.stderr)))


PARTS = {"judge": judge, "inducers": inducers, "experiment": agent}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--folder", type=Path, default=Path("build/model"))
    parser.add_argument("--base-url", help="a server that is already running")
    parser.add_argument("--name", default=REPOSITORY, help="its model")
    parser.add_argument("--threads", type=int, default=1, help="of the local server")
    parser.add_argument("--airline", type=Path)
    parser.add_argument("--sample", type=int, default=6, help="recordings for the judge")
    parser.add_argument("--tasks", type=int, default=3, help="for each memory")
    parser.add_argument("--memory-tokens", type=int, default=700)
    args = parser.parse_args()

    settings = load_settings(lay_out(args.folder / "catalogue"))
    with nullcontext(args.base_url) if args.base_url else local_server(args.folder / "server", args.threads) as url:
        for part in args.only:
            model = ModelSettings(name=args.name, base_url=url)
            if args.name == REPOSITORY:
                patient = {
                    "temperature": 0,
                    "repairs": 0,
                    "concurrency": 1,
                    "timeout": 3600,
                    "context": CONTEXT,
                    "pairs": 0,
                }
                model = model.but(**patient | FRUGAL[part])
            print(f"\n## {part}\n{PARTS[part](args, settings.but(model=model))}", flush=True)


if __name__ == "__main__":
    main()
