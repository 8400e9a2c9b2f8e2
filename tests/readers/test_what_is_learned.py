"""What the readers give is enough to learn from."""

import copy

from tests.readers import test_interfaces as interfaces
from tests.readers.samples import chat, recordings
from trodden.core.settings import Settings
from trodden.induction import induce

NAMES = ["annika", "boris", "chidi", "dagny", "emeka", "farah", "goran", "hanna"]


def learned(records):
    [draft] = induce("shop", recordings(records), [], Settings().induction)
    return draft.explanations[0].workflow


def test_a_custom_tool_stays_in_the_workflow():
    def record(name):
        call = {"type": "custom_tool_call", "call_id": "a", "name": "my_own_lookup", "input": name}
        output = {"type": "custom_tool_call_output", "call_id": "a", "output": f'{{"desk": "D-{len(name)}{name[0]}"}}'}
        said = {"role": "assistant", "content": f"At D-{len(name)}{name[0]}."}
        return {"input": [{"role": "user", "content": f"Where does {name} sit?"}, call, output, said]}

    assert "my_own_lookup" in learned([record(name) for name in NAMES]).model_dump_json()


def test_a_masked_password_is_a_parameter_and_never_a_constant():
    told = [chat(f"Sign in as {name} with pw-{name}-9", {"user": name, "password": f"pw-{name}-9"}) for name in NAMES]
    untold = [chat(f"Sign in as {name}", {"user": name, "password": "the-same-9"}) for name in NAMES]
    assert len(learned(told).parameters) == 2
    for workflow in (learned(told), learned(untold)):
        assert "[password-" not in workflow.model_dump_json()


def test_a_flow_that_kept_only_its_targets_is_learned_with_its_unknown_step():
    def record(name):
        flow = copy.deepcopy(interfaces.CHROME) | {"title": f"Sign in as {name}"}
        flow["steps"][2]["value"] = name
        return flow

    workflow = learned([record(name) for name in NAMES]).model_dump_json()
    assert all(word in workflow for word in ("Enter", "customStep"))
    assert not any(name in workflow for name in NAMES)
