"""One recording on a changed page mends the workflow that stopped there."""

from datetime import UTC, datetime

import pytest

from tests.induction.learning import Learned, record_page
from tests.induction.test_page_controls import BEDS, DID, tried
from trodden.core.settings.pipeline import PublishSettings
from trodden.induction.demonstration import Demonstration
from trodden.induction.pages.repairs import repairs_of
from trodden.publishing.composing import compose

NAMES = [*BEDS, "Top lawn", "Pond side", "Herb patch", "Far corner"]


def beds(label, names=NAMES):
    rows = "".join(
        f"<tr><td>{name}<td><button>Dig</button><td><button onclick=\"did.push('{name}')\">{label}</button>"
        for name in names
    )
    return f"{DID}<button onclick='rows.hidden = false'>Beds</button><table id=rows hidden>{rows}</table>"


def watering(page, name, label, day, from_the_stop=False):
    steps, html = ["text=Beds", f"tr:has-text('{name}') >> text={label}"], beds(label)
    recording = record_page(f"Water the bed {name}.", page, html, steps)
    recording.time, recording.steps = datetime(2026, 3, day, tzinfo=UTC), recording.steps[from_the_stop:]
    return recording


@pytest.fixture
def log(page):
    return [watering(page, name, "Water", day) for day, name in enumerate(BEDS, 2)]


@pytest.mark.parametrize(
    ("bed", "from_the_stop"), [("Top lawn", False), ("Top lawn", True), ("Pond side", False), ("Herb patch", True)]
)
def test_a_renamed_control_is_learned_from_the_run_that_was_finished(page, log, bed, from_the_stop):
    request, before = "Water the bed Far corner.", Learned(log)
    assert tried(before, page, request, beds("Irrigate")) == ("stopped", [])

    after = Learned([*log, watering(page, bed, "Irrigate", 20, from_the_stop)])
    for label in ("Irrigate", "Water"):
        assert tried(after, page, request, beds(label)) == ("done", ["Far corner"])
    assert tried(after, page, request, beds("Irrigate", ["Far corner two", *BEDS])) == ("stopped", [])
    assert tried(after, page, request, beds("Uproot")) == ("stopped", [])

    old = [entry.but(workflow=entry.workflow.but(name="as-it-was-known")) for entry in before.entries]
    standing = {recording.ids.key for recording in log}
    (entry,) = compose(after.entries, old, [], PublishSettings(), standing)
    assert (entry.workflow.name, entry.level) == ("as-it-was-known", "hint")


def test_a_recording_of_an_older_page_mends_nothing(page, log):
    [draft], found = Learned(log).drafts, []
    for day in (1, 20):
        recordings = [*log, watering(page, "Top lawn", "Irrigate", day, from_the_stop=True)]
        found.append(len(repairs_of(draft, list(map(Demonstration.of, recordings)), frozenset(), ())))
    assert found == [0, 1]


@pytest.mark.parametrize("renamed", [1, 2])
def test_a_renamed_button_is_never_known_by_its_place(page, renamed):
    def form(*labels):
        return f"{DID}<input id=bed>" + "".join(
            f"<button onclick=\"did.push('{each}')\">{each}</button>" for each in labels
        )

    log = []
    for day, name in enumerate(NAMES[: 4 + renamed], 1):
        label = "Save" if day <= 4 else "Apply"
        log.append(record_page(f"Add the bed {name}.", page, form(label, "Scrap"), [("#bed", name), "button"]))
        log[-1].time = datetime(2026, 3, day, tzinfo=UTC)
    learned, request = Learned(log), "Add the bed Far corner."
    assert tried(learned, page, request, form("Scrap", "Apply")) == ("done", ["Apply"])
    assert tried(learned, page, request, form("Scrap", "Keep")) == ("stopped", [])


def test_a_wording_that_has_one_old_recording_is_mended_too(page):
    def adding(wording, name, label, day):
        form = f"{DID}<input id=bed><button onclick=\"did.push('{label}')\">{label}</button><a href=#>Help</a>"
        recording = record_page(wording.format(name), page, form, [("#bed", name), "button"])
        recording.time = datetime(2026, 3, day, tzinfo=UTC)
        return recording, form

    wordings = ['Add the bed "{}".', 'Dig a new bed "{}"', 'We need a bed called "{}"', 'Lay out "{}"']
    log = [adding(wording, NAMES[day], "Save", day + 1)[0] for day, wording in enumerate(wordings)]
    finished, form = adding(wordings[0], "Far corner", "Apply", 20)
    learned = Learned([*log, finished])
    assert [tried(learned, page, each.format("Lawn"), form) for each in wordings] == [("done", ["Apply"])] * 4
