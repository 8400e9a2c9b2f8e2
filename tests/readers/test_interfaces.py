import base64
import json

from tests.readers.samples import START, lines, one, reasons
from trodden.readers import native, read_path


def summary(recording):
    return [(step.name or step.kind, *step.arguments.values()) for step in recording.steps]


def target(step):
    return step.page.find(step.target)


CHROME = {
    "title": "Sign in as ann",
    "steps": [
        {"type": "setViewport", "width": 800},
        {"type": "navigate", "url": "https://www.shop.test/login"},
        {"type": "change", "value": "ann", "selectors": [["aria/User name"], ["form > input.wide#user"]]},
        {"type": "change", "value": "hunter22", "selectors": ['xpath///*[@id="password"]']},
        *({"type": "keyDown", "key": key} for key in ("Control", "a")),
        *({"type": "keyUp", "key": key} for key in ("a", "Control")),
        {"type": "keyDown", "key": "Enter"},
        {"type": "click", "selectors": [["my-bar", 'button[name="go on"]'], ["text/Save"]]},
        {"type": "customStep", "name": "audit"},
    ],
}


def test_chrome_recorder():
    recording = one(CHROME)
    assert (recording.app, recording.instruction) == ("shop.test", "Sign in as ann")
    assert summary(recording) == [
        *(("navigate", "https://www.shop.test/login"), ("type", "ann"), ("type", "[password-1]")),
        *(("press", "Control+a"), ("press", "Enter"), ("click",), ("customStep", "audit")),
    ]
    assert recording.steps[-1].kind == "unknown"
    assert target(recording.steps[1]).attrs == {"id": "user", "class": "wide", "label": "User name"}
    button = target(recording.steps[5])
    assert (button.tag, button.text, button.attrs) == ("button", "Save", {"name": "go on"})
    assert recording.steps[5].page.attrs == {"partial": "true", "url": "https://www.shop.test/login"}


FORM = """<h1>Shop</h1><label>Name <input id=name></label><label for=secret>Key</label><input id=secret type=password>
<select id=fruit><option value=a>Apple<option value=b>Pear</select><p hidden>Unseen</p>
<iframe srcdoc="<button>Inner</button>"></iframe>
<button onclick="out.textContent = 'Saved'">Save</button><p id=out></p>"""


def test_a_trace_that_playwright_wrote(browser, tmp_path):
    (tmp_path / "form.html").write_text(FORM)
    with browser.new_context() as context:
        context.tracing.start(title="Save Ann", snapshots=True, screenshots=True)
        page = context.new_page()
        page.goto((tmp_path / "form.html").as_uri())
        page.wait_for_load_state()
        page.get_by_label("Name").fill("Ann")
        page.click("#secret")
        page.keyboard.type("hunter22")
        page.select_option("#fruit", "b")
        page.frame_locator("iframe").get_by_role("button").click()
        page.get_by_role("button", name="Save").click()
        page.inner_text("#out")
        page.dblclick("h1")
        page.input_value("#fruit")
        context.tracing.stop(path=tmp_path / "trace.zip")
    [recording] = read_path(tmp_path / "trace.zip")
    assert (recording.instruction, recording.app, recording.answer) == ("Save Ann", tmp_path.name, "b")
    assert summary(recording)[1:] == [
        *(("type", "Ann"), ("click",), ("type", "[password-1]"), ("select", "Pear")),
        *(("click",), ("click",), ("dblclick",)),
    ]
    named = [target(step).attrs.get("label") or target(step).text for step in recording.steps[1:]]
    assert named == ["Name", "Key", "Key", "", "Inner", "Save", "Shop"]
    assert recording.last_page.full_text == "Shop Name Key Apple Pear Inner Save Saved"
    assert recording.media[recording.steps[-2].frames["before"]].startswith(b"\xff\xd8")
    assert all(step.time for step in recording.steps)
    assert b"hunter22" not in native.dumps(recording)


def test_an_old_playwright_trace_without_snapshots():
    def action(method, error=None, **params):
        call = {
            "id": method,
            "type": "Frame",
            "method": method,
            "params": params,
            "startTime": 1,
            "endTime": 2,
            "error": error,
        }
        return {"type": "action", "metadata": call | {"wallTime": START.timestamp() * 1000}}

    fill = action("fill", selector='internal:label="Password"i', value="hunter22")
    click = action("click", {"error": {"message": "Timeout"}}, selector='internal:role=button[name="Go"i] >> nth=0')
    recording = one([{"type": "context-options", "version": 3}, fill, {"type": "event"}, click])
    assert (summary(recording), recording.time) == ([("type", "[password-1]"), ("click",)], START)
    assert (target(recording.steps[1]).attrs, recording.steps[1].error) == (
        {"role": "button", "label": "Go"},
        "Timeout",
    )


