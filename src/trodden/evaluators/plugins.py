"""Loads a user's function from beside the settings file, as its source is now."""

import ast
import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, reduce
from pathlib import Path
from threading import Lock
from typing import Any

from trodden.core.errors import UsageError
from trodden.core.hashing import digest

_importing = Lock()


def load_function(reference: str, folder: Path) -> tuple[Callable[..., Any], str]:
    """The function that "module:function" names, and a digest of its source and of the local modules it imports."""
    module, _, name = reference.partition(":")
    module = module.removesuffix(".py").removeprefix("./").replace("/", ".")
    local = _local_modules(module, folder)
    sources = local or _installed(module, folder)
    version = digest({key: path.read_text("latin-1") for key, path in sources.items()})
    with _importing:
        loaded = _imported(module, folder, tuple(local.items()), version)
    try:
        function = reduce(getattr, name.split("."), loaded)
    except AttributeError:
        function = None
    if not callable(function):
        own = [key for key, value in vars(loaded).items() if getattr(value, "__module__", None) == module]
        raise UsageError(f'{sources.get(module, module)} has no function "{name}". Name one of: {", ".join(own)}.')
    return function, version


def _local_modules(module: str, folder: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        base = folder.joinpath(*name.split("."))
        path = next((path for path in (base / "__init__.py", Path(f"{base}.py")) if path.is_file()), None)
        if name and path and name not in found:
            found[name] = path
            pending += [name.rpartition(".")[0], *_imports(name, path)]
    return found


def _imports(name: str, path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"{path} is not valid Python: {error}. Mend it.") from None
    package = name.split(".") if path.name == "__init__.py" else name.split(".")[:-1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = package[: len(package) + 1 - node.level] if node.level else []
            origin = [*parent, node.module] if node.module else parent
            yield ".".join(origin)
            yield from (".".join([*origin, alias.name]) for alias in node.names)


def _installed(module: str, folder: Path) -> dict[str, Path]:
    with suppress(ImportError, ValueError):
        if (spec := importlib.util.find_spec(module)) and spec.origin:
            return {module: Path(spec.origin)} if spec.has_location else {}
    raise UsageError(f'There is no module "{module}". Put {module.replace(".", "/")}.py in {folder}, or install it.')


@cache
def _imported(module: str, folder: Path, local: tuple[tuple[str, Path], ...], version: str) -> Any:
    for name, path in local:  # a long-lived process must see an edit, even one within the same second
        sys.modules.pop(name, None)
        with suppress(OSError):
            Path(importlib.util.cache_from_source(str(path))).unlink()
    importlib.invalidate_caches()
    place = str(folder.resolve())
    sys.path.insert(0, place)
    try:
        return importlib.import_module(module)
    except (Exception, SystemExit) as error:
        raise UsageError(f'Importing "{module}" raised {type(error).__name__}: {error}. Mend it.') from error
    finally:
        sys.path.append(sys.path.pop(sys.path.index(place)))  # last, for imports inside functions
