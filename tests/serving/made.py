"""Workflows written out by hand, so that serving is tested apart from induction."""

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evidence import Entry, TestResult


def var(name):
    return q.Variable(name=name)


def fact(name, value):
    return q.Match(fact=name, value=q.Constant(value=value) if isinstance(value, str) else value)


def field(source, path, **more):
    return q.Read(query=q.Query(source=source, where=(fact("path", path),), **more))


def entry(workflow, level="callable", **more):
    test = TestResult(behaviour=workflow.behaviour, kind="live", change="new values", case="0", result="right")
    return Entry(
        workflow=workflow, level=level, **{"reason": "passed its trials", "support": 7, "tests": (test,)} | more
    )


def simple(name, *wordings, app="desk", **more):
    """A workflow that calls the tool of its own name."""
    slots = dict.fromkeys(part.partition("}")[0] for wording in wordings for part in wording.split("{")[1:])
    step = w.UseTool(tool=name.replace("-", "_"), arguments={slot: var(slot) for slot in slots}, into="answer")
    parameters = tuple(w.Parameter(name=slot) for slot in slots)
    given = {"goal": wordings[0] if wordings else name, "steps": (step,), "returns": var("answer")} | more
    return w.Workflow(name=name, app=app, wordings=wordings, **{"parameters": parameters} | given)


FIND_BOOK = w.Workflow(
    name="find-book",
    app="library",
    goal="Find a book by its code",
    parameters=(w.Parameter(name="code"),),
    steps=(w.UseTool(tool="find", arguments={"code": var("code")}, into="book", writes=False),),
    returns=var("book"),
)
_FIND = w.Call(workflow=FIND_BOOK.behaviour, arguments={"code": var("code")}, into="book")
BORROWER = w.Workflow(
    name="find-borrower",
    app="library",
    goal="Find who has borrowed a book",
    wordings=("Who has borrowed {code}?", "Find the borrower of the book {code}."),
    parameters=(w.Parameter(name="code"),),
    does_not_apply=("The book belongs to another branch",),
    steps=(_FIND,),
    returns=field("book", "borrower"),
    pitfalls=("Failed recordings named the previous borrower",),
)
RENEW = w.Workflow(
    name="renew-loan",
    app="library",
    goal="Renew the loan of a book",
    wordings=("Renew the loan of {code} for {weeks} weeks.",),
    parameters=(w.Parameter(name="code"), w.Parameter(name="weeks", type="integer")),
    steps=(
        _FIND,
        w.UseTool(tool="renew", arguments={"loan": field("book", "loan"), "weeks": var("weeks")}, into="renewed"),
    ),
    returns=field("renewed", "weeks"),
    done_when=(q.Exists(query=field("renewed", "weeks").query),),
)
WAIVE = w.Workflow(
    name="waive-fine",
    app="library",
    goal="Waive the fine on a book",
    wordings=("Waive the fine on {code}.",),
    parameters=(w.Parameter(name="code"),),
    steps=(
        _FIND,
        w.Open(question="May the fine on {code} be waived?", rule="Only a first fine is waived."),
        w.Ask(question="What is the reason?", into="reason"),
        w.UseTool(tool="waive", arguments={"loan": field("book", "loan"), "reason": var("reason")}, into="waived"),
    ),
)
GREET = w.Workflow(
    name="sign-guest-book",
    app="guest book",
    goal="Sign the guest book",
    wordings=("Sign the guest book as {guest}.",),
    parameters=(w.Parameter(name="guest"),),
    steps=(
        w.Act(action="type", target=q.Query(where=(fact("role", "textbox"),)), value=var("guest"), writes=False),
        w.Act(action="click", target=q.Query(where=(fact("role", "button"), fact("text", "Sign")))),
    ),
    returns=q.Read(query=q.Query(where=(fact("tag", "output"),))),
)
GUEST_BOOK = """<input id=guest><button onclick="said.textContent = 'Welcome, ' + guest.value">Sign</button>
<output id=said>Nobody yet</output>"""
LIBRARY = [entry(workflow) for workflow in (FIND_BOOK, BORROWER, RENEW, WAIVE)]


class Desk:
    """The library's tools, and a record of what they wrote."""

    def __init__(self):
        self.writes = []
        self.tools = {"find": self.find, "renew": self.renew, "waive": self.waive}

    def find(self, code: str):
        return {"code": code, "loan": f"loan of {code}", "borrower": f"reader of {code}"}

    def renew(self, loan: str, weeks: int):
        self.writes.append((loan, weeks))
        return {"weeks": weeks}

    def waive(self, loan: str, reason: str):
        self.writes.append((loan, reason))
        return {"waived": True}
