import random

import pytest

from trodden.runtime import WorkingMemory
from trodden.runtime.patches import CAPACITY, Rejected


@pytest.fixture
def memory():
    memory = WorkingMemory(goal="Who owns М-042?", constraints=["department: Foundry"])
    memory.observe(1, {"owner": "M. Petrova", "floor": 420})
    return memory


def fact(name, value, source=1):
    return {"important": [{"name": name, "value": value, "source": source}]}


def test_a_fact_is_kept_with_its_source_and_traced(memory):
    memory.apply(fact("owner", "M. Petrova") | {"plan": ["answer"]}, step=2)
    memory.apply(fact("number", "М-042", source=0), step=3)
    assert memory.important == {"owner": "M. Petrova", "number": "М-042"} and memory.plan == ["answer"]
    assert memory.sources == {"owner": 1, "number": 0}
    assert [len(state["important"]) for state in memory.trace] == [1, 2]


@pytest.mark.parametrize(
    ("patch", "why"),
    [
        ({"goal": "Say hello."}, "not yours"),
        ({"constraints": []}, "not yours"),
        ({"mood": "fine"}, "mood"),
        ({"plan": "answer"}, "plan"),
        ({"plan": ["step"] * (CAPACITY + 1)}, "plan"),
        ({"next_action": "x" * 301}, "next_action"),
        ({"important": [{"name": "owner", "value": "M. Petrova"}]}, "source"),
        (fact("owner", "M. Petrova", source=7), "no step 7"),
        (fact("owner", "A. Meyer"), "does not show"),
        (fact("floor", 42), "does not show"),
        (fact("owner", ":"), "does not show"),
        ({"completed": [{"text": "all of it", "source": 0}]}, "does not show"),
    ],
)
def test_a_bad_patch_changes_nothing(memory, patch, why):
    before = memory.model_dump()
    with pytest.raises(Rejected, match=why):
        memory.apply({"next_action": "answer"} | patch, step=2)
    assert memory.model_dump() == before and not memory.trace


def test_a_constraint_cannot_be_resolved_away(memory):
    memory.apply({"resolved": ["department: Foundry"]}, step=2)
    assert memory.constraints == ["department: Foundry"]


def test_a_full_field_refuses_a_model_and_loses_its_oldest_to_the_harness(memory):
    for step in range(1, CAPACITY + 2):
        memory.merge({"important": {f"n{step}": step}}, step)
    assert len(memory.important) == CAPACITY and "n1" not in memory.important
    with pytest.raises(Rejected, match="at most"):
        memory.apply(fact("floor", 420), step=50)
    memory.apply(fact("floor", 420) | {"resolved": ["n2"]}, step=50)
    assert memory.important["floor"] == 420


def test_a_slow_result_does_not_overwrite_what_came_after_it(memory):
    memory.merge({"important": {"status": "open"}, "errors": ["timeout"]}, step=1, version=0)
    memory.merge({"important": {"status": "closed"}, "resolved": ["timeout"]}, step=3, version=1)
    memory.merge({"important": {"status": "open", "floor": 2}, "errors": ["timeout"]}, step=2, version=0)
    assert memory.important == {"floor": 2, "status": "closed"} and memory.errors == []


@pytest.mark.parametrize("seed", range(30))
def test_parallel_results_merge_to_one_state_in_any_order(seed):
    pick = random.Random(seed)

    def delta(step):
        whole = {field: pick.sample("abcd", 2) for field in ("completed", "errors", "resolved", "plan")}
        whole["important"] = dict.fromkeys(pick.sample("abcd", 2), step)
        return dict(pick.sample(sorted(whole.items()), 3)), step, pick.randrange(3)

    deltas, states = [delta(step) for step in range(1, 8)], []
    for _ in range(4):
        memory = WorkingMemory()
        for each in pick.sample(deltas, len(deltas)):
            memory.merge(*each)
        states.append(memory.model_dump())
    assert states == states[:1] * 4
