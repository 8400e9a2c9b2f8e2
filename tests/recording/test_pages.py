import io

import pytest

from trodden.readers import read_path
from trodden.recording import Recorder
from trodden.runtime import Browser, drive

FORM = """<form action="/done">
<label>Name <input id="name" name="name" value="old"></label>
<select id="size"><option>Small<option>Large</select>
<label id="label"><input type="checkbox" id="gift"> <span>Gift</span></label>
<input type="date" id="day"> <textarea id="note"></textarea>
<button id="save"><b>Save</b></button></form>"""
LOGIN = """<form action="/done"><input id="user" name="user"><input id="secret" name="word" type="password">
<button type="button" id="show" onclick="secret.type = 'text'">Show</button><button id="go">Log in</button></form>"""


def target(step):
    return step.page.find(step.target)


def summary(recording):
    return [
        (step.name or step.kind, *([target(step).attrs.get("id")] if step.target else []), *step.arguments.values())
        for step in recording.steps
    ]


@pytest.fixture
def record(page, site, folder, saved):
    def run(work, task="Do it", options=None, **pages):
        page.goto(site(**pages))
        with Recorder(folder, task) as recorder:
            recorder.page(page, **(options or {"frames": False}))
            work()
            recorder.finish(success=True)
        return saved()

    return run


def test_an_agents_actions_become_steps_with_the_page_from_before(record, page):
    def work():
        page.fill("#name", "Пресс 7")
        page.select_option("#size", label="Large")
        page.click("#label span")
        page.fill("#day", "2025-03-04")
        page.click("#save b")
        page.wait_for_url("**/done*")

    recording = record(work, index=FORM, done="<h1>Saved</h1>")
    assert summary(recording) == [
        ("type", "name", "Пресс 7"),
        ("select", "size", "Large"),
        ("click", "gift"),
        ("type", "day", "2025-03-04"),
        ("click", "save"),
    ]
    typed, chosen, ticked = map(target, recording.steps[:3])
    assert (typed.attrs["value"], typed.attrs["label"], chosen.attrs["value"]) == ("old", "Name", "Small")
    assert "checked" not in ticked.attrs
    assert (recording.last_page.full_text, recording.app, recording.reward) == ("Saved", "127.0.0.1", 1.0)


def test_keystrokes_and_corrections_are_one_step_and_enter_is_no_click(record, page):
    def work():
        page.focus("#note")
        page.keyboard.type("one\ntwo")
        page.focus("#gift")
        page.keyboard.press("Space")
        page.focus("#name")
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type("Anx")
        page.keyboard.press("Backspace")
        page.keyboard.type("na")
        page.keyboard.press("Enter")
        page.wait_for_url("**/done*")

    steps = [("type", "note", "one\ntwo"), ("click", "gift"), ("type", "name", "Anna"), ("press", "name", "Enter")]
    assert summary(record(work, index=FORM)) == steps


def test_what_the_pages_own_scripts_do_is_not_recorded(record, page):
    script = "other.click(); field.value = 'x'; field.dispatchEvent(new Event('input', {bubbles: true}))"
    index = f"""<button id="go">Go</button><button id="other">Other</button><input id="field">
    <script>go.onclick = () => setTimeout(() => {{ {script}; __troddenRecord('{{"kind": 5}}') }})</script>"""

    def work():
        page.click("#go")
        page.wait_for_function("field.value == 'x'")

    assert summary(record(work, index=index)) == [("click", "go")]


def test_a_widget_that_goes_as_the_button_comes_down_is_still_the_target(record, page):
    index = '<p id="choice" onmousedown="this.remove()">Choice</p><p>Below</p>'
    assert summary(record(lambda: page.click("#choice"), index=index)) == [("click", "choice")]


def test_only_navigation_that_no_click_caused_is_a_step(record, page, site):
    other = site().replace("index", "other")

    def work():
        page.click("#link")
        page.wait_for_url("**/second")
        page.keyboard.press("Control+l")
        page.goto(other)
        page.reload()

    recording = record(work, index='<a id="link" rel="noreferrer" href="/second">Next</a>')
    assert summary(recording) == [("click", "link"), ("navigate", other), ("reload",)]


