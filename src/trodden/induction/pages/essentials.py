"""Which of the rules that cover the moves on pages are steps: usual, conditional, or only the way to another."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from itertools import product

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.facts import role_of
from trodden.induction import thresholds
from trodden.induction.pages.choices import tabled_click
from trodden.induction.pages.conditions import separating
from trodden.induction.pages.moves import INPUTS, Move, is_control
from trodden.induction.pages.plan import in_order
from trodden.induction.pages.rules import ITEM, Cover, Rule
from trodden.induction.pages.searches import Lead, is_there, steering
from trodden.induction.synthesis.terms import Term


class Essentials:
    """`core` has the steps in their order, and `others` the remaining rules. The result uses the values in `read`."""

    def __init__(self, cover: Cover, read: set[str]) -> None:
        self.cover, self.cases = cover, len(cover.traces)
        rules = [part for rule in cover.rules() for part in self._stages(rule)]
        self._pool_suggestions(rules)
        self._tie_to_request(rules, read)
        closing = {case for rule in rules if self.share(rule) >= thresholds.MAJORITY for case in self.closes(rule)}
        if len(closing) < thresholds.COMMON_ENDING * self.cases and (tabled := tabled_click(cover)):
            rules = [rule for rule in rules if not self.closes(rule)] + [tabled]
        optional = rules if "conditional steps" in cover.idioms else []
        self.conditions = {rule: found for rule in optional if (found := self._condition(rule))}
        special = [rule for rule in self.conditions if self.closes(rule)]
        for rule in rules if special else ():
            if (
                rule not in special and self.closes(rule) and self.share(rule) >= thresholds.ONE_OF_SEVERAL_WAYS
            ):  # the ending for all other cases
                others = tuple(q.Not(condition=self.conditions[other]) for other in special)
                self.conditions[rule] = others[0] if len(others) == 1 else q.Every(conditions=others)
        self.core = in_order([r for r in rules if r in self.conditions or self._is_usual(r)])
        self.others = [rule for rule in rules if rule not in self.core]
        for place in reversed(range(len(self.core) - 1)):
            if self._only_leads(self.core[place], self.core[place + 1]):
                del self.core[place]

    def share(self, rule: Rule) -> float:
        return len(rule.hits) / self.cases

    def closes(self, rule: Rule) -> set[int]:
        return {
            case for case, moves in rule.hits.items() if moves[-1] is self.cover.traces[case].demonstration.moves[-1]
        }

    def lead(self, rule: Rule, spent: set[Move]) -> Lead:
        lead: Lead = {}
        for case, hits in rule.hits.items():
            lead[case] = []
            for move in self.cover.traces[case].moves:
                if move is hits[0]:
                    break
                if move in spent:
                    lead[case] = lead[case] if move.kind == "click" and not move.changes_page else []
                elif move.kind in ("click", "hover") and move in self.cover.examples:
                    lead[case].append(move)
        return lead

    def _pool_suggestions(self, rules: list[Rule]) -> None:
        """Lists of suggestions on one form work alike: if the first match did for one of them, it does for all."""
        lists = [rule for rule in rules if self._completes_typing(rule)]
        for rule in lists if any(rule.target.pick in ("first", "any") for rule in lists) else ():
            if rule.target.pick == "one":
                rule.acts.insert(0, rule.act.but(target=rule.target.but(pick="first")))

    def _tie_to_request(self, rules: list[Rule], read: set[str]) -> None:
        """A value that no step uses, but that the page showed at the last click, says on which record to click."""
        used = {ITEM, self.cover.listed, *read, *(name for rule in rules for name in rule.variables)}
        unused = [term.value for term in self.cover.terms if not term.cost and not term.names & used]
        for rule, value in product([rule for rule in rules if self.closes(rule)], unused):
            anchor = q.Query(where=(q.Match(fact="text", op="like", value=value),), pick="all")
            acts = [
                act.but(target=act.target.but(beside=(*act.target.beside, anchor))) for act in rule.acts if act.target
            ]
            if all(is_there(self.cover, acts[0].target or anchor, moves[-1]) for moves in rule.hits.values()):
                rule.acts = acts

    def _stages(self, rule: Rule) -> list[Rule]:
        """A control that every recording used twice, with other work in between, is two steps."""
        times = Counter(map(len, rule.hits.values())).most_common(1)[0]
        apart = all(
            b.number - a.number > 1 for moves in rule.hits.values() for a, b in zip(moves, moves[1:], strict=False)
        )
        alike = times[1] >= thresholds.NEARLY_ALL * self.cases and (
            apart or self.cases >= thresholds.WITNESSES or not rule.variables and self.closes(rule)
        )
        if (
            times[0] == 1
            or not alike
            or rule.target.pick == "all"
            or ITEM in rule.variables
            or rule.act.action in INPUTS
        ):
            return [rule]
        hits = {case: moves for case, moves in rule.hits.items() if len(moves) == times[0]}
        stages = [replace(rule, hits={case: [moves[n]] for case, moves in hits.items()}) for n in range(times[0])]
        for stage in stages:  # as "Delete" in a row, and "Delete" in the dialog that follows, each has marks of its own
            queries, explained, _ = self.cover.targets([moves[0] for moves in stage.hits.values()])
            if len(explained) == len(hits):
                stage.acts = list(dict.fromkeys([*(rule.act.but(target=query) for query in queries[:1]), *rule.acts]))
        return stages

    def _is_usual(self, rule: Rule) -> bool:
        if rule.act.action == "press" and rule.act.value == q.Constant(value="Enter"):
            return self.share(rule) > thresholds.MAJORITY
        entered = {case for case, trace in self.cover.traces.items() if any(m.value == "Enter" for m in trace.moves)}
        clicks = [moves[0] for moves in rule.hits.values() if rule.act.action == "click" and not rule.variables]
        idle = [m for m in clicks if m.node and m.node.full_text and not is_control(m.node) and not m.changes_page]
        if len(idle) == len(rule.hits) and rule.target.pick == "one" and not self.closes(rule):
            return False  # plain text that answers to nothing
        if self._completes_typing(rule):
            return (
                self.share(rule) >= thresholds.ONE_OF_SEVERAL_WAYS
            )  # the others typed the whole text, or chose with the keyboard
        if rule.act.action == "click" and rule.hits and (node := next(iter(rule.hits.values()))[0].node):
            if role_of(node) == "button" and len(entered) <= thresholds.MAJORITY * self.cases:
                return (
                    len(rule.hits.keys() | entered) >= thresholds.MAJORITY * self.cases
                    and self.share(rule) >= thresholds.ONE_OF_SEVERAL_WAYS
                )
        return self.share(rule) >= thresholds.MAJORITY and (
            self.cases != 2 or len(rule.hits) == 2 or bool(rule.variables)
        )

    def _completes_typing(self, rule: Rule) -> bool:
        suggested = any(match.op in ("has", "starts") for match in rule.target.where) and bool(rule.variables)
        return suggested and all(self._follows_input(case, moves[0]) for case, moves in rule.hits.items())

    def _follows_input(self, case: int, move: Move) -> bool:
        moves = self.cover.traces[case].moves
        return move is not moves[0] and moves[moves.index(move) - 1].kind == "type"

    def _condition(self, rule: Rule) -> q.Condition | None:
        """A step that the request's own values switch on and off."""
        if (
            self.share(rule) >= thresholds.NEARLY_ALL
            or self.cases < thresholds.WITNESSES
            or (len(rule.hits) < thresholds.WITNESSES and not rule.variables)
        ):
            return None
        if rule.variables and len(self.closes(rule)) * 2 > len(rule.hits):
            return None  # leaving out the step that does the job would end in a false "done"
        needs = {case: trace.need(None, trace.demonstration.moves[0]) for case, trace in self.cover.traces.items()}
        taken, skipped = (
            [need for case, need in needs.items() if (case in rule.hits) == side] for side in (True, False)
        )
        own = [Term(match.value) for match in rule.act.parts(q.Match) if match.value.kind != "constant"]
        own += [Term(rule.act.value)] if rule.act.value and rule.variables else []
        if (
            own
            and (found := separating(taken, skipped, own, slack=thresholds.UNEXPLAINED_SKIPS))
            and self.share(rule) >= thresholds.RAREST_BRANCH
        ):
            return found if not isinstance(found, q.Compare) or found.op == "not" else None
        enough = len(skipped) >= thresholds.WITNESSES and not rule.variables
        return separating(taken, skipped, [term for term in self.cover.terms if not term.cost]) if enough else None

    def _only_leads(self, rule: Rule, following: Rule) -> bool:
        """Whether recordings clicked this as often as it took, or not at all, to get at the following step."""
        if rule.act.action not in ("click", "hover") or rule.target.pick == "all" or ITEM in rule.variables:
            return False
        sends = all(self._follows_input(case, ms[0]) for case, ms in rule.hits.items())
        if isinstance(following.target.number, q.Transform) and following.target.number.name == "place":
            return not sends and any(is_there(self.cover, following.target, ms[0]) for ms in rule.hits.values())
        repeated = sum(len(moves) > 1 for moves in rule.hits.values()) >= max(1, thresholds.REPEATED * len(rule.hits))
        clicked = [moves[0] for moves in rule.hits.values()]
        numbered = not rule.variables and all(move.node and re.search(r"\d", move.node.full_text) for move in clicked)
        if (
            rule in self.conditions
            or sends
            or (self.share(rule) == 1 and not (repeated or numbered) and self.cases > thresholds.WITNESSES)
        ):
            return False
        lead = self.lead(following, {m for r in self.core if r is not rule for ms in r.hits.values() for m in ms})
        others = {case: [m for m in moves if m not in rule.hits.get(case, ())] for case, moves in lead.items()}
        if (dial := steering(self.cover, following, others)) and not any(_shows(self.cover, dial, m) for m in clicked):
            return False  # it opens the dial, which other clicks turn
        if not rule.variables and steering(self.cover, following, {case: rule.hits.get(case, []) for case in lead}):
            return True
        hid = sum(not is_there(self.cover, following.target, moves[0]) for moves in rule.hits.values())
        without = [case for case in following.hits if case not in rule.hits]
        if without and not (hid or rule.variables) and following.variables and following.act.action == "click":
            return all(move.node and role_of(move.node) == "link" for move in clicked)  # the record was in view anyway
        if hid < thresholds.MAJORITY * len(rule.hits) or not (
            repeated or without or (numbered and following.variables)
        ):
            return False
        if rule.variables or not following.variables:
            return repeated or len(without) >= max(1, thresholds.DONE_WITHOUT * self.cases)
        return True


def _shows(cover: Cover, dial: w.Until, move: Move) -> bool:
    return all(is_there(cover, read.query, move) for read in dial.condition.parts(q.Read))
