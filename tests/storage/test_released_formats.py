"""Stores that released versions wrote, which every later version must open. Never make these again."""

import shutil
from pathlib import Path

import pytest

from tests.flows.shop import by_tool, drive, levels, settings, some, write
from trodden import Memory, Tools
from trodden.storage import Store
from trodden.storage.upkeep import check


@pytest.mark.parametrize("archive", sorted(Path(__file__).parent.glob("format-*.zip")), ids=lambda path: path.stem)
def test_a_released_store_opens_and_goes_on(archive, tmp_path):
    """Each holds eight generated recordings of `status`, and eight of `stock` with a reward of 0.5 that passed."""
    shutil.unpack_archive(archive, store := tmp_path / "store")
    assert levels(store) == {"get_order": "hint", "get_stock": "hint"}
    assert check(Store.open(store))[1] == []
    guides = [entry for entry in Store.open(store).entries() if entry.level == "guide"]
    assert len(guides) == 2 * (archive.stem >= "format-3")
    old = by_tool(store)["get_order"].workflow

    drive(store, write(tmp_path / "new.jsonl", some("carrier")), using=settings(0.5))
    summary = drive(store, kind="backfill")
    assert (summary["trajectories"]["read"], summary["flips"], summary["errors"]) == (24, 8, [])
    assert levels(store) == {"get_order": "hint", "get_stock": "revoked", "get_parcel": "hint"}
    tools, [parameter] = Tools({"get_order": lambda order: {"status": f"sent {order}"}}), old.parameters
    assert (
        Memory.open(store).call(old.name, {parameter.name: "A-123456"}, tools, min_level="hint").result
        == "sent A-123456"
    )
