"""Real parts that the tests share: a Prefect server, an S3 server, a browser, and public recordings."""

import fcntl
import gc
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SLOW = {"prefect_server", "s3_server", "phoenix", "langfuse", "browser", "desktop", "shared_data"}


def pytest_configure():
    gc.set_threshold(100_000, 20, 100)  # as in the pipeline's workers


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Files with slow tests go first, so that the quick ones fill the time until the last worker has finished."""
    for item in items:
        on_s3 = hasattr(item, "callspec") and item.callspec.params.get("location") == "s3"
        if on_s3 or SLOW.intersection(item.fixturenames):
            item.add_marker("slow")
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow)


def lacking(what):
    """CI installs every part, so there a missing one is a failure."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed; `make test` installs it where it can")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public recordings, which are no part of the project."""
    folder = Path(os.environ.get("TRODDEN_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public recordings are absent; set TRODDEN_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def prefect_server():
    """The address of one server for all runs, in this process and in those that it starts."""
    from trodden.flows.server import local_server

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_API_URL", url := local_server().url())
        yield url


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@dataclass
class Demo:
    folder: Path  # not to be changed
    made_at: Path  # the store knows its sources by this path, so a test that runs the pipeline puts a copy here
    out: str


@pytest.fixture(scope="session")
def demo(prefect_server, tmp_path_factory):
    """One run of `trodden demo`, for all of pytest's workers."""
    common = tmp_path_factory.getbasetemp()
    common = common.parent if "PYTEST_XDIST_WORKER" in os.environ else common
    folder, made_at, out = common / "pristine-demo", common / "demo", common / "demo.txt"
    with (common / "demo.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            made_at.mkdir(exist_ok=True)
            command = [sys.executable, "-m", "trodden.cli", "demo"]
            done = subprocess.run(command, cwd=made_at, capture_output=True, encoding="utf-8")
            assert done.returncode == 0, done.stdout + done.stderr
            out.write_text(done.stdout, "utf-8")
            made_at.rename(folder)
    return Demo(folder, made_at, out.read_text("utf-8"))


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in the test's own folder: `cli("ls", "--json").json`."""
    from trodden.cli import main

    monkeypatch.chdir(tmp_path)

    def command(*words):
        capsys.readouterr()
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        return Finished(code, *capsys.readouterr())

    return command


@pytest.fixture(scope="module")
def browser():
    """Chromium. It lives for one module, since sync Playwright keeps an event loop that async tests would meet."""
    from playwright.sync_api import sync_playwright

    from trodden.core.errors import TroddenError
    from trodden.runtime.chromium import launch

    with sync_playwright() as playwright:
        try:
            chromium = launch(playwright)
        except TroddenError:
            lacking("Chromium")
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context()
    yield context.new_page()
    context.close()


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in sockets]


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    """SeaweedFS on loopback, as the environment variables that lead boto3 to it."""
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    places = [os.environ["PATH"], str(ROOT / ".tools/seaweedfs/bin")]
    weed = shutil.which("weed", path=os.pathsep.join(places)) or lacking("SeaweedFS")
    names = [f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    variables = {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "testsecret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['-s3.port']}",
    }
    folder = tmp_path_factory.mktemp("seaweedfs")
    options = (
        "-ip=127.0.0.1 -s3 -s3.port.iceberg=0 -master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=100"
    )
    command = [weed, "server", f"-dir={folder}", *options.split(), *(f"{name}={port}" for name, port in ports.items())]
    with (folder / "log").open("wb") as log:
        server = subprocess.Popen(command, env=os.environ | variables, stdout=log, stderr=log, start_new_session=True)
    try:
        client = boto3.client(
            "s3",
            endpoint_url=variables["AWS_ENDPOINT_URL"],
            aws_access_key_id="test",
            aws_secret_access_key="testsecret",
            region_name="us-east-1",
            config=Config(retries={"total_max_attempts": 1}),
        )
        deadline = time.monotonic() + 120
        while True:
            try:
                if not client.list_buckets()["Buckets"]:
                    client.create_bucket(Bucket="tests")
                client.put_object(Bucket="tests", Key="ready", Body=b"yes" * 1000)
                break
            except (BotoCoreError, ClientError):
                assert server.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()[-2000:]
                time.sleep(0.3)
        yield variables
    finally:
        server.send_signal(signal.SIGKILL)  # it takes half a minute to stop by itself
        server.wait()


@pytest.fixture
def s3(s3_server, monkeypatch):
    """An empty `s3://` prefix."""
    for name, value in s3_server.items():
        monkeypatch.setenv(name, value)
    return f"s3://tests/{uuid.uuid4().hex}"


@pytest.fixture(params=["folder", "s3"])
def location(request, tmp_path):
    """A place for a store, of each kind."""
    return str(tmp_path / "store") if request.param == "folder" else request.getfixturevalue("s3")
