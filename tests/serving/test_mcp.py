"""The server as a process of its own, through the SDK's client."""

import asyncio
import os
import shlex
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from urllib.parse import quote

import pytest
from mcp import Client, StdioServerParameters

from tests.conftest import free_ports
from tests.guides import depot
from tests.serving.made import FIND_BOOK, GREET, GUEST_BOOK, LIBRARY, RENEW, entry, simple
from trodden import Recorder
from trodden.core.evidence import FormerCall
from trodden.core.settings import Settings
from trodden.flows import run
from trodden.runtime.chromium import executable
from trodden.storage import Store

ROOT = Path(__file__).parents[2]
OWN = {"search_workflows", "read_workflow", "report_outcome"}


def python(*words):
    return shlex.join([sys.executable, "-m", *map(str, words)])


def with_server(store, work, *options, mode="auto"):
    async def session():
        words = ["-m", "trodden.cli", "mcp", "--store", store.location, *options]
        server = StdioServerParameters(command=sys.executable, args=words, cwd=ROOT, env=dict(os.environ))
        async with Client(server, mode=mode, read_timeout_seconds=120) as client:
            await work(client)

    asyncio.run(session())


async def tools_of(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


def test_a_search_gives_the_guide_where_no_workflow_fits(store, tmp_path):
    recordings = depot.read(tmp_path, depot.assignments())
    store.publish([*LIBRARY, *depot.examined(depot.drafts_of(recordings), recordings)])

    async def work(client):
        request = {"instruction": "Give job J-1 a van, with zed driving."}
        found = (await client.call_tool("search_workflows", request)).structured_content
        assert found["matches"] == [] and "van_id from list_vans" in found["guide"]
        assert "at most 4 rows" in (await client.call_tool("read_workflow", {"name": "guide-to-tools"})).content[0].text

    with_server(store, work)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_search_read_report_and_revocation(store, mode):
    async def work(client):
        async def found(instruction):
            result = await client.call_tool("search_workflows", {"instruction": instruction})
            return [match["name"] for match in result.structured_content["matches"]]

        assert set(await tools_of(client)) == OWN
        assert await found("Renew the loan of B-7 for 2 weeks") == ["renew-loan"]
        assert await found("What is the weather?") == []
        text = (await client.call_tool("read_workflow", {"name": "renew-loan"})).content[0].text
        assert "Call renew" in text and "Call find" in text
        assert not (await client.call_tool("report_outcome", {"name": "renew-loan", "result": "wrong"})).is_error
        refused = await client.call_tool("report_outcome", {"name": "renew-loan", "result": "meh"})
        assert refused.is_error and "'right', 'stopped' or 'wrong'" in refused.content[0].text

        store.publish([entry(FIND_BOOK), entry(RENEW, "revoked")])
        assert await found("Renew the loan of B-7 for 2 weeks") == []
        assert (await client.call_tool("read_workflow", {"name": "renew-loan"})).is_error

    with_server(store, work, "--json", mode=mode)
    assert [(each.behaviour, each.status) for each in store.outcomes()] == [(RENEW.behaviour, "wrong")]


@pytest.mark.slow
def test_callable_workflows_are_typed_tools_over_an_upstream_server(store):
    prefixed = FIND_BOOK.but(name="найти книгу", steps=(FIND_BOOK.steps[0].but(tool="mcp__desk__find"),))
    unrunnable = [entry(GREET), entry(simple("print")), entry(simple("find"), "hint")]
    store.publish([*LIBRARY, entry(prefixed), *unrunnable])

    async def work(client):
        async def call(name, **arguments):
            return (await client.call_tool(name, arguments)).structured_content

        tools = await tools_of(client)
        (odd,) = set(tools) - OWN - {"resume_workflow", *(each.workflow.name for each in LIBRARY)}
        assert odd.isascii() and (await call(odd, code="A-1"))["result"]["borrower"] == "reader of A-1"
        assert tools["renew-loan"].input_schema["properties"] == {
            "code": {"type": "string"},
            "weeks": {"type": "integer"},
        }
        assert [tools[name].annotations.read_only_hint for name in ("find-borrower", "renew-loan")] == [True, False]
        assert (await call("renew-loan", code="B-7", weeks=4))["result"] == 4
        assert "must be an integer" in (await call("renew-loan", code="B-7", weeks="4.5"))["reason"]

        judging = await call("waive-fine", code="B-7")
        assert judging["question"]["rule"] == "Only a first fine is waived."
        asking = await call("resume_workflow", run=judging["run"], answer="yes")
        assert (await call("resume_workflow", run=asking["run"], answer="illness"))["status"] == "done"
        assert (await client.call_tool("resume_workflow", {"run": asking["run"], "answer": "again"})).is_error

        former = {"prolong": FormerCall(renamed={"book": "code"}, implied={"weeks": "3"})}
        store.publish([entry(FIND_BOOK), entry(RENEW).but(aliases=("prolong",), former=former)])
        assert (await call("prolong", book="B-7"))["result"] == 3 and "prolong" not in await tools_of(client)

        store.publish([entry(FIND_BOOK), entry(RENEW, "revoked")])
        assert (await client.call_tool("renew-loan", {"code": "B-7", "weeks": 4})).is_error
        assert "renew-loan" not in await tools_of(client)

    with_server(store, work, "--upstream", python("tests.serving.desk_server"))


@pytest.mark.slow
def test_a_workflow_runs_in_the_servers_browser(store):
    store.publish([*LIBRARY, entry(GREET)])

    async def work(client):
        assert set(await tools_of(client)) - OWN == {"resume_workflow", "sign-guest-book"}
        signed = await client.call_tool("sign-guest-book", {"guest": "Noor"})
        assert signed.structured_content["result"] == "Welcome, Noor"

    with_server(store, work, "--browser", f"data:text/html,{quote(GUEST_BOOK)}")


@pytest.mark.slow
def test_a_running_browser_is_used_and_left_open(store):
    from playwright.async_api import async_playwright

    store.publish([entry(GREET)])
    (port,) = free_ports(1)

    async def person():
        async with async_playwright() as playwright:
            options = {"executable_path": executable(), "args": [f"--remote-debugging-port={port}"]}
            page = await (await playwright.chromium.launch(**options)).new_page()
            await page.set_content(GUEST_BOOK)
            await asyncio.to_thread(with_server, store, sign, "--cdp", f"http://127.0.0.1:{port}")
            return await page.inner_text("output")

    async def sign(client):
        await client.call_tool("sign-guest-book", {"guest": "Noor"})

    assert asyncio.run(person()) == "Welcome, Noor"


@pytest.mark.slow
def test_an_upstream_server_at_an_address(store):
    async def work(client):
        assert (await client.call_tool("find-borrower", {"code": "B-7"})).structured_content[
            "result"
        ] == "reader of B-7"

    (port,) = free_ports(1)
    upstream = subprocess.Popen(shlex.split(python("tests.serving.desk_server", port)), cwd=ROOT)
    try:
        while upstream.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        with_server(store, work, "--upstream", f"http://127.0.0.1:{port}/mcp")
    finally:
        upstream.kill()
        upstream.wait()


@pytest.mark.parametrize("upstream", ["no-such-program", python("no_such_module")])
def test_an_upstream_server_that_does_not_start_is_named(store, upstream):
    words = [sys.executable, "-m", "trodden.cli", "mcp", "--store", store.location, "--upstream", upstream]
    finished = subprocess.run(words, capture_output=True, text=True, input="", timeout=120)
    assert finished.returncode == 1 and "Check --upstream" in finished.stderr and "Traceback" not in finished.stderr


def git(repository, *words):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", "-C", repository, *author, *words], text=True).strip()


def new_repository(path):
    path.mkdir()
    git(path, "init", "--quiet", "--initial-branch=main")
    git(path, "commit", "--quiet", "--allow-empty", "--message=Begin")
    return str(path)


def test_record_induce_and_call_over_the_git_server(tmp_path, prefect_server):
    async def record():
        async with Client(StdioServerParameters(command=sys.executable, args=["-m", "mcp_server_git"])) as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).content[0].text

            offered = {name: partial(call, name) for name in await tools_of(client)}
            for number in range(16):
                repository, branch = new_repository(tmp_path / f"project-{number}"), f"fix-{number * 37 + 100}"
                task = f'In the repository "{repository}", start the branch "{branch}" and switch to it.'
                recorder = Recorder(tmp_path / "recordings", task, app="git")
                tools = recorder.tools(offered)
                await tools["git_create_branch"](repo_path=repository, branch_name=branch)
                await tools["git_checkout"](repo_path=repository, branch_name=branch)
                recorder.finish(git(repository, "branch", "--show-current") == branch)

    asyncio.run(record())
    store = Store.open(tmp_path / "store")
    (name,) = run([str(tmp_path / "recordings")], store=store, settings=Settings())["workflows"]["added"]
    unseen = new_repository(tmp_path / "unseen")

    async def work(client):
        found = await client.call_tool("search_workflows", {"instruction": "start a branch and switch to it"})
        assert found.structured_content["matches"][0]["tool"] == name
        arguments = dict(zip((await tools_of(client))[name].input_schema["required"], [unseen, "spike-9"], strict=True))
        assert (await client.call_tool(name, arguments)).structured_content["status"] == "done"
        again = await client.call_tool(name, arguments | {next(iter(arguments)): str(tmp_path / "missing")})
        assert again.is_error and "git_create_branch failed" in again.structured_content["reason"]

    with_server(store, work, "--upstream", python("mcp_server_git"), "--min-level", "hint")
    assert git(unseen, "branch", "--show-current") == "spike-9"
    assert git(unseen, "branch", "--format=%(refname:short)").split() == ["main", "spike-9"]


def test_with_a_model_an_instruction_is_run(store, server, tmp_path):
    (config := tmp_path / "model.toml").write_text(f'[model]\nname = "m"\nbase_url = "{server.settings().base_url}"')
    server.will({"workflow": "find-borrower", "arguments": [{"name": "code", "value": "B-8"}]})

    async def work(client):
        async def run(instruction):
            return (await client.call_tool("run_instruction", {"instruction": instruction})).structured_content

        assert "run_instruction" in await tools_of(client)
        assert (await run("Who has borrowed B-7?"))["result"] == "reader of B-7" and not server.requests
        assert (await run("Who has nabbed B-8?"))["result"] == "reader of B-8"

    with_server(store, work, "--upstream", python("tests.serving.desk_server"), "--config", str(config))
