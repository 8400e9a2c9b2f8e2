"""Names within longer texts, switches, labelled cells and file fields, in a real browser."""

import pytest

from tests.induction.learning import Enter, Hover, Learned, record_page
from trodden.core.settings import Settings
from trodden.runtime import Browser
from trodden.transfer import examine

DID = "<script>var did = []</script>"
BEDS = ["North slope", "Old orchard", "River bend", "Long field"]


def tried(learned, page, request, html):
    page.goto("about:blank")
    page.set_content(html)
    outcome = learned.run(request, Browser(page, timeout=0.2))
    return outcome.status, outcome.result or page.evaluate("did")


@pytest.mark.parametrize("caption", ["Bed: {name} (in use)", "<b>{name}</b> with {count} plants"])
def test_a_longer_name_is_another_record(page, caption):
    def beds(names):
        texts = {name: caption.format(name=name, count=7 * at + 3) for at, name in enumerate(names)}
        return DID + "".join(
            f"<p><button onclick=\"did.push('{name}')\">{text}</button>" for name, text in texts.items()
        )

    learned = Learned(
        [record_page(f'Clear the bed "{name}".', page, beds(BEDS), [f"button:has-text('{name}')"]) for name in BEDS]
    )
    request = 'Clear the bed "Top lawn".'
    assert tried(learned, page, request, beds([*BEDS, "Top lawn two"])) == ("stopped", [])
    assert tried(learned, page, request, beds(["Top lawn two", "Top lawn"])) == ("done", ["Top lawn"])


def test_a_switch_is_set_and_not_flipped(page):
    lines = ["drip", "mist", "spray", "soak", "flood", "fog"]
    html = DID + "".join(
        f"<div class=line><a href='#'>{name}</a> <button role=switch aria-checked={str(name != 'fog').lower()} "
        f"onclick=\"did.push('{name}'); this.ariaChecked = this.ariaChecked != 'true'\">o</button></div>"
        for name in lines
    )
    learned = Learned(
        [record_page(f"Shut the line {name}.", page, html, [f".line:has-text('{name}') button"]) for name in lines[:4]]
    )
    assert tried(learned, page, "Shut the line flood.", html) == ("done", ["flood"])
    assert tried(learned, page, "Shut the line fog.", html) == ("done", [])


@pytest.mark.parametrize(
    "layout", ["<table><tr><th>Sown by<td>{}<th>Kept by<td>{}</table>", "<dl><dt>Sown by<dd>{}<dt>Kept by<dd>{}</dl>"]
)
def test_a_value_is_read_by_the_heading_before_it(page, layout):
    def card(sower, keeper):
        cells = layout.format(*(f"<a href='#'>{name}</a>" for name in (sower, keeper)))
        return f"{DID}<button onclick='card.hidden = false'>Show</button><div id=card hidden>{cells}</div>"

    keepers = ["ilse", "tomas", "noor", "kwame"]
    log = [record_page("Who keeps this bed?", page, card("petra", name), ["button"], name) for name in keepers]
    for number, recording in enumerate(log):
        recording.task = str(number)
    assert tried(Learned(log), page, "Who keeps this bed?", card("yuki", "omar")) == ("done", "omar")


def test_a_verb_that_is_also_a_label_is_no_value(page):
    choices = "".join(f"<label><input type=radio name=a>{word}</label>" for word in ("keep", "lend", "sell"))
    html = f"{DID}{choices}<label>to <input id=to></label><button>Send</button>"
    steps = {name: ["label:has-text('lend') input", ("#to", name), "button"] for name in ("ilse", "tomas", "noor")}
    (workflow,) = Learned([record_page(f"Lend the mower to {name}.", page, html, steps[name]) for name in steps]).served
    assert workflow.wordings == ("Lend the mower to {to}.",)


def test_the_file_that_a_request_names_is_uploaded(page, tmp_path):
    html = (
        f"{DID}<label>Plan <input type=file id=f></label><button onclick='did.push(f.files[0]?.name)'>Attach</button>"
    )
    paths = [tmp_path / f"{name}.txt" for name in ("east", "west", "north", "south")]
    log = [record_page(f"Attach the plan {path}.", page, html, ["#f", "button"]) for path in paths[:3]]
    for recording, path in zip(log, paths, strict=False):
        step = recording.steps[0]
        step.kind, step.name, step.arguments = "unknown", "upload", {"text": path.name}
        step.target = next(node.ref for node in step.page.walk() if node.tag == "input")
    learned, request = Learned(log), f"Attach the plan {paths[3]}."
    assert tried(learned, page, request, html) == ("stopped", [])  # there is no such file yet
    paths[3].write_text("beans")
    assert tried(learned, page, request, html) == ("done", ["south.txt"])


