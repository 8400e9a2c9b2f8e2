import pytest

from trodden.core.workflow import UseTool, Workflow
from trodden.runtime import Tools, drive, execute
from trodden.safety.results import failure_in, is_empty, learn_signs, unlike

FAILURES = [
    "HTTP 403 Forbidden", "HTTP/1.1 500", "404 Not Found", "<Response [429]>", {"status_code": 409, "body": ""},
    {"code": 404, "message": "Gone"}, {"exit_code": 2, "stdout": ""}, "oops\nExit code: 1", "fatal: not a repository",
    "Note not found.", "Board not valid. Choose another.", "Card or field not provided.", "Invalid address.",
    "x is not a valid tool, try one of [a, b]", "Unknown tool: x", "Traceback (most recent call last):\n  File",
    "KeyError: 'id'", "Error: no", "Error executing tool x", {"error": {"code": 1}}, {"ok": False},
    '{"success": false}',
    {"status": "error"}, {"content": [{"type": "text", "text": "No."}], "isError": True}, "Error: x\nHint: y",
    {"content": [{"type": "text", "text": "Card not found"}]}, "rm: cannot remove 'x': No such file or directory",
    {"message": "Not Found"}, "Kind must be one of 'a', 'b'",
]  # fmt: skip
FAILED_WRITES = [
    {"rows_affected": 0}, {"rowCount": 0, "rows": []}, "UPDATE 0", "Query OK, 0 rows affected", {"deleted": False},
    {"id": 5, "status": "failed"}, "No cards found.", "The card was not updated.", "Saved but not sent", False,
    "To origin\nerror: failed to push", "Sorry, that room is taken.", [{"rows_affected": 0}],
]  # fmt: skip
FINE = [
    "HTTP 204 No Content", {"status_code": 201}, {"rows_affected": 2}, {"inserted": 1, "updated": 0}, "Deleted 10 rows",
    {"exit_code": 0, "stderr": "warning: not found in cache"}, "Ticket 404 created: Login failed", {"errors": []},
    "Created ticket 'Page not found'", "Created task Fix failed login", {"id": 1, "title": "Error: not found"},
    {"error": None, "id": 3}, "", None, "0", 404, {"code": 404, "room": "West"}, "errors.py", "Updated 0.5 kg",
]  # fmt: skip


@pytest.mark.parametrize("result", FAILURES, ids=str)
def test_a_plain_failure(result):
    assert failure_in(result, writes=True) and failure_in(result, writes=False)


@pytest.mark.parametrize("result", FAILED_WRITES, ids=str)
def test_what_fails_a_write_may_be_what_a_read_found(result):
    assert failure_in(result, writes=True) and not failure_in(result, writes=False)


@pytest.mark.parametrize("result", FINE, ids=str)
def test_no_failure(result):
    assert not failure_in(result, writes=True) and not failure_in(result, writes=False)


def test_finding_nothing():
    assert all(map(is_empty, ([], "[]", {}, "", "No events found.", {"items": [], "total": 0}, "| a |\n|---|")))
    assert not any(map(is_empty, (0, [0], {"total": 0}, "Nora", "No smoking", {"id": 3, "tags": []}, "Error: x")))


PEOPLE = ["Ada Brook", "Ben Clay", "Cy Dunn", "Di Eves"]
# What worked, as a function of a name and a number; new results that are good; and those that are not.
KINDS = {
    "message": (lambda who, n: f"Deleted branch fix-{n} of {who} (was a{n}f).",
                ["Deleted branch main of Jo van Dam (was abcdefa)."],
                ["Branch is protected.", "Already deleted.", "", "7"]),
    "no deed": (lambda who, n: f"The lamp of {who} is now on", ["The lamp of Jo is now on"], ["The lamp sleeps"]),
    "id": (lambda who, n: f"000{n}", ["9", 12, "deadbeef", "plots/a_b.png"], ["Jo is on leave.", "busy", None]),
    "rows": (lambda who, n: {"rows_affected": 1}, [{"rows_affected": 1, "ms": 3}], [{"rows_affected": 40}, {"a": 1}]),
    "status": (lambda who, n: {"status": "ok", "id": n}, [{"status": "OK", "id": "x"}], [{"status": "held", "id": 1}]),
    "http": (lambda who, n: "HTTP 204 No Content", ["HTTP 200 OK"], ["HTTP 302 Found"]),
    "record": (lambda who, n: {"owner": who, "state": "ab"[n % 2], "n": n, who: 1},
               [{"owner": "Jo", "state": "c", "n": 0}], [{"notice": "Down for repairs"}, [1]]),
    "list": (lambda who, n: [{"id": n}], [[{"id": k} for k in range(50)]], ["Log in first"]),
    "name": (lambda who, n: who, ["Jo van Dam", "r2d2"], []),
}  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_signs_pass_new_values_and_stop_at_anything_else(kind):
    result, good, bad = KINDS[kind]
    signs = learn_signs([({"n": n}, result(who, n)) for n, who in enumerate(PEOPLE, 4711)], [])
    assert [unlike(signs, {"n": 5}, each) for each in good] == [""] * len(good)
    assert all(unlike(signs, {"n": 5}, each) for each in bad)
    assert not any(value in signs.model_dump_json().lower() for value in ("ada", "brook", "4711"))


def test_a_result_like_the_failures_stops_and_one_customer_leaves_no_trace():
    worked = [({"n": n}, name) for n, name in enumerate(PEOPLE)]
    signs = learn_signs(worked, [({"n": n}, f"Desk {n} of mia is under repair") for n in range(3)])
    assert "as failed calls did" in unlike(signs, {"n": 9}, "Desk 9 of jo is under repair")
    assert "mia" not in signs.model_dump_json()


def test_a_receipt_for_another_record_is_no_sign():
    signs = learn_signs([({"order": f"A-{n}"}, f"Order A-{n} cancelled.") for n in range(11, 14)], [])
    assert not unlike(signs, {"order": "A-55"}, "Order a-55 cancelled.")
    assert unlike(signs, {"order": "A-55"}, "Order A-555 cancelled.") == "it is about another order than the one given"
    assert not unlike(signs, {"order": "A-55"}, "Order cancelled.")


def test_a_status_that_repeats_an_argument_is_no_sign():
    signs = learn_signs([({"id": n, "to": "closed"}, {"id": n, "status": "closed"}) for n in range(3)], [])
    assert not unlike(signs, {"id": 7, "to": "open"}, {"id": 7, "status": "open"})
    assert unlike(signs, {"id": 7, "to": "open"}, {"id": 7, "status": "closed"})


def test_the_executor_stops_on_signs_and_they_leave_the_behaviour_alone():
    step = UseTool(tool="send", into="sent")
    bare = Workflow(name="n", app="a", goal="g", steps=(step,))
    signed = bare.but(steps=(step.but(signs=learn_signs([({}, "Sent.")], [])),))
    assert signed.behaviour == bare.behaviour and "signs" not in bare.model_dump_json()
    outcomes = [drive(execute(signed, {}, Tools({"send": lambda r=r: r}))) for r in ("Sent.", "Kept as a draft.")]
    assert [outcome.status for outcome in outcomes] == ["done", "stopped"]
    assert "Kept as a draft" in outcomes[1].reason
