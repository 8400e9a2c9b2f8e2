import gzip
import io

import pyarrow
import pyarrow.parquet
import pytest

from trodden.core.errors import UsageError
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.evaluators import load

CSV = "id,label\n17,1\nзаказ,0\n"


def parquet():
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"id": ["17", "заказ"], "label": [True, False]}), buffer)
    return buffer.getvalue()


SAVED = {
    "plain": CSV,
    "Excel": "\ufeffsep=;\r\nID;Label\r\n17;TRUE\r\nзаказ;FALSE\r\n;\r\n",
    "UTF-16 with tabs": CSV.replace(",", "\t").encode("utf-16"),
    "a title and notes": 'Reviewed, March\n\nnote, id ,success\n"a, b", 17.0 ,yes\n\n,заказ,no\n',
    "pandas' index": ",id,label\n0,17,1.0\n1,заказ,0.0\n2,other,\n",
    "two files joined, with a correction": f"id,label\n17,0\n{CSV}",
    "gzip": gzip.compress(CSV.encode()),
    "lines, the last still being written": '{"id": 17, "label": true}\n{"id": "заказ", "label": "0"}\n{"id": "ot',
    "an array": '[\n {"id": 17, "label": "pass"},\n {"id": "заказ", "label": "fail"}\n]',
    "Parquet": parquet(),
}


@pytest.fixture
def labels(tmp_path):
    def made(content, **settings):
        (tmp_path / "labels").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(Settings(evaluators=[{"kind": "labels", "file": "labels", **settings}], folder=tmp_path))[0]

    return made


def status(evaluator, id="r", **fields):
    return evaluator(Trajectory(id, "app", "Go", **fields)).status


@pytest.mark.parametrize("how", SAVED)
def test_however_they_were_saved(labels, how):
    evaluator = labels(SAVED[how])
    assert [status(evaluator, id) for id in ("17", "заказ", "other")] == ["pass", "fail", "unknown"]
    assert evaluator.data == labels(CSV).data


def test_the_key_may_be_the_id_the_task_or_any_recorded_field(labels):
    assert status(labels("ticket,ok\nT1,1\n", key="ticket"), fields={"ticket": "T1"}) == "pass"
    assert status(labels("run,ok\nT1,1\n", key="run"), "T1") == "pass"
    assert status(labels("case,stars\n5,4\n", key="case", on="task", at_least=4), task="5") == "pass"
    assert status(labels("case,ok\nr,1\n", key="case", on="ticket")) == "unknown"


def test_a_late_label_changes_only_the_inputs_of_its_own_recordings(labels):
    before, after = labels(CSV), labels(CSV + "late,1\nstray,1\n")
    early, late = [("17", None, {})], [("late", None, {})]
    assert (before.version, before.inputs(early)) == (after.version, after.inputs(early))
    assert before.inputs(late) != after.inputs(late)
    assert after.unmatched(early + late) == ["stray", "заказ"]


def test_a_bad_row_is_named_and_the_rest_count(labels):
    evaluator = labels(CSV + "a,maybe\n,1\nb,0,5\n")
    assert status(evaluator, "17") == "pass"
    assert [note.partition("labels:")[2][0] for note in evaluator.notes] == ["4", "5", "6"]


@pytest.mark.parametrize(
    ("content", "settings", "cause"),
    [
        ("trace_id,label\n1,1\n", {"key": "traceid"}, 'Did you mean key = "trace_id"'),
        (CSV, {"column": "lable"}, 'Did you mean column = "label"'),
        ("id,label,score\n1,1,1\n", {}, "Which column"),
        ("id,label\n1,meh\n", {}, "labels:2"),
        (CSV.encode("cp1251"), {}, "Line 3 is not UTF-8"),
        (parquet()[:-20], {}, "damaged"),
        (CSV, {"file": "absent.csv"}, "Check the path"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(labels, content, settings, cause):
    with pytest.raises(UsageError, match=cause):
        labels(content, **settings)


def test_a_conversation_takes_the_label_of_its_last_labelled_trace(labels):
    fields = {"trace_id": "a", "trace_ids": ["a", "b", "c"]}
    for key in ("id", "trace_id"):
        assert status(labels(f"{key},ok\nb,1\na,0\n", key=key), "talk", fields=fields) == "pass"
