"""The studying inducer: an agent that opens the evidence it wants, tests its draft, and cites its sources."""

from collections.abc import Sequence
from typing import Any

from trodden.core.evidence import Draft
from trodden.core.workflow import Workflow
from trodden.induction.models.drafting import Lesson, Tried
from trodden.induction.models.evidence import Dossier
from trodden.induction.models.sketch import CLAIMS, GUIDE, StudiedSketch
from trodden.induction.models.sources import check_claims
from trodden.llm import Choice, Model, NoAnswer, NoRoom, Option, Prompt, Section
from trodden.llm.describe import value_text

_STUDY = f"""Study these recordings, and write the workflow that they follow. Open the evidence that you need, in any \
order, and cite only what you have opened. If a claim lacks evidence, open more or drop the claim.
{GUIDE}
{CLAIMS}"""

_TEST = Option("test", "Try a workflow on the recordings.", StudiedSketch.model_json_schema())
_SUBMIT = Option("submit", "Hand in the workflow.", StudiedSketch.model_json_schema())
_GIVE_UP = Option("give_up", "There is no workflow in these recordings, or it is already known.")


def study(lesson: Lesson, model: Model, drafts: Sequence[Draft], memory: Sequence[Workflow]) -> list[Draft]:
    """Of one sketch at most: the one handed in or, failing that, the best one that was tested."""
    notes = _Study(lesson, Dossier(lesson, drafts, memory), model)
    for _ in range(model.settings.turns):
        before = notes.sections
        try:
            choices = model.choose(Prompt(_STUDY, before, "What next?", lesson.keys), notes.options)
        except NoAnswer as error:
            if isinstance(error, NoRoom) and not notes.tested:
                raise
            break
        for choice in choices:
            if choice.name == _GIVE_UP.name:
                return []
            if tried := notes.make(choice):
                return list(tried.drafts)
        if notes.sections == before:  # the same prompt would bring the same reply
            break
    return [draft for best in sorted(notes.tested.values(), key=lambda tried: tried.fit)[-1:] for draft in best.drafts]


class _Study:
    def __init__(self, lesson: Lesson, dossier: Dossier, model: Model) -> None:
        self.dossier, self._lesson = dossier, lesson
        self._openers = {option.name: (option, opener) for option, opener in dossier.openers(model.settings)}
        self.options = [*(option for option, _ in self._openers.values()), _TEST, _SUBMIT, _GIVE_UP]
        self.tested: dict[str, Tried] = {}  # by behaviour
        self._read: list[Section] = []
        self._last: list[Section] = []  # the newest workflow, and what was said of it

    @property
    def sections(self) -> list[Section]:
        return [Section("tools", self._lesson.app.manual), self.dossier.contents, *self._read, *self._last]

    def make(self, choice: Choice) -> Tried | None:
        """Gives the draft once one is accepted."""
        if choice.name not in self._openers:
            return self._try(choice.arguments, handing_in=choice.name == _SUBMIT.name)
        try:
            found = self._openers[choice.name][1](**choice.arguments)
        except ValueError as fault:
            found = [Section("note", str(fault))]
        # Opened again, it moves to the end: the oldest pictures are the first to be left out.
        self._read = [*(section for section in self._read if section not in found), *found]
        return None

    def _try(self, arguments: dict[str, Any], handing_in: bool) -> Tried | None:
        try:
            sketch = StudiedSketch.model_validate(arguments)
            check_claims(sketch, self._lesson.shown, self.dossier.opened, self.dossier.pictured)
            tried = self._lesson.tried(sketch, "studying")
        except ValueError as fault:
            said = f"It cannot be used: {fault}."
        else:
            behaviour = tried.drafts[0].explanations[0].workflow.behaviour
            if handing_in and (not tried.remarks or behaviour in self.tested):  # it has been told of any misses
                return tried
            self.tested[behaviour] = tried
            said = "\n".join([*tried.remarks, "Mend it, or submit it as it is."] if tried.remarks else ["It passed."])
        self._last = [Section("your workflow", value_text(arguments)), Section("test", said)]
        return None
