"""Lays the example out in a folder, as a user's own project would be."""

from importlib.resources import files
from pathlib import Path

from trodden.core.errors import UsageError
from trodden.example import recordings

SETTINGS = "trodden.toml"
COPIED = (SETTINGS, "checks.py")


def lay_out(folder: Path) -> Path:
    """Write whatever is missing, so that edits survive a second demo. Returns the settings file."""
    texts = {name: files(__package__).joinpath(name).read_text(encoding="utf-8") for name in COPIED}
    settings = folder / SETTINGS
    heading = texts[SETTINGS].splitlines()[0].encode()
    if not (settings.is_file() and heading in settings.read_bytes()):
        for path in (folder / name for name in (*COPIED, "recordings", ".trodden")):
            if path.exists():
                raise UsageError(
                    f"{path} is not the demo's, so nothing was written. Name a new folder: trodden demo demo"
                )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            if not (folder / name).exists():
                (folder / name).write_text(text, encoding="utf-8")
        if not (folder / "recordings").exists():
            recordings.write(folder / "recordings")
    except OSError as error:
        raise UsageError(f"Cannot write the demo to {folder}: {error.strerror}. Name another folder.") from None
    return settings
