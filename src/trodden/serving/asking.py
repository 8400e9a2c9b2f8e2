"""Asks a language model which workflow a request means, where the matcher is unsure."""

from collections.abc import Sequence

from trodden.core.index import Index
from trodden.core.tree import Node
from trodden.core.workflow import Workflow
from trodden.llm import Model, NoAnswer, Postponed, Prompt, Reply, Section
from trodden.matching import Binding, Unsure, confirm
from trodden.safety.secrets import masked

EXAMPLES = 5  # wordings shown of each workflow

_TASK = """Say which workflow does exactly what the request asks: all of it, and nothing more.
Answer with an empty name if none does, or if you are in doubt. A question about a deed is no order to do it.
Copy each argument from the request, letter by letter and without its quotes."""


class Argument(Reply):
    name: str
    value: str


class Chosen(Reply):
    workflow: str
    arguments: list[Argument]


class Adviser:
    def __init__(self, model: Model) -> None:
        self._model = model

    def __call__(
        self, request: str, unsure: Unsure, known: Sequence[Workflow], page: Node | Index | None
    ) -> Binding | Unsure:
        """The model's choice, if the matcher finds no fault in it. Otherwise the matcher's own reason stands."""
        offered = {workflow.name: workflow for workflow in unsure.nearest}
        if not offered or any(each.secret for workflow in known for each in workflow.parameters):
            return unsure  # where a workflow takes a secret, nothing says which word of the request it is
        sections = [
            Section("workflows", "\n\n".join(map(_described, offered.values()))),
            Section("request", masked(request), True),
        ]
        try:
            chosen = self._model.ask(Prompt(_TASK, sections, "Which workflow, with which arguments?"), Chosen)
        except (NoAnswer, Postponed) as error:
            return Unsure(f"{unsure.reason} The model could not be asked: {error}")
        if not (workflow := offered.get(chosen.workflow)):
            return unsure
        arguments = {each.name: each.value for each in chosen.arguments if each.value}
        return confirm(request, workflow, arguments, [each for each in known if each is not workflow], page)


def _described(workflow: Workflow) -> str:
    takes = ", ".join(f"{each.name} ({' | '.join(each.choices) or each.type})" for each in workflow.parameters)
    asked = "".join(f"\n- {wording}" for wording in workflow.wordings[:EXAMPLES])
    return f"{workflow.name}: {workflow.goal}\nIt takes: {takes or 'nothing'}\nIt has been asked for as:{asked}"
