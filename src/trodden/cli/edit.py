"""Write a workflow as a text file, to correct it and keep it in git.

The file goes into the folder that `workflows` names in the settings. The next run tests it like any other draft, and
if it passes, serves it in the place of the learned one.
"""

import argparse
from pathlib import Path

from trodden.cli.frame import emit, settings_of, store_of
from trodden.core.errors import TroddenError, UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="as `trodden ls --all` lists it")


def main(args: argparse.Namespace) -> None:
    from trodden.core.evidence import WRITTEN
    from trodden.editing.files import read_folder, text_of
    from trodden.serving.registry import Registry

    settings = settings_of(args)
    if not settings.workflows:
        raise UsageError('The settings name no folder for it. Put workflows = "workflows" at the top of trodden.toml.')
    registry = Registry.read(store_of(args))
    entry, folder = registry.named(args.name), Path(settings.locate(settings.workflows))
    workflow = entry.workflow
    if workflow.guide:
        raise UsageError(f"{workflow.name} is a guide, whose claims are counted. `trodden block` withdraws it.")
    library = {each.workflow.behaviour: each.workflow for each in registry.entries("revoked", workflow.app)}
    files = {each.workflows[0].name: each.file for each in read_folder(folder)} if folder.is_dir() else {}
    own = entry.origin.removeprefix(WRITTEN) if entry.is_written else f"{workflow.name}.yaml"
    file = folder / files.get(workflow.name, own)
    if is_new := not file.exists():
        try:
            text = text_of(workflow, library)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, "utf-8")
        except KeyError:
            raise TroddenError(f"{workflow.name} calls a workflow that is gone. Edit one that is served.") from None
        except OSError as error:
            raise TroddenError(f"{file} cannot be written: {error.strerror}. Name another folder.") from None
    said = f"Wrote {file}." if is_new else f"{file} is there already, and was left alone."
    emit(args, {"file": str(file), "written": is_new}, f"{said} Edit it, then `trodden run`.")
