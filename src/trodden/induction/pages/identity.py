"""A text that includes a name may be a longer name. Where the recordings show what stands around it, that is asked."""

import re
from collections.abc import Iterator
from os.path import commonprefix

from trodden.core import query as q
from trodden.core.index import ANY_NUMBER, ANY_TEXT, NUMBER, members
from trodden.core.tree import TEXT
from trodden.induction.pages.clues import Clue, Example, may_be_constant
from trodden.induction.pages.picks import Found, scope_of
from trodden.induction.synthesis.terms import Term
from trodden.safety.private import has_a_code
from trodden.text.words import folded, spelled

_LOOSE = ("has", "includes", "starts", "ends")
_NAMING = ("text", "called", "part")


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


def in_its_field(query: q.Query, found: Found) -> q.Query:
    """A name counts only where the recordings had it: a customer called Bern is not one who lives there."""
    if query.source != q.PAGE or len(found.hits) < 2:
        return query

    def matches(each: q.Query) -> list[int]:
        return [scope_of(example, q.PAGE).matches(each)[1] for example in found.hits]

    for place, part in enumerate((*query.beside, query)):
        is_own, before = place == len(query.beside), matches(query)
        named = tuple(each for each in part.where if each.fact in _NAMING and any(each.parts(q.Variable)))
        for mark in _field_marks(named, found, is_own) if named else ():
            marked = (query if is_own else part).but(where=(*part.where, mark))
            narrower = (
                marked if is_own else query.but(beside=(*query.beside[:place], marked, *query.beside[place + 1 :]))
            )
            if mark not in part.where and matches(narrower) == before:
                query = narrower
                break
    return query


def _field_marks(named: tuple[q.Match, ...], found: Found, is_own: bool) -> Iterator[q.Match]:
    """Of the name in one recording, best first. A mark that other rows lack tells of the record, and not the field."""
    example, nodes = next(iter(found.hits.items()))
    index, target = example.index, nodes.bit_length() - 1
    having = scope_of(example, q.PAGE).matches(q.Query(where=named))[1]
    near = next(filter(None, (having & index.span(up) for up in (target, *index.ancestors(target)))), 0)
    row = index.row_of(target)
    rows = sum(map(index.is_row, index.children(index.parents[row]))) if row else 0
    for at in [target] if is_own else members(index.innermost(near)):
        tag = index.nodes[at].tag
        marks = [("column", each) for each in index.fact("column", at)] * (not index.texts[at].isdigit())
        if not is_own:
            marks += [("class", each) for each in index.fact("class", at)]
            marks += [
                ("parent", each) for each in index.fact("parent", at) if each[0] == "." and index.parents[at] > row
            ]
            marks += [("place", each) for each in index.fact("place", at) if tag == "td"]
            marks += [("tag", tag)] * (tag not in ("div", "span", "td", TEXT))
        for fact, value in marks:
            is_usual = index.matching(fact, "is", value).bit_count() >= rows - 1  # one may be the heading
            if is_usual and (fact in ("place", "tag") or may_be_constant(fact, value, set()) and not has_a_code(value)):
                yield q.Match(fact=fact, value=q.Constant(value=value))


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
