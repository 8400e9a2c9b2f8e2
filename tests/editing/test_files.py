"""A workflow's file says all of it, and a mistake in one is told with its line."""

import codecs

import pytest

from trodden.core.errors import UsageError
from trodden.core.workflow import Call
from trodden.editing.files import read, read_folder, text_of
from trodden.serving.registry import Registry
from trodden.storage import Store

FILE = """\
name: stock-of
app: shop
goal: Say how many of {item} are left.
wordings:
  - How many of item {item} are left?
parameters:
  - name: item
steps:
  - do: tool
    tool: get_stock
    arguments: {item: $item}
    into: stock
returns:
  kind: read
  query: {source: stock, where: [{key: left}]}
"""


def saved(folder, text, name="w.yaml"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def test_every_learned_workflow_comes_back_as_it_was(demo, tmp_path):
    registry = Registry.read(Store.open(demo.folder / ".trodden"))
    assert any(workflow.calls for workflow in registry.values())
    for workflow in registry.values():
        first, *parts = read(saved(tmp_path, text_of(workflow, registry)) / "w.yaml", "w").workflows
        assert {registry[behaviour].name for behaviour in workflow.calls} <= {part.name for part in parts}
        by_behaviour = first.rewritten(
            lambda p: p.but(workflow=registry.named(p.workflow).workflow.behaviour) if isinstance(p, Call) else p
        )
        assert by_behaviour == workflow.but(unlike=())


@pytest.mark.parametrize(
    "value", ["no", "007", "12:30", "2026-03-02", "$5", "", "a: b # c", "two\nlines", 7, None, [1]]
)
def test_a_constant_stays_what_it_is(tmp_path, value):
    workflow = read_folder(saved(tmp_path, FILE.replace("$item}", "$item, note: x}")))[0].workflows[0]
    workflow = workflow.rewritten(lambda part: part.but(value=value) if vars(part).get("value") == "x" else part)
    assert read_folder(saved(tmp_path, text_of(workflow, {})))[0].workflows == (workflow,)


@pytest.mark.parametrize(
    "data", [codecs.BOM_UTF8 + FILE.encode(), FILE.encode("utf-16"), FILE.replace("\n", "\r\n"), f"# ours\n{FILE}---\n"]
)
def test_a_file_is_the_same_however_it_was_saved(tmp_path, data):
    assert read_folder(saved(tmp_path, data)) == read_folder(saved(tmp_path, FILE))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("    into:", "    onto:", "line 12: there is no field `onto`"),
        ("    tool: get_stock\n", "", "line 9: `tool` is missing"),
        ("do: tool", "do: tol", "line 9: .*'tol'"),
        ("$item", "$iten", "line 11: `iten` is neither a parameter"),
        ("$item", "K-1", "line 7: no step uses the parameter `item`"),
        ("{key: left}", "{kee: left}", "line 15: there is no fact `kee`"),
        ("{key: left}", "{key near: left}", "line 15: `op`"),
        ("of item {item}", "of {thing}", "line 5: `thing` in this wording"),
        ("name: stock-of", "name: ../up", "line 1: a name has only"),
        ("    into: stock", "\tinto: stock", "line 12: this is not YAML"),
        ("app: shop", "app: shop\napp: other", "line 3: this is not YAML.*duplicate"),
        ("app: shop", "app: &a shop\nkeywords: [*a]", "line 3: aliases"),
        ("app: shop", "app: " + "[" * 5000, "line 2: over 60 levels"),
        ("get_stock", "ghp_" + "aB3dE6gH9" * 4, "line 10: this looks like a secret(?!.*aB3)"),
        (FILE, "", "is empty"),
        (FILE, "just words", "line 1"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_told_with_its_line(tmp_path, old, new, said):
    with pytest.raises(UsageError, match=f"w.yaml.*{said}"):
        read_folder(saved(tmp_path, FILE.replace(old, new)))


def test_two_files_cannot_have_one_name(tmp_path):
    with pytest.raises(UsageError, match="copy.yml has the name stock-of too"):
        read_folder(saved(saved(tmp_path, FILE), FILE, "copy.yml"))
