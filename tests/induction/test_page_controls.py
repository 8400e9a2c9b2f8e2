"""Names within longer texts, switches, labelled cells and file fields, in a real browser."""

import pytest

from tests.induction.learning import Learned, record_page
from trodden.runtime import Browser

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
