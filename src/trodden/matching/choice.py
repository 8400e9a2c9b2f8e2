"""Chooses the workflow that a request asks for, and its arguments."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from trodden.core.index import Index
from trodden.core.tree import Node
from trodden.core.workflow import Workflow
from trodden.matching import costs, embeddings, nearness
from trodden.matching.exact import Fit, fitted
from trodden.matching.guesses import is_plausible, says_enough
from trodden.matching.loose import Reader, Reading, Surroundings
from trodden.matching.meaning import QUESTION, STATEMENT, is_doubtful
from trodden.matching.pages import Page
from trodden.matching.profile import Profile, profile_of
from trodden.matching.sentence import parsed
from trodden.matching.values import CLOSERS, is_free
from trodden.safety.secrets import masked
from trodden.text.values import DAY
from trodden.text.wording import LONGEST_INSTRUCTION, NAME

NEAREST = 6  # workflows that a request in new words is read for: those that share most words with it
SHORT = 2  # words with a meaning of their own, in a wording
MOST_WORDS = 150  # of a request in new words; a quotation is one
MOST_NAMED = 8  # words, in a reason
UNKNOWN = "No workflow is known to do what this instruction asks."


@dataclass(frozen=True)
class Binding:
    workflow: Workflow
    arguments: dict[str, Any]
    exact: bool = True  # the request has one of the recorded wordings
    gist: str = field(default="", compare=False)  # its telling words, where no wording has just those


@dataclass(frozen=True)
class Unsure:
    reason: str
    nearest: tuple[Workflow, ...] = ()  # those that it might still mean
    meant: Workflow | None = None  # the rival that it asks for
    tied: tuple[Binding, ...] = ()  # those that fit equally well


def choose(
    request: str, workflows: Sequence[Workflow], page: Node | Index | None = None, rivals: Sequence[Workflow] = ()
) -> Binding | Unsure:
    """A recorded wording wins, the most literal first. Failing that, the request is read word by word.

    `rivals` are never chosen, but a request for one of them gets no workflow that merely sounds alike.
    """
    if len(request) > LONGEST_INSTRUCTION:
        return Unsure(f"The instruction is over {LONGEST_INSTRUCTION} characters long. Give the request alone.")
    seen = Page.of(page, request)
    own, every = (
        _Matcher(request, [profile_of(w) for w in each if w.wordings], seen)
        for each in (workflows, (*workflows, *rivals))
    )
    # On a page, a rival is often the same procedure by a clumsier route, so it has only its own wordings.
    leaders = (own.by_wording() if seen else []) or every.by_wording() or (own if seen else every).by_words()
    if isinstance(leaders, Unsure):
        return replace(leaders, nearest=tuple(w for w in leaders.nearest if any(w is each for each in workflows)))
    allowed = [binding for binding in leaders if any(binding.workflow is each for each in workflows)]
    if not allowed or (len(allowed) < len(leaders) and not leaders[0].exact):
        meant = next(binding.workflow for binding in leaders if binding not in allowed)
        return Unsure(f"The instruction may ask for {meant.name}.", meant=meant)
    return _only(allowed)


def confirm(
    request: str,
    workflow: Workflow,
    arguments: Mapping[str, str],
    others: Sequence[Workflow],
    page: Node | Index | None = None,
) -> Binding | Unsure:
    """Checks a choice that a model made. It is trusted with unknown words, and with nothing else."""
    profiles = [profile_of(each) for each in (workflow, *others) if each.wordings]
    matcher = _Matcher(request, profiles, Page.of(page, request))
    best = matcher.readings(profile_of(workflow), arguments)[0]
    return (
        Binding(workflow, best.arguments, False)
        if best.cost < costs.VOUCHED_LIMIT
        else matcher.unexplained(best, workflow)
    )


@dataclass
class _Matcher:
    request: str
    profiles: list[Profile]
    page: Page | None

    def by_wording(self) -> list[Binding]:
        """Those that fit equally well."""
        fits = [(each.workflow, fit) for each in self.profiles if (fit := self._best_fit(each))]
        if self.page and len(fits) > 1:
            fits = [(workflow, fit) for workflow, fit in fits if self.page.can_begin(workflow)] or fits
        best = max((fit.rank for _, fit in fits), default=None)
        return [Binding(workflow, fit.arguments) for workflow, fit in fits if fit.rank == best]

    def by_words(self) -> list[Binding] | Unsure:
        """The best reading, and those too close to it."""
        if len(parsed(self.request)) > MOST_WORDS:
            return Unsure(f"{UNKNOWN} It has no recorded wording, and is too long to read: over {MOST_WORDS} words.")
        nearest = self._nearest()
        doubts = self._second_opinion(nearest)
        found = [(each.cost + doubts.get(own, 0), each, own.workflow) for own in nearest for each in self.readings(own)]
        found.sort(key=lambda each: each[0])
        if self.page and sum(cost < costs.LIMIT for cost, _, _ in found) > 1:
            found = [each for each in found if self.page.can_begin(each[2])] or found
        if not found:
            return Unsure(UNKNOWN)
        least, reading, workflow = found[0]
        if least >= costs.LIMIT:
            return replace(self.unexplained(reading, workflow), nearest=tuple(each.workflow for each in nearest))
        lead = costs.LEAD_ON_A_PAGE if self.page else costs.LEAD
        close = [each for each in found if each[0] < least + (costs.LEAD if each[2] is workflow else lead)]
        return [
            Binding(workflow, reading.arguments, False, _new_gist(reading, workflow)) for _, reading, workflow in close
        ]

    def readings(self, profile: Profile, vouched: Mapping[str, str] | None = None) -> list[Reading]:
        rivals = self._rivals(profile)
        embedder = embeddings.available(profile.workflow.embeddings)
        near = nearness.synonyms(embedder, self.request, profile, rivals) if embedder else {}
        return Reader(self.request, profile, Surroundings(rivals, self.page, near, vouched)).readings()

    def unexplained(self, reading: Reading, workflow: Workflow) -> Unsure:
        attitudes = [each for each in reading.unplaced if each in (QUESTION, STATEMENT)]
        unplaced = dict.fromkeys(self._quoted(each) for each in reading.unplaced if each not in attitudes)
        faults = [f"it cannot place {', '.join(list(unplaced)[:MOST_NAMED])}"] * bool(unplaced)
        faults += [f"this is {each[1:-1]} and no order" for each in attitudes]
        faults += [f"the instruction lacks {', '.join(reading.lacking)}"] * bool(reading.lacking)
        return Unsure(
            f"{UNKNOWN} The nearest is {workflow.name}, but {'; '.join(faults) or 'it is asked for otherwise'}."
        )

    def _quoted(self, text: str) -> str:
        """Reasons are logged. In an app that takes a secret, any word that was not placed may be it."""
        takes_secrets = any(each.secret for profile in self.profiles for each in profile.parameters.values())
        return "a word that may be secret" if takes_secrets or text not in masked(self.request) else f'"{text}"'

    def _rivals(self, profile: Profile) -> list[Profile]:
        return [each for each in self.profiles if each is not profile and each.workflow.app == profile.workflow.app]

    def _best_fit(self, profile: Profile) -> Fit | None:
        shown = self.page.texts if self.page else ()
        fits = (fitted(wording, profile.parameters, self.request, shown) for wording in profile.workflow.wordings)
        return max(
            (fit for fit in fits if fit and self._is_sound(fit, profile)), key=lambda fit: fit.rank, default=None
        )

    def _is_sound(self, fit: Fit, profile: Profile) -> bool:
        """A short wording proves little: "{time} set" fits "are any alarms set"."""
        if self.page:
            return True
        if any(
            profile.parameters[name].pattern == NAME and re.fullmatch(DAY, value)
            for name, value in fit.arguments.items()
        ):
            return False
        if is_doubtful(self.request) and not profile.reads and not is_doubtful(fit.wording):
            return False
        guessed = [
            value
            for name, value in fit.arguments.items()
            if is_free(profile.parameters[name]) and self._is_unmarked(value)
        ]
        if not guessed:
            return True
        terms = profile.phrasings[profile.workflow.wordings.index(fit.wording)].terms
        keys = [key for key, term in terms.items() if term.weight != "light" and not key.startswith("{")]
        if len(keys) > SHORT:
            return True
        enough = len(fit.arguments) > len(guessed) or says_enough(keys)
        return enough and all(is_plausible(parsed(value), (profile, *self._rivals(profile))) for value in guessed)

    def _is_unmarked(self, value: str) -> bool:
        opened = any(opener + value in self.request for opener in (*CLOSERS, ": "))
        return value.islower() and not opened and not re.search(r"[\d@/_.]|^\S+-\S+$", value)

    def _nearest(self) -> list[Profile]:
        roots = sorted({word.root for word in parsed(self.request) if not word.is_filler})
        shared = {each: sum(each.shares.get(root, 0) + each.knows(root) for root in roots) for each in self.profiles}
        return sorted(self.profiles, key=lambda each: -shared[each])[:NEAREST]

    def _second_opinion(self, profiles: Sequence[Profile]) -> dict[Profile, float]:
        """A cost for each, by how far the embeddings put it behind the likeliest."""
        embedders = ((each, embeddings.available(each.workflow.embeddings)) for each in profiles)
        alike = {each: nearness.likeness(embedder, self.request, each) for each, embedder in embedders if embedder}
        return {each: costs.LESS_ALIKE * (max(alike.values()) - own) for each, own in alike.items()}


def _new_gist(reading: Reading, workflow: Workflow) -> str:
    return "" if reading.gist in profile_of(workflow).gists else reading.gist


def _only(leaders: list[Binding]) -> Binding | Unsure:
    first = leaders[0]
    workflows = tuple({id(each.workflow): each.workflow for each in leaders}.values())
    if workflows[1:] and len({workflow.but(app="").behaviour for workflow in workflows}) > 1:
        names = " and ".join(sorted(workflow.name for workflow in workflows))
        reason = f"The instruction fits {names} equally well. Name the app, or call one of them."
        return Unsure(reason, () if first.exact else workflows, tied=tuple(leaders))
    if any(each.arguments != first.arguments for each in leaders):
        reason = f"The instruction asks for {first.workflow.name}, but does not say which value is which. Use call."
        return Unsure(reason, workflows)
    return first
