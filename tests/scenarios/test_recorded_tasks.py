"""Record a task in a browser, run the pipeline, and do it with new values."""

from functools import partial
from random import Random
from urllib.parse import parse_qs

import pyarrow.parquet
import pytest
from playwright.sync_api import sync_playwright

from benchmarks.scripted import command
from benchmarks.scripted.app import DENIAL, DUPLICATE, NEW_VALUES, running, serving
from trodden import Browser, Memory
from trodden.recording import Recorder
from trodden.runtime.chromium import launch

ONE_PROCEDURE = """
from benchmarks.admin.environment import Admin
from benchmarks.scripted.app import trial

def episode(app, seed):
    admin = Admin()
    admin.procedures, admin.changes = ("edit",), ()
    return trial(admin, app, seed)
"""
FORM = """<form method="post" action="/welcome"><label>User <input name="user"></label>
<label>Password <input name="word" type="password"></label><button>Sign in</button></form>"""


def test_three_recordings_in_djangos_admin_are_enough(prefect_server, cli, tmp_path):
    pytest.importorskip("django")
    from benchmarks.admin.environment import Admin

    admin = Admin()
    admin.procedures = ("edit",)
    command.record(admin, tmp_path / "recordings", 3)
    (tmp_path / "one_procedure.py").write_text(ONE_PROCEDURE)
    (tmp_path / "trodden.toml").write_text('[transfer]\nenvironment = "one_procedure:episode"\nepisodes = 5\n')
    assert cli("run", "recordings", "--json").json["trajectories"]["verified"] == 3

    with running(admin) as page:
        changes = (NEW_VALUES, DUPLICATE, DENIAL)
        run = partial(Memory.open(tmp_path / ".trodden").run, app=admin.name)
        verdicts = [command.attempt(admin, page, run, "edit", c, 1_000_000) for c in changes]
    assert verdicts == ["right", "stopped", "stopped"]


def test_signing_in_inside_an_iframe_is_learned_and_the_password_is_stored_nowhere(prefect_server, cli, tmp_path):
    signed_in = []

    def site(request, respond):
        body = {"/": '<h1>Portal</h1><iframe src="/form"></iframe>', "/form": FORM}.get(request["PATH_INFO"], "Welcome")
        if request["REQUEST_METHOD"] == "POST":
            signed_in.append(parse_qs(request["wsgi.input"].read(int(request["CONTENT_LENGTH"])).decode()))
        respond("200 OK", [("Content-Type", "text/html")])
        return [body.encode()]

    users = ("anna", "boris", "chen", "dara", "emil", "farah", "gwen", "hugo")
    passwords = {user: f"k{Random(user).getrandbits(40):x}7" for user in users}
    with serving(site) as port:
        with sync_playwright() as playwright, launch(playwright) as browser:
            page = browser.new_page()
            for user, password in passwords.items():
                page.goto(f"http://127.0.0.1:{port}/")
                with Recorder(tmp_path / "recordings", f"Sign in as {user} with the password {password}") as recorder:
                    recorder.page(page, frames=False)
                    form = page.frame_locator("iframe")
                    form.get_by_label("User").fill(user)
                    form.get_by_label("Password").fill(password)
                    form.get_by_role("button").click()
                    form.get_by_text("Welcome").wait_for()
                    recorder.finish(success=True)
        assert cli("run", "recordings").code == 0

        with sync_playwright() as playwright, launch(playwright) as browser:
            page = browser.new_page()
            page.goto(f"http://127.0.0.1:{port}/")
            memory = Memory.open(tmp_path / ".trodden")
            outcome = memory.run("Sign in as ines with the password n3w-s3cret", Browser(page), min_level="hint")

    assert (outcome.status, signed_in[-1]) == ("done", {"user": ["ines"], "word": ["n3w-s3cret"]}), outcome.reason
    assert "n3w-s3cret" not in repr(outcome)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    tables = [pyarrow.parquet.read_table(path).to_pylist() for path in files if path.suffix == ".parquet"]
    stored = repr([tables, [path.read_bytes() for path in files]])
    assert "boris" in repr(tables)
    assert [password for password in passwords.values() if password in stored] == []
