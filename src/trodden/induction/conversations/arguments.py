"""Explains every argument of a procedure's calls: an earlier result, a constant, the user's words or a judgement."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.index import members
from trodden.induction import thresholds
from trodden.induction.conversations import asking, sources
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.dialogue import Use, share, subjects
from trodden.induction.conversations.forms import fields_of, parameter_of, pattern_of
from trodden.induction.conversations.naming import slug, thing
from trodden.induction.conversations.parts import Instance
from trodden.induction.idioms.records import cut_down
from trodden.induction.synthesis.assembly import unused_name
from trodden.induction.synthesis.sources import at_path
from trodden.induction.synthesis.terms import variables_in
from trodden.safety.private import is_identifier
from trodden.text.mentions import mentions
from trodden.text.results import leaves


@dataclass
class Slot:
    """A parameter, with the arguments that it fills and what stands in when it is not given."""

    parameter: w.Parameter
    fills: list[tuple[str, str]]  # tool and argument
    default: q.Value | None = None

    def value(self, instance: Instance) -> Any:
        given = (use.arguments.get(argument) for tool, argument in self.fills if (use := instance.use(tool)))
        return next(given, None)


@dataclass
class Explainer:
    """Takes a procedure's calls in order, and keeps the variables that they have introduced."""

    corpus: Corpus
    instances: Sequence[Instance]
    failed: Sequence[Instance] = ()
    rank: int = 0  # which of several equally good explanations to take
    searched: dict[tuple[Any, ...], list[q.Value]] = field(default_factory=dict)  # shared between the ranks
    slots: list[Slot] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)  # each tool's variable

    def variables(self, instance: Instance) -> dict[str, Any]:
        found = {name: use.result for tool, name in self.results.items() if (use := instance.use(tool))}
        return found | {slot.parameter.name: slot.value(instance) for slot in self.slots}

    def arguments(self, instance: Instance) -> dict[str, Any]:
        """What a caller would have had to give for the workflow to do what this conversation did."""
        variables = self.variables(instance)
        return {
            slot.parameter.name: value
            for slot in self.slots
            if (value := slot.value(instance)) is not None
            and not (slot.default and sources.evaluated(slot.default, variables) == value)
        }

    def free_name(self, wanted: str) -> str:
        taken = {q.PAGE, "item", *self.results.values(), *(slot.parameter.name for slot in self.slots)}
        return unused_name(wanted if wanted.isidentifier() else slug(wanted) or "value", taken)

    def call(self, tool: str, known: dict[str, q.Value] | None = None) -> tuple[list[w.WorkflowStep], w.UseTool]:
        """A call of the tool, and the steps that first fill in any parameter that the caller left out."""
        uses = {each: use for each in self.instances if (use := each.use(tool))}
        counts = Counter(name for use in uses.values() for name in use.arguments)
        arguments, preparing = dict(known or {}), []
        for name in (name for name in counts if name not in arguments):
            having = {each: use for each, use in uses.items() if name in use.arguments}
            always = len(having) == len(uses)
            value = self._explained(tool, name, having) if always else None
            if value is None:
                value, fallback = self._parameter(tool, name, having, always)
                preparing += fallback
            arguments[name] = value
        writes = self.corpus.writes(tool)
        into = self.results[tool] = self.free_name(self._result_name(tool))
        signs = self.corpus.signs(tool, uses.values()) if writes else None
        return preparing, w.UseTool(tool=tool, arguments=arguments, into=into, writes=writes, signs=signs)

    def _result_name(self, tool: str) -> str:
        if self.corpus.writes(tool) and tool == self.instances[0].last.tool:
            return "result"
        name = slug(thing(tool))
        is_an_argument = any(name in uses[0].arguments for uses in self.corpus.uses.values())
        return f"{name}_found" if is_an_argument else name

    def _explained(self, tool: str, name: str, uses: dict[Instance, Use]) -> q.Value | None:
        for slot in self.slots:
            if self._fit(q.Variable(name=slot.parameter.name), name, uses) >= thresholds.RELIABLE:
                slot.fills.append((tool, name))
                return q.Variable(name=slot.parameter.name)
        values = [use.arguments[name] for use in uses.values()]
        chosen = all(use.told_in(use.arguments[name]) is not None for use in uses.values())
        fitting = [value for value, fit in self._readings(tool, name, uses) if fit >= thresholds.RELIABLE]
        if fitting and not (chosen and not all(map(is_identifier, values))) and not self._is_a_choice(tool, name, uses):
            return fitting[min(self.rank, len(fitting) - 1)]
        constant = q.Constant(value=values[0])
        is_steady = constant in self._candidates(name, uses) and all(value == values[0] for value in values)
        return constant if is_steady and not self._happen_to_agree(name, list(uses.values())) else None

    def _is_a_choice(self, tool: str, name: str, uses: dict[Instance, Use]) -> bool:
        """Whether users agreed to a value that had alternatives. Others may well want one of those."""
        if not self.corpus.writes(tool) or not all(use.consented for use in uses.values()):
            return False
        pattern = pattern_of({value for use in uses.values() for _, value in leaves(use.arguments[name])})
        others = (
            value
            for use in uses.values()
            for earlier in use.earlier
            for value in earlier.shown - use.given
            if earlier.tool not in self.results
        )
        return bool(pattern) and any(re.fullmatch(pattern, str(value)) for value in others)

    def _fit(self, value: q.Value, name: str, uses: dict[Instance, Use]) -> float:
        return share(self._reproduced(value, name, uses), uses.values())

    def _reproduced(self, value: q.Value, name: str, uses: dict[Instance, Use]) -> Iterator[Use]:
        for each, use in uses.items():
            if name in use.arguments and sources.evaluated(value, self.variables(each)) == use.arguments[name]:
                yield use

    def _candidates(self, name: str, uses: dict[Instance, Use]) -> list[q.Value]:
        key = (name, *uses, *self.results.values(), *(slot.parameter.name for slot in self.slots))
        if key not in self.searched:
            examples = ((use, use.arguments[name], self.variables(each)) for each, use in uses.items())
            self.searched[key] = sources.candidates(self.corpus, name, examples)
        return self.searched[key]

    def _readings(self, tool: str, name: str, uses: dict[Instance, Use]) -> list[tuple[q.Value, float]]:
        """Queries on earlier results, best first. Of two that fit alike, the one that failures follow loses."""
        failed = {each: use for each in self.failed if (use := each.use(tool))}
        scored = []
        for value in filter(variables_in, self._candidates(name, uses)):
            reproduced = list(self._reproduced(value, name, uses))
            by_position = any(query.pick not in ("one", "all") for query in value.parts(q.Query))
            if subjects(reproduced) >= (thresholds.WITNESSES if by_position else 1):
                scored.append((value, share(reproduced, uses.values()), self._fit(value, name, failed)))
        ranked = sorted(scored, key=lambda each: (-each[1], each[2] if each[1] >= thresholds.RELIABLE else 0))
        return [(value, fit) for value, fit, _ in ranked]

    def _happen_to_agree(self, name: str, uses: list[Use]) -> bool:
        """One value in every call may be chance: users chose it among others, or it is an amount of theirs."""
        value = uses[0].arguments[name]
        asked_for = share((use for use in uses if use.told_in(value) is not None), uses)
        was_chosen = len(self.corpus.by_key.get(name, ())) > 1 and asked_for >= thresholds.MOST
        amounts = [part for _, part in leaves(value) if type(part) in (int, float)]
        spoken_of = any(mentions(said.text, amount) for amount in amounts for use in uses for said in use.heard)
        return was_chosen or spoken_of or subjects(uses) < thresholds.WITNESSES

    def _parameter(
        self, tool: str, name: str, uses: dict[Instance, Use], always: bool
    ) -> tuple[q.Value, list[w.WorkflowStep]]:
        values = [use.arguments[name] for use in uses.values()]
        slot = Slot(parameter_of(self.corpus, tool, name, values).but(name=self.free_name(name)), [(tool, name)])
        fallback = self._fallback(slot, uses) if always else None
        shown_at = None if slot.default else self._shown_at(name, uses)
        slot.parameter = slot.parameter.but(required=always and fallback is None, shown_at=shown_at)
        self.slots.append(slot)
        value: q.Value = q.Variable(name=slot.parameter.name)
        steps = [fallback] if fallback else []
        if steps and not slot.default and (keys := fields_of(values)):
            steps.append(w.Note(into=slot.parameter.name, value=cut_down(value, keys)))
        elif always and slot.parameter.type == "date":
            value = q.Transform(name="date", of=value, option="YYYY-MM-DD")
        missing = q.Not(condition=q.Given(name=slot.parameter.name))
        return value, [w.If(condition=missing, then=tuple(steps))] if steps else []

    def _shown_at(self, name: str, uses: dict[Instance, Use]) -> q.Query | None:
        """Where an earlier result lists the values that it is chosen from."""
        listing: dict[tuple[str, str], list[Use]] = defaultdict(list)
        for each, use in uses.items():
            codes = [part for _, part in leaves(use.arguments[name]) if is_identifier(part)]
            for tool, source in self.results.items():
                if codes and (earlier := each.use(tool)):
                    index = earlier.result.index
                    for at in members(index.matching("text", "is", codes[0])):
                        listing[source, "".join(index.fact("path", at))].append(use)
        best = max(sorted(listing), key=lambda place: share(listing[place], uses.values()), default=None)
        is_reliable = best is not None and share(listing[best], uses.values()) >= thresholds.CONSISTENT
        return (
            q.Query(source=best[0], where=(at_path(best[1]),), pick="all") if best and best[1] and is_reliable else None
        )

    def _fallback(self, slot: Slot, uses: dict[Instance, Use]) -> w.WorkflowStep | None:
        """What the recorded agents did for a value that the request did not give."""
        (tool, name), into = slot.fills[0], slot.parameter.name
        turns = {use: use.told_in(use.arguments[name]) for use in uses.values()}
        if all(turn == 0 for turn in turns.values()):
            return None
        untold = {each: use for each, use in uses.items() if turns[use] is None}
        is_shown_first = (
            not self.corpus.writes(tool) or share((u for u in turns if u.consented), turns) >= thresholds.MOST
        )
        for value, fit in (
            self._readings(tool, name, uses) if is_shown_first and "usual values" in self.corpus.idioms else ()
        ):
            is_usual = fit >= thresholds.DEFAULT and subjects(self._reproduced(value, name, untold)) > 1
            if _is_plain(value) and (is_usual or _reads_field(value, name)):
                keys = fields_of([use.arguments[name] for use in turns])
                slot.default = value = cut_down(value.over, keys) if isinstance(value, q.Collect) else value
                return w.Note(into=into, value=value, why="This is the usual value, unless the user wants another.")
        if "asking" not in self.corpus.idioms:
            return None
        is_lone_read = not self.results and not self.corpus.writes(tool)
        if share(untold.values(), turns) <= (1 - thresholds.DEFAULT if is_lone_read else thresholds.MOST):
            return w.Ask(question=asking.question(self.corpus, name, list(turns)), into=into)
        return w.Open(question=asking.judgement(self.corpus, name, list(untold.values())), into=into)


def _is_plain(value: q.Value) -> bool:
    """Whether it only reads a field. Anything cleverer that fits just some of the recordings does so by chance."""
    is_simple = all(_is_unfiltered(query) and query.pick in ("one", "all", "first") for query in value.parts(q.Query))
    return is_simple and isinstance(value, q.Read | q.Collect)


def _is_unfiltered(query: q.Query) -> bool:
    return not any(isinstance(match.value, q.Constant) and match.fact == "text" for match in query.parts(q.Match))


def _reads_field(value: q.Value, name: str) -> bool:
    """Whether it reads the field that the argument is named after, so that the call keeps what is there."""
    query = next(value.parts(q.Query))
    paths = (match.value.value for match in query.where if match.fact == "path" and isinstance(match.value, q.Constant))
    expected = "all" if isinstance(value, q.Collect) else "one"
    return query.pick == expected and any(str(path).removesuffix("[]").rpartition(".")[2] == name for path in paths)
