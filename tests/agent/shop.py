"""A small app with a write that needs judgement."""

from trodden.core.query import Constant, Match, Query, Read, Variable
from trodden.core.workflow import Open, Parameter, UseTool, Workflow
from trodden.runtime import Tools


class Shop:
    def __init__(self, status="open", broken=()):
        self.status, self.broken, self.calls = status, set(broken), []

    def get_order(self, number: int):
        """Look up an order."""
        self._called("get_order")
        return {"number": number, "status": self.status, "buyer": "R. Okafor"}

    def cancel_order(self, number: int):
        """Cancel an order."""
        self._called("cancel_order")
        self.status = "cancelled"
        return {"status": self.status}

    @property
    def world(self):
        return Tools({"get_order": self.get_order, "cancel_order": self.cancel_order})

    def _called(self, name):
        self.calls.append(name)
        if name in self.broken:
            raise TimeoutError("no answer")


NUMBER = {"number": Variable(name="number")}
GET = UseTool(tool="get_order", arguments=NUMBER, into="order", writes=False)
CANCEL = UseTool(tool="cancel_order", arguments=NUMBER, into="cancelled")
CHECK = Open(question="May order {number} be cancelled?", rule="Shipped orders cannot be cancelled.")


def field(source, key):
    return Read(query=Query(source=source, where=(Match(fact="key", value=Constant(value=key)),)))


def workflow(name, wording, *steps, returns=None):
    parameters = (Parameter(name="number", type="integer"),)
    return Workflow(
        name=name, app="shop", goal=wording, wordings=(wording,), parameters=parameters, steps=steps, returns=returns
    )


BUYER = workflow("find-buyer", "Who bought order {number}?", GET, returns=field("order", "buyer"))
CANCELLING = workflow("cancel-an-order", "Cancel order {number}.", GET, CHECK, CANCEL)
