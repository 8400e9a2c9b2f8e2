"""A text that includes a name may be a longer name. Where the recordings show what stands around it, that is asked."""

from trodden.core import query as q
from trodden.core.index import members
from trodden.induction.pages.clues import Clue
from trodden.induction.pages.picks import Found
from trodden.induction.synthesis.terms import Term
from trodden.text.words import folded, spelled

_LOOSE = ("has", "includes", "starts", "ends")


def exactly(clue: Clue, found: Found) -> list[Clue]:
    """The clue, or stricter ones that every recorded target meets as well."""
    if clue.term is None or clue.op not in _LOOSE or found.query.pick != "one":
        return [clue]
    names, frames, is_a_part = set(), set(), clue.beside is None
    for example, nodes in found.hits.items():
        index, name = example.index, spelled(clue.term.on(example.variables))
        target = nodes.bit_length() - 1
        having = index.matching(clue.fact, clue.op, name) & index.span(index.row_of(target))
        places = [target] if clue.beside is None else members(index.innermost(having))
        texts = [text for at in places for text in index.fact(clue.fact, at) if name and name in text]
        names.add(name)
        frames.add(texts[0].partition(name)[::2] if texts else None)
        is_a_part &= folded(name) in map(folded, index.fact("part", target))
    if len(names) > 1 and len(frames) == 1 and (frame := frames.pop()):
        before, after = ([q.Constant(value=text)] if text else [] for text in frame)
        return [clue._replace(op="like", value=Term(q.Join(pieces=(*before, clue.term.value, *after))))]
    return [clue, Clue("part", "like", clue.term)] if is_a_part else [clue]
