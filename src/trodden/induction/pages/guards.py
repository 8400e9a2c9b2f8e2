"""What a desktop program's field held before it was typed in. A program has no address to start afresh from."""

from collections.abc import Sequence

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.windows import is_an_entry, is_program
from trodden.induction.pages.moves import Move
from trodden.induction.pages.rules import Cover
from trodden.text.words import spelled


def guarded(act: w.Act, moves: Sequence[Move], cover: Cover) -> tuple[w.WorkflowStep, ...]:
    nodes = [move.node for move in moves if move.node and move.page and is_program(move.page.nodes[0])]
    if act.action != "type" or not act.target or len(nodes) < 2 or any("readonly" in node.attrs for node in nodes):
        return (act,)
    held = [node.attrs.get("value", "") for node in nodes]
    if all(node.tag == "textarea" for node in nodes) and not any(held):
        has_text = q.Exists(query=_holding(act.target, "not", q.Constant(value="")))
        if all(map(is_an_entry, nodes)):
            everything = w.Act(action="press", target=act.target, value=q.Constant(value="Control+a"), writes=False)
            return w.If(condition=has_text, then=(everything,)), act
        return (_only_if(act, q.Not(condition=has_text)),)  # else it would write into somebody's document
    for term in cover.terms if len(set(held)) > 1 else ():
        if not term.cost and held == [spelled(term.on(cover.examples[move].variables)) for move in moves]:
            # As in a dialog that renames: keys that picked the record may have found one of a like name.
            return (_only_if(act, q.Exists(query=_holding(act.target, "is", term.value))),)
    return (act,)


def _holding(field: q.Query, op: q.Operator, value: q.Value) -> q.Query:
    return field.but(where=(*field.where, q.Match(fact="value", op=op, value=value)), otherwise=None)


def _only_if(act: w.Act, condition: q.Condition) -> w.Act:
    return act.but(when=q.Every(conditions=(*filter(None, [act.when]), condition)))