def browser_use():
    def item(actions, results, elements):
        state = {
            "url": "https://shop.test/",
            "interacted_element": elements,
            "screenshot": base64.b64encode(b"png").decode(),
        }
        said = {"state_message": "<user_request>\nFind lamps\n</user_request>"}
        return dict(model_output=actions and {"action": actions}, result=results, state=state, **said)

    field = {"node_name": "INPUT", "attributes": {"name": "q"}, "ax_name": "Search"}
    history = [
        item(None, [{"error": "no reply"}], []),
        item(
            [{"input_text": {"index": 3, "text": "lamps"}}, {"click": {"index": 4}}], [{}], [field, {"tag_name": "a"}]
        ),
        item([{"my_tool": {"n": 1}}], [{"error": "broke"}], [None]),
        item([{"done": {"text": "Three", "success": True}}], [{"is_done": True, "success": True}], [None]),
    ]
    return {"history": [each | {"metadata": {"step_start_time": START.timestamp()}} for each in history]}


def test_browser_use():
    recording = one(browser_use())
    assert (recording.app, recording.instruction, recording.answer) == ("shop.test", "Find lamps", "Three")
    assert summary(recording) == [("type", "lamps"), ("click",), ("my_tool", 1)]
    assert [(step.answered, step.error) for step in recording.steps] == [(True, None), (False, None), (True, "broke")]
    assert target(recording.steps[0]).attrs == {"name": "q", "type": "text", "label": "Search"}
    assert (recording.reward, recording.time, recording.media[recording.steps[0].frames["before"]]) == (
        None,
        START,
        b"png",
    )


def mind2web():
    markup = (
        '<html backend_node_id="1"><div><text>From</text><input backend_node_id="7" aria_label="City"/></div></html>'
    )
    field = {
        "tag": "input",
        "backend_node_id": "7",
        "attributes": json.dumps({"id": "from"}),
        "is_original_target": True,
    }
    actions = [
        {"operation": {"op": "TYPE", "original_op": "TYPE", "value": "Graz"}, "pos_candidates": [field]},
        {"operation": {"op": "CLICK", "original_op": "ENTER", "value": ""}, "pos_candidates": [field]},
        {"operation": {"op": "CLICK", "original_op": "CLICK", "value": ""}, "pos_candidates": []},
    ]
    return {
        **{"annotation_id": "a1", "website": "trains", "confirmed_task": "Leave from Graz"},
        "action_reprs": ["[textbox]  -> TYPE: Graz", "[textbox]  -> ENTER", "[button]  Search -> CLICK"],
        "actions": [action | {"cleaned_html": markup} for action in actions],
    }


def test_mind2web():
    recording = one(mind2web())
    assert (recording.id, recording.app, recording.instruction) == ("a1", "trains", "Leave from Graz")
    assert summary(recording) == [("type", "Graz"), ("press", "Enter"), ("click",)]
    assert target(recording.steps[0]).attrs == {"id": "from", "label": "City", "type": "text"}
    assert (recording.steps[0].page.full_text, target(recording.steps[2]).text) == ("From", "Search")


def workrecorder():
    def action(kind, label="", modifiers=(), **more):
        chord = {
            "normalized_key_label": label,
            "characters": label if len(label) == 1 else None,
            "modifiers": modifiers,
        }
        summary = {"key_chord": chord, "before_keyframe_ids": ["k1"], "after_keyframe_ids": ["k2"]}
        return dict(kind="action", action_kind=kind, occurred_at=START.isoformat(), action_summary=summary, **more)

    steps = [{"kind": "keyframe"}, action("click", dom_hit={"role": "entry", "name": "User"})]
    steps += [action("key_down", key) for key in ("a", "x", "backspace", "n", "tab", *"s3cret")]
    steps += [action("typing_pause"), *(action(kind, "s", ["command"]) for kind in ("key_down", "hotkey", "key_up"))]
    return {"session_id": "s1", "steps": [*steps, action("window_switch")]}


def test_workrecorder_exports_of_one_session_count_once(tmp_path):
    for mode in ("click_only", "normal"):
        root = tmp_path / "desk" / "Sign in" / "video" / f"Sign in+{mode}"
        frames = [
            {"keyframe_id": id, "folder": folder, "evidence_files": ["screenshot.png"]}
            for id, folder in (("k1", "0001"), ("k2", "../../../.."))
        ]
        head = {"session_id": "s1", "user_note": "Sign in", "fallback_mode": mode, "keyframes": frames}
        files = {"recording.json": lines([head]), "trajectory.json": lines([workrecorder()]), "dom_hits.jsonl": b""}
        files |= {"keylog.jsonl": b'# Metadata\n\n{"message": "Key Press: s"}\n', "summary.md": b"# Timeline"}
        files |= {"0001/screenshot.png": b"\x89PNG" + mode.encode(), "0001/meta.json": b'{"keyframe_id": "k1"}'}
        (root / "0001").mkdir(parents=True)
        for name, content in files.items():
            (root / name).write_bytes(content)
    (tmp_path / "screenshot.png").write_bytes(b"\x89PNG outside")
    [recording] = read_path(tmp_path)
    assert (recording.id, recording.app, recording.instruction) == ("s1", "desk", "Sign in")
    assert summary(recording) == [
        *(("click",), ("type", "an"), ("press", "Tab"), ("type", "[password-1]")),
        *(("press", "Meta+s"), ("window_switch",)),
    ]
    assert target(recording.steps[1]).attrs == {"role": "textbox", "label": "User"}
    assert recording.media == {"0001/screenshot.png": b"\x89PNGnormal"}
    (root / "trajectory.json").unlink()
    assert reasons(read_path(root)) == ["unreadable"]
