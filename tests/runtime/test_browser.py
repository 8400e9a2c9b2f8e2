import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from trodden.core import query as q
from trodden.core.workflow import Act, Each, Parameter, Workflow
from trodden.runtime import Browser, drive, execute

SAVE = "<button onclick='window.saved = (window.saved || 0) + 1'>Save</button>"


def called(name, role="button", **more):
    value = name if isinstance(name, q.Variable) else q.Constant(value=name)
    return q.Query(
        where=(q.Match(fact="role", value=q.Constant(value=role)), q.Match(fact="called", value=value)), **more
    )


def run(page, *steps, timeout=0.3, arguments=None, **head):
    workflow = Workflow(
        name="w", app="a", goal="g", steps=steps or (Act(action="click", target=called("Save")),), **head
    )
    return drive(execute(workflow, arguments or {}, Browser(page, timeout)))


@pytest.fixture
def site(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


def test_a_step_waits_for_a_late_page(page):
    page.set_content(f"<div id=d></div><script>setTimeout(() => d.innerHTML = `{SAVE}`, 500)</script>")
    assert run(page, timeout=20).status == "done"
    assert page.evaluate("window.saved") == 1


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (SAVE * 2, "Found 2 matches"),
        ("<p>Nothing here</p>", "Could not find"),
        (f"<div hidden>{SAVE}</div>", "Could not find"),
        (SAVE.replace("<button", "<button disabled"), "disabled"),
        (SAVE + "<div style='position:fixed;inset:0'></div>", "covered"),
    ],
)
def test_it_stops_before_an_unsure_click(page, html, reason):
    page.set_content(html)
    outcome = run(page)
    assert (outcome.status, outcome.actions, page.evaluate("window.saved")) == ("stopped", [], None)
    assert reason in outcome.reason
    assert outcome.working_memory.errors == [outcome.reason]


def test_it_goes_to_the_recorded_start_on_the_site_that_it_is_on(page, site, tmp_path):
    (tmp_path / "start.html").write_text(SAVE)
    (tmp_path / "other.html").write_text("<p>Elsewhere</p>")
    page.goto(f"{site}/other.html")
    assert run(page, start="http://127.0.0.1:1/start.html").status == "done"
    assert (page.url, page.evaluate("window.saved")) == (f"{site}/start.html", 1)


def test_done_is_said_only_once_a_form_has_been_answered(page, site, tmp_path):
    (tmp_path / "form.html").write_text("<form action=thanks.html><button>Save</button></form>")
    (tmp_path / "thanks.html").write_text("<p>Thanks</p>")
    page.goto(f"{site}/form.html")
    assert (run(page, timeout=20).status, page.url) == ("done", f"{site}/thanks.html?")


def test_frames_and_shadow_roots_are_part_of_the_page(page):
    askew = "padding: 40px; transform: scale(0.6)"
    inner = "<button onclick=&quot;parent.saved = 'frame'&quot;>Save</button>"
    page.set_content(f'<div style="height:900px"></div><iframe style="{askew}" srcdoc="{inner}"></iframe>')
    assert (run(page, timeout=5).status, page.evaluate("window.saved")) == ("done", "frame")
    page.goto("about:blank")
    page.set_content(f"<div id=d></div><script>d.attachShadow({{mode: 'open'}}).innerHTML = `{SAVE}`</script>")
    assert (run(page).status, page.evaluate("window.saved")) == ("done", 1)


def test_a_secret_is_typed_as_text_and_kept_out_of_the_record(page):
    page.set_content("<label>Password <input type=password></label>")
    secret = "x\"]); alert('1') //"
    step = Act(action="type", target=called("Password", "textbox"), value=q.Variable(name="password"))
    outcome = run(page, step, arguments={"password": secret}, parameters=(Parameter(name="password", secret=True),))
    assert (outcome.status, page.input_value("input")) == ("done", secret)
    assert "alert" not in repr(outcome)


def test_a_loop_finds_its_items_again_when_the_list_is_rebuilt(page):
    page.set_content("""<ul id=list></ul><script>var names = ['a', 'b', 'c', 'd'];
        function show() { list.innerHTML = names.map(name => `<li><b>${name}</b><i>${name == 'b' ? 'new' : 'old'}</i>
            <button onclick="names = names.filter(n => n != '${name}'); show()">Drop</button>`).join('') }
        show()</script>""")
    old = q.Query(where=(q.Match(fact="text", value=q.Constant(value="old")),), pick="all")
    click = Act(action="click", target=q.Query(source="item"))
    outcome = run(page, Each(item="item", over=q.Read(query=called("Drop", beside=(old,), pick="all")), steps=(click,)))
    assert (outcome.reason, page.evaluate("names")) == ("", ["b"])
