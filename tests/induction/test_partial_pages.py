"""Chrome's Recorder keeps only the element that was acted on."""

from tests.induction.learning import Learned
from tests.readers.samples import one
from trodden.core.settings.learning import InductionSettings
from trodden.induction import induce
from trodden.induction.pages import procedures
from trodden.runtime import Browser

SITE = "http://garden.localhost"
PAGES = {
    "": "<a href=/help>Help</a> <a href=/trees>Trees</a>",
    "trees": """<h1>Our trees</h1><a href=/>Home</a><input id=find><label>Name <input id=tree></label>
        <input type=submit value=Cancel><input type=submit value=Plant onclick="planted = tree.value">""",
}


def click(*selectors, to=None):
    events = {"assertedEvents": [{"type": "navigation", "url": f"{SITE}/{to}"}]} if to is not None else {}
    return {"type": "click", "selectors": [[each] for each in selectors]} | events


def planting(name, *slips, last=("aria/Plant", "form > input")):
    steps = [
        {"type": "navigate", "url": f"{SITE}/"},
        *slips,
        click("aria/Trees", "body > a:nth-of-type(2)", to="trees"),
        click("aria/Name", "#tree"),
        {"type": "change", "value": name, "selectors": [["aria/Name"], ["#tree"]]},
        click(*last),
    ]
    recording = one({"title": f"Plant the tree {name}.", "steps": steps})
    recording.reward = 1
    return recording


def test_targets_are_known_by_their_names(page):
    detour = click("aria/Help", "body > a", to="help"), click("aria/Home", "body > a", to="")
    learned = Learned([planting("Alder", *detour), planting("Birch", *detour), planting("Cedar"), planting("Fig")])
    page.route(
        "**/*", lambda route: route.fulfill(content_type="text/html", body=PAGES[route.request.url.split("/")[3]])
    )
    page.goto(f"{SITE}/trees")
    outcome = learned.run("Plant the tree Oak.", Browser(page, timeout=0.5))
    assert (outcome.reason, page.evaluate("planted")) == ("", "Oak")
    assert [action["kind"] for action in outcome.actions] == ["navigate", "click", "type", "click"]


def test_a_search_on_pages_is_made_again_only_if_its_recordings_have_changed(monkeypatch):
    def drafts(names, known=None):
        return induce("trees", [planting(name) for name in names.split()], [], InductionSettings(), known)

    known, searched, search = {}, [], procedures.programs
    first = drafts("Alder Birch Cedar Fig", known)
    monkeypatch.setattr(procedures, "programs", lambda *given: searched.append(given) or search(*given))
    assert first and (drafts("Alder Birch Cedar Fig", known), searched) == (first, [])
    assert drafts("Alder Birch Cedar Yew", known) == drafts("Alder Birch Cedar Yew") != first


def test_an_element_with_nothing_to_know_it_by_is_not_guessed_at():
    nameless = ["div > button:nth-of-type(3)"]
    assert Learned([planting(name, last=nameless) for name in ("Alder", "Birch", "Cedar", "Fig")]).served == []
