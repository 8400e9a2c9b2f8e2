import pytest
from pydantic import ValidationError

from trodden.core.settings import Settings
from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node
from trodden.evaluators import load

LOG = [
    {"date": "2024-03-05T14:30:00Z", "status": "completed", "cost": 1250.504, "machine": "М-042"},
    {"date": "2025-01-09", "status": "planned"},
]


def recording(answer="", **fields):
    steps = [Step("call", "get_log", result={"records": LOG}), Step("call", "delete_log", error="denied")]
    return Trajectory("r", "plant", "Look at order 77120", steps, answer, **fields)


def evaluator(**settings):
    return load(Settings(evaluators=[settings]))[0]


@pytest.mark.parametrize(("reward", "status"), [(1, "pass"), (0.99, "fail"), (-1, "fail"), (None, "unknown")])
def test_partial_credit_is_no_success_by_default(reward, status):
    [default] = load(Settings())
    verdict = default(recording(reward=reward))
    assert (verdict.status, verdict.evaluator, verdict.version) == (status, "reward", default.version)
    assert "reward" in verdict.basis


def test_the_version_follows_the_settings_that_matter():
    lenient = evaluator(kind="reward", at_least=0.001)
    assert lenient(recording(reward=0.5)).status == "pass"
    assert lenient.version != evaluator(kind="reward").version == evaluator(kind="reward", at_least=1, name="x").version


def test_other_apps_are_left_unjudged():
    verdicts = [evaluator(kind="reward", apps=[app])(recording(reward=0)) for app in ("pl*", "shop")]
    assert [verdict.status for verdict in verdicts] == ["fail", "unknown"]


def test_names_are_distinct():
    assert [each.name for each in load(Settings(evaluators=[{"kind": "reward"}] * 2))] == ["reward", "reward-2"]


@pytest.mark.parametrize(
    ("holds", "breaks"),
    [
        ({"called": ["get_*"]}, {"called": ["delete_log"]}),
        ({"not_called": ["save"]}, {"not_called": ["delete_*"]}),
        ({"max_errors": 1}, {"max_errors": 0}),
        ({"max_steps": 2}, {"max_steps": 1}),
        ({"answer": r"March \d"}, {"answer": "^March"}),
        ({"last_page": "Saved"}, {"last_page": "Failed"}),
        ({"fields": {"closed": True}}, {"fields": {"open": True}}),
        (
            {"observed": [{"where": {"status": "Planned"}}]},
            {"observed": [{"tool": "x", "where": {"status": "planned"}}]},
        ),
        tuple({"observed": [{"where": {"status": status}, "cited": "date"}]} for status in ("completed", "planned")),
    ],
)
def test_rules(holds, breaks):
    judged = recording("On March 5, 2024.", last_page=Node("p", "Saved"), fields={"closed": True})
    assert evaluator(kind="rules", **holds)(judged).status == "pass"
    assert evaluator(kind="rules", **holds, can_pass=False)(judged).status == "unknown"
    assert evaluator(kind="rules", **breaks)(judged).status == "fail"


@pytest.mark.parametrize(("rules", "cause"), [({}, "no rule"), ({"answer": "("}, "regular expression")])
def test_rules_that_cannot_work_are_refused(rules, cause):
    with pytest.raises(ValidationError, match=cause):
        evaluator(kind="rules", **rules)


@pytest.mark.parametrize(
    "answer",
    ["", "Done.", "м-042 on 5 March 2024 at 2:30 PM", "It cost $1,250.50, in 2024", "Order 77120 has 2 records"],
)
def test_grounding_never_passes(answer):
    assert evaluator(kind="grounding")(recording(answer)).status == "unknown"


@pytest.mark.parametrize("value", ["2024-03-09", "М-043", "1,205", "9:15", "ann@x.org"])
def test_grounding_fails_a_value_that_was_never_observed(value):
    verdict = evaluator(kind="grounding")(recording(f"It is {value}."))
    assert (verdict.status, verdict.basis.endswith(value)) == ("fail", True)
