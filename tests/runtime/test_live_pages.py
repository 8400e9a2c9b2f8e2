"""What real apps do that a recording does not show: rows on demand, late tabs, late saves and fields with a will."""

import pytest

from tests.runtime.test_browser import SAVE, called, run, site  # noqa: F401
from trodden.core import query as q
from trodden.core.workflow import Act, Parameter, Workflow
from trodden.runtime import Browser, drive, execute

NAME = q.Variable(name="name")
ROW = q.Query(where=(q.Match(fact="text", op="like", value=NAME),), pick="all")
FIELD = q.Query(where=(q.Match(fact="role", value=q.Constant(value="textbox")),))
LONG_LIST = """<script>var did = [], names = Array.from({length: 200}, (_, at) => `Bed ${at}`); %s</script>
<div id=list style="height: 300px; overflow: auto" onscroll="draw()">
<div id=all style="height: 6000px; position: relative"></div></div><script>function draw() {
  const first = Math.floor(list.scrollTop / 30)
  all.innerHTML = names.slice(first, first + 12).map((name, at) => `<div class=row style="position: absolute;
    top: ${30 * (first + at)}px"><b>${name}</b>
    <button onclick="did.push(${first + at})">Clear</button></div>`).join("")
} draw()</script>"""


def clear(page, name):
    step = Act(action="click", target=called("Clear", beside=(ROW,)))
    outcome = run(page, step, arguments={"name": name}, parameters=(Parameter(name="name"),))
    return outcome.status, page.evaluate("did")


@pytest.mark.parametrize(
    ("change", "name", "result"),
    [
        ("", "Bed 150", ("done", [150])),
        ("names[170] = 'Bed 3'", "Bed 3", ("stopped", [])),  # the namesake is far out of view
        ("", "Bed 999", ("stopped", [])),
    ],
)
def test_a_virtual_list_is_searched_whole(page, change, name, result):
    page.set_content(LONG_LIST % change)
    assert clear(page, name) == result


def test_a_virtual_list_is_not_counted(page):
    page.set_content(LONG_LIST % "")
    outcome = run(
        page,
        Act(action="hover", target=called("Clear", pick="first")),
        returns=q.Read(query=called("Clear", pick="all"), take="count"),
    )
    assert outcome.status == "stopped" and "only part of its list" in outcome.reason


@pytest.mark.parametrize(("names", "result"), [("ABC", ("done", [1])), ("BAB", ("stopped", []))])
def test_a_rows_button_that_shows_under_the_pointer(page, names, result):
    rows = "".join(
        f"<tr><td>Bed {name}<td><button onclick='did.push({at})'>Clear</button>" for at, name in enumerate(names)
    )
    page.set_content(
        f"<script>var did = []</script><style>tr:not(:hover) button {{display: none}}</style><table>{rows}"
    )
    page.mouse.move(900, 600)
    assert clear(page, "Bed B") == result


def test_a_late_popup_is_followed_and_left_when_it_closes(page, site, tmp_path):  # noqa: F811
    (tmp_path / "ask.html").write_text("<button onclick='opener.agreed = true; window.close()'>Agree</button>")
    (tmp_path / "a.html").write_text(
        f"<button onclick='setTimeout(() => window.open(`ask.html`), 400)'>Terms</button>{SAVE}"
    )
    page.goto(f"{site}/a.html")
    outcome = run(page, *(Act(action="click", target=called(name)) for name in ("Terms", "Agree", "Save")), timeout=20)
    assert outcome.reason == "" and page.evaluate("[agreed, saved]") == [True, 1]


@pytest.mark.parametrize(
    "html",
    [
        "<frameset cols='30%,70%'><frame src=about:blank><frame src=inner.html></frameset>",
        "<iframe src=inner.html></iframe><p style='height: 9e4px'></p><iframe loading=lazy src=inner.html?b></iframe>",
    ],
)
def test_a_frameset_is_seen_and_a_lazy_frame_is_not_waited_for(page, site, tmp_path, html):  # noqa: F811
    (tmp_path / "inner.html").write_text("<button onclick='top.saved = 1'>Save</button>")
    (tmp_path / "a.html").write_text(html)
    page.goto(f"{site}/a.html")
    assert (run(page, timeout=20).reason, page.evaluate("saved")) == ("", 1)


