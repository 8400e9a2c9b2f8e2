"""Dedup: drafts that behave alike become one."""

from trodden import induction
from trodden.core.catalogue import Receipt
from trodden.planning.units import Dedup
from trodden.stages.bench import Bench
from trodden.storage.artifacts import checksum_of


def perform(unit: Dedup, bench: Bench) -> Receipt:
    drafts = induction.deduplicate(bench.read_drafts(unit.drafts))
    file = bench.write_drafts("merged", unit, drafts)
    return Receipt(files={"merged": file}, digest=checksum_of(file), facts={"drafts": len(drafts)})
