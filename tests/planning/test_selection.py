"""Samples and batches do not depend on how the input arrived."""

from collections import Counter
from random import Random

import pytest

from trodden.core.catalogue import Source
from trodden.planning import intake
from trodden.planning.sampling import RETRIES, sample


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
    days = [sample(ordered(rows[day::5]), per_shape, limit) for day in range(5)]
    chosen = sample(ordered(rows), per_shape, limit)
    assert sample(ordered(row for day in days for row in day), per_shape, limit) == chosen
    assert max(Counter((row["shape"], row["status"], row["task"]) for row in chosen).values()) <= RETRIES
    assert 0 < sum(row["status"] == "pass" for row in chosen) <= limit


def test_a_file_that_arrives_after_a_crash_leaves_most_batches_as_they_were():
    files = [Source(f"/in/{number:05}", 8000, "") for number in range(1, 10_000)]
    before, after = list(intake.batches(files)), list(intake.batches([*files, Source("/in/00000", 8000, "")]))
    assert [file for batch in before for file in batch] == files
    assert len(before) > 20 and sum(batch not in before for batch in after) <= 3
