"""Explains the clicks that only lead up to a step: uncovering its target, or bringing a dial to a value."""

from __future__ import annotations

from collections.abc import Sequence

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evaluate import Unresolved
from trodden.core.index import members
from trodden.induction import costs, thresholds
from trodden.induction.pages.clues import Example
from trodden.induction.pages.moves import Move
from trodden.induction.pages.rules import Cover, Rule
from trodden.induction.pages.selectors import Selectors
from trodden.induction.synthesis.terms import Term
from trodden.text.values import magnitude
from trodden.text.words import spelled

Lead = dict[int, list[Move]]  # in each recording, the clicks between a step and the one before it
PLACE = "place"


def is_there(cover: Cover, query: q.Query, move: Move) -> bool:
    try:
        return bool(cover.scope(move).matches(query)[1])
    except Unresolved:
        return False


def uncovering(cover: Cover, rule: Rule, lead: Lead) -> list[w.WorkflowStep]:
    """Ways to bring the rule's target onto the page, best first: one button again and again, or each of a family."""
    hidden = {case: [m for m in moves if not is_there(cover, rule.target, m)] for case, moves in lead.items()}
    last = [moves[-1] for moves in hidden.values() if moves]
    if len(last) < cover.fewest or "uncovering" not in cover.idioms:
        return []
    goal = q.Exists(query=rule.target)
    found: list[tuple[float, w.WorkflowStep]] = []
    queries, hits, _ = cover.targets(last)
    if queries and queries[0].pick != "all":
        click = w.Act(action="click" if hits[0].kind == "click" else "hover", target=queries[0], writes=False)
        bound = any(queries[0].parts(q.Variable))
        numbered = any(m.node and any(map(str.isdigit, m.node.full_text)) for m in hits) and not bound
        names_the_record = bound and not any(goal.parts(q.Variable))  # so it must be made, whatever shows already
        way = click if names_the_record else w.Until(condition=goal, steps=(click,))
        found.append((len(hits) + costs.ONE_BUTTON - numbered, way))
    queries, hits, _ = cover.targets(last, ("family",), loose=True)
    unseen = any(move.page and move.page.nodes[0].partial for move in last)  # who else is in the family
    if queries and any(rule.target.parts(q.Variable)) and not unseen:
        click = w.Act(action="click", target=q.Query(source=PLACE), writes=False)
        found.append(
            (
                len(hits) * costs.BY_A_FAMILY,
                w.Each(item=PLACE, over=q.Read(query=queries[0]), steps=(click,), until=goal),
            )
        )
    return [
        step for score, step in sorted(found, key=lambda pair: -pair[0]) if score >= thresholds.UNCOVERED * len(last)
    ]


def turning_pages(cover: Cover, rule: Rule, lead: Lead) -> tuple[w.WorkflowStep, ...]:
    """For "the 7th result" in a list with pages: goes to its page, by number or by the button for the next."""
    number = rule.target.number
    if not isinstance(number, q.Transform) or number.name != "place" or "turning pages" not in cover.idioms:
        return ()
    page, shown = number.but(name="page"), q.Variable(name="page_shown")
    clicks = [move for moves in lead.values() for move in moves if move.changes_page and move.node]
    direct = [move for move in clicks if move.node and magnitude(move.node.full_text) == _size(cover, move, page)]
    onward = [move for move in clicks if move.node and magnitude(move.node.full_text) is None]
    queries = (
        cover.targets(direct or onward, loose=True, kinds=("family",) if direct else ())[0] if direct or onward else []
    )
    turn: tuple[w.WorkflowStep, ...] = (w.Open(question="No recording shows how to turn the page. Is it turned?"),)
    if queries:
        named = queries[0].but(where=(*queries[0].where, q.Match(fact="called", value=page)), pick="one")
        turn = (w.Act(action="click", target=named if direct else queries[0], writes=False),)
    reached = w.Note(
        into=shown.name, value=q.Transform(name="plus", of=shown, option="1") if onward and not direct else page
    )
    start = w.Note(into=shown.name, value=q.Constant(value=1))
    return start, w.Until(condition=q.Compare(left=shown, right=page), steps=(*turn, reached))


def steering(cover: Cover, rule: Rule, lead: Lead) -> w.Until | None:
    """Clicks up or down until something on the page shows a value of the request, as on a calendar or a counter."""
    clicks = [move for moves in lead.values() for move in moves if move.changes_page]
    if not clicks or "dials" not in cover.idioms:
        return None
    arrivals = [moves[0] for moves in rule.hits.values()]
    for term in sorted(cover.terms, key=lambda term: term.cost):
        if term.cost < thresholds.PLAIN_TERM and (dial := _dial(cover, term, arrivals)):
            sides: dict[bool, list[Move]] = {True: [], False: []}
            for move in clicks:
                shown, wanted = _size(cover, move, dial), _size(cover, move, term.value)
                if shown is not None and wanted is not None and shown != wanted:
                    sides[shown > wanted].append(move)
            if len(sides[True]) + len(sides[False]) >= thresholds.MAJORITY * len(clicks):
                if (steps := _turns(cover, sides, dial, term.value)) is not None:
                    arrived = q.Compare(left=dial, op="like", right=term.value)
                    return w.Until(condition=arrived, steps=steps, limit=thresholds.MOST_TURNS)
    return None


def _dial(cover: Cover, term: Term, arrivals: Sequence[Move]) -> q.Read | None:
    examples = []
    for move in arrivals:
        example = cover.examples[move]
        if magnitude(text := spelled(term.on(example.variables))) is not None:
            showing = example.index.matching("text", "like", text) | example.index.matching("value", "like", text)
            if targets := dict.fromkeys(members(example.index.innermost(showing & example.index.everything)), 1.0):
                examples.append(Example(example.case, example.index, targets, {}))
    if len(examples) < thresholds.SHOWN_ON_A_DIAL * len(arrivals):
        return None
    found = Selectors(examples, [], len(cover.traces)).best(examples)
    steady = [f for f in found if f.query.pick == "one" and not any(clue.fact == "called" for clue in f.clues)]
    return (
        q.Read(query=steady[0].query)
        if steady and len(steady[0].cases) >= thresholds.SHOWN_ON_A_DIAL * len(arrivals)
        else None
    )


def _size(cover: Cover, move: Move, value: q.Value) -> float | None:
    try:
        return magnitude(spelled(cover.scope(move).value(value)))
    except Unresolved:
        return None


def _turns(
    cover: Cover, sides: dict[bool, list[Move]], dial: q.Read, wanted: q.Value
) -> tuple[w.WorkflowStep, ...] | None:
    """A direction that no recording took is not guessed at."""
    turns = {}
    for above, moves in sides.items():
        queries, hits, _ = (
            cover.targets(moves[:: len(moves) // thresholds.MOST_INSTANCES + 1], loose=True) if moves else ([], [], 0)
        )
        if queries:
            turns[above] = w.Act(action="click", target=queries[0], writes=False)
    over = q.Compare(left=dial, op="above", right=wanted)
    if len(turns) == 2:
        return (w.If(condition=over, then=(turns[True],), otherwise=(turns[False],)),)
    return next(((turn.but(when=over if above else over.but(op="below")),) for above, turn in turns.items()), None)
