"""One contract for a folder and for S3."""

import io
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from trodden.core.errors import TroddenError, UsageError
from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node
from trodden.readers import is_clutter
from trodden.storage import Store, artifacts, leases, recordings, sources
from trodden.storage.blobs import Damaged, Missing, StoreError
from trodden.storage.log import FORMAT, Conflict


def test_blobs_are_written_listed_read_in_part_and_deleted(location):
    blobs = Store.open(location).blobs
    for key in ("a/1", "a/deep/2", "ab/3"):
        blobs.put(key, b"old")
        blobs.put(key, key.encode())
    assert [(blob.key, blob.size) for blob in blobs.list("a")] == [("a/1", 3), ("a/deep/2", 8)]
    with blobs.open("a/deep/2") as file:
        file.seek(-6, io.SEEK_END)
        assert (file.read(4), file.read()) == (b"deep", b"/2")
    blobs.delete("a/1")
    blobs.delete("a/1")
    with pytest.raises(Missing):
        blobs.get("a/1")


def test_of_racing_writers_one_wins(location):
    blobs = Store.open(location).blobs
    with ThreadPoolExecutor(4) as pool:
        won = list(pool.map(lambda number: blobs.create("entry", b"%d" % number), range(4)))
    assert won.count(True) == 1 and blobs.get("entry") == b"%d" % won.index(True)


def test_a_snapshot_is_never_overwritten(location):
    store = Store.open(location)
    snapshot = store.publish([])
    snapshot.token = "another writer"
    with pytest.raises(Conflict):
        store.log.append(snapshot)


def test_opening_creates_nothing_and_a_missing_memory_says_so(tmp_path):
    with pytest.raises(TroddenError, match="trodden run"):
        Store.open(tmp_path / "none").entries()
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(UsageError, match="s3://bucket/prefix"):
        Store.open("gs://bucket")


def test_a_store_of_a_later_format_is_refused(tmp_path):
    Store.open(tmp_path).blobs.put("log/00000001.json", json.dumps({"format": FORMAT + 1}).encode())
    with pytest.raises(TroddenError, match="Upgrade"):
        Store.open(tmp_path).entries()


def test_a_missing_bucket_and_wrong_keys_name_their_remedies(s3, monkeypatch):
    with pytest.raises(StoreError, match="Create the bucket"):
        Store.open("s3://no-such-bucket/store").log.numbers()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
    with pytest.raises(StoreError, match="AWS_ACCESS_KEY_ID"):
        Store.open(s3).log.numbers()


def test_a_recording_comes_back_as_it_was(location, monkeypatch):
    monkeypatch.setattr(artifacts, "GROUP_BYTES", 2000)
    page = Node("body", children=[Node("button", "М-042", {"id": "go"}, ref=2, box=(1, 2, 3, 4))], ref=1)
    steps = [Step("click", page=page, target=2, frames={"before": "1.png"}), Step("call", "f", {"n": 2**70}, [None])]
    moment, media = datetime(2025, 3, 1, tzinfo=UTC), {"1.png": b"\x89PNG"}
    made = [Trajectory(f"r{n}", "app", "Go", steps, time=moment, first_page=page, media=media) for n in range(30)]
    stored = Store.open(location).artifacts
    file = stored.write("recordings", "f", [recordings.to_row(recording, "source") for recording in made])
    assert list(map(recordings.from_row, stored.take(file, [29, 0, 14]))) == [made[0], made[14], made[29]]
    assert recordings.from_row(stored.rows(file, recordings.columns(pages=False))[0]).steps[0].page is None


def test_damage_is_noticed_on_reading(tmp_path):
    stored = Store.open(tmp_path).artifacts
    file = stored.write("recordings", "f", [recordings.to_row(Trajectory("r", "app", "Go"), "source")])
    data = bytearray((tmp_path / file).read_bytes())
    data[50] ^= 1
    (tmp_path / file).write_bytes(data)
    with pytest.raises(Damaged, match="trodden check"):
        stored.rows(file)


def test_s3_sources_are_listed_page_by_page_and_read_in_pieces(s3, monkeypatch):
    monkeypatch.setattr(sources, "CHUNK", 4)
    blobs, found = Store.open(s3).blobs, sources.Sources()
    for key in ("in/a", "in/b", "in/deep/ц 1+1", "in/.hidden", "in/store/log", "inside/not"):
        blobs.put(key, b"0123456789")
    pages = []
    client = found._bucket(s3)[0].client
    client.meta.events.register(
        "provide-client-params.s3.ListObjectsV2", lambda params, **_: pages.append(params.update(MaxKeys=2))
    )
    listed = found.list([f"{s3}/in/"], [f"{s3}/in/store"], is_clutter)
    assert [source.name.removeprefix(s3) for source in listed] == ["/in/a", "/in/b", "/in/deep/ц 1+1"]
    assert len(pages) >= 3
    assert [source.size for source in found.list([f"{s3}/in/a"], [], is_clutter)] == [10]
    with found.open(listed[2].name) as stream:
        assert stream.read() == b"0123456789"


def test_a_run_waits_for_the_collector(tmp_path):
    blobs, order = Store.open(tmp_path).blobs, []

    def run():
        with leases.writing(blobs):
            order.append("run")

    with leases.collecting(blobs, 0):
        (thread := threading.Thread(target=run)).start()
        while not list(blobs.list("leases/run")):
            time.sleep(0.01)
        time.sleep(0.2)
        order.append("gc")
    thread.join()
    assert order == ["gc", "run"]
