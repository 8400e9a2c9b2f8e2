import asyncio
import inspect
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date

import pytest

from trodden.core.errors import UsageError
from trodden.recording import Recorder


@dataclass
class Card:
    number: str
    since: date


def find_card(number: str, exact: bool = True):
    """Find a card."""
    if number == "none":
        raise LookupError("no such card")
    return Card(number, date(2020, 1, 2))


def test_calls_results_errors_and_turns_are_kept(folder, saved):
    with Recorder(folder, "Find М-042", app="cards", system="Be brief.", fields={"tenant": "a"}) as recorder:
        tool = recorder.tools({"find_card": find_card})["find_card"]
        with pytest.raises(LookupError):
            tool(number="none")
        recorder.say("user", "Try again")
        assert tool("М-042") == Card("М-042", date(2020, 1, 2))
        recorder.finish(success=True, answer="Found it")

    recording = saved()
    assert [(step.arguments, step.result, step.error) for step in recording.steps] == [
        ({"number": "none"}, None, "LookupError: no such card"),
        ({"number": "М-042"}, {"number": "М-042", "since": "2020-01-02"}, None),
    ]
    assert [(turn.text, turn.position) for turn in recording.turns] == [
        ("Find М-042", 0),
        ("Try again", 1),
        ("Found it", 2),
    ]
    assert (recording.app, recording.system, recording.fields["tenant"]) == ("cards", "Be brief.", "a")
    assert (recording.tools[0].description, recording.tools[0].parameters["required"]) == ("Find a card.", ["number"])
    assert inspect.signature(tool) == inspect.signature(find_card)


def test_async_tools_stay_async(folder, saved):
    async def double(number):
        return number * 2

    with Recorder(folder, "Double 2") as recorder, ThreadPoolExecutor(1) as thread:
        tool = recorder.tools({"double": double})["double"]
        assert thread.submit(asyncio.run, tool(number=2)).result() == 4
    assert saved().steps[0].result == 4


def test_calls_from_many_threads_are_all_kept(folder, saved):
    with Recorder(folder, "Count") as recorder, ThreadPoolExecutor(8) as threads:
        echo = recorder.tools({"echo": lambda value: value})["echo"]
        list(threads.map(echo, range(200)))
    assert sorted(step.result for step in saved().steps) == list(range(200))


@pytest.mark.parametrize(
    "result", [b"\xff", {1: {2, 3}}, float("nan"), object(), "\ud800", 10**30, "[" * 900 + "]" * 900], ids=type
)
def test_no_result_breaks_the_agent(folder, saved, result):
    with Recorder(folder, "Get it") as recorder:
        assert recorder.tools({"get": lambda: result})["get"]() is result
    assert len(saved().steps) == 1


def test_a_result_that_is_read_lazily_is_not_used_up(folder):
    with Recorder(folder, "List them") as recorder:
        assert list(recorder.tools({"rows": lambda: iter([1, 2])})["rows"]()) == [1, 2]


def test_a_password_argument_is_taken_out_of_the_instruction_too(folder, saved, on_disk):
    with Recorder(folder, "Use swordfish to get in") as recorder:
        recorder.tools({"log_in": lambda password: "welcome"})["log_in"](password="swordfish")
        assert b"swordfish" not in on_disk()
    assert (saved().instruction, saved().steps[0].arguments) == (
        "Use [password-1] to get in",
        {"password": "[password-1]"},
    )


def test_a_killed_process_keeps_its_steps_and_claims_no_outcome(folder, saved):
    script = f"""
import os
from trodden.recording import Recorder
echo = Recorder({str(folder)!r}, "Count").tools({{"echo": lambda value: value}})["echo"]
echo(1), echo(2)
os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert ([step.result for step in saved().steps], saved().reward) == ([1, 2], None)


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="file/recordings"):
        Recorder(tmp_path / "file" / "recordings", "Do it")