def test_a_download_is_kept_under_a_name_of_its_own(page, tmp_path):
    page.set_content("<a download='../beds.csv' href='data:text/csv,bed%0Anorth'>Export</a>")
    workflow = Workflow(name="w", app="a", goal="g", steps=(Act(action="click", target=called("Export", "link")),))
    files = [
        path for _ in range(2) for path in drive(execute(workflow, {}, Browser(page, downloads=tmp_path))).downloads
    ]
    assert [(path.parent, path.read_text()) for path in set(files)] == [(tmp_path, "bed\nnorth")] * 2


@pytest.mark.parametrize(
    ("field", "text", "status"),
    [
        ("<input maxlength=5>", "Long field", "stopped"),
        ("<input oninput='value = value.replace(/\\D/g, ``)'>", "1.5", "stopped"),
        ("<input oninput='value = value.replace(/(\\d{3})(\\d+)/, `($1) $2`)'>", "5550123", "done"),
        ("<input oninput='value = Number(value).toFixed(2) + ` €`'>", "7", "done"),
        ("<input oninput='value = value.toUpperCase()'>", "ab-12", "done"),
        ("<div role=textbox contenteditable></div>", "Two\nlines – «здесь»", "done"),
    ],
)
def test_a_field_may_format_a_text_and_may_not_lose_any(page, field, text, status):
    page.set_content(field + SAVE)
    steps = (
        Act(action="type", target=FIELD, value=q.Constant(value=text), writes=False),
        Act(action="click", target=called("Save")),
    )
    assert (run(page, *steps).status, page.evaluate("window.saved")) == (status, 1 if status == "done" else None)


@pytest.mark.parametrize(
    ("first", "second", "cause"), [(200, 200, ""), (200, 403, "The app reported"), (401, 0, "The login has")]
)
def test_a_page_that_saves_later_is_waited_for(page, first, second, cause):
    late = "setTimeout(() => fetch(`save`, {method: `PUT`}), 200)" * bool(second)
    html = f"<script>var asked = fetch('who').then((it) => it.text())</script><button onclick='{late}'>Save</button>"
    statuses = {"page": 200, "who": first, "save": second}
    page.route(
        "**/*",
        lambda it: it.fulfill(status=statuses[it.request.url.rpartition("/")[2]], body=html, content_type="text/html"),
    )
    page.goto("http://127.0.0.1/page")  # answered above, and never sent
    page.evaluate("asked")
    outcome = run(page)
    assert outcome.reason.startswith(cause) and outcome.status == ("stopped" if cause else "done")


@pytest.mark.parametrize(
    ("after", "cause"),
    [("<input type=password>", "The login has expired"), ("<p class=error>Too late</p>", "The app reported")],
)
def test_with_no_sign_of_success_a_refusal_is_still_no_success(page, after, cause):
    page.set_content(f"<button onclick='document.body.innerHTML = `{after}`'>Save</button>")
    assert run(page).reason.startswith(cause)


@pytest.mark.parametrize(("how", "event"), [("right", "oncontextmenu"), ("double", "ondblclick")])
def test_other_clicks(page, how, event):
    page.set_content(SAVE.replace("onclick", event))
    assert run(page, Act(action="click", target=called("Save"), value=q.Constant(value=how))).status == "done"
    assert page.evaluate("saved") == 1


def test_a_form_that_takes_in_a_text_after_a_pause(page):
    field = "<input oninput='setTimeout(() => window.taken = value, 500)'>"
    page.set_content(f"{field}<button onclick='window.saved = window.taken'>Save</button>")
    run(
        page,
        Act(action="type", target=FIELD, value=q.Constant(value="Lawn")),
        Act(action="click", target=called("Save")),
    )
    assert page.evaluate("[saved, String(setTimeout).includes('native')]") == ["Lawn", True]


