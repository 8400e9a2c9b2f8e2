import asyncio

import pytest
from playwright.async_api import async_playwright

from trodden.recording import Recorder
from trodden.runtime.chromium import launch


@pytest.mark.slow
def test_an_async_page_and_tools_share_a_timeline(site, folder, saved):
    async def work():
        async with async_playwright() as playwright:
            page = await (await launch(playwright)).new_page()
            await page.goto(site(index="<input><button onclick='this.innerText = `Saved`'>Save</button>"))
            with Recorder(folder, "Save the code") as recorder:
                await recorder.page_async(page)
                await page.fill("input", recorder.tools({"code": lambda: "A1"})["code"]())
                await page.click("button")
                await recorder.finish_async(success=True)

    asyncio.run(work())
    recording = saved()
    assert [step.kind for step in recording.steps] == ["call", "type", "click"]
    assert recording.last_page.full_text == "Saved"
    assert recording.steps[2].frames["before"] in recording.media
