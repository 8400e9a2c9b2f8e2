"""Small generated pages, recorded and run in a real browser."""

from random import Random

import pytest

from tests.induction.learning import Hover, Learned, record_page
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Step, Trajectory
from trodden.induction import induce
from trodden.runtime import Browser

NAMES = "Alder Birch Cedar Damson Elder Fig Gorse Hazel Ivy Juniper Kapok Larch Maple Nutmeg Olive Pine".split()
DID = "<script>var did = []; function note(what) { did.push(what) }</script>"


def rows(random, names):
    return "".join(
        f"<tr id='r{random.randrange(999)}'><td>{name}</td><td>{random.randrange(100, 999)}</td>"
        f"<td><button onclick=\"note('edit {name}')\">Edit</button>"
        f"<button onclick=\"note('reply {name}')\">Reply</button>"
        for name in names
    )


def table(body):
    return f"{DID}<table><tr><th>Name</th><th>Price</th><th>Actions</th></tr>{body}</table>"


def reply_in_row(random):
    names = random.sample(NAMES, 5)
    wanted = random.choice(names)
    actions = ["th"] * (random.random() < 0.4) + [f"tr:has-text('{wanted}') button:text('Reply')"]
    return f"Reply to {wanted}.", table(rows(random, names)), actions, [f"reply {wanted}"]


def ordinal(random):
    names, place = random.sample(NAMES, 5), random.randrange(5)
    word = ("first", "second", "third", "fourth", "fifth")[place]
    return (
        f"Edit the {word} offer.",
        table(rows(random, names)),
        [f"tr:has-text('{names[place]}') button"],
        [f"edit {names[place]}"],
    )


def cheapest(random):
    prices = dict(zip(random.sample(NAMES, 5), random.sample(range(5, 2000), 5), strict=True))
    body = "".join(
        f"<tr><td>{n}<td>${p:,}.00<td><button onclick=\"note('{n}')\">Buy</button>" for n, p in prices.items()
    )
    best = min(prices, key=prices.get)
    return "Buy the cheapest tree.", table(body), [f"tr:has-text('{best}') button"], [best]


def tick_listed(random):
    names = random.sample(NAMES, 7)
    wanted = random.sample(names, random.randrange(2, 5))
    slip = [f"label:has-text('{next(name for name in names if name not in wanted)}')"] * 2
    boxes = "".join(f"<label><input type=checkbox value={name}>{name}</label>" for name in names)
    ticked = "[...document.querySelectorAll(':checked')].map(b => b.value).sort().join()"
    send = f'<button onclick="note({ticked})">Order</button>'
    actions = [*slip, *(f"label:has-text('{name}')" for name in wanted), "button"]
    return f"Order {', '.join(wanted[:-1])} and {wanted[-1]}.", DID + boxes + send, actions, [",".join(sorted(wanted))]