def rows(texts):
    cells = "".join(f"<tr><td>{text}<td><button onclick=\"did.push('{text}')\">Clear</button>" for text in texts)
    return f"{DID}<table><tr><th>Bed<th>{cells}</table>"


def cleared(page, wordings, names, form="{name}"):
    html = rows(form.format(name=name, at=at) for at, name in enumerate(names, 8))
    steps = ([f"tr:has-text('{name}') button"] for name in names)
    return Learned([record_page(w.format(n), page, html, s) for w, n, s in zip(wordings, names, steps, strict=True)])


@pytest.mark.parametrize("form", ["{at}. {name}", "{name} ({at} plants)", "{name} – sown by Ann{at}x"])
def test_a_name_in_a_text_that_varies_is_still_whole(page, form):
    learned = cleared(page, ['Clear "{}".'] * 4, BEDS, form)
    texts = [form.format(name=name, at=at) for at, name in enumerate(["Top lawn two", "Old Top lawn", "Top lawn"])]
    assert tried(learned, page, 'Clear "Top lawn".', rows(texts[:2])) == ("stopped", [])
    assert tried(learned, page, 'Clear "Top lawn".', rows(texts)) == ("done", texts[2:])


@pytest.mark.parametrize("names", [["Alder", "Birch", "Cedar", "Damson"], ["north", "south", "east", "west"]])
def test_a_name_is_a_value_wherever_each_wording_has_it(page, names):
    learned = cleared(
        page, ["{} should be cleared", "Clear the bed {}", "Please empty {} today", "We are done with {}"], names
    )
    [workflow] = learned.served
    assert len(workflow.wordings) == 4 and all("{bed}" in wording for wording in workflow.wordings)


def test_the_gate_tries_a_longer_name_a_namesake_and_a_missing_record(page):
    learned = cleared(page, ['Clear "{}".'] * 4, BEDS)
    [entry], [draft] = learned.entries, learned.drafts
    assert {"longer name", "look-alike", "missing record"} <= {test.change for test in entry.tests}
    loose = entry.workflow.rewritten(lambda part: part.but(op="has") if getattr(part, "op", "") == "like" else part)
    draft = draft.but(explanations=(draft.explanations[0].but(workflow=loose),))
    [entry] = examine("site", [draft], learned.recordings, Settings()).entries
    assert (entry.level, entry.reason) == ("candidate", "It went wrong on a changed copy of a recording (longer name).")


def test_a_value_that_no_step_uses_bars_serving(page):
    html = f"{DID}<input id=title><button>Save</button>"
    log = [
        record_page(f'Add "{n}" with the text "About {n[::-1]}".', page, html, [("#title", n), "button"]) for n in BEDS
    ]
    [entry] = Learned(log).entries
    assert entry.level == "candidate" and "No step uses the request's text" in entry.reason


def test_a_record_that_is_listed_twice_is_one_and_a_namesake_is_not(page):
    def links(*pairs):
        return DID + "".join(f"<p><a href='#{to}' onclick=\"did.push('{to}')\">{name}</a>" for name, to in pairs)

    html = links(*[(name, name[:3]) for name in BEDS] * 2)
    learned = Learned([record_page(f'Pick "{name}".', page, html, [f"a:has-text('{name}')"]) for name in BEDS])
    assert tried(learned, page, 'Pick "Lawn".', links(("Lawn", "a"), ("Lawn", "a"))) == ("done", ["a"])
    assert tried(learned, page, 'Pick "Lawn".', links(("Lawn", "a"), ("Lawn", "b"))) == ("stopped", [])


@pytest.mark.parametrize("tag", ["article", "div"])
def test_a_card_without_a_class_is_a_row(page, tag):
    def cards(names):
        card = "<{0}><h3>{1}</h3><ul><li><button onclick=\"did.push('{1}')\">Clear</button></ul></{0}>"
        return DID + "".join(card.format(tag, name) for name in names)

    steps = {name: [f"{tag}:has-text('{name}') button"] for name in BEDS}
    learned = Learned([record_page(f'Clear "{name}".', page, cards(BEDS), steps[name]) for name in BEDS])
    assert tried(learned, page, 'Clear "Lawn".', cards(["Lawn two", "Lawn", "Hedge"])) == ("done", ["Lawn"])


