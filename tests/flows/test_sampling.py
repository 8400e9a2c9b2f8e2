"""Samples and batches do not depend on how the input arrived."""

from collections import Counter
from itertools import permutations
from random import Random

import pytest

from tests.flows.shop import drive, settings, some, write
from trodden.core.batches import Source
from trodden.core.trajectory import Step, Trajectory
from trodden.filtering.sampling import CALL_RETRIES, PAGE_RETRIES, sample
from trodden.induction.sampling import shape_of, wording_of
from trodden.tasks import ingest


def ordered(rows):
    return sorted(rows, key=lambda row: (row["task"], row["content"]))


@pytest.mark.parametrize("seed", range(20))
def test_the_sample_of_the_days_samples_is_the_sample_of_all(seed):
    random = Random(seed)
    per_shape, limit = random.choice([2, 10]), random.choice([8, 400])
    shapes, statuses = "aaaaabbc", ["pass", "fail"]
    rows = [
        {"content": n, "task": random.randrange(40), "shape": random.choice(shapes), "status": random.choice(statuses)}
        for n in range(600)
    ]
    rows = [row | {"wording": row["shape"] if seed % 2 else ""} for row in rows]
    days = [sample(ordered(rows[day::5]), per_shape, limit).rows for day in range(5)]
    chosen = sample(ordered(rows), per_shape, limit).rows
    assert sample(ordered(row for day in days for row in day), per_shape, limit).rows == chosen
    assert max(Counter((row["shape"], row["status"], row["task"]) for row in chosen).values()) <= (
        CALL_RETRIES if seed % 2 else PAGE_RETRIES
    )
    assert 0 < sum(row["status"] == "pass" for row in chosen) <= limit


def asked(request, number, **arguments):
    recording = Trajectory(str(number), "shop", request, [Step("call", "run_sql", arguments, number)])
    kind = {"shape": shape_of(recording), "wording": wording_of(recording), "status": "pass"}
    return {"task": recording.ids.task, "content": recording.ids.content} | kind


def test_a_common_request_crowds_out_none_of_300_rare_ones():
    words = ["".join(letters) for letters in permutations("abcdef")]
    rare = [
        asked(f"Count the {word} of order {n}.", n, sql=f"SELECT count(*) FROM {word} WHERE id = {n}")
        for word in words[:300]
        for n in range(6)
    ]
    common = [asked(f"Write to {name} from {name.title()}", n, to=name) for n, name in enumerate(words)]
    whole, limited = (sample(ordered(rare + common), 48, limit) for limit in (None, 1810))
    assert (len(whole.rows), whole.crowded_out) == (1800 + 48, 0)
    assert ordered(row for row in limited.rows if row in rare) == ordered(rare) and limited.crowded_out == 38


def test_a_limit_that_leaves_recordings_out_is_reported(tmp_path):
    using = settings(pipeline={"sample_limit": 5})
    summary = drive(tmp_path / "store", write(tmp_path / "in.jsonl", some(count=8)), using=using)
    assert "shop: the sample's limit left out 3 recordings" in summary["notes"][0]


def test_a_file_that_arrives_after_a_crash_leaves_most_batches_as_they_were():
    files = [Source(f"/in/{number:05}", 8000, "") for number in range(1, 10_000)]
    before, after = list(ingest.batches(files)), list(ingest.batches([*files, Source("/in/00000", 8000, "")]))
    assert [file for batch in before for file in batch] == files
    assert len(before) > 20 and sum(batch not in before for batch in after) <= 3
