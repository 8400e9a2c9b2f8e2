"""The same flow on Dask."""

import json
import subprocess
import sys

from tests.flows.shop import drive, levels, some, write
from trodden.storage import Store

TRODDEN = [sys.executable, "-m", "trodden.cli"]


def test_dask_workers_over_s3_give_the_same_memory(s3, inbox, tmp_path, prefect_server):
    write(inbox / "a.jsonl", some("status") + some("stock", app="depot") + some("carrier", day="2025-03-02"))
    Store.open(s3).blobs.put("inbox/a.jsonl", (inbox / "a.jsonl").read_bytes())
    Store.open(s3).blobs.put("inbox/b.jsonl", write(tmp_path / "b.jsonl", some(app="down")).read_bytes())
    (tmp_path / "where.py").write_text(
        "import distributed\nfrom trodden.core.verdict import Verdict\n"
        "def ok(recording):\n    assert recording.app != 'down'\n"
        "    return Verdict('pass', distributed.get_worker().address)\n"
    )
    (tmp_path / "trodden.toml").write_text(
        f'sources = ["{s3}/inbox"]\nstore = "{s3}/store"\n[[evaluators]]\nkind = "python"\nfunction = "where:ok"\n'
        '[induction]\nreads = ["get_*", "list_*"]\n[pipeline]\nrunner = "dask"\nworkers = 2\n'
    )
    done = subprocess.run([*TRODDEN, "run", "--json"], cwd=tmp_path, capture_output=True, text=True)
    assert [error[:21] for error in json.loads(done.stdout)["errors"]] == ["verify of down failed"], done.stderr
    assert json.loads(done.stdout)["memory_digest"] == drive(tmp_path / "local", inbox)["memory_digest"]
    assert len(levels(f"{s3}/store")) == 3
    view = Store.open(f"{s3}/store").view()
    assert all("tcp://127.0.0.1" in row["basis"] for row in view.find("status", ["pass"]))  # another process's worker
