"""Writes the steps on pages, each with the search that leads to it, and the interruptions between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.facts import role_of
from trodden.core.phrases import phrase
from trodden.core.windows import is_program, open_menus
from trodden.induction import thresholds
from trodden.induction.pages.essentials import Essentials
from trodden.induction.pages.guards import guarded
from trodden.induction.pages.moves import INPUTS, Move, is_for_files
from trodden.induction.pages.plan import Option, Slot, Trace, in_order
from trodden.induction.pages.rules import ITEM, Cover, Rule
from trodden.induction.pages.searches import is_there, steering, turning_pages, uncovering
from trodden.induction.pages.windows import window_for
from trodden.induction.synthesis.terms import Term
from trodden.text.verbs import READING
from trodden.text.words import words

MATCH = "match"
_LOOKING = READING | {"status", "log", "next", "previous", "open", "go", "prev", "more", "back", "sort"}


def page_slots(traces: Sequence[Trace], terms: Sequence[Term], answers: bool, read: set[str]) -> list[Slot]:
    """`answers` says that the work ends in an answer, so that its last click need not be a write."""
    cover = Cover(traces, terms)
    return _Arrangement(cover, answers, read).slots() if cover.examples else []


class _Arrangement(Essentials):
    def __init__(self, cover: Cover, answers: bool, read: set[str]) -> None:
        super().__init__(cover, read)
        self.answers = answers

    def slots(self) -> list[Slot]:
        slots: list[Slot] = []
        interrupting = [rule for rule in self.others if "interruptions" in self.cover.idioms and self._interrupts(rule)]
        spent = {move for rule in (*self.core, *interrupting) for moves in rule.hits.values() for move in moves}
        if any(rule.act.action == "press" and rule.act.value == q.Constant(value="Enter") for rule in self.core):
            spent |= {move for move, example in self.cover.examples.items() if example.suggested and _is_button(move)}
        for rule in self.core:
            rule.options = [self._option(rule, act) for act in rule.acts]
            lead = self.lead(rule, spent)
            ways = [dial] if (dial := steering(self.cover, rule, lead)) else uncovering(self.cover, rule, lead)
            options = list(zip(rule.acts, rule.options, strict=True))
            rule.options = [
                Option((*turns, *option.steps)) if turns else self._led(way, option)
                for way in ways or [None]
                for act, option in options
                for turns in [turning_pages(self.cover, replace(rule, acts=[act]), lead)]
            ]
            self._add_doubts(rule)
            slots.append(rule)
        for rule in interrupting:
            trailing = self.closes(rule)
            step = w.If(condition=q.Exists(query=rule.target), then=(rule.act.but(writes=bool(trailing)),))
            slots.append(Slot([Option((step,)) if trailing else Option(interruptions=(step,))], rule.hits))
        slots = in_order(slots) if interrupting else slots
        for note in filter(None, (rule.note for rule in self.core)):
            case = min(note.hits)
            later = (n for n, slot in enumerate(slots) if case in slot.hits and slot.order(case) >= note.order(case))
            slots.insert(next(later, 0), note)
        return self._looped(slots)

    def _interrupts(self, rule: Rule) -> bool:
        """Its target is there only now and then, is always clicked, and then goes away."""
        if rule.act.action != "click" or rule.variables or rule.target.pick != "one":
            return False
        hits = {move for moves in rule.hits.values() for move in moves}
        ignored = {
            e.case
            for m, e in self.cover.examples.items()
            if e.case not in rule.hits and is_there(self.cover, rule.target, m)
        }
        own = all(self._vanishes(rule, move) for move in hits)
        return own and len(ignored) <= thresholds.SLIPS * self.cases and not self._uncovers_next(rule)

    def _vanishes(self, rule: Rule, move: Move) -> bool:
        scope = self.cover.scope(move)
        scope.page = move.after
        return move.after is None or not scope.matches(rule.target)[1]

    def _uncovers_next(self, rule: Rule) -> bool:
        """A way back from a detour is no interruption: it shows wherever the detour is the task."""
        for case, moves in rule.hits.items():
            following = next((r for r in self.core if case in r.hits and r.order(case) > moves[0].order), None)
            if following and not is_there(self.cover, following.target, moves[0]):
                return True
        return False

    def _option(self, rule: Rule, act: w.Act) -> Option:
        confirms = sum(moves[-1].confirmed for moves in rule.hits.values()) * 2 > len(rule.hits)
        act = act.but(writes=confirms or self._writes(rule), confirms=confirms)
        act = act.but(when=window_for(moves[-1] for moves in rule.hits.values()))
        if act.action == "type" and all(is_for_files(moves[0].node) for moves in rule.hits.values()):
            act = act.but(action="upload")
        steps = guarded(act, [moves[0] for moves in rule.hits.values()], self.cover)
        if act.target and act.target.pick == "all":
            steps = (w.Each(item=MATCH, over=q.Read(query=act.target), steps=(act.but(target=q.Query(source=MATCH)),)),)
        if rule.open:
            name = f"text_{self.core.index(rule) + 1}"
            question = w.Open(question=f"What belongs in {phrase(rule.target)}?", into=name)
            steps = (question, act.but(value=q.Variable(name=name)))
        return Option((w.If(condition=self.conditions[rule], then=steps),) if rule in self.conditions else steps)

    def _led(self, way: w.WorkflowStep | None, option: Option) -> Option:
        if way is None:
            return option
        target = next((act.target for step in option.steps for act in step.parts(w.Act)), None)
        if target and target.where and isinstance(way, w.Each):
            way = way.but(until=q.Exists(query=target))
        elif target and target.where and isinstance(way, w.Until) and isinstance(way.condition, q.Exists):
            way = way.but(condition=q.Exists(query=target))
        return Option((way, *option.steps))

    def _add_doubts(self, rule: Rule) -> None:
        """A click that few recordings all made may have been needed only there. Live trials can tell."""
        place = self.core.index(rule)
        if (
            rule.variables
            or rule.act.action != "click"
            or rule is self.core[-1]
            or (self.cases >= thresholds.FEW_RECORDINGS and self.share(rule) == 1)
        ):
            return
        following = self.core[place + 1]
        ways = uncovering(self.cover, following, rule.hits) if following.variables else []
        rule.options += [Option((way,)) for way in ways]
        if (
            not ways
            and "interruptions" in self.cover.idioms
            and all(
                self._vanishes(rule, moves[0]) and is_there(self.cover, following.target, moves[0])
                for moves in rule.hits.values()
            )
        ):
            passing = Option(
                interruptions=(w.If(condition=q.Exists(query=rule.target), then=(rule.act.but(writes=False),)),)
            )
            rule.options.insert(0 if self.share(rule) < thresholds.NEARLY_ALL else len(rule.options), passing)

    def _writes(self, rule: Rule) -> bool:
        """Filling in a form that is sent later, following a link and searching change nothing. The rest may."""
        later = self.core[self.core.index(rule) + 1 :]
        if rule.act.action in INPUTS:
            return not any(other.act.action in ("click", "press") for other in later)
        if rule.act.action == "hover":
            return False
        move = next(iter(rule.hits.values()))[-1]
        assert move.page and move.at is not None and move.node
        named = {
            word
            for fact in ("called", "id", "name", "type")
            for text in move.page.fact(fact, move.at)
            for word in words(text)[:1]
        }
        if not later and not self.answers:
            return True
        is_a_command = role_of(move.node) == "menuitem" and is_program(move.page.nodes[0]) and not _opens_a_menu(move)
        if role_of(move.node) == "button" or rule.act.action == "press" or is_a_command:
            return not named & _LOOKING and "search" not in " ".join(move.page.fact("within", move.at)).lower()
        return bool(later) and not move.changes_page and role_of(move.node) not in ("link", "textbox")

    def _looped(self, slots: list[Slot]) -> list[Slot]:
        """Steps that use a list's item go into one loop, with whatever was done as often between them."""
        using = [n for n, slot in enumerate(slots) if isinstance(slot, Rule) and ITEM in slot.variables]
        if not using or not self.cover.listed:
            return slots
        times = {case: len(moves) for case, moves in slots[using[0]].hits.items() if len(moves) > 1}
        each_time = [
            n
            for n, slot in enumerate(slots)
            if times and all(len(slot.hits.get(case, ())) >= k for case, k in times.items())
        ]
        first, last = min(using + each_time), max(using + each_time)
        body = slots[first : last + 1]
        over = q.Variable(name=self.cover.listed)
        options = []
        for rank in range(min(3, max(len(slot.options) for slot in body))):
            steps = tuple(step for slot in body for step in slot.options[min(rank, len(slot.options) - 1)].steps)
            options.append(Option((w.Each(item=ITEM, over=over, steps=steps),)))
        return [*slots[:first], Slot(options, body[-1].hits), *slots[last + 1 :]]


def _opens_a_menu(move: Move) -> bool:
    return bool(move.after and open_menus(move.after.nodes[0]))


def _is_button(move: Move) -> bool:
    return move.node is not None and role_of(move.node) == "button"
