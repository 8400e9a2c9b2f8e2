"""List the workflows that are served."""

import argparse
import json

from trodden.cli.frame import columns, emit, store_of


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--all", action="store_true", help="guides, candidates and revoked workflows too, with the reasons"
    )
    parser.add_argument("--app", help="only this app")
    parser.add_argument("--snapshot", type=int, metavar="N", help="as of that snapshot (default: the one served)")


def main(args: argparse.Namespace) -> None:
    _, rows = store_of(args).memory(args.snapshot)
    rows = [row for row in rows if args.app in (None, row["app"])]
    listed = []
    for row in rows:
        if args.all or row["level"] in ("hint", "callable"):
            workflow = json.loads(row.pop("entry"))["workflow"]
            listed.append(row | {"parameters": [p["name"] for p in workflow["parameters"]], "goal": workflow["goal"]})

    keys = ["name", "app", "level", "support", "parameters", *(["reason"] if args.all else [])]
    table = [[", ".join(row[key]) if key == "parameters" else row[key] for key in keys] for row in listed]
    has_guides = any(row["level"] == "guide" for row in rows)
    nothing = "Only guides are served." if has_guides else "Nothing is served."
    nothing += " `trodden ls --all` says why." * bool(rows)
    emit(args, listed, columns([[key.upper() for key in keys], *table]) if listed else nothing)
