from tests.serving.made import FIND_BOOK, GREET, WAIVE, entry, fact, var
from trodden.core import query as q
from trodden.core import workflow as w
from trodden.serving.procedure import procedure


def test_a_workflow_reads_as_a_procedure(store, cli):
    assert (
        cli("show", "waive-fine").out
        == """waive-fine (callable, for library)
Waive the fine on a book.

Use it for requests like:
  - "Waive the fine on {code}."

Do not use it when:
  - The request asks for something else, or for more than these steps do.

You need:
  - {code}

Steps:
  1. Follow find-book with {code}. Keep the result as {book}.
  2. Decide: May the fine on {code} be waived? Go on only if the answer is yes.
     Rule: Only a first fine is waived.
  3. Ask the user: What is the reason? Keep the answer as {reason}.
  4. Call waive with loan = the loan in {book} and {reason}. [writes]

Evidence:
  - Callable: passed its trials.
  - Backed by 7 successful recordings.
  - Live trials: 1 right.
"""
    )


def test_control_is_shown_by_nesting():
    box = q.Query(where=(fact("role", "checkbox"), fact("label", var("topic"))))
    tick = w.Each(item="topic", over=var("topics"), steps=(w.Act(action="check", target=box, writes=False),))
    branch = w.If(condition=q.Given(name="topics"), then=(tick,), otherwise=(w.End(ending="refused"),))
    assert """
  1. If {topics} is given:
     1. For each {topic} of {topics}:
        1. Tick the checkbox labelled {topic}.
     Otherwise:
     1. Refuse the request, and say why.
""" in procedure(entry(GREET.but(steps=(branch,))), {})


def test_json_and_an_earlier_snapshot(store, cli):
    store.publish([entry(FIND_BOOK), entry(WAIVE, "revoked", aliases=("forgive",))])
    now, before = cli("show", "forgive", "--json").json, cli("show", "waive-fine", "--snapshot", 1, "--json").json
    assert (now["name"], now["level"], now["parameters"], before["level"]) == (
        "waive-fine",
        "revoked",
        ["code"],
        "callable",
    )


def test_a_misspelt_name_gets_the_nearest(store, cli):
    finished = cli("show", "wave-fine")
    assert finished.code == 1 and 'Did you mean "waive-fine"?' in finished.err
