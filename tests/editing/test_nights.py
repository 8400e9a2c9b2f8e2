"""Written workflows and people's trials, through the pipeline."""

import io

import pytest

from tests.editing.test_files import FILE
from tests.flows.shop import by_tool, drive, some, write
from trodden import Memory, Tools
from trodden.core.errors import UsageError
from trodden.core.settings import load_settings
from trodden.storage import Store

TOOLS = """
def tools():
    return {"place_reorder": lambda item: open("ordered", "a").write(item) and {"done": True}}
"""


@pytest.fixture
def night(tmp_path, cli):
    """Runs the pipeline on a shop's recordings, in the folder of `cli`."""
    (tmp_path / "workflows").mkdir()
    (tmp_path / "trodden.toml").write_text('workflows = "workflows"\n[induction]\nreads = ["get_*"]\n')
    (tmp_path / "shop_tools.py").write_text(TOOLS)
    log = write(tmp_path / "log.jsonl", some("stock") + some("restock"))
    return lambda store=".trodden": drive(store, log, using=load_settings())


def served():
    return {e.workflow.name: e.origin for e in Store.open(".trodden").entries() if e.level in ("hint", "callable")}


def test_an_edit_replaces_the_learned_workflow_under_its_name_until_it_is_deleted(night, cli, tmp_path):
    first = night()
    name, learned = by_tool(".trodden")["get_stock"].workflow.name, served()
    file = tmp_path / cli("edit", name, "--json").json["file"]
    text = file.read_text().replace("wordings:\n", "wordings:\n- Stock check for {item}, please.\n")
    file.write_text(
        text + "done_when:\n- {kind: exists, query: {source: stock, where: [{key: left}, {text above: 0}]}}"
    )
    assert cli("edit", name, "--json").json["written"] is False

    second = night()
    assert served() == learned | {name: f"written in {name}.yaml"}
    assert "Stock check for {item}, please." in second["notes"][0] and "Stock check" in cli("diff", 1, 2).out
    with pytest.raises(UsageError, match="has written workflows"):
        drive(".trodden")
    assert f"Origin: written in {name}.yaml" in cli("why", name).out
    for left, status in ((4, "done"), (0, "stopped")):
        tools = Tools({"get_stock": lambda item, left=left: {"left": left}})
        assert Memory.open().run("Stock check for K-123456, please.", tools, min_level="hint").status == status
    assert first["memory_digest"] != second["memory_digest"] == night("rebuilt")["memory_digest"]

    file.unlink()
    assert night()["memory_digest"] == first["memory_digest"] and served() == learned


def test_a_workflow_from_nothing_is_tested_and_gets_its_own_name(night, tmp_path):
    night()
    old = by_tool(".trodden")["get_stock"].workflow.name
    (tmp_path / "workflows/stock.yaml").write_text(FILE)
    assert night()["notes"] == [] and served()["stock-of"] == "written in stock.yaml" and old not in served()
    tools = Tools({"get_stock": lambda item: {"left": 5}})
    assert Memory.open().call(old, {"item": "K-123456"}, tools, min_level="hint").result == 5


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("tool: get_stock", "tool: place_reorder", "did not pass. It reproduces 0 of 8"),
        ("How many of item {item} are left?", "Count {item}.", "No successful recording has one of its wordings"),
        ("tool: get_stock", "tool: get_stokc", "No recording calls get_stokc"),
        ("app: shop", "app: shoe", 'no recordings of the app "shoe"'),
    ],
)
def test_one_that_does_not_pass_is_told_of_and_changes_nothing(night, tmp_path, old, new, note):
    before = night()["memory_digest"]
    (tmp_path / "workflows/stock.yaml").write_text(FILE.replace(old, new))
    for summary in (night(), night()):
        assert summary["memory_digest"] == before and note in summary["notes"][0]
    tools = Tools({"get_stock": lambda item: {"left": 5}})
    assert Memory.open().run("How many of item K-123456 are left?", tools, min_level="hint").result == 5


def test_a_file_cannot_make_a_write_a_read(night, cli, tmp_path):
    night()
    file = tmp_path / cli("edit", by_tool(".trodden")["place_reorder"].workflow.name, "--json").json["file"]
    file.write_text(file.read_text().replace("writes: true", "writes: false"))
    night()
    entry = by_tool(".trodden")["place_reorder"]
    assert "writes: false" in file.read_text() and entry.is_written and entry.workflow.writes


def test_a_broken_file_stops_the_run_before_it_changes_anything(night, tmp_path):
    night()
    (tmp_path / "workflows/stock.yaml").write_text(FILE.replace("into:", "in to:"))
    with pytest.raises(UsageError, match="stock.yaml, line 12"):
        night()
    assert Store.open(".trodden").snapshot().number == 1


def test_right_trials_on_different_values_make_a_hint_callable(night, cli, tmp_path, monkeypatch):
    night()
    name = by_tool(".trodden")["place_reorder"].workflow.name

    def trial(item, answers):
        monkeypatch.setattr("sys.stdin", io.StringIO(answers))
        done = cli("try", name, f"item={item}", "--tools", "shop_tools:tools", "--json")
        return done.code, done.out and done.json["level"]

    assert trial("K-111111", "n\n") == (1, "hint") and not (tmp_path / "ordered").exists()
    assert trial("K-111111", "y\n") == (2, "")  # no verdict
    levels = [trial(item, "y\ny\n")[1] for item in ("K-111111", "K-111111", "K-222222", "K-333333")]
    assert levels == ["hint", "hint", "hint", "callable"]
    cli("block", name), cli("block", name, "--undo"), drive(".trodden", using=load_settings(), kind="backfill")
    assert by_tool(".trodden")["place_reorder"].level == "callable"

    assert trial("K-444444", "y\nn\n") == (1, "candidate") and "a person's values" in cli("why", name).out
    assert trial("K-555555", "y\ny\n") == (2, "")
    assert cli("try", name, "--undo", "--json").json["level"] == "hint"