def later_page(random):
    names, place = random.sample(NAMES, 12), random.randrange(12)
    script = f"""<script>var start = 0; function show() {{ list.innerHTML = {names}.slice(start, start + 3)
        .map(name => `<li><a href="#" onclick="note('${{name}}')">${{name}}</a>`).join('') }} show()</script>"""
    html = f"{DID}<ul id=list></ul><button onclick='start += 3; show()'>Next</button>{script}"
    return f"Open {names[place]}.", html, ["button"] * (place // 3) + [f"a:text-is('{names[place]}')"], [names[place]]


def counter(random):
    wanted = random.choice([3, 4, 6, 7, 8, 2])
    html = f"""{DID}<button class=less onclick='n.innerText--'>Fewer</button><span id=n>5</span>
        <button class=more onclick='n.innerText++'>More</button>
        <button id=go onclick='note(n.innerText)'>Book</button>"""
    return (
        f"Book {wanted} seats.",
        html,
        [".more" if wanted > 5 else ".less"] * abs(wanted - 5) + ["#go"],
        [str(wanted)],
    )


def copy_from_an_earlier_page(random):
    code = f"K{random.randrange(10**5)}"
    html = f"""{DID}<div id=one><p>Your voucher: <b class=code>{code}</b></p>
        <button onclick='one.hidden = true; two.hidden = false'>Continue</button></div>
        <div id=two hidden><label>Voucher <input id=v></label>
        <button id=go onclick='note(v.value)'>Redeem</button></div>"""
    return "Redeem the voucher.", html, ["button", ("#v", code), "#go"], [code]


def optional_dialog(random):
    name, shown = random.choice(NAMES), random.random() < 0.5
    dialog = """<div id=d style='position:fixed;inset:0;background:#fff'>
        <button id=x onclick='d.remove()'>Dismiss</button></div>"""
    html = f"{DID}<label>Name <input id=v></label><button id=go onclick='note(v.value)'>Send</button>{dialog * shown}"
    return (
        f'Sign as "{name.lower()}" in capitals.',
        html,
        ["#x"] * shown + [("#v", name.upper()), "#go"],
        [name.upper()],
    )


def named_or_special(random):
    wanted = random.choice(["x", "x", "OK", "Cancel", "Retry"])
    buttons = "".join(f"<button onclick=\"note('{name}')\">{name}</button>" for name in ("OK", "Cancel", "Retry"))
    html = f"{DID}<p>{random.random()}</p><button title=Close onclick=\"note('x')\"></button>{buttons}"
    return f'Press "{wanted}".', html, ["[title]" if wanted == "x" else f"text={wanted}"], [wanted]


def some_of_several(random):
    count, items = random.randrange(2, 4), random.sample(NAMES, 5)
    html = DID + "".join(f"<li><b>{name}</b><button onclick='note(1)'>Vote</button></li>" for name in items)
    return (
        f"Give {count} votes.",
        html,
        [f"li:has-text('{name}') button" for name in random.sample(items, count)],
        [1] * count,
    )


def value_from_a_table(random):
    values = {label: random.choice(NAMES) + str(n) for n, label in enumerate(("First name", "Town", "Year of birth"))}
    wanted = random.choice(list(values))
    body = "".join(f"<tr><td>{label}<td>{value}" for label, value in random.sample(list(values.items()), 3))
    html = f"{DID}<table>{body}</table><input id=v><button onclick='note(v.value)'>Send</button>"
    return f"Send the value of {wanted} on.", html, [("#v", values[wanted]), "button"], [values[wanted]]


def one_record_a_page(random):
    names, place = random.sample(NAMES, 4), random.randrange(4)
    html = f"""{DID}<h2 id=who>{names[0]}</h2><button id=go onclick='note(who.innerText)'>Call</button>
        <a href=# id=on onclick='who.innerText = people.shift()'>Next</a><script>var people = {names[1:]}</script>"""
    return f"Ring {names[place]} up.", html, ["#on"] * place + ["#go"], [names[place]]


def upper_or_lower(random):
    name, case = random.choice(NAMES), random.choice(["upper", "lower"])
    html = f"{DID}<input id=v><button onclick='note(v.value)'>Send</button>"
    return f'Write "{name}" in {case} case.', html, [("#v", getattr(name, case)()), "button"], [getattr(name, case)()]


def some_by_one_author(random):
    author, count = random.choice(NAMES[:3]), random.randrange(1, 3)
    posts = random.sample([*NAMES[:3] * 3], 9)
    html = DID + "".join(
        f"<div class=post id=p{n}><b>{name}</b><i>{random.random()}</i>"
        f"<button onclick=\"note('{name}')\">Like</button></div>"
        for n, name in enumerate(posts)
    )
    own = [f"#p{n} button" for n, name in enumerate(posts) if name == author]
    return f"Like {count} posts by {author}.", html, random.sample(own, count), [author] * count


def folded_sections(random):
    names, place = random.sample(NAMES, 3), random.randrange(3)
    sections = "".join(
        f"<h3 id=h{n} onclick='nextSibling.hidden = false'>Part {n}</h3>"
        f"<p hidden>See <a href=# onclick=\"note('{name}')\">{name}</a></p>"
        for n, name in enumerate(names)
    )
    actions = [*(f"#h{n}" for n in range(place + 1)), f"a:text-is('{names[place]}')"]
    return f'Follow "{names[place]}".', f"{DID}<div id=parts>{sections}</div>", actions, [names[place]]


def radios_without_a_name(random):
    names = random.sample(NAMES, 4)
    wanted, slip = random.sample(names, 2)
    choose = "document.querySelectorAll('input').forEach(other => other.checked = other == this); chosen = value"
    radios = "".join(f'<label><input type=radio value={name} onclick="{choose}">{name}</label>' for name in names)
    html = f"{DID}{radios}<button onclick='note(chosen)'>Plant</button>"
    return f"Choose {wanted}.", html, [f"[value={slip}]", f"[value={wanted}]", "button"], [wanted]


def fields_by_their_labels(random):
    values = {label: random.choice(NAMES) + str(n) for n, label in enumerate(("Name", "Town", "Trade", "Street"))}
    wanted = random.sample(list(values), 2)
    body = "".join(f"<tr><td>{label}<td>{value}" for label, value in random.sample(list(values.items()), 4))
    fields = "".join(f"<p><label>{label}: <input id=v{n}></label>" for n, label in enumerate(wanted))
    html = f"{DID}<table>{body}</table>{fields}<button onclick='note(v0.value); note(v1.value)'>Send</button>"
    typed = [(f"#v{n}", values[label]) for n, label in enumerate(wanted)]
    return "Fill in the form.", html, [*typed, "button"], [text for _, text in typed]


def fly_out_menu(random):
    names = random.sample(NAMES, 9)
    menus = {names[n]: names[n + 1 : n + 3] for n in (0, 3, 6)}
    items = "".join(
        f"<li><span>{menu}</span><ul>" + "".join(f"<li onclick=\"note('{name}')\">{name}" for name in below) + "</ul>"
        for menu, below in menus.items()
    )
    style = """li { width: 90px } li ul { display: none; position: absolute; margin: -18px 90px }
        li:hover ul { display: block }"""
    wanted = random.choice(menus[menu := random.choice(list(menus))])
    actions = [Hover(f"span:text-is('{menu}')"), f"li:text-is('{wanted}')"]
    return f"Pick {wanted} from {menu}.", f"{DID}<style>{style}</style><ul>{items}</ul>", actions, [wanted]


def captioned_icon_in_a_panel(random):
    name, part = random.choice(NAMES), random.choice(["", " i", " b"])
    icons = "".join(
        f"<span class={verb} onclick=\"note('{verb}')\"><i class=icon>*</i><b>{verb}</b></span>"
        for verb in ("water", "prune")
    )
    html = f"{DID}<div id=tree><h2>{name}</h2><p>Planted</p><p>{random.random()}</p><p>{icons}</p></div>"
    return "Cut it back.", html, [f".prune{part}"], ["prune"]


def result_on_a_later_page(random):
    names, place = random.sample(NAMES, 9), random.randrange(9)
    script = f"""<script>function show(n) {{ list.innerHTML = {names}.slice(3 * n, 3 * n + 3)
        .map(name => `<li><a href=# class=hit onclick="note('${{name}}')">${{name}}</a>`).join('') }}
        show(0)</script>"""
    pages = "".join(f"<button class=page onclick='show({n})'>{n + 1}</button>" for n in range(3))
    actions = [f"button:text('{place // 3 + 1}')"] * (place > 2) + [f"a:text-is('{names[place]}')"]
    ending = {0: "st", 1: "nd", 2: "rd"}.get(place, "th")
    html = f"{DID}<a href=#>Home</a><ul id=list></ul>{pages}{script}"
    return f"Open the {place + 1}{ending} result.", html, actions, [names[place]]


def button_for_the_status(random):
    remedies = {"dry": "Water", "wild": "Prune", "ripe": "Harvest", "dead": "Fell"}
    status = random.choice(list(remedies))
    buttons = "".join(
        f"<button onclick=\"note('{verb}')\">{verb}</button>" for verb in random.sample(list(remedies.values()), 4)
    )
    html = f"{DID}<p id=status>{status}</p><p>{random.random()}</p>{buttons}"
    return "Tend the tree.", html, [f"text={remedies[status]}"], [remedies[status]]


def two_layouts(random):
    name, send = random.choice(NAMES), random.choice(["<button {}>Send</button>", "<a href=# {}>Submit</a>"])
    others = random.sample([send.format("onclick='note(v.value)'"), "<button>Help</button>"], 2)
    html = f"{DID}<label>Name <input id=v></label>{''.join(others)}"
    return f"Enrol {name}.", html, [("#v", name), "[onclick]"], [name]


def a_step_for_one_value(random):
    name, way = random.choice(NAMES), random.choice(["air", "air", "sea", "rail"])
    html = f"""{DID}<label>Name <input id=v></label><label><input type=checkbox id=w>Wrap</label>
        <button onclick='note(v.value); note(w.checked)'>Send</button>"""
    return f'Ship {name} by "{way}".', html, [("#v", name), *["#w"] * (way == "air"), "button"], [name, way == "air"]


def record(page, task, count):
    return [record_page(made[0], page, *made[1:3]) for made in (task(Random(seed)) for seed in range(count))]


def learn(page, task, count=8):
    return Learned(record(page, task, count))


NEEDS = {
    result_on_a_later_page: "turning pages",
    counter: "dials",
    folded_sections: "uncovering",
    optional_dialog: "interruptions",
    tick_listed: "loops over lists",
    button_for_the_status: "tabled click",
    fly_out_menu: "fly-out menus",
    two_layouts: "other layouts",
    fields_by_their_labels: "labelled fields",
    copy_from_an_earlier_page: "earlier pages",
    a_step_for_one_value: "conditional steps",
}
MORE_RECORDINGS = {
    named_or_special: 14,
    a_step_for_one_value: 12,
    upper_or_lower: 14,
    result_on_a_later_page: 10,
    button_for_the_status: 24,
}


def run(learned, page, instruction, html):
    page.goto("about:blank")
    page.set_content(html)
    return learned.run(instruction, Browser(page, timeout=0.3))


@pytest.mark.parametrize(
    "task",
    [
        reply_in_row,
        ordinal,
        cheapest,
        tick_listed,
        later_page,
        counter,
        copy_from_an_earlier_page,
        optional_dialog,
        named_or_special,
        some_of_several,
        value_from_a_table,
        one_record_a_page,
        upper_or_lower,
        some_by_one_author,
        folded_sections,
        radios_without_a_name,
        fields_by_their_labels,
        fly_out_menu,
        captioned_icon_in_a_panel,
        result_on_a_later_page,
        button_for_the_status,
        two_layouts,
        a_step_for_one_value,
    ],
)
def test_the_job_is_done_on_new_pages_and_not_without_its_idiom(page, task):
    recordings = record(page, task, MORE_RECORDINGS.get(task, 7))
    learned = Learned(recordings)
    for seed in range(100, 104):
        instruction, html, _, expected = task(Random(seed))
        outcome = run(learned, page, instruction, html)
        assert (outcome.reason, page.evaluate("did")) == ("", expected)
    if task in NEEDS:
        drafts = induce("site", recordings, [], InductionSettings(without=(NEEDS[task],)))
        assert {each.behaviour for each in learned.served} - {d.explanations[0].workflow.behaviour for d in drafts}


def test_tool_calls_between_actions_on_a_page_are_learned(page):
    html = f"{DID}<label>Voucher <input id=v></label><button onclick='note(v.value)'>Redeem</button>"
    recordings = []
    for n, name in enumerate(NAMES[:6]):
        owner, code = name.lower(), f"K{7919 * (n + 2)}"
        made = record_page(f"Redeem the voucher of {owner}.", page, html, [("#v", code), "button"])
        found = Step("call", "find_voucher", {"owner": owner}, {"owner": owner, "code": code})
        told = Step("call", "send_receipt", {"owner": owner, "code": code}, {"status": "sent"})
        steps = [found, *made.steps, told]
        recordings.append(Trajectory(made.id, "site", made.instruction, steps, None, 1.0, last_page=made.last_page))
    receipts = []
    tools = {
        "find_voucher": lambda owner: {"owner": owner, "code": "K555"},
        "send_receipt": lambda **given: receipts.append(given) or {"status": "sent"},
    }
    page.goto("about:blank")
    page.set_content(html)
    outcome = Learned(recordings).run("Redeem the voucher of oak.", Browser(page, timeout=0.3, tools=tools))
    assert (outcome.reason, page.evaluate("did"), receipts) == ("", ["K555"], [{"owner": "oak", "code": "K555"}])


def test_no_other_row_is_acted_on(page):
    learned, random = learn(page, reply_in_row, 4), Random(0)
    without_buttons = "<tr><td>Fig</td><td>1</td><td></td></tr>"
    for body in (
        rows(random, ["Fig", "Ivy", "Fig"]),
        rows(random, ["Fig Tree"]),
        without_buttons + rows(random, ["Ivy"]),
    ):
        outcome = run(learned, page, "Reply to Fig.", table(body))
        assert (outcome.status, page.evaluate("did")) == ("stopped", [])


def test_a_missing_sign_of_completion_stops_the_run(page):
    def form(result):
        return f"""<label>Name <input id=v></label>
            <button onclick="out.innerHTML = `{result}`">Save</button><div id=out></div>"""

    saved = form("<p class=notice>Saved ${v.value}</p>")
    learned = Learned([record_page(f"Add {name}.", page, saved, [("#v", name), "button"]) for name in NAMES[:4]])
    assert run(learned, page, "Add Oak.", saved).status == "done"
    refused = run(learned, page, "Add Oak.", form("<p class=error>Not allowed</p>"))
    assert refused.status == "stopped"
    assert "no sign" in refused.reason


def test_a_name_outside_the_list_does_not_blur_its_row(page):
    learned, html = learn(page, reply_in_row, 4), "<h1>Fig</h1>" + table(rows(Random(0), ["Ivy", "Fig", "Pine"]))
    assert (run(learned, page, "Reply to Fig.", html).status, page.evaluate("did")) == ("done", ["reply Fig"])


def soil_of(name, soil, answer):
    options = "".join(f"<option {'selected' * (each == soil)}>{each}" for each in ("clay", "sand", "peat"))
    html = f"""<a href=# onclick='card.hidden = false'>{name}</a>
        <label id=card hidden>Soil <select>{options}</select></label>"""
    return f"Which soil does {name} have?", html, ["a"], answer


def test_the_answer_may_be_what_a_list_has_chosen(page):
    made = [soil_of(name, soil, f"It has {soil}.") for name, soil in zip(NAMES, ["clay", "sand"] * 2, strict=False)]
    learned = Learned([record_page(instruction, page, *rest) for instruction, *rest in made])
    assert run(learned, page, *soil_of("Oak", "peat", None)[:2]).result == "peat"


def test_a_question_is_never_done_without_its_answer(page):
    made = [
        soil_of(name, "clay", answer) for name, answer in zip(NAMES, ["Heavy", "Damp", "Rich", "Poor"], strict=False)
    ]
    learned = Learned([record_page(instruction, page, *rest) for instruction, *rest in made])
    [draft] = learned.drafts
    assert learned.served == [] and not draft.explanations[0].workflow.writes


def test_a_total_that_the_page_states_is_preferred_to_counting_its_rows(page):
    def grove(name, total):
        rows = "<tr><td>tree<td>tall" * min(total, 10)
        found = f"<div id=found hidden><h2>Trees ({total})</h2><table>{rows}</table></div>"
        return f"How many trees are in {name}?", f"<a href=# onclick='found.hidden = false'>{name}</a>{found}"

    made = [(*grove(name, total), ["a"], f"{total}.") for total, name in enumerate(NAMES[:5], 3)]
    learned = Learned([record_page(instruction, page, *rest) for instruction, *rest in made])
    assert run(learned, page, *grove("Oak", 25)).result == 25


def test_a_search_passes_over_a_name_in_another_case(page):
    instruction, html, _, [wanted] = next(m for seed in range(99) if len((m := folded_sections(Random(seed)))[2]) > 2)
    decoy = f"<a href=# onclick=\"note('decoy')\">{wanted.upper()}</a>"
    outcome = run(learn(page, folded_sections, 7), page, instruction, html.replace("See ", f"See {decoy} ", 1))
    assert (outcome.reason, page.evaluate("did")) == ("", [wanted])
