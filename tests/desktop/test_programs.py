"""Real programs on a virtual screen. One file holds them all, since a process can have only one desktop."""

import asyncio
import io
import os
import shutil
import subprocess
import sys
import time
from random import Random

import pytest

from tests.conftest import lacking
from tests.induction.learning import Learned
from tests.llm.scripted import server  # noqa: F401
from tests.serving.made import GREET, entry
from tests.serving.test_mcp import OWN, tools_of, with_server
from trodden import Desktop, Recorder, TroddenError
from trodden.core import query as q
from trodden.core.workflow import Act, Workflow
from trodden.readers import read_path
from trodden.runtime import drive, drive_async, execute
from trodden.storage import Store

pytest.importorskip("xa11y")

from benchmarks.desktop import jobs, session
from benchmarks.desktop.person import Person
from benchmarks.desktop.session import program, wait_for, xdotool

PATIENCE = 30  # seconds for a step, on a loaded machine


@pytest.fixture(scope="module")
def desktop():
    for name in ("Xvfb", "dbus-daemon", "openbox", "xdotool", "mousepad", "galculator", "ssh-askpass"):
        shutil.which(name) or lacking(name)
    with session.desktop():
        yield


class Patient(Person):
    """Waits for the recorder, and not for a time that a loaded machine may exceed."""

    def __init__(self, pid, random, recorder):
        super().__init__(pid, random, pace=0.3)
        self.composer = recorder._programs[0][0]._composer

    def look(self):
        super().look()
        since = time.monotonic()
        wait_for(lambda: self.composer._last.began > since)


def recorded(job, folder, turn=0, random=None):
    into = folder.with_name(f"{folder.name}-recording")
    with program(*job.command, folder=folder) as running, Recorder(into, job.wordings[turn]) as recorder:
        recorder.desktop(running.pid, frames=False)
        job.perform(person := Patient(running.pid, random or Random(turn), recorder))
        wait_for(lambda: has(folder, job.changed))
        wait_for(lambda: not job.answer or person.find("text_area").value == str(job.answer))
        person.look()
        recorder.finish(True, job.answer and f"It is {job.answer}.")
    [recording] = read_path(recorder.path)
    return recording


def has(folder, files):
    return all((folder / name).exists() and (folder / name).read_bytes() == text for name, text in files.items())


def learned(make, tmp_path_factory):
    folders = [tmp_path_factory.mktemp("files") for _ in range(3)]
    memory = Learned([recorded(make(Random(turn), folder), folder, turn) for turn, folder in enumerate(folders)])
    memory.folders = [f"{folder}-recording" for folder in folders]
    return memory


@pytest.fixture(scope="module")
def notes(desktop, tmp_path_factory):
    return learned(jobs.write_note, tmp_path_factory)


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_note_is_written_in_a_moved_window_behind_another(notes, tmp_path):
    text, path = "Grüße an 李 – 50% off; $(date)", tmp_path / "Отчёт.txt"
    with program(*jobs.EDITOR):
        xdotool("getactivewindow", "windowsize", 500, 300, "windowmove", 40, 420)
        with program("galculator") as other:
            outcome = notes.run(f"Make a note {path} that says “{text}”", Desktop("Mousepad", PATIENCE))
            assert Person(other.pid, Random()).find("text_area").value == "0"
    assert (outcome.status, outcome.reason, path.read_text("utf-8")) == ("done", "", text)


def test_it_stops_at_a_dialog_that_no_recording_shows(notes, tmp_path):
    (path := tmp_path / "kept.txt").write_text("Keep this.")
    with program(*jobs.EDITOR):
        world = Desktop("mousepad", 8, screenshots=tmp_path / "stops")
        outcome = notes.run(f'Write "Gone" and save it as {path}', world)
    assert outcome.reason.startswith("A dialog is open that no recording shows") and "already exists" in outcome.reason
    assert path.read_text() == "Keep this." and outcome.screenshot.read_bytes().startswith(b"\x89PNG")


def test_a_workflow_does_nothing_in_another_program(notes, tmp_path):
    with program("galculator"):
        outcome = notes.run(f'Write "12" and save it as {tmp_path}/a.txt', Desktop("galculator", 3))
    assert (outcome.status, outcome.actions) == ("stopped", []) and "mousepad" in outcome.reason


