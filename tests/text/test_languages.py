import json
import shlex
import sqlite3
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trodden.core import query as q
from trodden.core.evaluate import Scope, Unresolved
from trodden.core.phrases import phrase
from trodden.text.languages import parse, render

SPELLINGS = [
    ("query", {"sku": "K-1", "bin_from": -3}, "SELECT stock FROM parts WHERE sku = 'K-1' AND bin > -3",
     'select p.name, p.stock AS s from "Parts" p\nwhere (p.bin>-3) and \'K-1\'=p.sku;',
     'SELECT * FROM `parts` WHERE sku = "K-1" AND bin > -3 -- it\'s all'),
    ("query", {"a": 1, "b": 2.5, "c": "O'B"}, "UPDATE t SET a = 1, b = 2.5 WHERE c = 'O''B'",
     "update t set b=2.5, a=1 where c='O''B';"),
    ("sql", {"a": 1, "b": "x"}, "INSERT INTO t (a, b) VALUES (1, 'x')", "insert into t(b,a) values('x',1)"),
    ("sql", {"name": "Ada", "limit": 3},
     "SELECT k, COUNT(*) n FROM t WHERE name LIKE '%Ada%' GROUP BY k ORDER BY n LIMIT 3",
     "select count(1), k from t where name like '%Ada%' group by 2 order by count(*) asc limit 3"),
    ("sql", {"a": 1, "b": 2, "c": 3}, "SELECT x FROM t JOIN u ON t.i = u.j WHERE t.a = 1 AND u.b = 2 AND c = 3",
     "SELECT y FROM t AS l INNER JOIN u r ON r.j = l.i WHERE c = 3 AND (r.b = 2 AND l.a = 1)"),
    ("command", {"format": "%an", "path": "a b.py"}, "git log -1 --format=%an -- 'a b.py'",
     'git  log --format "%an" -1 -- a\\ b.py;'),
    ("cmd", {"rm": "old"}, "rm -rf old", "rm -f -r 'old'"),
    ("command", {"branch": "fix"}, "git branch -d fix", "git branch fix -d"),
    ("url", {"ticket": "55", "q": "a b", "page": "2"}, "/api/v2/tickets/55/notes?q=a+b&page=2",
     "/api/v2/tickets/55/notes/?page=2&q=a%20b"),
    ("body", {"status": "closed", "n": 2}, '{"status": "closed", "by": {"n": 2}}', '{"by":{"n":2},"status":"closed"}'),
]  # fmt: skip


@pytest.mark.parametrize("case", SPELLINGS, ids=lambda case: case[2])
def test_spellings_of_one_statement_agree(case):
    argument, literals, *spellings = case
    for text in spellings:
        parsed = parse(argument, text)
        again = parse(argument, render(parsed.language, parsed.pieces, parsed.literals))
        for each in (parsed, again):
            assert dict(zip(each.names, each.literals, strict=True)) == literals
            assert each.key == parse(argument, spellings[0]).key


STATEMENTS = {
    "SELECT a FROM t WHERE b = 1": False, "SELECT a FROM u WHERE b = 1": False, "SELECT a FROM t WHERE b > 1": False,
    "SELECT SUM(a) FROM t WHERE b = 1": False, "SELECT MAX(a) FROM t WHERE b = 1": False,
    "SELECT a FROM t WHERE b LIKE 'x%'": False, "SELECT a FROM t WHERE b LIKE '%x'": False,
    "SELECT a FROM t WHERE b = 1 AND (c = 1 OR d = 1)": False, "SELECT a FROM t WHERE b = 1 AND c = 1 OR d = 1": False,
    "DELETE FROM t WHERE b IN (SELECT a FROM u)": True, "DELETE FROM t WHERE b IN (SELECT c FROM u)": True,
    "SELECT 1; DROP TABLE t": True, "WITH x AS (DELETE FROM t RETURNING *) SELECT * FROM x": True,
    "SELECT close_account(5)": None, "PRAGMA table_info(t)": False, "SELECT * INTO u FROM t": True,
    "git branch": False, "git branch -d x": True, "git branch -D x": True, "git branch x": True, "git tag -l v1": False,
    "git stash list": False, "git checkout list": True, "cd a && git status 2>&1 | head -n 3": False, "ls > out": True,
    "ls 2>/dev/null": False, "find . -name x -delete": True, "find . '-delete'": None, "ls *.py": False,
    "deskctl ticket close 5": True, "deskctl ticket show 5": None, "curl -s https://a.test/x": False,
    "curl -X POST https://a.test/x": True, "sqlite3 a.db 'DELETE FROM t'": True, "python run.py": None,
    "GET /a/1": False, "DELETE /a/1": True, "https://a.test/a/1": None, "https://a.test/b/1": None,
}  # fmt: skip


