"""A stop on a page says what kind of trouble it is, and quotes the page."""

import json

import pytest

from tests.runtime.test_browser import called
from trodden.core import query as q
from trodden.core.errors import UsageError
from trodden.core.workflow import Act, Parameter, Workflow
from trodden.runtime import Browser, drive, execute
from trodden.runtime.chromium import saved_login

CLOSED = q.Exists(query=q.Query(where=(q.Match(fact="text", value=q.Constant(value="Closed")),)))
CLOSE = Workflow(
    name="close",
    app="a",
    goal="g",
    parameters=(Parameter(name="plot"),),
    steps=(
        Act(action="click", target=called(q.Variable(name="plot"), "link"), writes=False),
        Act(action="click", target=called("Close")),
    ),
    done_when=(CLOSED,),
)
PLOT = "<h1>Plots</h1><a href='#'>Top lawn</a><div id=note></div>"


def closing(script):
    return f'{PLOT}<button onclick="{script}">Close</button>'


def run(page, html, answers=(200,), status=200, **options):
    """The site answers its page with `status`, and what the page sends with each of `answers` in turn."""
    left = list(answers)
    page.route(
        "**/*",
        lambda route: route.fulfill(
            status=left.pop(0) if route.request.method == "POST" else status, body=html, content_type="text/html"
        ),
    )
    page.goto("http://127.0.0.1/plots")  # answered above, and never sent
    return drive(execute(CLOSE, {"plot": "Top lawn"}, Browser(page, **{"timeout": 0.3} | options)))


@pytest.mark.parametrize(
    ("html", "cause", "quote"),
    [
        ("<h1>Welcome back</h1><input><input type=password>", "The login has expired", "Welcome back"),
        (closing("note.innerHTML = '<p role=alert>Already let</p>'"), "The app reported an error", "Already let"),
        (closing("note.innerHTML = '<p class=toast>Already shut</p>'"), "It may be done already", "Already shut"),
        (f"{PLOT}<b>Closed</b>", "It may be done already", "Plots"),
        ("<h1>Plots</h1><a href='#'>Top lawn two</a>", 'There is no record "Top lawn"', "Top lawn two"),
        (f"{PLOT}<p class=danger>Take care</p><button>Shut</button>", "The page is not as it was recorded", "Plots"),
    ],
)
def test_the_reason_names_the_cause(page, html, cause, quote):
    outcome = run(page, html)
    assert outcome.status == "stopped" and outcome.screenshot is None
    assert outcome.reason.startswith(cause) and f'The page says: "{quote}".' in outcome.reason


def test_an_error_page_is_the_apps_error_and_leaves_a_picture(page, tmp_path):
    outcome = run(page, "<h1>Bad gateway</h1>", status=502, screenshots=tmp_path / "stops")
    assert outcome.reason.startswith('The app reported an error (HTTP 502). The page says: "Bad gateway".')
    assert outcome.screenshot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("answers", "reason"),
    [([403], "The app reported an error (HTTP 403)"), ([401, 401], "The login"), ([401, 200], "")],
)
def test_a_write_that_the_server_refused_is_not_done_whatever_the_page_shows(page, answers, reason):
    send = "fetch('/close', {method: 'POST'})"
    html = closing(f"note.innerText = 'Closed'; {send}.then(r => r.status == 401 && {send})")
    outcome = run(page, html, answers, timeout=20)
    assert outcome.status == ("stopped" if reason else "done") and outcome.reason.startswith(reason)


def test_a_saved_login_opens_logged_in(browser, tmp_path):
    with browser.new_context() as context:
        context.add_cookies([{"name": "session", "value": "s3cr3t", "url": "http://127.0.0.1"}])
        context.storage_state(path=(file := tmp_path / "login.json"))
    with browser.new_context(storage_state=saved_login(str(file))) as context:
        assert [cookie["value"] for cookie in context.cookies()] == ["s3cr3t"]
    file.write_text(json.dumps({"session": "s3cr3t"}))
    with pytest.raises(UsageError, match="login.json is not a saved login(?!.*s3cr3t)"):
        saved_login(str(file))
