"""The browser's own "are you sure?", from the recording to the run."""

import asyncio

import pytest
from playwright.async_api import async_playwright

from tests.induction.learning import Learned
from trodden import Browser, Recorder
from trodden.core import query as q
from trodden.core.workflow import Act, Workflow
from trodden.readers import read_path
from trodden.runtime import drive, drive_async, execute
from trodden.runtime.chromium import launch

NAMES = ["Alder", "Birch", "Cedar", "Oak"]
TREES = "".join(
    f"<li><b>{name}</b><button onclick=\"if (confirm('Sure?')) felled = '{name}'\">Fell</button>" for name in NAMES
)
ANY_BUTTON = q.Query(where=(q.Match(fact="tag", value=q.Constant(value="button")),), pick="first")


def clicking(**options):
    return Workflow(name="w", app="a", goal="g", steps=(Act(action="click", target=ANY_BUTTON, **options),))


@pytest.mark.slow
def test_an_async_page_is_answered_too():
    async def work():
        async with async_playwright() as playwright:
            page = await (await launch(playwright)).new_page()
            await page.set_content(TREES)
            outcomes = [await drive_async(execute(clicking(confirms=yes), {}, Browser(page))) for yes in (False, True)]
            return [outcome.status for outcome in outcomes], await page.evaluate("felled")

    assert asyncio.run(work()) == (["stopped", "done"], "Alder")


def test_a_recorded_yes_is_given_again_and_a_recorded_no_is_a_slip(page, site, folder):
    url = site(index=f"<ul>{TREES}</ul>")
    for name in NAMES[:3]:
        page.goto(url)
        with Recorder(folder, f"Fell the tree {name}.", app="wood") as recorder:
            recorder.page(page, frames=False)
            page.click("li:has-text('Oak') button")  # which Playwright answers with a no
            page.once("dialog", lambda dialog: dialog.accept())
            page.click(f"li:has-text('{name}') button")
            recorder.finish(success=True)
    learned = Learned(list(read_path(folder)))
    page.goto(url)
    outcome = learned.run("Fell the tree Oak.", Browser(page, timeout=0.5))
    assert (outcome.reason, len(outcome.actions), page.evaluate("felled")) == ("", 1, "Oak")


def test_an_unforeseen_question_stops_the_run_unless_the_caller_answers_it(page):
    page.set_content(TREES)
    outcome = drive(execute(clicking(), {}, Browser(page)))
    assert (outcome.status, page.evaluate("window.felled")) == ("stopped", None) and "Sure?" in outcome.reason
    page.on("dialog", lambda dialog: dialog.accept())
    assert (drive(execute(clicking(), {}, Browser(page))).status, page.evaluate("felled")) == ("done", "Alder")
