"""Finds which templates are one procedure: those that one program reproduces."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from trodden.core import query as q
from trodden.core.hashing import digest
from trodden.core.workflow import Act, Workflow
from trodden.induction import costs, holdout, thresholds
from trodden.induction.demonstration import Demonstration
from trodden.induction.pages.endings import by_ending, end_of, route_of
from trodden.induction.pages.moves import INPUTS
from trodden.induction.pages.picks import SUPERLATIVE
from trodden.induction.pages.program import programs
from trodden.induction.pages.results import cited
from trodden.induction.pages.templates import Template
from trodden.induction.parameters import parameter_of
from trodden.induction.replay import replay
from trodden.induction.searches import Searches
from trodden.matching.terms import terms
from trodden.text.wording import escaped, literal_text, pieces
from trodden.text.words import folded

_STORED = TypeAdapter(list[tuple[Workflow, float]])
_Key = tuple[frozenset[str], frozenset[str]]


@dataclass(eq=False)
class Procedure:
    app: str
    templates: list[Template]  # with the same name for a parameter in all of them
    writers: frozenset[str]
    searches: Searches

    def of(self, templates: list[Template]) -> Procedure:
        """Another procedure of the same app."""
        return replace(self, templates=templates)

    @cached_property
    def demonstrations(self) -> list[Demonstration]:
        found = [each for template in self.templates for each in template.demonstrations]
        return sorted(found, key=lambda each: (each.task, each.recording.ids.key))

    @cached_property
    def sources(self) -> list[Demonstration]:
        kept = {case.recording for case in holdout.split([each.case for each in self.demonstrations])[0]}
        return [each for each in self.demonstrations if each.recording.ids.key in kept]

    @cached_property
    def roles(self) -> dict[str, str]:
        return {name: role for template in self.templates for name, role in template.roles.items()}

    @cached_property
    def head(self) -> Workflow:
        quoted = {name for template in self.templates for name in template.quoted}
        parameters = tuple(parameter_of(name, self.demonstrations, name in quoted) for name in self.roles)
        wordings = tuple(template.wording for template in self.templates)
        return Workflow(name="", app=self.app, goal=wordings[0], wordings=wordings, parameters=parameters, steps=())

    @cached_property
    def ranked(self) -> list[tuple[Workflow, float]]:
        return self.induced_from(self.sources)

    def induced_from(self, demonstrations: Sequence[Demonstration]) -> list[tuple[Workflow, float]]:
        """Programs with the share of these demonstrations that each reproduces, best first."""
        shown, head = demonstrations[: thresholds.MOST_INSTANCES], self.head

        def search() -> list[tuple[Workflow, float]]:
            found = programs(head, shown, self.writers)
            return [(each.but(goal="", wordings=()), self.merit(each, shown)) for each in found]

        read = [(each.content, each.arguments) for each in shown], shown[0].idioms.names, sorted(self.writers)
        found = self.searches.run(digest(self.app, head.parameters, read), _STORED, search, shown[0].recording)
        fits = [(each.but(goal=head.goal, wordings=head.wordings), fit) for each, fit in found or ()]
        best = max((fit for _, fit in fits), default=0)
        return sorted(fits, key=lambda pair: min(best - thresholds.SLACK, pair[1]), reverse=True)

    def merit(self, workflow: Workflow, demonstrations: Sequence[Demonstration]) -> float:
        return self.fit(workflow, demonstrations[: thresholds.MOST_INSTANCES]) * _credit(workflow, len(demonstrations))

    def fit(self, workflow: Workflow, demonstrations: Sequence[Demonstration]) -> float:
        return sum(replay(workflow, each, self.writers).result == "right" for each in demonstrations) / len(
            demonstrations
        )


def _credit(workflow: Workflow, recordings: int) -> float:
    """A last click by a number or a position that the request does not give may have fitted by chance."""
    last = workflow.steps[-1]
    if not isinstance(last, Act) or not last.target or any(last.parts(q.Variable)) or workflow.returns:
        return 1
    numbered = any(str(constant.value).isdigit() for constant in last.parts(q.Constant))
    positional = last.target.pick != "one" and len(workflow.steps) == 1
    deaf = bool(workflow.parameters) and not any(workflow.parts(q.Variable))
    return costs.LUCKY_FIT if (numbered or positional) and (recordings < thresholds.FEW_RECORDINGS or deaf) else 1


def procedures_of(blank: Procedure, templates: list[Template]) -> list[Procedure]:
    pools: dict[_Key, list[Template]] = defaultdict(list)
    for template in templates:
        pools[frozenset(template.roles.values()), _effects(template)].append(template)
    found = {key: [each for part in by_ending(pool) for each in _divided(blank, part)] for key, pool in pools.items()}
    for key in sorted(found, key=lambda key: -len(key[0])):
        narrower = [others for (roles, effects), others in found.items() if roles < key[0] and effects == key[1]]
        for place in range(len(found[key])):
            for others in narrower:
                for special in list(others):
                    if general := _generalised(found[key][place], special):
                        found[key][place] = general
                        others.remove(special)
    return [procedure for procedures in found.values() for procedure in procedures if procedure.ranked]


def former_wordings(procedure: Procedure, others: Iterable[Procedure]) -> Iterator[str]:
    """Those that a changed page has set apart: the procedure does their oldest recording, and not their latest."""
    for template in (template for other in others if other is not procedure for template in other.templates):
        if template.demonstrations[1:] and set(template.roles.values()) == set(procedure.roles.values()):
            own = _renamed(template, procedure.roles)
            oldest = min(own.demonstrations, key=lambda each: str(each.recording.time))
            if oldest.recording.time and procedure.fit(procedure.ranked[0][0], [oldest]):
                yield own.wording


def _effects(template: Template) -> frozenset[str]:
    """What most of its recordings entered, what their answers cite, and which extreme it asks for."""
    seen: Counter[str] = Counter()
    for each in template.demonstrations:
        seen.update({move.kind for move in each.moves if move.kind in INPUTS and not move.searches})
        if page := each.last_page:
            seen.update(
                {name for at in cited(each, page) for fact in ("column", "label") for name in page.fact(fact, at)}
            )
    usual = {effect for effect, count in seen.items() if count > thresholds.USUAL * len(template.demonstrations)}
    captions = {word for _, name in route_of(template) for word in name.split()}  # as in "Move to top"
    said = (word for word in literal_text(template.wording).split() if folded(word) not in captions)
    extremes = " ".join(filter(SUPERLATIVE.match, said))
    return frozenset(usual | set(terms(extremes)))


def _divided(blank: Procedure, pool: list[Template]) -> list[Procedure]:
    """Induces from the whole pool, keeps the templates that the result reproduces, and goes on with the rest."""
    pool = [_renamed(template, pool[0].roles) for template in pool]
    procedures: list[Procedure] = []
    together = True
    while pool and (pool[0].tasks >= thresholds.WITNESSES or len(procedures) < thresholds.MOST_STRAYS):
        procedure = blank.of(pool) if together else _leading(blank, pool)
        kept = _reproduced(procedure, pool) if pool[1:] and (together or pool[0].roles) else pool[:1]
        enough = (
            thresholds.COMMON_PROGRAM if pool[0].roles else thresholds.ALL_BUT_SLIPS
        )  # without values, requests may agree by chance
        if together and pool[1:] and sum(each.tasks for each in kept) < enough * sum(each.tasks for each in pool):
            together = False  # they have too little in common, so each leads in turn
            continue
        kept = kept if together or pool[0] in kept else pool[:1]
        procedures.append(procedure if kept == procedure.templates else blank.of(kept))
        pool = [template for template in pool if template not in kept]
    return procedures


def _leading(blank: Procedure, pool: list[Template]) -> Procedure:
    """The first template. A rare one teaches little, so it has those of its end or its route beside it."""
    for mark in (end_of, route_of) if pool[0].tasks < thresholds.WITNESSES and pool[0].roles else ():
        own = mark(pool[0])
        alike = [each for each in pool if mark(each) == own]
        if alike[1:] and _reproduced(procedure := blank.of(alike), alike) == alike:
            return procedure
    return blank.of(pool[:1])


def _reproduced(procedure: Procedure, templates: list[Template]) -> list[Template]:
    if not procedure.ranked:
        return []
    workflow = procedure.ranked[0][0]
    return [
        template
        for template in templates
        if procedure.fit(workflow, template.demonstrations[: thresholds.MOST_REPLAYS]) > thresholds.MAJORITY
    ]


def _generalised(general: Procedure, special: Procedure) -> Procedure | None:
    """One procedure in which the parameters that the special case lacks are optional, if that does both."""
    if not general.ranked or not special.ranked or len(general.demonstrations) < 2:
        return None
    extra = {name for name, role in general.roles.items() if role not in special.roles.values()}
    lacking = [_renamed(template, general.roles) for template in special.templates]
    if not _can_do_without(general.ranked[0][0], extra):
        return None
    both = general.of([*general.templates, *lacking])
    fits = len(_reproduced(both, both.templates)) == len(both.templates)
    return both if fits and both.ranked[0][1] >= min(general.ranked[0][1], special.ranked[0][1]) else None


def _can_do_without(workflow: Workflow, names: set[str]) -> bool:
    """Whether these only narrow a query down."""

    def stripped(part: Any) -> Any:
        if isinstance(part, q.Query):
            return part.but(beside=tuple(a for a in part.beside if not names & {v.name for v in a.parts(q.Variable)}))
        return part

    bare = workflow.rewritten(stripped)
    return bare != workflow and not names & {variable.name for variable in bare.parts(q.Variable)}


def _renamed(template: Template, roles: dict[str, str]) -> Template:
    by_role = {role: name for name, role in roles.items()}
    names = {name: by_role.get(role, name) for name, role in template.roles.items()}
    if all(old == new for old, new in names.items()):
        return template
    return Template(
        "".join(
            escaped(literal) + (f"{{{names[name]}}}" if name else "") for literal, name in pieces(template.wording)
        ),
        {names[name]: role for name, role in template.roles.items()},
        frozenset(names[name] for name in template.lists),
        frozenset(names[name] for name in template.quoted),
        [
            each.given({names[name]: value for name, value in each.arguments.items()})
            for each in template.demonstrations
        ],
    )
