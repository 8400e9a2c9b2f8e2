"""How users ask for a procedure: its wordings and keywords, with nobody's values in them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from trodden.induction import thresholds
from trodden.induction.conversations.arguments import Explainer
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.dialogue import Use
from trodden.induction.pages.results import cited
from trodden.safety.consent import Exchange
from trodden.text.mentions import occurrences, spelling
from trodden.text.words import COMMON_WORDS, sentences, stem, stems, words


def intent(corpus: Corpus, use: Use) -> list[Exchange]:
    """The part of the conversation that led to a call: since the last write before it, or since the start."""
    heard = use.heard
    written = [other.index for other in use.earlier if corpus.writes(other.tool) and other.turn != use.turn]
    return [exchange for exchange in heard if exchange.position > max(written, default=-1)] or heard[-1:]


def request(corpus: Corpus, use: Use) -> Exchange | None:
    """The turn in which the user asked for what the call does."""
    exchanges = intent(corpus, use)
    verb = corpus.verbs.get(use.tool, frozenset())
    named = [exchange for exchange in exchanges if verb & stems(exchange.reply) and not exchange.seeks_consent]
    is_only_write = not any(
        corpus.writes(other.tool) and other.tool != use.tool for other in use.earlier if other.turn < use.turn
    )
    if named or use.tool in corpus.handovers or not is_only_write:
        return next(iter(named), None)
    return next((exchange for exchange in exchanges if stems(exchange.reply)), None)


def is_whole(corpus: Corpus, use: Use) -> bool:
    """Whether a read was all that the user wanted, rather than a step on the way to something else."""
    conversation = use.conversation
    if len(conversation.exchanges) > use.turn + 1 or len(conversation.uses) > use.index + thresholds.MOST_ASIDES:
        return False
    is_last = not any(later.tool in corpus.uses for later in conversation.uses[use.index + 1 :])
    has_written = any(corpus.writes(other.tool) for other in use.earlier if other.tool in corpus.uses)
    wanted = " ".join(exchange.reply for exchange in conversation.exchanges)
    return is_last and not has_written and not corpus.asks_for_a_write(wanted)


def questions(corpus: Corpus, uses: Sequence[Use]) -> dict[tuple[str, ...], list[Use]]:
    """The reads that were whole tasks, by the fields that their answers gave. Each set of fields is one intent."""
    found: dict[tuple[str, ...], list[Use]] = defaultdict(list)
    for use in (use for use in uses if is_whole(corpus, use)):
        index = use.result.index
        paths = (path for at in cited(use.as_request, index) for path in index.fact("path", at))
        if fields := {path.rpartition(".")[2].strip("[]*") for path in paths} - {""}:
            found[tuple(sorted(fields))].append(use)
    # An answer that happens to mention one thing more still belongs with the usual ones.
    merged: dict[tuple[str, ...], list[Use]] = defaultdict(list)
    for names in sorted(found):
        usual = max((other for other in sorted(found) if set(other) <= set(names)), key=lambda key: len(found[key]))
        merged[usual] += found[names]
    return dict(merged)


def wordings(explainer: Explainer, whole: bool) -> tuple[str, ...]:
    """For a whole task, the requests. For a part, the sentences in which users gave it all that it needs."""
    corpus, found = explainer.corpus, Counter[str]()
    for instance in explainer.instances:
        values, use = explainer.arguments(instance), (*instance.repeats, instance.last)[0]
        if whole:
            texts = [asked.reply] if (asked := request(corpus, use)) else []
            if asked and not corpus.writes(use.tool) and use.heard[-1] is not asked:  # a value could come at once
                texts.append(f"{asked.reply} {use.heard[-1].reply}")
        else:
            replies = (sentence for exchange in use.heard for sentence in sentences(exchange.reply))
            texts = [text for text in replies if not corpus.asks_for_a_write(text)]
        for text in texts:
            for wording in _quotable(corpus, _template(text, values), corpus.verbs.get(use.tool, frozenset())):
                if whole or (values and all(f"{{{name}}}" in wording for name in values)):
                    found[wording] += 1
    return tuple(
        sorted(found, key=lambda wording: (-found[wording], len(wording), wording))[: thresholds.MOST_WORDINGS]
    )


def _template(text: str, values: Mapping[str, Any]) -> str:
    text = " ".join(text.replace("{", "{{").replace("}", "}}").split())
    for name, value in sorted(values.items(), key=lambda pair: -len(str(pair[1]))):
        parts = value if isinstance(value, list) else [value]
        if parts and all(isinstance(part, str | int | float) and part != "" for part in parts):
            found = next(occurrences(r"\W+(?:\w+ )?".join(map(spelling, parts)), text), None)
            if found and text[found.start() - 1 : found.start()] != "{":
                text = f"{text[: found.start()]}{{{name}}}{text[found.end() :]}"
    return text


def _quotable(corpus: Corpus, template: str, verb: frozenset[str]) -> Iterator[str]:
    """The whole turn if it may be quoted, else its sentence that names the write."""
    options = [template, *(sentence for sentence in sentences(template) if verb & stems(sentence))]
    for option in options:
        if (
            len(option) <= thresholds.LONGEST_SENTENCE
            and corpus.vocabulary.can_quote(option)
            and stems(re.sub(r"\{\w+\}", "", option))
        ):
            yield option
            return


def keywords(corpus: Corpus, uses: Sequence[Use]) -> tuple[str, ...]:
    """Words that set the talk before these calls apart from all other talk."""
    near = {
        (use.conversation, exchange)
        for use in uses
        for exchange in (request(corpus, use) if corpus.writes(use.tool) else None, *use.heard[-1:])
        if exchange
    }
    counts: Counter[str] = Counter()
    tasks: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, set[str]] = defaultdict(set)
    for conversation, exchange in near:
        counts.update(stems(exchange.text))
        for word in words(exchange.text):
            if word.isalpha() and len(word) > 2 and word not in COMMON_WORDS and corpus.vocabulary.is_public(word):
                tasks[stem(word)].add(conversation.subject)
                spellings[stem(word)].add(word)
    others = max(corpus.exchange_count - len(near), 1)
    needed = max(2 if len(corpus.successes) < 20 else 3, len({conversation.subject for conversation, _ in near}) / 4)
    lift = {
        root: counts[root] / len(near) * (others + 1) / (corpus.stem_counts[root] - counts[root] + 1) for root in tasks
    }
    telling = [root for root in tasks if len(tasks[root]) >= needed and lift[root] >= thresholds.TELLING]
    best = sorted(telling, key=lambda root: (-len(tasks[root]) * min(lift[root], 10), root))[: thresholds.MOST_KEYWORDS]
    return tuple(min(spellings[root], key=lambda word: (len(word), word)) for root in best)
