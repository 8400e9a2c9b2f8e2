"""Installed from a wheel or a git URL, it runs outside the checkout, beside a user's own `flows` and `tasks`."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.conftest import ROOT
from tests.flows.shop import some, write


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_runs(origin, tmp_path, prefect_server):
    source, home, environment = tmp_path / "source", tmp_path / "home", tmp_path / "environment"
    for name in call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if os.path.lexists(ROOT / name):
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name, follow_symlinks=False)
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source)  # by way of the sdist
        [package] = tmp_path.glob("*.whl")
    else:
        for words in ("init -q", "add -A", "-c user.name=Test -c user.email=test@example.org commit -qm Copy"):
            call("git", *words.split(), cwd=source)
        package = f"git+{source.as_uri()}"

    # The dependencies are borrowed by path, which leaves out this checkout's editable install.
    call(sys.executable, "-m", "venv", "--without-pip", environment)
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed", "--disable-pip-version-check"]
    call(environment / "bin/python", "-m", "pip", "install", *options, package)
    shutil.rmtree(source)
    assert {path.name.partition("-")[0] for path in packages.iterdir()} == {"trodden", "borrowed.pth"}

    write(home / "recordings" / "a.jsonl", some())
    for name in ("flows", "tasks", "storage", "configs"):
        (home / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    variables = os.environ | {"PYTHONPATH": str(home)}
    if origin == "wheel":
        del variables["PREFECT_API_URL"]  # there is no server to start
    trodden, options = environment / "bin/trodden", {"cwd": home, "env": variables}
    assert str(packages) in call(environment / "bin/python", "-c", "import trodden; print(trodden.__file__)", **options)
    call(trodden, "init", **options)
    summary = json.loads(call(trodden, "run", "--json", **options))
    assert (summary["workflows"]["served"], summary["notes"]) == (1, [])
