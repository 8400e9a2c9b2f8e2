"""`trodden record`, joined to a headless browser in which the test plays the person."""

import json
import signal
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import sync_playwright

from trodden.runtime.chromium import executable

PAGE = '<input id="name"><button id="save">Save</button>'


@pytest.fixture(scope="module")
def chrome(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with sync_playwright() as playwright:
        options = {"executable_path": executable(), "args": [f"--remote-debugging-port={port}"]}
        with playwright.chromium.launch_persistent_context(tmp_path_factory.mktemp("profile"), **options) as context:
            yield context, f"http://127.0.0.1:{port}"


@pytest.fixture
def session(chrome, site, folder, tmp_path):
    """The command, after the person has typed a name and clicked Save."""
    context, address = chrome
    words = ["record", site(index=PAGE), "--task", "Save Anna", "--connect", address, "--out", str(folder), "--json"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with context.expect_page(timeout=60_000) as opened:
        command = subprocess.Popen([sys.executable, "-m", "trodden.cli", *words], cwd=tmp_path, text=True, **pipes)
    with command:
        assert "Recording" in command.stderr.readline()
        opened.value.fill("#name", "Anna")
        opened.value.click("#save")
        deadline = time.monotonic() + 30
        while b'"click"' not in next(folder.glob("*.jsonl")).read_bytes() and time.monotonic() < deadline:
            time.sleep(0.05)
        yield command, opened.value
        command.kill()


@pytest.mark.slow
def test_enter_ends_it_and_the_person_says_how_it_went(session, saved):
    out, _ = session[0].communicate("\nperhaps\ny\n42\n", timeout=60)
    recording = saved()
    assert (json.loads(out)["actions"], recording.reward, recording.answer) == (2, 1.0, "42")
    assert {name.rpartition(".")[2] for name in recording.media} == {"jpg", "webm"}


@pytest.mark.slow
def test_closing_the_tab_ends_it(session, saved):
    command, tab = session
    tab.close()
    assert command.stderr.read(12) == "Did it work?"
    command.communicate("n\n", timeout=60)
    assert (command.returncode, saved().reward, len(saved().steps)) == (0, 0.0, 2)


@pytest.mark.parametrize(("sign", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
@pytest.mark.slow
def test_an_interruption_or_a_crash_keeps_what_was_recorded(session, saved, sign, code):
    session[0].send_signal(sign)
    assert session[0].wait(timeout=60) == code
    recording = saved()
    assert ([step.kind for step in recording.steps], recording.reward) == (["type", "click"], None)
    assert all(name in recording.media for step in recording.steps for name in step.frames.values())


def test_half_an_address_is_refused_before_anything_starts(cli, tmp_path):
    finished = cli("record", "localhost/admin", "--task", "Look")
    assert (finished.code, "https://" in finished.err, list(tmp_path.iterdir())) == (2, True, [])
