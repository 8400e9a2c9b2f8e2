"""Which record a request means, where a page has its name in several places or shows only some of the records."""

from datetime import UTC, datetime

import pytest

from tests.induction.learning import Learned, record_page
from tests.induction.test_page_controls import BEDS, tried
from tests.induction.test_pages import DID
from trodden.core.index import Index
from trodden.core.pagers import has_further_pages
from trodden.core.settings import Settings
from trodden.filtering import rejection
from trodden.induction.pages.noise import moves_of
from trodden.runtime import Browser, drive

CROPS = ["Oats", "Kale", "Oats", "Leek"]
BUTTON = "<button onclick=\"did.push('{0}')\">Clear</button>"
LAYOUTS = {
    "columns": ("<table><tr><th>Bed<th>Crop<th>Action", "<tr class=bed><td>{0}<td>{1}<td>" + BUTTON),
    "no headings": ("<table>", "<tr class=bed><td>{0}<td>{1}<td>" + BUTTON),
    "cards": ("", "<div class=bed><span class=name>{0}</span><span class=crop>{1}</span>" + BUTTON + "</div>"),
}
PAGER = "</table><nav><b>1</b> <a href=#2>2</a></nav>"


def beds(pairs, layout="columns"):
    head, row = LAYOUTS[layout]
    return DID + head + "".join(row.format(*pair) for pair in pairs)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_name_counts_only_in_the_field_that_the_recordings_had_it_in(page, layout):
    html = beds(list(zip(BEDS, CROPS, strict=True)), layout)
    learned = Learned([record_page(f'Clear "{n}".', page, html, [f".bed:has-text('{n}') button"]) for n in BEDS])
    assert tried(learned, page, 'Clear "Mint".', beds([("Lawn", "Mint"), ("Mint", "Oats")], layout)) == (
        "done",
        ["Mint"],
    )
    assert tried(learned, page, 'Clear "Mint".', beds([("Lawn", "Mint"), ("Pond", "Oats")], layout)) == ("stopped", [])
    assert learned.run('Clear "Mint".', Browser(page, timeout=0.2)).reason.startswith('There is no record "Mint"')


def test_a_count_goes_by_its_column_and_needs_the_whole_list(page):
    crops = {"Oats": 2, "Kale": 3, "Leek": 4, "Rye": 5}
    html = "<button>Show</button>" + beds([(f"Bed {c[0]}{n}", c) for c in crops for n in range(crops[c])])
    learned = Learned([record_page(f"How many beds have {c}?", page, html, ["button"], str(crops[c])) for c in crops])
    html = "<button>Show</button>" + beds([("Mint", "Oats"), ("Lawn", "Mint"), ("Pond", "Mint")])
    assert tried(learned, page, "How many beds have Mint?", html) == ("done", 2)
    assert tried(learned, page, "How many beds have Mint?", html + PAGER) == ("stopped", [])


def test_a_search_with_further_pages_may_hide_a_namesake(page):
    html = "<input type=search>" + beds(list(zip(BEDS, CROPS, strict=True)))
    steps = {name: [("input", name), f".bed:has-text('{name}') button"] for name in BEDS}
    learned = Learned([record_page(f'Clear "{name}".', page, html, steps[name]) for name in BEDS])
    assert tried(learned, page, f'Clear "{BEDS[0]}".', html) == ("done", [BEDS[0]])
    assert tried(learned, page, f'Clear "{BEDS[0]}".', html + PAGER) == ("stopped", [])


@pytest.mark.parametrize(
    ("html", "has_more"),
    [
        (PAGER, True),
        ("<button aria-label='Go to next page'>o</button>", True),
        ("<a href=#>Load more</a>", True),
        ("<button disabled>Next page</button><li class=disabled><a href=#>»</a>", False),
        ("<button>Next</button>", False),
        ("<table><tr><td><a href=#>1</a><td><a href=#>2</a>", False),
    ],
)
def test_what_shows_that_a_list_goes_on(page, html, has_more):
    page.set_content(html)
    assert has_further_pages(Index(drive(Browser(page).look()))) == has_more


def test_a_word_that_every_row_or_no_page_has_is_no_value(page):
    row = "<li><input type=checkbox aria-label=Done onclick=\"did.push('{0}')\"><span class=name>{0}</span>"
    html = DID + "".join(map(row.format, [*BEDS, "Lawn"]))
    wordings = ['Mark "{}" as done', 'Tick off "{}" in the CRM', 'The bed "{}" is finished, check it', 'Complete "{}"']
    log = [
        record_page(w.format(n), page, html, [f"li:has-text('{n}') input"]) for w, n in zip(wordings, BEDS, strict=True)
    ]
    learned = Learned(log)
    assert [tried(learned, page, each.format("Lawn"), html) for each in wordings] == [("done", ["Lawn"])] * 4


def test_an_answer_that_is_on_the_first_page_needs_no_action(page):
    crops, log = dict(zip([*BEDS, "Lawn"], ["Oats", "Kale", "Rye", "Leek", "Mint"], strict=True)), []
    page.route("**/*", lambda it: it.fulfill(body=beds(crops.items()), content_type="text/html"))
    page.goto("http://127.0.0.1/beds")  # answered above, and never sent
    shown = drive(Browser(page).look())
    for name in BEDS:
        log.append(record_page(f'What grows in "{name}"?', page, "", [], crops[name]))
        log[-1].first_page = log[-1].last_page = shown
    assert not any(rejection(each, Settings().filter) for each in log)
    assert Learned(log).run('What grows in "Lawn"?', Browser(page)).result == "Mint"


