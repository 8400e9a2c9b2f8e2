"""A model's or a person's workflow may answer the same requests as another. Serving both would make a tie."""

from collections.abc import Sequence

from trodden.core.evidence import BY_A_MODEL, LEVELS, Entry, at_least
from trodden.text.wording import literal_text


def without_overlaps(entries: Sequence[Entry]) -> list[Entry]:
    """A wording goes to the higher level, then the model-free workflow, the less often wrong, the better supported."""
    owners: dict[str, Entry] = {}
    explained: set[str] = set()  # recordings
    settled, called = list(entries), {behaviour for entry in entries for behaviour in entry.workflow.calls}
    for place, entry in sorted(enumerate(entries), key=lambda item: _rank(item[1])):
        if not at_least(entry.level, "hint") or entry.workflow.behaviour in called:
            continue
        claims = {wording: owners.setdefault(literal_text(wording), entry) for wording in entry.workflow.wordings}
        lost = [w for w, owner in claims.items() if owner is not entry and {owner.origin, entry.origin} & {*BY_A_MODEL}]
        own = {*entry.sources, *entry.held_out} if claims else set()
        adds_nothing, explained = entry.origin in BY_A_MODEL and own and own <= explained, explained | own
        if adds_nothing or (lost and len(lost) == len(claims)):
            reason = f"Another workflow that passed its tests answers the same requests. {entry.reason}"
            settled[place] = entry.but(level="candidate", reason=reason)
        elif lost:
            settled[place] = entry.but(workflow=entry.workflow.but(wordings=tuple(w for w in claims if w not in lost)))
    return settled


def written_first(entries: Sequence[Entry]) -> list[Entry]:
    """A written workflow that passed takes its wordings from the learned ones, and replaces one that has few others."""
    written = [entry for entry in entries if entry.is_written and at_least(entry.level, "hint")]
    called = {behaviour for entry in entries for behaviour in entry.workflow.calls}
    owners = {literal_text(wording): entry for entry in written for wording in entry.workflow.wordings}
    kept, merged = [], {id(entry): list(entry.merged) for entry in written}
    for entry in entries:
        workflow = entry.workflow
        takers = [owners[text] for text in map(literal_text, workflow.wordings) if text in owners]
        if entry.is_written or not takers:
            kept.append(entry)
        elif 2 * len(takers) < len(workflow.wordings):
            left = tuple(wording for wording in workflow.wordings if literal_text(wording) not in owners)
            kept.append(entry.but(workflow=workflow.but(wordings=left)))
        elif workflow.behaviour in called:
            kept.append(entry.but(workflow=workflow.but(wordings=())))
        else:
            merged[id(takers[0])].append(workflow.behaviour)
    return [entry.but(merged=tuple(merged[id(entry)])) if id(entry) in merged else entry for entry in kept]


def _rank(entry: Entry) -> tuple[int, bool, float, int, str]:
    is_a_model_s = entry.origin in BY_A_MODEL
    wrong = sum(test.result == "wrong" for test in entry.tests) / (len(entry.tests) or 1) * is_a_model_s
    return -LEVELS.index(entry.level), is_a_model_s, wrong, -entry.support, entry.workflow.behaviour
