"""The commands' contract: what they print, and how they exit."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.flows.shop import STAGES, by_tool, drive, recording, settings, some, write
from trodden.cli import COMMANDS

SETTINGS = 'sources = ["inbox"]\n[pipeline]\nworkers = 1\n[induction]\nreads = ["get_*", "list_*"]\n'


@pytest.fixture
def shop(cli):
    """A store whose first night took partial credit for success, under settings that no longer do."""
    Path("trodden.toml").write_text(SETTINGS)
    empty = recording(50, id="idle", messages=[{"role": "user", "content": "Hello?"}])
    write("inbox/a.jsonl", [*some("status"), *some("stock", reward=0.5), empty, {"messages": 7}])
    drive(".trodden", "inbox", using=settings(0.001))
    return {tool: entry.workflow.name for tool, entry in by_tool(".trodden").items()}


def test_run_prints_one_json_value_and_its_progress_apart(cli, prefect_server):
    Path("noisy.py").write_text("print('loading')\ndef ok(recording):\n    print('judging')\n    return True\n")
    Path("trodden.toml").write_text(SETTINGS + '[[evaluators]]\nkind = "python"\nfunction = "noisy:ok"\n')
    write("inbox/a.jsonl", some())
    Path("inbox/bad.jsonl").write_text('{"messages": [')
    assert cli("plan", "--json").json["stages"]["ingest"]["computed"] == 1 and not Path(".trodden").exists()

    done = cli("run", "--json")
    summary = done.json
    assert (done.code, summary["snapshot"], list(summary["stages"])) == (0, 1, STAGES)
    assert all(stage.keys() >= {"computed", "reused", "failed", "seconds"} for stage in summary["stages"].values())
    assert "induce 0/1" in done.err and "bad.jsonl" in done.err and "prefect" not in done.err.lower()
    [listed] = cli("ls", "--json").json
    assert (listed["app"], listed["level"], listed["support"], len(listed["parameters"])) == ("shop", "hint", 8, 1)
    assert summary["workflows"]["added"] == [listed["name"]]
    assert cli("plan").out.count("up to date") == 7


def test_a_run_with_nothing_to_compute_does_not_even_import_prefect(shop):
    script = "import sys; from trodden.cli import main; main(['run']); sys.exit(len(sys.modules.keys() & HEAVY))"
    script = "HEAVY = {'prefect', 'trodden.induction', 'trodden.runtime'}; " + script
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0 and "nothing to compute" in done.stdout and "trodden backfill" in done.stdout


def test_nothing_readable_exits_1_with_a_whole_summary(cli, prefect_server):
    Path("trodden.toml").write_text(SETTINGS)
    Path("inbox").mkdir()
    assert cli("run").code == 1
    Path("inbox/notes.txt").write_text("Not a recording.")
    for _ in range(2):
        done = cli("run", "--json")
        assert (done.code, list(done.json["stages"])) == (1, STAGES) and "trodden inspect" in done.err


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("run nowhere", 2, "nowhere"),
        ("run --config none.toml", 2, "none.toml"),
        ("run --store trodden.toml", 2, "is a file"),
        ("rnu", 2, "trodden run"),
        ("rerun polish", 2, "ingest"),
        ("backfill --since yesterday", 2, "2025-03-31"),
        ("backfill --since 2025-03-02 --until 2025-03-01", 2, "Swap"),
        ("backfill --app shoop", 2, "shop"),
        ("backfill --store elsewhere", 2, "trodden run"),
        ("ls --store elsewhere", 1, "trodden run"),
        ("why nobody", 1, "trodden ls --all"),
        ("block nobody", 1, "no workflow"),
        ("forget nobody", 1, "nothing was forgotten"),
        ("forget", 2, "--field"),
        ("rollback 9", 1, "trodden log"),
        ("sql nonsense", 2, "verdicts"),
        ("gc --keep 0", 2, "--keep"),
        ("init", 2, "left alone"),
    ],
)
def test_a_mistake_ends_in_its_remedy(shop, cli, words, code, said):
    done = cli(*words.split())
    assert (done.code, done.out) == (code, "") and said in done.err


def test_a_backfill_from_its_dry_run_to_its_rollback(shop, cli, prefect_server):
    dry = cli("backfill", "--dry-run").out
    assert "8 verdicts would flip" in dry and shop["get_stock"] in dry and shop["get_order"] not in dry
    assert cli("backfill", "--json").json["workflows"]["revoked"] == [shop["get_stock"]]

    assert cli("diff", 1, 2, "--json").json["revoked"] == [shop["get_stock"]]
    assert "no longer count" in cli("ls", "--all").out and shop["get_stock"] not in cli("ls").out
    why = cli("why", shop["get_stock"]).out
    assert "Near misses:\n  left alone  " in why
    assert "Revoked in snapshot 2 (backfill" in why and "reward 0.5 is below 1" in why
    assert [v["status"] for v in cli("why", "stock-1", "--json").json["recordings"][0]["verdicts"]].count("pass") == 1

    assert cli("rollback", 1).code == 0 and shop["get_stock"] in cli("ls").out
    assert [(s["kind"], s["is_served"]) for s in cli("log", "--json").json] == [
        ("rollback", False),
        ("backfill", False),
        ("run", True),
    ]
    assert cli("rollback", "--release").code == 0 and shop["get_stock"] not in cli("ls").out
    assert cli("gc", "--keep", 1, "--json").json["deleted"] > 0 and cli("check").code == 0


def test_why_gives_the_reason_for_whatever_was_dropped(shop, cli):
    assert "dropped as empty" in cli("why", "idle").out
    assert "a.jsonl:18" in cli("why", "a.jsonl").out


def test_block_approve_and_forget(shop, cli, prefect_server):
    assert "revoked" in cli("block", shop["get_order"], "--reason", "slow").out
    assert cli("approve", shop["get_order"]).code == 2
    assert "hint" in cli("block", shop["get_order"], "--undo").out
    assert cli("forget", "status-1", "status-2", "--json").json["trajectories"]["read"] == 15
    assert cli("why", "status-1").code == 1


def test_check_exits_1_and_names_the_rerun(shop, cli):
    next(Path(".trodden/tables/drafts").iterdir()).write_bytes(b"oops")
    done = cli("check")
    assert done.code == 1 and "trodden rerun induce" in done.out


def test_sql_reads_every_table(location, cli):
    write("inbox/a.jsonl", [*some("status"), *some("stock", reward=0.5), {"messages": 7}])
    write("inbox/twice.jsonl", some("status"))
    drive(location, "inbox", using=settings(0.001))
    drive(location, kind="backfill")

    def sql(query):
        return [tuple(row.values()) for row in cli("sql", query, "--json", "--store", location).json]

    assert sql("SELECT status, count(*), min(time)::DATE FROM recordings GROUP BY 1 ORDER BY 1") == [
        ("fail", 8, "2025-03-01"),
        ("pass", 8, "2025-03-01"),
    ]
    assert sql("SELECT status, current FROM verdicts WHERE id = 'stock-1' ORDER BY 1") == [
        ("fail", True),
        ("pass", False),
    ]
    tables = {"rejections": 1, "flips": 8, "workflows": 4, "snapshots": 2, "trials": 0, "ledger": 16, "merged": 2}
    assert sql("SELECT " + ", ".join(f"(FROM {table} SELECT count(*)) AS {table}" for table in tables)) == [
        tuple(tables.values())
    ]
    assert sql("SELECT time FROM recordings LIMIT 1") == [("2025-03-01 10:00:00+00:00",)]


def test_calibrate_gives_each_evaluators_precision_and_recall(shop, cli):
    rows = ["status-0,yes", "status-1,yes", "status-2,no", "stock-0,yes", "stock-1,yes", "stock-2,no", "ghost,no"]
    Path("truth.csv").write_text("\n".join(["id,good", *rows]))
    Path("trodden.toml").write_text('[[evaluators]]\nkind = "reward"\n[[evaluators]]\nkind = "rules"\nmax_steps = 5\n')
    found = cli("calibrate", "truth.csv", "--json").json
    assert [(e["precision"], e["recall"]) for e in found["evaluators"]] == [(2 / 3, 0.5), (4 / 6, 1.0), (2 / 3, 0.5)]
    assert found["unmatched"] == ["ghost"] and "66.7%" in cli("calibrate", "truth.csv").out


def test_init_writes_settings_that_plan_accepts(cli):
    assert cli("init").code == 0
    assert cli("plan", "--json").json["files"]["listed"] == 0


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_the_common_options(cli, command):
    done = cli(command, "--help")
    assert done.code == 0 and all(option in done.out for option in ("--store", "--config", "--json"))