def test_a_file_is_chosen_from_a_list_by_its_whole_name(desktop, tmp_path, tmp_path_factory):
    memory, job = learned(jobs.add_line, tmp_path_factory), jobs.add_line(Random(9), tmp_path)
    with program(*job.command):
        assert memory.run(job.wordings[1], Desktop("mousepad", PATIENCE)).status == "done"
    assert has(tmp_path, job.changed)
    (longer := tmp_path / "old plan.txt").write_text("Keep this.")
    with program(*job.command):
        assert memory.run('Open plan.txt and append "More"', Desktop("mousepad", 8)).status == "stopped"
    assert longer.read_text() == "Keep this."


def test_a_choice_from_a_drop_down_list(desktop, tmp_path, tmp_path_factory):
    memory, job = learned(jobs.save_copy, tmp_path_factory), jobs.save_copy(Random(9), tmp_path)
    with program(*job.command):
        outcome = memory.run(job.wordings[0], Desktop("mousepad", PATIENCE))
    assert outcome.status == "done" and has(tmp_path, job.changed)
    assert [action["kind"] for action in outcome.actions] == [
        "click",
        "click",
        "select",
        "type",
        outcome.actions[-1]["kind"],
    ]


def test_a_calculator_gets_every_key_of_a_repeated_digit(desktop):
    display = q.Query(where=(q.Match(fact="tag", value=q.Constant(value="textarea")),))
    steps = (
        Act(action="type", target=display, value=q.Constant(value="1100*33")),
        Act(action="press", value=q.Constant(value="Enter")),
    )
    workflow = Workflow(name="w", app="a", goal="g", steps=steps, returns=q.Read(query=display))
    with program("galculator"):
        assert asyncio.run(drive_async(execute(workflow, {}, Desktop("galculator", PATIENCE)))).result == "36300"


def test_keys_for_another_program_are_not_recorded(desktop, tmp_path):
    with program(*jobs.EDITOR) as editor, Recorder(tmp_path, "Write a line") as recorder:
        recorder.desktop("mousepad", video=True)
        person = Patient(editor.pid, Random(1), recorder)
        xdotool("type", "first ")
        person.look()
        with program("galculator"):
            xdotool("type", "867530912")
            xdotool("key", "ctrl+j")
        wait_for(lambda: xdotool("getactivewindow", "getwindowpid", check=False) == str(editor.pid))
        person.look()
        xdotool("type", "Grüße")
        person.look()
        recorder.finish(True)
    [recording] = read_path(tmp_path)
    assert "".join(step.arguments["text"] for step in recording.steps) == "first Grüße" and recording.app == "mousepad"
    assert "first Grüße" in str(recording.last_page) and b"867530912" not in on_disk(tmp_path)
    assert {name.rpartition(".")[2] for name in recording.media} == {"jpg", "webm"}


def test_a_password_is_stored_nowhere(desktop, tmp_path):
    with program("ssh-askpass", "Passphrase?") as asking, Recorder(tmp_path, "Unlock it with plum tree") as recorder:
        recorder.desktop(asking.pid)
        xdotool("type", "plum tree")
        Patient(asking.pid, Random(), recorder).look()
        xdotool("key", "Return")
        assert asking.wait(60) == 0
        recorder.finish(True)
    [recording] = read_path(tmp_path)
    assert [step.arguments for step in recording.steps] == [{"text": "[password-1]"}, {"key": "Enter"}]
    assert b"plum" not in on_disk(tmp_path)


def test_a_program_without_a_tree_is_recorded_in_frames(desktop, tmp_path, caplog):
    with program("env", "NO_AT_BRIDGE=1", *jobs.EDITOR), Recorder(tmp_path, "Find a word") as recorder:
        recorder.desktop("mousepad")
        xdotool("type", "hunter2")
        xdotool("key", "ctrl+f", "getactivewindow", "mousemove", "--window", "%1", 200, 200, "click", 1)
        wait_for(lambda: recorder.actions == 3)
        recorder.finish(True)
        assert "no accessibility tree" in drive(execute(GREET, {"guest": "Noor"}, Desktop("mousepad", 0))).reason
    [recording] = read_path(tmp_path)
    assert [step.name or step.kind for step in recording.steps] == ["type", "press", "click"]
    assert all(recording.media[step.frames["before"]].startswith(b"\xff\xd8") for step in recording.steps)
    assert "no accessibility tree" in caplog.text and b"hunter2" not in on_disk(tmp_path)