def test_other_statements_have_other_keys_and_say_whether_they_write():
    parsed = {text: parse("command", text) for text in STATEMENTS}
    assert {text: each.writes for text, each in parsed.items()} == STATEMENTS
    assert len({each.key for each in parsed.values()}) == len(STATEMENTS)


def test_a_summary_says_the_effect():
    texts = ["UPDATE members SET a = 0", "SELECT SUM(total) FROM orders", "cd x && git branch -d y", "PUT /api/cars/5"]
    summaries = ["update members", "sum total of orders", "git branch -d", "put cars"]
    assert [parse("command", text).summary for text in texts] == summaries


@pytest.mark.parametrize(
    ("argument", "text"),
    [("body", "Select one from each"), ("query", "update on the launch"), ("query", "Update on Q3 (draft)"),
     ("subject", "git branch"), ("command", "turn on the lights"), ("path", "/home/ada/1.txt"), ("text", "{oops"),
     ("command", "echo $(rm x)"), ("command", "cat <<E\nx\nE"), ("command", "echo 'x"), ("command", "")],
)  # fmt: skip
def test_other_text_is_left_alone(argument, text):
    assert parse(argument, text) is None


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("ab '\";-/.%&?#$`\n{}é", min_size=1, max_size=8))
def test_a_value_arrives_as_it_is_or_is_refused(value):
    def through(argument, text):
        parsed = parse(argument, text)
        return render(parsed.language, parsed.pieces, [value])

    assert sqlite3.connect(":memory:").execute(through("sql", "SELECT 'x'")).fetchall() == [(value,)]
    assert json.loads(through("body", '{"a": 1}')) == {"a": value}
    assert parse_qs(urlsplit(through("url", "/a?b=c")).query) == {"b": [value]}
    if not value.startswith("-"):
        assert shlex.split(through("command", "rm x")) == ["rm", value]
    if not {".", ".."} & set(value.split("/")):
        assert list(map(unquote, urlsplit(through("url", "/a/1/b")).path.split("/"))) == ["", "a", value, "b"]


@pytest.mark.parametrize(
    ("text", "value"),
    [("rm x", "-rf"), ("rm x", "a\0"), ("rm x", ["a"]), ("SELECT 'x'", "a\\"), ("SELECT 1", float("nan")),
     ("DELETE FROM t WHERE a LIKE '%x%'", "%"), ("GET /a/1", ".."), ("GET /a/1", "../b"), ("GET /a/1", "")],
)  # fmt: skip
def test_a_value_that_cannot_be_made_safe_stops_the_run(text, value):
    parsed = parse("command", text)
    statement = q.Statement(language=parsed.language, pieces=parsed.pieces, holes=(q.Variable(name="it"),))
    with pytest.raises(Unresolved, match="cannot be put safely"):
        Scope({"it": value}).value(statement)


def test_a_statement_reads_with_its_holes_and_runs_with_its_values():
    pieces = parse("sql", "SELECT a-1 FROM t WHERE b LIKE '%x%'").pieces
    statement = q.Statement(language="sql", pieces=pieces, holes=(q.Variable(name="n"), q.Variable(name="who")))
    assert phrase(statement) == "SELECT a-{n} FROM t WHERE b LIKE '%{who}%'"
    assert Scope({"n": -2, "who": "O'B"}).value(statement) == "SELECT a-(-2) FROM t WHERE b LIKE '%O''B%'"