def test_a_write_comes_no_sooner_after_a_pages_data_than_a_persons_would(page):
    opens = "fetch(`data`).then(() => { later.hidden = false; window.since = performance.now() })"
    saves = "window.after = performance.now() - since"
    html = f"<button onclick='{opens}'>Open</button><button id=later hidden onclick='{saves}'>Save</button>"
    page.route("**/*", lambda it: it.fulfill(body=html, content_type="text/html"))
    page.goto("http://127.0.0.1/page")  # answered above, and never sent
    run(page, Act(action="click", target=called("Open"), writes=False), Act(action="click", target=called("Save")))
    assert page.evaluate("after") > 250


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"ok": True, "job": {"error": "It broke"}, "errors": []}, ""),
        ({"ok": False}, "The app reported an error"),
        ({"data": None, "errors": [{"message": "Full"}]}, "The app reported an error"),
    ],
)
def test_a_server_may_refuse_with_200(page, reply, cause):
    html = "<button onclick='fetch(`save`, {method: `POST`}).then((it) => it.text())'>Save</button>"
    page.route("**/page", lambda it: it.fulfill(body=html, content_type="text/html"))
    page.route("**/save", lambda it: it.fulfill(json=reply))
    page.goto("http://127.0.0.1/page")  # answered above, and never sent
    outcome = run(page, timeout=20)
    assert outcome.reason.startswith(cause) and outcome.status == ("stopped" if cause else "done")


def test_a_write_that_is_sent_on_to_the_login_is_not_done(page, site, tmp_path, monkeypatch):  # noqa: F811
    def send_on(handler):
        handler.send_response(302)
        handler.send_header("Location", "/login.html")
        handler.end_headers()

    monkeypatch.setattr("http.server.SimpleHTTPRequestHandler.do_POST", send_on, raising=False)
    (tmp_path / "login.html").write_text("<input type=password>")
    (tmp_path / "a.html").write_text("<button onclick='fetch(`save`, {method: `POST`})'>Save</button>")
    page.goto(f"{site}/a.html")
    assert run(page, timeout=20).reason.startswith("The login has expired")


@pytest.mark.parametrize(
    ("effect", "cause"),
    [
        ("beds.innerHTML += `<li>Lawn`", ""),
        ("note.textContent = `Permission denied`", 'The app reported an error. The page says: "Permission denied"'),
        ("", "It may be done already"),
    ],
)
def test_a_sign_that_was_there_before_proves_nothing(page, effect, cause):
    page.set_content(f"<ul id=beds><li>Lawn</ul><p id=note role=status></p><button onclick='{effect}'>Save</button>")
    outcome = run(
        page, arguments={"name": "Lawn"}, parameters=(Parameter(name="name"),), done_when=(q.Exists(query=ROW),)
    )
    assert outcome.reason.startswith(cause) and outcome.status == ("stopped" if cause else "done")


def test_a_box_that_is_set_already_is_said_to_be(page):
    page.set_content("<label><input type=checkbox checked> Shade</label>")
    outcome = run(page, Act(action="check", target=called("Shade", "checkbox"), value=q.Constant(value=True)))
    assert outcome.status == "done" and outcome.reason.startswith("Nothing needed doing")


@pytest.mark.parametrize(
    ("html", "is_seen"),
    [
        ("<body style='overflow: hidden; margin: 0'><div style='position: absolute'>", True),
        ("<p>Beds</p><div style='overflow: hidden; height: 0'><div style='position: absolute'>", True),
        ("<p>Beds</p><div style='overflow: hidden; height: 0; position: relative'><div style='position: fixed'>", True),
        ("<div style='overflow: hidden; height: 0; position: relative'><div style='position: absolute'>", False),
        ("<div style='overflow: hidden; height: 0'><div>", False),
    ],
)
def test_what_a_box_of_no_size_does_not_clip_is_seen(page, html, is_seen):
    page.set_content(html + SAVE)
    assert ("Save" in drive(Browser(page).look()).full_text) == is_seen


def test_a_result_is_read_after_the_data_that_a_click_asked_for(page):
    fills = "setTimeout(() => fetch(`data`).then(() => crop.value = `Oats`), 150)"
    html = "<script>var asked = fetch('who').then((it) => it.text())</script><input id=crop value=None>"
    html += f"<button onclick='{fills}'>Show</button>"
    page.route("**/*", lambda it: it.fulfill(body=html, content_type="text/html"))
    page.goto("http://127.0.0.1/page")  # answered above, and never sent
    page.evaluate("asked")
    step = Act(action="click", target=called("Show"), writes=False)
    assert run(page, step, returns=q.Read(query=FIELD), timeout=20).result == "Oats"
