"""A last click that depends on a value in a way that only a table can say: this button for that status."""

from collections import Counter
from dataclasses import replace

from trodden.core import query as q
from trodden.core.evaluate import Unresolved
from trodden.core.facts import role_of
from trodden.core.workflow import Act
from trodden.induction import costs, thresholds
from trodden.induction.idioms.tables import table_of
from trodden.induction.pages.moves import Move
from trodden.induction.pages.rules import Cover, Rule
from trodden.induction.synthesis.values import Need


def tabled_click(cover: Cover) -> Rule | None:
    needs: list[Need] = []
    for trace in cover.traces.values():
        move = trace.demonstration.moves[-1]
        if move.kind == "click" and move in cover.examples and move.page and move.at is not None:
            needs += [trace.need(name, move) for name in move.page.fact("called", move.at)[:1]]
    if len(needs) < thresholds.FEW_RECORDINGS or "tabled click" not in cover.idioms:
        return None
    moves: list[Move] = [need.origin for need in needs]
    kinds = Counter(("role", role_of(m.node)) if role_of(m.node) else ("tag", m.node.tag) for m in moves if m.node)
    fact, kind = kinds.most_common(1)[0][0]
    rules = []
    for key in [*(term.value for term in cover.terms if not term.cost), *_sights(moves)]:
        if table := table_of(key, [replace(need, subject=str(need.case)) for need in needs]):
            target = q.Query(
                where=(q.Match(fact=fact, value=q.Constant(value=kind)), q.Match(fact="called", value=table))
            )
            hits = {need.case: [need.origin] for need in needs if _finds(cover, target, need.origin)}
            rules.append(
                Rule([], hits, [Act(action="click", target=target)], len(hits) - costs.TABLED_CLICK * len(table.pairs))
            )
    best = max(rules, key=lambda rule: rule.score, default=None)
    return (
        best
        if best
        and len(best.hits) >= thresholds.USUAL * len(needs)
        and best.score >= thresholds.WORTH_A_TABLE * len(needs)
        else None
    )


def _sights(moves: list[Move]) -> list[q.Value]:
    """Whatever is there exactly once on every one of the pages."""
    lone: Counter[tuple[str, str]] = Counter()
    for page in filter(None, (move.page for move in moves)):
        for fact in ("id", "class", "parent"):
            lone.update((fact, value) for value, nodes in page.holders(fact).items() if nodes.bit_count() == 1)
    places = [name for name, count in lone.items() if count == len(moves)][: thresholds.MOST_NODES]
    queries = [q.Query(where=(q.Match(fact=fact, value=q.Constant(value=value)),)) for fact, value in places]
    return [q.Read(query=query, take=take) for query in queries for take in ("value", "kind")]


def _finds(cover: Cover, target: q.Query, move: Move) -> bool:
    try:
        return cover.scope(move).find(target)[0].at in move.targets
    except Unresolved:
        return False
