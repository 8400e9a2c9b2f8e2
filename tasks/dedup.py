"""Dedup: drafts that behave alike become one, and each gets a verdict against the memory."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from trodden.core.hashing import digest
from trodden.core.receipts import Induced, Merged
from trodden.core.versions import version_of
from trodden.publishing import novelty
from trodden.storage.artifacts import checksum_of
from trodden.tasks.work import VERSION, Context, Unit, Units, Work


def plan(work: Work) -> Units:
    for app in work.apps:
        if induced := work.catalogue.get(Induced, app):
            # The memory is no part of the fingerprint: it bears on the verdicts, and nothing depends on those.
            fingerprint = digest("dedup", app, VERSION, version_of("induction"), induced.digest)
            compute, again = partial(dedup, app, induced, work.memories), work.reruns("dedup", app)
            yield Unit(Merged, (app,), fingerprint, compute, "its drafts have changed", app, again=again)


def dedup(app: str, induced: Induced, memories: Sequence[str], context: Context) -> Merged:
    from trodden import induction

    everything = context.store.read_drafts(induced.files["drafts"])
    drafts = [draft for draft in everything if not draft.is_guide]
    guides = {draft.explanations[0].workflow.behaviour: draft for draft in everything if draft.is_guide}
    kept = induction.deduplicate(drafts)
    verdicts = list(novelty.verdicts(drafts, kept, context.store.first_readable(memories, app)))
    files = {
        "merged": context.store.write_drafts("merged", context.fingerprint, [*kept, *guides.values()]),
        "dedup": context.write("dedup", [{"app": app} | each._asdict() for each in verdicts]),
    }
    counts = Counter[str](each.verdict for each in verdicts)
    return Merged(len(kept), dict(counts), files=files, digest=checksum_of(files["merged"]))
