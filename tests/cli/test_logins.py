"""`do`, `try` and the MCP server work on a page behind a login."""

import io
import json

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.scripted.app import serving
from tests.llm.scripted import server  # noqa: F401
from tests.serving.made import GREET, GUEST_BOOK, entry
from tests.serving.test_mcp import with_server
from trodden import Recorder
from trodden.runtime.chromium import launch
from trodden.storage import Store

pytestmark = pytest.mark.slow


@pytest.fixture
def url(tmp_path):
    def site(request, respond):
        respond("200 OK", [("Content-Type", "text/html")])
        return [(GUEST_BOOK if request.get("HTTP_COOKIE") == "user=noor" else "<input type=password>").encode()]

    cookie = {"name": "user", "value": "noor", "domain": "127.0.0.1", "path": "/"}
    (tmp_path / "login.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    Store.open(tmp_path / ".trodden").publish([entry(GREET)])
    with serving(site) as port:
        yield f"http://127.0.0.1:{port}/"


def test_do(url, cli, server, tmp_path):  # noqa: F811
    (tmp_path / "trodden.toml").write_text(f'[model]\nname = "scripted"\nbase_url = "{server.settings().base_url}"\n')
    done = cli("do", "Sign the guest book as Noor.", "--url", url, "--login", "login.json", "--json")
    assert done.json["result"] == "Welcome, Noor"


def test_the_mcp_server(url, tmp_path):
    async def work(client):
        signed = await client.call_tool("sign-guest-book", {"guest": "Noor"})
        assert signed.structured_content["result"] == "Welcome, Noor"

    with_server(Store.open(tmp_path / ".trodden"), work, "--browser", url, "--login", str(tmp_path / "login.json"))


def test_try(url, cli, monkeypatch, prefect_server, tmp_path):
    with sync_playwright() as playwright, launch(playwright) as browser:
        page = browser.new_page(storage_state=tmp_path / "login.json")
        for guest in ("Ilse", "Tomas", "Kwame"):
            page.goto(url)
            with Recorder(tmp_path / "recordings", f"Sign as {guest}.") as recorder:
                recorder.page(page, frames=False)
                page.fill("input", guest)
                page.click("button")
                recorder.finish(True)
    [name] = cli("run", "recordings", "--store", "learned", "--json").json["workflows"]["added"]
    monkeypatch.setattr("sys.stdin", io.StringIO("Noor\ny\ny\n"))
    tried = cli("try", name, "--url", url, "--login", "login.json", "--store", "learned", "--json")
    assert tried.json["trial"] == "right" and "It is done." in tried.err
