import json
import shutil

import jsonschema
import pytest
from markdown_it import MarkdownIt
from skills_ref import read_properties, validate

from tests.serving.made import BORROWER, FIND_BOOK, GREET, LIBRARY, RENEW, WAIVE, entry, simple
from trodden.core.workflow import Workflow
from trodden.storage import Store


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_served_workflow_is_a_valid_skill(store, cli, tmp_path):
    store.publish([*LIBRARY, entry(GREET, "candidate")])
    assert cli("export", "skills", "out", "--json").json["written"] == [
        "find-book",
        "find-borrower",
        "renew-loan",
        "waive-fine",
    ]
    assert [validate(folder) for folder in (tmp_path / "out").iterdir()] == [[]] * 4
    borrower, renew = ((tmp_path / "out" / name / "SKILL.md").read_text() for name in ("find-borrower", "renew-loan"))
    assert all(
        part in borrower for part in ("another branch", "previous borrower", "Live trials: 1 right", "Call find")
    )
    assert all(part in renew for part in ("The tools renew, find", "## It has worked when"))
    assert cli("export", "skills", "out", "--json").json["written"] == []


@pytest.mark.parametrize(
    "goal",
    [
        "Note: this --- that ----- and -- more",
        '"Quoted" \\ \'s # no comment',
        "- [a]: {b} & *c | > @d %e",
        "Найди 订单 🙂 \ufffe",
        "<img src=x onerror=alert(1)> ![a](http://x) !`ls` $ARGUMENTS &amp; _a_",
        "1. ``` ~~~",
        "12) # heading",
    ],
)
def test_recorded_text_stays_whole_and_stays_text(store, cli, tmp_path, goal):
    store.publish([entry(simple("odd", goal=goal, pitfalls=(f"{goal}\n---\n# {goal}",)))])
    cli("export", "skills", "out")
    assert validate(tmp_path / "out/odd") == []
    assert read_properties(tmp_path / "out/odd").description.startswith(goal)
    body = (tmp_path / "out/odd/SKILL.md").read_text().split("\n---\n", 1)[1]
    parsed = [token.children for token in MarkdownIt().parse(body) if token.type == "inline"]
    assert {child.type for children in parsed for child in children} == {"text"}
    assert parsed[1][0].content == f"{goal}."


def test_any_name_gives_a_valid_folder_of_its_own(store, cli, tmp_path):
    odd = ["../../up", "Up", "up", "Найти станок", "x" * 300, "--", "123", "İstanbul", "a" * 54 + "-b", "ｶﾅ"]
    store.publish([entry(simple(name, goal="A goal " * 300)) for name in odd])
    cli("export", "skills", "deep/out")
    assert [validate(folder) for folder in (tmp_path / "deep/out").iterdir()] == [[]] * len(odd)
    assert len(files(tmp_path / "deep")) == len(odd)


def test_a_new_export_removes_the_revoked_and_touches_nothing_of_a_persons(store, cli, tmp_path):
    out = tmp_path / "out"
    for name in ("mine", "find-book"):
        (out / name).mkdir(parents=True)
        (out / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: By hand.\n---\n")
    cli("export", "skills", "out")
    shutil.copytree(out / "waive-fine", out / "my-waiver")
    (out / "waive-fine/notes.md").write_text("Mine.")
    with (out / "renew-loan/SKILL.md").open("a") as skill:
        skill.write("Ask the head librarian first.")
    generated = out / "find-borrower/SKILL.md"
    generated.write_bytes(generated.read_bytes().replace(b"\n", b"\r\n"))  # as git does on Windows
    before = files(out)
    assert before["find-book/SKILL.md"].endswith(b"By hand.\n---\n") and len(before) == 8

    store.publish([entry(FIND_BOOK), *(entry(workflow, "revoked") for workflow in (BORROWER, RENEW, WAIVE))])
    done = cli("export", "skills", "out", "--json").json
    assert (done["removed"], done["edited"]) == (["find-borrower", "waive-fine"], ["my-waiver", "renew-loan"])
    assert files(out) == {
        name: data for name, data in before.items() if name not in ("find-borrower/SKILL.md", "waive-fine/SKILL.md")
    }
    assert not (out / "find-borrower").exists()


def test_an_export_leaves_the_skills_of_other_apps_and_stores(store, cli, tmp_path):
    Store.open(tmp_path / "other").publish([entry(simple("print"))])
    store.publish([*LIBRARY, entry(GREET)])
    cli("export", "skills", "out")
    assert cli("export", "skills", "out", "--app", "guest book", "--json").json["removed"] == []
    assert cli("export", "skills", "out", "--store", "other", "--json").json["removed"] == []
    store.publish(LIBRARY)
    assert cli("export", "skills", "out", "--json").json["removed"] == ["sign-guest-book"]


def test_json_follows_its_schema_and_loses_nothing(store, cli, tmp_path):
    cli("export", "json", "out")
    value, schema = (
        json.loads((tmp_path / "out" / name).read_text()) for name in ("workflows.json", "workflows.schema.json")
    )
    jsonschema.validate(value, schema)
    assert [Workflow.model_validate(each["workflow"]) for each in value["workflows"]] == [
        FIND_BOOK,
        BORROWER,
        RENEW,
        WAIVE,
    ]
    value["workflows"][0]["level"] = "perfect"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(value, schema)


def test_text_is_kept_by_app(store, cli, tmp_path):
    store.publish([*LIBRARY, entry(GREET.but(app="../guest book"))])
    guests, library = cli("export", "text", "out", "--json").json["written"]
    assert library == "library.txt" and (tmp_path / "out" / library).read_text().count("## ") == 4
    assert "Type {guest} into the field" in (tmp_path / "out" / guests).read_text()
    store.publish([*LIBRARY, entry(GREET.but(app="../guest book"), "revoked")])
    cli("export", "text", "out")
    assert (tmp_path / "out" / guests).read_text() == ""


def test_a_file_in_place_of_the_folder_is_named(store, cli, tmp_path):
    (tmp_path / "out").write_text("Mine.")
    finished = cli("export", "skills", "out")
    assert finished.code == 1 and "Cannot write to out" in finished.err


@pytest.mark.parametrize("kind", ["skills", "text", "json"])
def test_what_a_test_quotes_of_a_recording_is_not_exported(store, cli, tmp_path, kind):
    quoting = LIBRARY[0].tests[0].but(result="stopped", detail="No book for noor_77", instruction="I am noor_77")
    store.publish([entry(FIND_BOOK, tests=(quoting,))])
    cli("export", kind, "out")
    exported = b"".join(files(tmp_path / "out").values())
    assert b"find-book" in exported and b"noor_77" not in exported