def test_tabs_share_one_timeline(record, page):
    def work():
        with page.expect_popup() as opened:
            page.click("#link")
        opened.value.fill("#name", "Anna")
        page.click("#stay")

    index = '<a id="link" target="_blank" href="/form">Open</a><button id="stay">Stay</button>'
    recording = record(work, index=index, form=FORM)
    assert summary(recording) == [
        ("click", "link"),
        ("type", "name", "Anna"),
        ("switch tab", page.url),
        ("click", "stay"),
    ]


@pytest.mark.parametrize("origin", ["", "http://localhost:PORT"], ids=["same origin", "another origin"])
def test_an_iframes_page_is_recorded_as_the_executor_sees_it(record, page, origin):
    index = f'<h1>Outer</h1><iframe src="/first"></iframe><iframe id="inner" src="{origin}/form"></iframe>'
    live = []

    def work():
        live.append(drive(Browser(page).look()))
        page.frame_locator("#inner").locator("#gift").click()

    recording = record(work, index=index, form=FORM)
    assert summary(recording) == [("click", "gift")]
    recorded, seen = ([(n.tag, n.text, n.box) for n in tree.walk()] for tree in (recording.steps[0].page, live[0]))
    assert recorded == seen


@pytest.mark.parametrize("password", ["tr0ub4dor&3", "banana"])
def test_a_password_is_written_nowhere(record, page, on_disk, password):
    def work():
        page.fill("#user", "anna")
        page.locator("#secret").press_sequentially(password[:5])
        page.click("#show")
        page.focus("#secret")
        page.keyboard.press("End")
        page.keyboard.type(password[5:])
        page.click("#go")
        page.wait_for_url("**/done*")

    recording = record(work, task=f"Log in as anna with {password} please", index=LOGIN)
    assert password[:5].encode() not in on_disk()
    typed = recording.steps[-2].arguments["text"]
    assert typed.startswith("[password-")
    assert recording.instruction == f"Log in as anna with {typed} please"


def test_frames_and_video_show_the_change(record, page):
    av, image = pytest.importorskip("av"), pytest.importorskip("PIL.Image")

    def work():
        page.click("#paint")
        page.wait_for_timeout(1000)

    index = """<button id="paint" onclick="document.body.style.background = 'black'">Paint</button>"""
    recording = record(work, options={"frames": True, "video": True}, index=index)
    frames = recording.steps[0].frames
    before, after = (image.open(io.BytesIO(recording.media[frames[when]])) for when in ("before", "after"))
    [video] = [content for name, content in recording.media.items() if name.endswith(".webm")]
    with av.open(io.BytesIO(video)) as file:
        pictures = [frame.to_image() for frame in file.decode(video=0)]
    shades = [picture.convert("L").getpixel((300, 300)) for picture in (before, pictures[0], after, pictures[-1])]
    assert min(shades[:2]) > 200 and max(shades[2:]) < 50


def test_one_page_can_be_recorded_again_and_is_left_alone_between(page, site, tmp_path):
    page.goto(site(index=FORM))
    for name in ("first", "second"):
        with Recorder(tmp_path / name, "Do it") as recorder:
            recorder.page(page, frames=False)
            page.fill("#name", name)
        page.click("#gift")
    for name in ("first", "second"):
        [recording] = read_path(tmp_path / name)
        assert (summary(recording), recording.reward) == ([("type", "name", name)], None)


def test_typing_in_a_frame_that_a_script_wrote(page, site, folder, saved):
    script = "const it = document.body.appendChild(document.createElement('iframe')).contentDocument; it.open(); "
    script += "it.write('<body></body>'); it.close(); it.body.append(it.createElement('textarea'))"
    page.goto(site(index=f'<button onclick="{script}">Edit</button>'))
    with Recorder(folder, "Write a line") as recorder:
        recorder.page(page, frames=False)
        page.click("button")
        page.frame_locator("iframe").locator("textarea").press_sequentially("A line")
        recorder.finish(True)
    assert saved().steps[-1].arguments == {"text": "A line"}
