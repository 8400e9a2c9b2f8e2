import io
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest

from trodden import Memory
from trodden.cli import main


@dataclass
class Demo:
    folder: Path
    code: int
    out: str


@pytest.fixture(scope="session")
def demo(prefect_server, tmp_path_factory):
    """One run of `trodden demo`: the whole pipeline, over the catalogue's recordings."""
    folder = tmp_path_factory.mktemp("demo")
    with redirect_stdout(io.StringIO()) as out:
        code = main(["demo", str(folder)])
    return Demo(folder, code, out.getvalue())


@pytest.fixture(scope="session")
def memory(demo):
    return Memory.open(demo.folder / ".trodden")