def test_work_that_ends_on_another_button_is_other_work_by_any_route(page):
    def beds(names):
        row = '<tr><td>{0}<td><button title={1} onclick="ask.innerHTML = `<button>{1} it</button>`; ' + (
            "ask.firstChild.onclick = () => did.push('{1} {0}')\">o</button>"
        )
        table = "".join(row.format(name, "Mow") + row.format(name, "Dig").partition(name)[2] for name in names)
        return f"{DID}<input type=search><table>{table}</table><p id=ask>"

    log = []
    for deed in ("Mow", "Dig"):
        for turn, wording in enumerate(['{} "{}".', 'Please {} the bed "{}"', '{} "{}" today', '{} all of "{}"']):
            name, search = BEDS[turn], [("input", BEDS[turn])] * (turn == 1)
            steps = [*search, f"tr:has-text('{name}') [title={deed}]", "#ask button"]
            log.append(record_page(wording.format(deed.lower(), name), page, beds(BEDS), steps))
    learned = Learned(log)
    assert sorted(len(workflow.wordings) for workflow in learned.served) == [4, 4]
    assert tried(learned, page, 'dig "Lawn" today', beds(["Hedge", "Lawn"])) == ("done", ["Dig Lawn"])


def test_a_button_that_shows_only_on_one_row_is_still_tied_to_its_record(page):
    def beds(names):
        opens = "sheet.hidden = false; list.hidden = true; which.textContent = '{0}'"
        listed = "".join(f'<tr><td>{name}<td><button onclick="{opens.format(name)}">Edit</button>' for name in names)
        form = "<p id=sheet hidden><b id=which></b><input><button onclick='did.push(which.textContent)'>Save</button>"
        return f"{DID}<style>tr:not(:hover) button {{display: none}}</style><table id=list>{listed}</table>{form}"

    steps = {
        name: [Hover(f"text={name}"), f"tr:has-text('{name}') button", ("input", "Oats"), "#sheet button"]
        for name in BEDS
    }
    learned = Learned([record_page(f'Sow oats in "{name}".', page, beds(BEDS), steps[name]) for name in BEDS])
    assert tried(learned, page, 'Sow oats in "Lawn".', beds(["Hedge", "Pond", "Verge", "Bank", "Lawn"])) == (
        "done",
        ["Lawn"],
    )


def inbox(notes):
    """Its search finds parts of a title or, after "by:", an author. A note opens with a Delete button of its own."""
    filler = "<p>Help</p>" * 130
    return f"""{DID}<form onsubmit="draw(this[0].value); return false"><input type=search></form>
    <button onclick="pane.innerHTML = '<button id=sure onclick=wipe()>Delete</button>'">Delete all</button>
    <div id=list></div><div id=pane></div><footer>{filler}</footer><script>var notes = {notes}, found
    function wipe() {{ did.push(...found.map((each) => each[0])) }}
    function show(at) {{ found = [found[at]]; list.innerHTML = ""; pane.innerHTML = "<button onclick=wipe()>Delete" }}
    function draw(text) {{
      found = notes.filter(([title, by]) => title.includes(text) || text == `by:${{by}}`)
      list.innerHTML = found.map(([title, by], at) => `<a class=note href=#${{title.length}}${{at}}
        onclick=show(${{at}})><i>${{by}}</i> <b>${{title}}</b>
        <span>Last changed some time ago, by somebody who has since left the garden</span></a>`).join("")
    }} draw("")</script>"""


NOTES = [[name, f"{name[:3].lower()}@example.org"] for name in BEDS]


def searched(request, page, text, *steps):
    return record_page(request, page, inbox(NOTES), [("input", text), Enter("input"), *steps])


def test_the_one_result_of_a_search_must_have_the_name(page):
    learned = Learned([searched(f'Delete "{name}".', page, name, ".note", "#pane button") for name in BEDS])
    assert tried(learned, page, 'Delete "Lawn".', inbox([["Lawn", "a"], ["Pond", "b"]])) == ("done", ["Lawn"])
    assert tried(learned, page, 'Delete "Lawn".', inbox([["Lawn two", "a"], ["Pond", "b"]])) == ("stopped", [])


def test_deleting_one_record_and_all_that_a_search_finds_are_two_jobs(page):
    wordings = ["Delete all notes by {}.", "Clear out what {} wrote", "Remove every note by {}", "Drop all of {}"]
    log = [
        searched(wording.format(by), page, f"by:{by}", "text=Delete all", "#sure")
        for wording, (_, by) in zip(wordings, NOTES, strict=False)
    ]
    log += [record_page(f'Delete "{n}".', page, inbox(NOTES), [f"b:text('{n}')", "#pane button"]) for n in BEDS]
    learned, html = Learned(log), inbox([["Lawn", "a@b.org"], ["Pond", "c@d.org"], ["Bank", "a@b.org"]])
    assert tried(learned, page, 'Delete "Lawn".', html) == ("done", ["Lawn"])
    assert tried(learned, page, "Delete all notes by a@b.org.", html) == ("done", ["Lawn", "Bank"])
