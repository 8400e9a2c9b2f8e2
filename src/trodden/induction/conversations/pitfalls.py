"""What went wrong around a call: in failed recordings, and in the errors that the tool gave."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from trodden.induction.conversations.arguments import Explainer
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.dialogue import Use, subjects
from trodden.induction.conversations.guards import Guard, meets
from trodden.safety.private import is_identifier
from trodden.text.mentions import occurrences, spelling

_MOST_ERRORS = 3
_LONGEST_ERROR = 120


def of_failures(explainer: Explainer, before: Sequence[str], guards: Sequence[Guard], consent: bool) -> Iterator[str]:
    """What failed recordings did differently when they made the same write."""
    failed = explainer.failed
    tool = explainer.instances[0].last.tool
    for guard in guards:
        if any(meets(guard, explainer, each) is False for each in failed):
            yield f"Failed runs called {tool} although {guard.fails}."
    for earlier in before:
        if any(earlier not in each.before for each in failed):
            yield f"Failed runs called {tool} without calling {earlier} first."
    if consent and any(not each.last.consented for each in failed):
        yield f"Failed runs called {tool} without the user's yes."


def of_errors(corpus: Corpus, tool: str) -> list[str]:
    """The errors that the tool gave for several subjects, with every value blanked."""
    seen: dict[str, list[Use]] = defaultdict(list)
    for conversation in (*corpus.successes, *corpus.failures):
        for use in conversation.uses:
            if use.tool == tool and use.step.error:
                seen[_blanked(use)].append(use)
    shared = [text for text, uses in seen.items() if subjects(uses) > 1 and corpus.vocabulary.can_quote(text)]
    shared.sort(key=lambda text: (-subjects(seen[text]), text))
    return [f'{tool} can fail with "{text}".' for text in shared if 0 < len(text) <= _LONGEST_ERROR][:_MOST_ERRORS]


def _blanked(use: Use) -> str:
    text = re.sub(r"^\W*error\W*", "", use.step.error or "", flags=re.IGNORECASE)
    for value in sorted((value for value in use.given if isinstance(value, str) and value), key=lambda v: (-len(v), v)):
        for found in reversed(list(occurrences(spelling(value), text))):
            text = f"{text[: found.start()]}…{text[found.end() :]}"
    tokens = ("…" if is_identifier(token) or any(map(str.isdigit, token)) else token for token in text.split())
    return " ".join(tokens).rstrip(".")
