def test_the_demo_ends_with_a_right_answer_about_a_new_machine(demo):
    assert demo.code == 0, demo.out
    assert "search_equipment(number='Н-117')" in demo.out
    assert "(right," in demo.out.splitlines()[-1]
    assert not any("Н-117" in file.read_text(encoding="utf-8") for file in (demo.folder / "recordings").iterdir())


def test_other_commands_follow_on_in_its_folder(demo, cli, monkeypatch):
    monkeypatch.chdir(demo.folder)
    assert "callable" in {workflow["level"] for workflow in cli("ls", "--json").json}
    assert not any(stage["computed"] for stage in cli("run", "--json").json["stages"].values())
    assert cli("demo", "--json").json["demo"]["status"] == "done"
