"""Workflows learned from Playwright's traces of one copy of a site run on another."""

import pytest

from tests.induction.learning import Learned
from trodden.readers import read_path
from trodden.runtime import Browser

NAMES = ["Alder", "Birch", "Cedar", "Damson"]


def site(route):
    name = route.request.url.rpartition("/")[2]
    links = "".join(f"<li><a href='/trees/{each}'>{each}</a>" for each in [*NAMES, "Oak"])
    tree = f"<h1>{name}</h1><button onclick=\"felled = location.host + ' {name}'\">Fell</button>"
    route.fulfill(content_type="text/html", body=f"<ul>{links}</ul>" if name == "trees" else tree)


def traced(page, file, name, directly):
    page.context.tracing.start(title=f"Fell the tree {name}.", snapshots=True)
    page.goto(f"http://recorded.localhost:{8000 + NAMES.index(name)}/trees{f'/{name}' * directly}")
    if not directly:
        page.get_by_role("link", name=name).click()
    page.wait_for_load_state()
    page.click("button")
    page.context.tracing.stop(path=file)
    [recording] = read_path(file)
    recording.reward = 1
    return recording


@pytest.mark.parametrize("directly", [False, True], ids=["from a list", "by its address"])
def test_the_run_stays_on_the_callers_site(page, tmp_path, directly):
    page.route("**/*", site)
    learned = Learned([traced(page, tmp_path / f"{name}.zip", name, directly) for name in NAMES])
    for here, host in (("http://live.localhost/elsewhere", "live.localhost"), ("about:blank", "recorded.localhost")):
        page.goto(here)
        outcome = learned.run("Fell the tree Oak.", Browser(page, timeout=0.5))
        assert outcome.reason == ""
        assert page.evaluate("felled").startswith(host) and page.evaluate("felled").endswith(" Oak")
