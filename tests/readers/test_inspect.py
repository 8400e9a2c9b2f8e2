from tests.readers.samples import chat, lines


def test_it_shows_how_a_file_is_understood_and_stores_nothing(cli, tmp_path):
    record = chat("Sign in", {"password": "hunter22"}, {"ok": True}, id="r1", app="shop", reward=1)
    (tmp_path / "a.jsonl").write_bytes(lines([record, {"messages": []}]) + b'{"messages": [')
    shown = cli("inspect", "a.jsonl")
    assert shown.code == 0
    for line in ("r1  (openai-chat, app shop, undated)", '1. act(password="[password-1]") -> {"ok": true}'):
        assert line in shown.out
    assert "rejected a.jsonl:3 (unreadable)" in shown.out
    report = cli("inspect", "a.jsonl", "--json", "--id", "r1").json
    assert (report["read"], report["verdicts"], report["dropped"]) == (2, {"pass": 1}, {"empty": 1})
    assert [recording["id"] for recording in report["recordings"]] == ["r1"]
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_exit_codes(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("Nothing here")
    assert (cli("inspect", "notes.txt").code, cli("inspect", "missing").code) == (1, 2)