def test_a_needless_way_to_a_record_splits_no_job(page):
    def board(names):
        links = "".join(
            f"<li><a href='#{n}' onclick=\"open_.textContent = '{n}'; tools.hidden = false\">{n}</a>" for n in names
        )
        groups = "".join(f"<a href=# onclick=\"group.textContent = '{crop}'\">{crop}</a> " for crop in ("Oats", "Kale"))
        deeds = "".join(f"<a href=# onclick=\"did.push('{d} ' + open_.textContent)\">{d}</a> " for d in ("Mow", "Dig"))
        return f"{DID}{groups}<h2 id=group></h2><ul>{links}</ul><h1 id=open_></h1><p id=tools hidden>{deeds}"

    log, wordings = [], ['{} the topic "{}"', 'Please {} "{}"', '{} "{}" today', '{} the bed "{}" now']
    for deed in ("Mow", "Dig"):
        for wording, name, way in zip(wordings, BEDS, (["text=Oats"], [], ["text=Oats"], ["text=Kale"]), strict=True):
            steps = [*way, f"li >> text={name}", f"#tools >> text={deed}"]
            log.append(record_page(wording.format(deed.lower(), name), page, board(BEDS), steps))
    learned = Learned(log)
    assert [(len(each.wordings), len(each.steps)) for each in learned.served] == [(4, 2)] * 2
    assert tried(learned, page, 'dig the topic "Lawn"', board(["Pond", "Lawn"])) == ("done", ["Dig Lawn"])


def test_a_double_click_on_a_record_is_one_step(page):
    html, log = DID + "".join(f"<li ondblclick=\"did.push('{n}')\">{n}" for n in [*BEDS, "Lawn"]), []
    for name in BEDS:
        log.append(record_page(f'Open "{name}".', page, html, [f"text={name}"] * 2))
        for place, step in enumerate(log[-1].steps):
            step.time = datetime(2026, 3, 1, microsecond=100_000 * place, tzinfo=UTC)
    assert tried(Learned(log), page, 'Open "Lawn".', html) == ("done", ["Lawn"])


def test_a_caption_deep_in_a_toolbars_button_is_no_value(page):
    tools = "".join(
        f"<li><button onclick=\"did.push('{d}')\"><b><i><u><span class=label>{d}</span></u></i></b></button>"
        for d in ("Mow", "Dig", "Sow")
    )
    html, log = DID + "".join(f"<p><a href='#{n}'>{n}</a>" for n in [*BEDS, "Lawn"]) + tools, []
    for deed in ("Mow", "Dig", "Sow"):
        wordings = [deed + ' "{}" today', deed.lower() + ' the bed "{}"', 'Please {1} "{0}" again']
        for wording, name in zip(wordings[: 3 if deed == "Mow" else 1], BEDS, strict=False):
            log.append(record_page(wording.format(name, "mow"), page, html, [f"text={name}", f"span:text('{deed}')"]))
    assert tried(Learned(log), page, 'Mow "Lawn" today', html) == ("done", ["Mow"])


def test_work_that_ends_on_an_icon_is_not_work_that_goes_on_to_a_dialog(page):
    def queue(names):
        rows = "".join(f"<li onclick=\"window.it = '{name}'\"><div class=name>{name}</div>" for name in names)
        icon = "<div id={0} title='{0} it' style='height: 9px' onclick=\"{1}\"></div>"
        icons = icon.format("rest", "did.push('rest ' + it)") + icon.format("clear", "sure.hidden = false")
        return f"{DID}{icons}<ul>{rows}</ul><a id=sure hidden href=# onclick=\"did.push('clear ' + it)\">Clear</a>"

    jobs = {("#rest",): ['Pause "{}"', 'Let "{}" rest', 'Hold "{}" for now', '"{}" can wait']}
    jobs["#clear", "#sure"] = ['Remove "{}"', 'Drop "{}" for good', 'Get rid of "{}"', 'Throw "{}" out']
    learned = Learned(
        [
            record_page(wording.format(name), page, queue(BEDS), [f"text={name}", *steps])
            for steps, wordings in jobs.items()
            for wording, name in zip(wordings, BEDS, strict=True)
        ]
    )
    assert tried(learned, page, 'Pause "Lawn"', queue(["Pond", "Lawn"])) == ("done", ["rest Lawn"])
    assert tried(learned, page, 'Remove "Lawn"', queue(["Pond", "Lawn"])) == ("done", ["clear Lawn"])


def test_a_plain_word_that_was_only_clicked_is_a_value_in_any_wording(page):
    names = ["orchard", "north-slope", "meadow", "pond", "lawn"]
    links = "".join(f"<li><a class=bed href='#{n}' onclick=\"window.it = '{n}'\">{n}</a>" for n in names)
    html = f"{DID}<ul>{links}</ul><nav><a href=#tools>tools</a></nav><button onclick='did.push(it)'>Mow</button>"
    wordings = ["Mow {} with the tools", "{} is overgrown, mow it", "Please cut the grass in {}", "Have {} mown"]
    log = [
        record_page(w.format(n), page, html, [f"text={n}", "nav a", "button"])
        for w, n in zip(wordings, names, strict=False)
    ]
    learned = Learned(log)
    assert [tried(learned, page, each.format("lawn"), html) for each in wordings] == [("done", ["lawn"])] * 4


@pytest.mark.parametrize(("clicked", "is_kept"), [("text=Oats", False), ("text=Lawn", False), ("#rest", True)])
def test_a_last_click_counts_unless_it_only_points_at_the_answer(page, clicked, is_kept):
    html = "<button>Show</button><div id=rest>Rest</div>" + beds([("Lawn", "Oats"), ("Pond", "Kale")])
    recording = record_page("Rest Lawn, and say what grows there.", page, html, ["text=Show", clicked], "Lawn has Oats")
    for step in recording.steps:
        step.page.attrs["url"] = "http://127.0.0.1/beds"
    assert len(moves_of(recording)) == 1 + is_kept
