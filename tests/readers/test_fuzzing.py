"""Whatever is in a file, only sound recordings and named rejections come out."""

import subprocess
import sys

import pytest

from tests.conftest import ROOT


@pytest.mark.slow
def test_mutated_files():
    """In a process of its own, for the caps on its memory and time."""
    done = subprocess.run([sys.executable, "-m", "tests.readers.fuzzing"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
