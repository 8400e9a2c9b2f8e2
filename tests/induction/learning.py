"""Records scripted work and learns from it, without the pipeline around it."""

from trodden.core.settings import Settings
from trodden.core.trajectory import Step, Trajectory, Turn
from trodden.induction import deduplicate, induce
from trodden.runtime import Action, Browser, attempt, drive
from trodden.transfer import examine


def record_calls(instruction, tools, work, reward=1.0):
    """`work(call)` does the job through `call(tool, **arguments)`, and gives the answer."""
    steps = []

    def call(tool, /, **arguments):
        steps.append(Step("call", tool, arguments, tools[tool](**arguments)))
        return steps[-1].result

    answer = work(call) or "Done."
    turns = [Turn("user", instruction, 0), Turn("assistant", answer, len(steps))]
    return Trajectory(instruction, "shop", instruction, steps, answer, reward, turns=turns)


class Hover(str):
    """A selector to rest the pointer on, which is not recorded."""


class Enter(str):
    """A selector to press Enter in."""


def record_page(instruction, page, html, actions, answer=None):
    """Each action is a CSS selector to click, or a selector with the text to type there."""
    page.goto("about:blank")
    page.set_content(html)
    browser, steps = Browser(page), []
    first = drive(browser.look())
    for action in actions:
        if isinstance(action, Hover):
            page.hover(action)
            continue
        selector, text = action if isinstance(action, tuple) else (action, None)
        tree = drive(browser.look())
        ref = page.locator(selector).first.evaluate('element => window[Symbol.for("trodden.page")].refOf(element)')
        kind = "click" if text is None else "type"
        kind, name, text = ("press", "key", "Enter") if isinstance(action, Enter) else (kind, "text", text)
        steps.append(Step(kind, arguments={} if text is None else {name: text}, page=tree, target=ref))
        drive(browser.perform(Action(kind, target=ref, value=text)))
    last = drive(browser.look())
    return Trajectory(instruction, "site", instruction, steps, answer, 1.0, first_page=first, last_page=last)


class Learned:
    def __init__(self, recordings, settings=None, **more):
        settings = settings or Settings()
        good, bad = ([each for each in recordings if (each.reward == 1) == side] for side in (True, False))
        self.drafts = deduplicate(induce(recordings[0].app, good, bad, settings.induction))
        self.recordings = {each.ids.key: each for each in recordings}
        self.examined = examine(
            recordings[0].app,
            self.drafts,
            self.recordings,
            settings,
            failed=[r.ids.key for r in bad],
            **more,
        )
        self.entries = self.examined.entries
        self.served = [entry.workflow for entry in self.entries if entry.level in ("hint", "callable")]

    def run(self, instruction, world, now=None):
        return drive(attempt(instruction, self.served, world, {each.behaviour: each for each in self.served}, now=now))
