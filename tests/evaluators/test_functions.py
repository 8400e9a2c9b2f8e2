import pytest

from trodden.core.errors import UsageError
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.evaluators import CouldNotJudge, load

RECORDING = Trajectory("r", "app", "Go", answer="yes")


@pytest.fixture
def evaluator(tmp_path):
    def made(source, function="checks:check", **more):
        (tmp_path / "checks.py").write_text(source)
        return load(Settings(evaluators=[{"kind": "python", "function": function, **more}], folder=tmp_path))[0]

    return made


@pytest.mark.parametrize(
    ("result", "status", "basis"),
    [
        ("t.answer == 'yes'", "pass", "True"),
        ("False", "fail", "False"),
        ("None", "unknown", "None"),
        ("Verdict('fail', 'too late')", "fail", "too late"),
    ],
)
def test_what_it_returns(evaluator, result, status, basis):
    verdict = evaluator(f"from trodden.core.verdict import Verdict\ndef check(t): return {result}")(RECORDING)
    assert (verdict.status, verdict.evaluator) == (status, "checks:check")
    assert basis in verdict.basis


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("t.steps[0]", "line 2 of checks.py raised IndexError"),
        ("'no'", "a str"),
        ("time.sleep(60)", "timeout of 0.5 s"),
    ],
)
def test_its_own_failure_is_no_verdict(evaluator, result, cause):
    check = evaluator(f"import time\ndef check(t): return {result}", timeout=0.5 if "sleep" in result else 60)
    with pytest.raises(CouldNotJudge, match=cause):
        check(RECORDING)


def test_an_edit_to_it_or_to_what_it_imports_is_a_new_version_at_once(evaluator, tmp_path):
    source = "from wanted import WORD\ndef check(t): return t.answer == WORD"
    seen = []
    for word in ("yes", "nay", "yes"):
        (tmp_path / "wanted.py").write_text(f"WORD = {word!r}")
        (tmp_path / "unrelated.py").write_text(f"X = {len(seen)}")
        seen.append(evaluator(source)(RECORDING))
    assert [verdict.status for verdict in seen] == ["pass", "fail", "pass"]
    assert seen[1].version != seen[0].version == seen[2].version != evaluator(f"{source} or None").version


def test_options_are_its_keyword_arguments(evaluator):
    assert evaluator("def check(t, word): return t.answer == word", options={"word": "yes"})(RECORDING).status == "pass"


@pytest.mark.parametrize(
    ("source", "function", "cause"),
    [
        ("", "chekcs:check", "Put chekcs.py in"),
        ("def check(t): ...", "checks:chek", "Name one of: check"),
        ("def check(t) ...", "checks:check", "not valid Python"),
        ("import absent_package", "checks:check", "ModuleNotFoundError"),
        ("def check(): ...", "checks:check", "must take a recording"),
    ],
)
def test_one_that_cannot_be_loaded_says_why(evaluator, source, function, cause):
    with pytest.raises(UsageError, match=cause):
        evaluator(source, function)
