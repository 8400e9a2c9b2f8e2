"""The ways in which a program can explain recordings. `induction.without` switches any of them off by its name."""

from collections.abc import Collection

from trodden.core.errors import UsageError
from trodden.induction.idioms import (
    arithmetic,
    comparisons,
    days,
    directories,
    existence,
    free_slot,
    look_ups,
    parts,
    quoted_cells,
    records,
    request,
    searches,
    series,
    shown,
    tables,
    texts,
)
from trodden.induction.synthesis.idioms import Idiom, Idioms

# Those that explain values are tried in this order.
IDIOMS = {
    "values of the request": Idiom(terms=request.terms, sources=request.lists),
    "terms of the app": Idiom(terms=request.choices),
    "days": Idiom(terms=days.terms, values=days.values),
    "directories": Idiom(terms=directories.terms),
    "shown values": Idiom(values=shown.values),
    "records": Idiom(values=records.values),
    "parts": Idiom(values=parts.values),
    "texts": Idiom(values=texts.values),
    "arithmetic": Idiom(values=arithmetic.values),
    "tables": Idiom(values=tables.values),
    "searches": Idiom(sources=searches.sources),
    "look-ups": Idiom(joins=look_ups.joins),
    "quoted cells": Idiom(findings=quoted_cells.findings),
    "free slot": Idiom(findings=free_slot.findings),
    "comparisons": Idiom(guards=comparisons.guards),
    "series": Idiom(guards=series.guards),
    "existence": Idiom(guards=existence.guards),
    "reads for each": Idiom(),
    "paging": Idiom(),
    "waiting": Idiom(),
    "conditions": Idiom(),  # an "if" in the request forces one
    "half programs": Idiom(),
    "selector words": Idiom(),
    "merging": Idiom(),
    "attaching": Idiom(),  # of wordings that have no success that writes
    "failures": Idiom(),  # repeating one has a cost
    "empty successes": Idiom(),  # count as evidence
    "idle writes": Idiom(),  # an update that changes nothing is no effect
    "cannot tell": Idiom(),
}
ON_PAGES = {
    "turning pages": Idiom(),  # to "the 7th result"
    "dials": Idiom(),  # clicking up or down until a value shows
    "uncovering": Idiom(),  # clicking until a target shows
    "interruptions": Idiom(),  # a dialog that comes now and then
    "loops over lists": Idiom(),
    "tabled click": Idiom(),  # this button for that status
    "fly-out menus": Idiom(),  # hovering that no recorder saw
    "other layouts": Idiom(),  # a second query, for where the first finds nothing
    "labelled fields": Idiom(),  # a field takes what the page gives under its label
    "earlier pages": Idiom(),  # a value is noted before its page is left
    "conditional steps": Idiom(),
}
IN_CONVERSATIONS = {
    "consent": Idiom(),  # a write waits for the user's yes
    "policy checks": Idiom(),  # and for a judgement on the system message's rule
    "guards": Idiom(),  # conditions that tell granted requests from refused ones
    "handovers": Idiom(),
    "asking": Idiom(),  # for a value that the request did not give
    "usual values": Idiom(),  # which stand unless the user wants another
    "going through lists": Idiom(),
}
IDIOMS |= ON_PAGES | IN_CONVERSATIONS


def idioms_without(names: Collection[str] = ()) -> Idioms:
    if unknown := sorted(set(names) - IDIOMS.keys()):
        raise UsageError(f'induction.without has "{unknown[0]}", which is no idiom. They are: {", ".join(IDIOMS)}.')
    return Idioms({name: idiom for name, idiom in IDIOMS.items() if name not in names})