def command(*words, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-m", "trodden.cli", *map(str, words)], text=True, **pipes, **options)


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_command_records_until_enter_or_until_it_is_killed(desktop, tmp_path, is_killed):
    words = ["record", "--desktop", "mousepad", "--task", "Write Anna", "--out", tmp_path / "out", "--json"]
    with program(*jobs.EDITOR), command(*words, cwd=tmp_path) as recording:
        assert "Recording" in recording.stderr.readline()
        xdotool("type", "Anna")
        xdotool("key", "ctrl+a")
        xdotool("key", "ctrl+j")
        wait_for(lambda: b"Control+j" in on_disk(tmp_path))
        recording.kill() if is_killed else recording.communicate("y\n\n", timeout=60)
    [saved] = read_path(tmp_path / "out")
    assert [[*step.arguments.values()] for step in saved.steps] == [["Anna"], ["Control+a"], ["Control+j"]]
    assert saved.reward == (None if is_killed else 1)


@pytest.mark.parametrize(
    ("variables", "remedy"),
    [
        ({"DISPLAY": ""}, "xvfb-run"),
        ({"DBUS_SESSION_BUS_ADDRESS": "unix:path=absent"}, "at-spi2-core"),
        ({}, "Start it"),
    ],
)
def test_what_is_missing_is_named_with_its_remedy(desktop, tmp_path, variables, remedy):
    with command("record", "--desktop", "absent", "--task", "Go", cwd=tmp_path, env=os.environ | variables) as refused:
        assert remedy in refused.communicate(timeout=60)[1] and refused.returncode == 2
    assert not list(tmp_path.iterdir())


def test_two_programs_of_one_name_are_told_apart_by_their_ids(desktop):
    with program("galculator") as one, program("galculator") as other:
        with pytest.raises(TroddenError, match=f"{one.pid}|{other.pid}"):
            Desktop("galculator").attach()
        assert drive(Desktop(one.pid, PATIENCE).look()).attrs["name"] == "galculator"


@pytest.fixture
def store(notes, tmp_path):
    store = Store.open(tmp_path / ".trodden")
    store.publish([entry(GREET), entry(notes.served[0].but(name="note"))])
    return store


def arguments(notes, path):
    return {each.name: str(path) if each.name == "name" else "Hello" for each in notes.served[0].parameters}


def test_the_mcp_server_offers_the_programs_workflows(notes, store, tmp_path):
    async def work(client):
        assert set(await tools_of(client)) - OWN == {"resume_workflow", "note"}
        assert not (await client.call_tool("note", arguments(notes, tmp_path / "a.txt"))).is_error

    with program(*jobs.EDITOR):
        with_server(store, work, "--desktop", "mousepad")
    assert (tmp_path / "a.txt").read_text() == "Hello"


def test_do_and_try_work_in_a_program(notes, store, server, cli, tmp_path, monkeypatch, prefect_server):  # noqa: F811
    (tmp_path / "agent.toml").write_text(f'[model]\nname = "scripted"\nbase_url = "{server.settings().base_url}"\n')
    options = ["--desktop", "mousepad", "--config", "agent.toml", "--json"]
    with program(*jobs.EDITOR):
        done = cli("do", f'Write "Hello" and save it as {tmp_path}/a.txt', *options)
    assert (done.json["status"], done.json["tokens"], (tmp_path / "a.txt").read_text()) == ("done", 0, "Hello")
    [name] = cli("run", *notes.folders, "--store", "learned", "--json").json["workflows"]["added"]
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n" * 9))
    with program(*jobs.EDITOR):
        values = [f"{name}={value}" for name, value in arguments(notes, tmp_path / "b.txt").items()]
        tried = cli("try", name, *values, "--desktop", "mousepad", "--store", "learned", "--json")
    assert (tried.json["trial"], (tmp_path / "b.txt").read_text()) == ("right", "Hello")
