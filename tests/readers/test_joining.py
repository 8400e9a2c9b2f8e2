import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.readers import samples
from tests.readers.samples import START, Task, lines, one, reasons, results
from trodden.core.settings import Settings
from trodden.readers import joining, read_path

SETTINGS = Settings()


def write(folder, **files):
    (folder / "shop").mkdir(exist_ok=True)
    for name, records in files.items():
        (folder / "shop" / f"{name}.json").write_bytes(lines(records))
    return folder / "shop"


def rows(folder):
    """What the pipeline knows after reading each file alone."""
    return [(each.ids.key, str(file), joining.links(each)) for file in folder.iterdir() for each in read_path(file)]


def joined(rows):
    found = joining.join(joining.groups(rows), lambda name: Path(name).open("rb"), SETTINGS)  # noqa: SIM115
    return [recording for _, whole in found for recording in whole]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("format", [samples.genai, samples.otlp, samples.langsmith, samples.claude_code])
def test_a_trace_cut_anywhere_into_overlapping_files_is_the_whole_trace(tmp_path, format, seed):
    records = format(Task())
    whole = one(records)
    random.Random(seed).shuffle(records)
    folder = write(tmp_path, a=records[:2], b=records[1:-1], c=records[-1:], other=format(Task(1)))
    assert [each.ids for each in joined(rows(folder))] == [whole.ids]
    assert reasons(each for each in read_path(folder) if getattr(each, "ids", None) == whole.ids) == ["read"]


def conversation(start, repeats_history):
    first, second = Task(0, start), Task(1, start + timedelta(minutes=2))
    if repeats_history:
        second.exchanges = lambda own=second.exchanges: [
            (at, first.messages() + history[1:], reply) for at, history, reply in own()
        ]
    traces = [samples.genai(task) for task in (first, second)]
    for spans in traces:
        spans[-1]["attributes"]["gen_ai.conversation.id"] = "talk-1"
    return traces


@pytest.mark.parametrize("repeats_history", [False, True])
def test_a_conversation_across_midnight_is_one_recording_of_its_first_day(tmp_path, repeats_history):
    first, second = conversation(START.replace(hour=23, minute=59), repeats_history)
    [whole] = joined(rows(write(tmp_path, a=second, b=first[:-1], c=first[-1:])))
    assert (whole.id, whole.day, len(whole.steps)) == ("talk-1", "2025-03-01", 4)
    assert [turn.text for turn in whole.turns] == [
        Task().instruction,
        Task().answer,
        Task(1).instruction,
        Task(1).answer,
    ]


def test_a_conversation_can_be_made_to_wait_until_it_has_settled():
    for minutes, expected in ((5, "unsettled"), (60, "read")):
        first, second = conversation(datetime.now(UTC) - timedelta(minutes=minutes), False)
        assert reasons(results(first + second, reading={"settle_minutes": 30})) == [expected]


def test_a_log_that_has_grown_replaces_its_earlier_self(tmp_path):
    log = samples.codex(Task())
    before = rows(write(tmp_path, a=log[:6]))
    assert [each.ids for each in joined(before + rows(write(tmp_path, a=log)))] == [one(log).ids]


def test_parts_stay_if_a_file_has_gone(tmp_path):
    spans = samples.genai(Task())
    known = rows(folder := write(tmp_path, a=spans[:3], b=spans[3:]))
    (folder / "a.json").unlink()
    assert len(joining.groups(known)) == 1
    assert joined(known) == []


def test_an_atif_continuation_counts_its_copied_steps_once(tmp_path):
    [whole] = samples.atif(Task())
    first = whole | {"steps": whole["steps"][:3], "continued_trajectory_ref": "a.json"}
    second = whole | {"steps": [step | {"is_copied_context": True} for step in first["steps"]] + whole["steps"][3:]}
    folder = write(tmp_path, b=[first], a=[second], unrelated=[samples.atif(Task(1))[0] | {"session_id": Task().id}])
    assert [each.ids for each in joined(rows(folder))] == [one(whole).ids]


def test_an_atif_reference_never_leaves_the_folder(tmp_path):
    (tmp_path / "outside.json").write_bytes(lines(samples.atif(Task(1))))
    write(tmp_path, a=[samples.atif(Task())[0] | {"continued_trajectory_ref": "../outside.json"}])
    assert [len(each.steps) for each in read_path(tmp_path)] == [2, 2]


def test_sub_agents_files_add_their_calls_and_not_their_prompts(tmp_path):
    parent, child = Task(), Task(1, START + timedelta(seconds=30))
    sidechain = [line | {"sessionId": parent.id, "isSidechain": True} for line in samples.claude_code(child)[2:]]
    spawned = samples.codex(child)
    spawned[0]["payload"]["source"] = {"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}}
    folder = write(tmp_path, a=sidechain, b=samples.claude_code(parent), c=spawned, d=samples.codex(parent))
    found = [(each.id, len(each.steps), len(each.turns)) for each in joined(rows(folder))]
    assert found == [(parent.id, 4, 2)] * 2


def test_a_resumed_session_goes_on_under_a_new_id():
    log = samples.claude_code(Task())
    assert len(one(log[:5] + [line | {"sessionId": "new"} for line in log[5:]]).steps) == 2


def test_an_atif_continuation_alone_still_has_its_task():
    [record] = samples.atif(Task())
    record["steps"][:3] = [step | {"is_copied_context": True} for step in record["steps"][:3]]
    assert (one(record).instruction, len(one(record).steps)) == (Task().instruction, 1)


def test_the_posts_and_patches_of_one_batch_are_merged():
    runs = samples.langsmith(Task())
    assert one({"post": runs[1::2], "patch": runs[::2]}) == one(runs)
