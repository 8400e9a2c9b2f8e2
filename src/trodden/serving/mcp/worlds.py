"""What the server runs workflows on: another MCP server's tools, and a browser or a desktop program."""

import os
import shlex
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

from trodden.core.errors import TroddenError, UsageError
from trodden.runtime import Browser, Desktop, Tools, World
from trodden.runtime.chromium import launch, saved_login
from trodden.runtime.desktop.program import Program

TIMEOUT = 120  # seconds for one call of an upstream tool

Functions = dict[str, Callable[..., Awaitable[Any]]]


@dataclass(frozen=True)
class Places:
    """As the command's options name them."""

    upstream: str | None
    url: str | None
    cdp: str | None
    login: str | None
    program: Program | None
    screenshots: str | None
    downloads: str | None

    def world(self, functions: Functions, page: Any) -> World:
        if self.program:
            return Desktop(self.program.wanted, tools=functions, screenshots=self.screenshots)
        if page:
            return Browser(page, tools=functions, screenshots=self.screenshots, downloads=self.downloads)
        return Tools(functions)


async def upstream_tools(stack: AsyncExitStack, server: str) -> Functions:
    """`server` is a command line or an address."""
    target: str | StdioServerParameters = server
    try:
        if not server.startswith(("http://", "https://")):
            command, *words = shlex.split(server)
            target = StdioServerParameters(command=command, args=words, env=dict(os.environ))
        client = await stack.enter_async_context(Client(target, read_timeout_seconds=TIMEOUT))
        pages = [await client.list_tools()]
        while pages[-1].next_cursor:
            pages.append(await client.list_tools(cursor=pages[-1].next_cursor))
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        # The command line itself may hold a key.
        raise TroddenError(
            f"The upstream server did not start: {error}. Check --upstream by running it alone."
        ) from None
    return {tool.name: partial(_call, client, tool.name) for page in pages for tool in page.tools}


async def browser_page(stack: AsyncExitStack, url: str | None, cdp: str | None, login: str | None = None) -> Any:
    """A page of a new browser, or the last one of a running browser."""
    try:
        from playwright.async_api import Error, async_playwright
    except ImportError:
        raise UsageError("A browser needs Playwright. Install it with: pip install 'trodden[browser]'") from None
    playwright = await stack.enter_async_context(async_playwright())
    try:
        browser = await (playwright.chromium.connect_over_cdp(cdp) if cdp else launch(playwright))
        stack.push_async_callback(browser.close)
        pages = [page for context in browser.contexts for page in context.pages]
        page = pages[-1] if pages else await browser.new_page(storage_state=saved_login(login))
        if url:
            await page.goto(url)
    except Error as error:
        cause = error.message.splitlines()[0]
        raise TroddenError(
            f"The browser did not open: {cause}. Check the address, and that Chromium is installed."
        ) from None
    return page


async def _call(client: Client, tool: str, /, **arguments: Any) -> Any:
    """The text is what an agent sees, and so what its recordings have."""
    result = await client.call_tool(tool, arguments)
    texts = [block.text for block in result.content if isinstance(block, TextContent)]
    if result.is_error:
        raise RuntimeError("\n".join(texts))
    return "\n".join(texts) if texts else result.structured_content
