"""A text that includes a name may be a longer name. Where the recordings show what stands around it, that is asked."""

import re
from os.path import commonprefix

from trodden.core import query as q
from trodden.core.index import ANY_NUMBER, ANY_TEXT, NUMBER, members
from trodden.induction.pages.clues import Clue, Example
from trodden.induction.pages.picks import Found
from trodden.induction.synthesis.terms import Term
from trodden.text.words import folded, spelled

_LOOSE = ("has", "includes", "starts", "ends")


def exactly(clue: Clue, found: Found) -> list[Clue]:
    """The clue, or stricter ones that every recorded target meets as well."""
    if clue.term is None or clue.op not in _LOOSE or found.query.pick != "one":
        return [clue]
    names, frames, is_a_part = set(), set(), clue.beside is None
    in_parts = is_a_part and clue.fact in ("called", "text") and all(_has_parts(*hit) for hit in found.hits.items())
    framed = clue._replace(fact="part") if in_parts else clue  # a card's other lines are no part of its name
    for example, nodes in found.hits.items():
        index, name = example.index, spelled(clue.term.on(example.variables))
        target = nodes.bit_length() - 1
        anywhere = index.matching(clue.fact, clue.op, name)
        holders = (index.row_of(target), *index.ancestors(index.row_of(target)))
        having = next(filter(None, (anywhere & index.span(holder) for holder in holders)), 0)
        places = [target] if clue.beside is None else members(index.innermost(having))
        texts = [text for at in places for text in index.fact(framed.fact, at) if name and name in text]
        names.add(name)
        frames.add(texts[0].partition(name)[::2] if texts else None)
        is_a_part &= folded(name) in map(folded, index.fact("part", target))
    known = [frame for frame in frames if frame] if len(names) > 1 and None not in frames else []
    if len(known) == 1 and not re.search(r"\d", "".join(known[0])):
        return [clue] * in_parts + [_framed(framed, "like", *known[0])]
    if is_a_part:
        return [clue, Clue("part", "like", clue.term)]
    if known and clue.op in ("has", "includes"):
        before, after = _shape([each[::-1] for each, _ in known]), _shape([each for _, each in known])
        if (before, after) != ([ANY_TEXT], [ANY_TEXT]):
            return [clue] * in_parts + [_framed(framed, "fits", "".join(reversed(before)), "".join(after))]
    return [clue]


def _has_parts(example: Example, nodes: int) -> bool:
    return len(example.index.fact("part", nodes.bit_length() - 1)) > 1


def _shape(sides: list[str]) -> list[str]:
    """What the texts on one side of the name share, outwards from it: "12. " and "7. " are both a numbering."""
    shapes = [
        [ANY_NUMBER if each[0].isdigit() else each for each in re.findall(f"{NUMBER.pattern}|.", side)]
        for side in sides
    ]
    if all(shape == shapes[0] for shape in shapes):
        return shapes[0]
    shared = "".join(re.findall(r"^\W*", commonprefix(sides)))
    return [*shared, ANY_TEXT] if shared.strip() else [ANY_TEXT]


def _framed(clue: Clue, op: str, before: str, after: str) -> Clue:
    assert clue.term
    first, last = ([q.Constant(value=text)] if text else [] for text in (before, after))
    return clue._replace(op=op, value=Term(q.Join(pieces=(*first, clue.term.value, *last))))
