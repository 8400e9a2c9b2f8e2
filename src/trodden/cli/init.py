"""Write a commented trodden.toml to start from."""

import argparse
from importlib.resources import files
from pathlib import Path

from trodden.cli.frame import emit
from trodden.core.errors import TroddenError, UsageError

KINDS = ("local", "s3", "dask", "model")


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", nargs="?", choices=KINDS, default="local", help="where it will run (default: local)")


def main(args: argparse.Namespace) -> None:
    from trodden.core.settings import DEFAULT_FILE

    file = Path(args.config or DEFAULT_FILE)
    try:
        with file.open("xb") as settings:
            settings.write(files("trodden.configs").joinpath(f"{args.kind}.toml").read_bytes())
        if args.kind in ("local", "model"):
            (file.parent / "recordings").mkdir(exist_ok=True)
    except FileExistsError as error:
        raise UsageError(
            f"{error.filename} is there already, and was left alone. Edit it, or give --config FILE."
        ) from None
    except OSError as error:
        raise TroddenError(
            f"{file} cannot be written: {error.strerror}. Give --config FILE in another folder."
        ) from None
    emit(args, {"written": str(file)}, f"Wrote {file}. Point its `sources` at your recordings, then `trodden run`.")
