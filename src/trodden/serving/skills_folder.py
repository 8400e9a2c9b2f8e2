"""Keeps a folder of skills in step with the memory, and leaves alone whatever a person wrote there.

An exported skill ends its front matter with a seal: a hash of its folder's name and the rest of its text. So an edited
skill, or a copy under another name, is no longer Trodden's to change.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from trodden.core.hashing import digest
from trodden.serving.registry import Registry
from trodden.serving.skills import skill, skill_name

FILE = "SKILL.md"
_SEAL = re.compile(r'^  trodden-seal: "(\w{8})(\w{8})(\w{16})"$', re.MULTILINE)  # the store, the app, the content


@dataclass
class Exported:
    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)  # exported once, then changed by a person; left as they are


def export(registry: Registry, folder: Path, store: str, app: str | None = None) -> Exported:
    folder.mkdir(parents=True, exist_ok=True)
    apps = {_mark(name) for name in ([app] if app else registry.apps)}
    ours: dict[str, str] = {}
    done, taken = Exported(), set()
    for path in sorted(folder.iterdir()):
        text = _read(path)
        seal = _SEAL.search(text)
        if not seal or not (seal[2] in apps or (app is None and seal[1] == _mark(store))):
            taken.add(path.name.casefold())
        elif seal[3] == _content(path.name, text):
            ours[path.name] = text
        else:
            done.edited.append(path.name)

    served = [*registry.entries("hint", app), *registry.guides.served(app)]
    for entry in sorted(served, key=lambda entry: entry.workflow.name):
        workflow = entry.workflow
        name = skill_name(workflow.name)
        if name.casefold() in taken:
            name = f"{name}-{_mark(workflow.app + workflow.name)}"
        if name in done.edited or name.casefold() in taken:
            continue
        taken.add(name.casefold())
        seal_start = _mark(store) + _mark(workflow.app)
        metadata = {"trodden-workflow": workflow.name, "trodden-level": entry.level}
        unsealed = skill(name, entry, registry, metadata | {"trodden-seal": seal_start + "0" * 16})
        text = _SEAL.sub(f'  trodden-seal: "{seal_start}{_content(name, unsealed)}"', unsealed, count=1)
        if ours.pop(name, None) == text:
            done.unchanged.append(name)
        else:
            _write(folder / name, text)
            done.written.append(name)

    for name in ours:
        (folder / name / FILE).unlink()
        with suppress(OSError):  # a person has put other files in it
            (folder / name).rmdir()
        done.removed.append(name)
    return done


def _mark(text: str) -> str:
    return digest(text)[:8]


def _content(name: str, text: str) -> str:
    return digest(name, _SEAL.sub("", text))[:16]


def _read(folder: Path) -> str:
    """Nothing is ever written through a link."""
    with suppress(OSError, UnicodeDecodeError):
        if not folder.is_symlink() and not (folder / FILE).is_symlink():
            return (folder / FILE).read_text(encoding="utf-8-sig")
    return ""


def _write(folder: Path, text: str) -> None:
    folder.mkdir(exist_ok=True)
    draft = folder / f".{FILE}.new"
    draft.write_text(text, encoding="utf-8", newline="\n")
    draft.replace(folder / FILE)
