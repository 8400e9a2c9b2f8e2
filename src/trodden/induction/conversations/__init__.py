"""Induction from conversations, where whole tasks seldom repeat and the parts that they share are the memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from pydantic import TypeAdapter

from trodden.core import workflow as w
from trodden.core.evidence import Draft
from trodden.core.hashing import digest
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Trajectory
from trodden.induction import thresholds
from trodden.induction.conversations import describing, drafting, looping, requests
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.dialogue import is_conversation, tasks
from trodden.induction.conversations.parts import links
from trodden.induction.searches import Searches
from trodden.text.words import stems

__all__ = ["induce_conversations", "is_conversation"]


_STORED = TypeAdapter(list[Draft])


def induce_conversations(
    app: str,
    successes: Sequence[Trajectory],
    failures: Sequence[Trajectory],
    settings: InductionSettings,
    searches: Searches | None = None,
) -> list[Draft]:
    """Each draft rests on the words and the policy of all the conversations, so they are one search."""
    if not successes:
        return []
    searches, key = searches or Searches(), digest(app, successes, failures, settings)
    search = partial(_drafts, app, successes, failures, settings, searches)
    return searches.run(key, _STORED, search, successes[0]) or []


def _drafts(
    app: str,
    successes: Sequence[Trajectory],
    failures: Sequence[Trajectory],
    settings: InductionSettings,
    searches: Searches,
) -> list[Draft]:
    corpus, reads, writes = Corpus(app, successes, failures, settings), list[Draft](), dict[str, Draft]()
    for tool, uses in sorted(corpus.uses.items(), key=lambda pair: corpus.writes(pair[0])):
        with searches.contained(uses[0].conversation.recording):
            if not corpus.writes(tool):
                reads += _reads(corpus, tool)
            elif draft := drafting.around(corpus, uses):
                writes[tool] = looping.with_search(draft, reads)
    wanted = {tool: draft for tool, draft in writes.items() if not _is_side_write(corpus, tool, writes)}
    loops: list[Draft | None] = []
    for tool, single in wanted.items():
        with searches.contained(corpus.uses[tool][0].conversation.recording):
            loops += (looping.over_results(corpus, head, tool, single) for head in _heads(corpus, tool))
    drafts = _pinned([*reads, *wanted.values(), *filter(None, loops)])
    return list({draft.explanations[0].workflow.behaviour: draft for draft in drafts}.values())


def _pinned(drafts: list[Draft]) -> list[Draft]:
    """A workflow that others call keeps only the explanation that they know it by."""
    called = {behaviour for draft in drafts for each in draft.explanations for behaviour in each.workflow.calls}
    return [
        draft.but(explanations=draft.explanations[:1]) if draft.explanations[0].workflow.behaviour in called else draft
        for draft in drafts
    ]


def _heads(corpus: Corpus, tool: str) -> list[str]:
    return [head for head in corpus.uses if head != tool and not corpus.writes(head)]


def _tools(draft: Draft | None) -> list[str]:
    return [step.tool for step in draft.explanations[0].workflow.parts(w.UseTool)] if draft else []


def _reads(corpus: Corpus, tool: str) -> Iterator[Draft]:
    """The questions that a tool answers, the part that it is of other work, and those in which it follows another."""
    uses = corpus.uses[tool]
    answering = set()
    for fields, asked in requests.questions(corpus, uses).items():
        if draft := drafting.around(corpus, asked, partial(describing.as_question, fields=fields)):
            answering.update(asked)
            yield draft
    single = drafting.around(corpus, uses) if len(answering) < len(uses) else None
    if single and single.explanations[0].workflow.parameters:
        yield single
    for head in _heads(corpus, tool):
        if loop := looping.over_results(corpus, head, tool):
            yield loop
        elif head not in _tools(single):
            pairs = [each for each in links(head, uses) if each.last not in answering]
            if tasks(each.last for each in pairs) >= thresholds.WITNESSES:
                pair = drafting.sequence(corpus, [head], pairs, describing.as_pair)
                if pair and isinstance(pair.explanations[0].workflow.steps[-2], w.UseTool):  # with no choice between
                    yield pair


def _is_side_write(corpus: Corpus, tool: str, writes: dict[str, Draft]) -> bool:
    """Whether a write that nobody asked for was only ever made on the way to another, whose workflow has it."""
    mains = {other for other, draft in writes.items() if other != tool and tool in _tools(draft)}
    return all(
        any(later.tool in mains for later in use.conversation.uses[use.index :])
        and not any(corpus.verbs[tool] & stems(said.reply) for said in use.heard)
        for use in corpus.uses[tool]
    )
