import subprocess
import sys

import pytest

from tests.flows.shop import drive, some, write
from tests.guides import depot
from trodden.core.settings import load_settings


def test_scan_shows_the_procedures_commonest_first_and_stores_nothing(cli, tmp_path):
    rows = [*some("stock", 4, reward=None), *depot.assignments(reward=None), *some("carrier", 1, reward=None)]
    write(tmp_path / "a.jsonl", rows), write(tmp_path / "again.jsonl", rows[:9])
    found = cli("scan", "a.jsonl", "again.jsonl", "--json").json
    first, second = found["procedures"]
    assert (first["app"], first["recordings"], first["calls"]) == (
        "depot",
        80,
        ["list_drivers", "list_vans", "assign_van"],
    )
    assert (first["with_errors"], first["retries"], first["commonest_error"]) == (40, 20, "assign_van: Van not found.")
    assert (second["app"], second["recordings"], second["calls"], second["model_calls"]) == (
        "shop",
        4,
        ["get_stock"],
        4,
    )
    assert (found["recordings"], found["single"], first["share"]) == (85, 1, round(80 / 85, 4))
    assert first["example"] in {row["messages"][0]["content"] for row in rows}
    assert "list_vans → assign_van [writes]" in cli("scan", "a.jsonl").out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "again.jsonl"]


def test_one_tools_statements_are_told_apart(cli, tmp_path):
    found = cli("scan", write(tmp_path / "a.jsonl", map(depot.querying, range(21))), "--json").json["procedures"]
    assert [(each["recordings"], each["route"][-1]) for each in found] == [
        (11, "run_sql: select jobs"),
        (10, "run_sql: update jobs"),
    ]


@pytest.mark.parametrize(
    ("rows", "successes"),
    [
        (some(reward=None), 8),
        (some(reward=0.7), 8),
        (some(reward=None, resolved=True) + some(start=8, count=2, reward=None, resolved=False), 8),
    ],
)
def test_following_the_next_step_gives_a_memory(cli, tmp_path, rows, successes):
    path = write(tmp_path / "my logs.jsonl", rows)
    *toml, command = [line for line in cli("scan", path.name).out.splitlines() if line[:4] == "    " and line[4] != " "]
    assert command == "    trodden run 'my logs.jsonl'"
    (tmp_path / "trodden.toml").write_text("\n".join(toml))
    summary = drive(tmp_path / "store", path, using=load_settings())
    assert (summary["trajectories"]["verified"], summary["workflows"]["served"]) == (successes, 1)
    assert "[[evaluators]]" not in cli("scan", path).out


def test_recorded_text_stays_text_and_a_secret_is_masked(cli, tmp_path):
    calls = [("<b>tool</b>", {}, {"left": 1})]
    request = "<script>alert(1)</script>\x1b[2J with password=hunter2hunter2"
    write(tmp_path / "a.jsonl", [depot.recording(f"r{number}", request, calls) for number in range(3)])
    printed, page = cli("scan", "a.jsonl", "--html", "out/scan.html").out, (tmp_path / "out/scan.html").read_text()
    assert "&lt;b&gt;tool" in page and "<script" not in page and "\x1b" not in printed
    assert "hunter2" not in page + printed and "[password-1]" in printed


def test_bad_input_is_named(cli, tmp_path):
    (tmp_path / "broken.jsonl").write_text("{not json\n")
    assert cli("scan", "missing").code == 2
    nothing = cli("scan", "broken.jsonl")
    assert nothing.code == 1 and "broken.jsonl" in nothing.out
    mixed = cli("scan", "broken.jsonl", write(tmp_path / "a.jsonl", some()), "--json")
    assert mixed.code == 0 and sum(mixed.json["rejected"].values()) == 1 and len(mixed.json["procedures"]) == 1


def test_scan_needs_neither_prefect_nor_induction(tmp_path):
    words = ["scan", str(write(tmp_path / "a.jsonl", some()))]
    script = f"import sys, trodden.cli; trodden.cli.main({words})\n"
    script += "assert not {'prefect', 'trodden.induction'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path, capture_output=True)
