"""Induction from conversations, where whole tasks seldom repeat and the parts that they share are the memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from trodden.core import workflow as w
from trodden.core.evidence import Draft
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Trajectory
from trodden.induction.conversations import drafting, looping, sharing
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.dialogue import is_conversation, tasks
from trodden.induction.conversations.parts import links

__all__ = ["induce_conversations", "is_conversation"]

_FEWEST_FOR_A_PAIR = 3  # tasks; with fewer, one call after another is chance


def induce_conversations(
    app: str, successes: Iterable[Trajectory], failures: Iterable[Trajectory], settings: InductionSettings
) -> list[Draft]:
    corpus = Corpus(app, successes, failures, settings)
    singles = {tool: draft for tool in corpus.uses if (draft := drafting.around(corpus, tool))}
    reads = [tool for tool in corpus.uses if not corpus.writes(tool)]
    parts = [draft for tool in reads for draft in _joined(corpus, tool, singles.get(tool))]
    parts += (singles[tool] for tool in reads if tool in singles)
    writes = {tool: sharing.with_calls(draft, parts) for tool, draft in singles.items() if tool not in reads}
    repeated = [draft for tool, single in writes.items() for draft in _joined(corpus, tool, single)]
    drafts = [*parts, *writes.values(), *repeated]
    return list({draft.explanations[0].workflow.behaviour: draft for draft in drafts}.values())


def _joined(corpus: Corpus, tool: str, single: Draft | None) -> Iterator[Draft]:
    """The parts in which a tool works on what another showed: on each item of a list, or on its one answer."""
    begun = {step.tool for step in single.explanations[0].workflow.parts(w.UseTool)} if single else set()
    for head in corpus.uses:
        if head == tool or corpus.writes(head):
            continue
        if loop := looping.over_results(corpus, head, tool, single):
            yield loop
        elif not corpus.writes(tool) and head not in begun:
            pairs = list(links(head, corpus.uses[tool]))
            if tasks(each.last for each in pairs) >= _FEWEST_FOR_A_PAIR:
                draft = drafting.sequence(corpus, [head], pairs, head)
                if draft and not _needs_a_choice(draft.explanations[0].workflow):
                    yield draft


def _needs_a_choice(workflow: w.Workflow) -> bool:
    """A pair is a part only if the second call follows from the first."""
    return not isinstance(workflow.steps[-2], w.UseTool)
