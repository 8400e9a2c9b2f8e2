import json

import pytest

from trodden.core import query as q
from trodden.core.tree import from_json, to_json
from trodden.core.workflow import UseTool, Workflow
from trodden.runtime import Tools
from trodden.runtime.executor import execute
from trodden.runtime.flow import drive
from trodden.text.results import structured
from trodden.text.words import stem

ROWS = [{"id": 7, "zip": "01234", "name": "Ada B"}, {"id": 8, "zip": "00501", "name": "Cy"}]
FORMS = [
    json.dumps(ROWS),
    repr(ROWS),
    f"```json\n{json.dumps(ROWS)}\n```",
    "\n".join(map(json.dumps, ROWS)),
    {"content": [{"type": "text", "text": json.dumps(ROWS)}], "isError": False},
    {"content": [{"type": "text", "text": "Two rows."}], "structuredContent": {"result": ROWS}},
    [{"type": "text", "text": json.dumps(row)} for row in ROWS],
    "| id | zip | name |\n|---|:-:|---|\n| 7 | 01234 | Ada B |\n| 8 | 00501 | Cy |\n",
    " id | zip | name\n----+-----+----\n 7 | 01234 | Ada B\n 8 | 00501 | Cy\n(2 rows)",
    'id,zip,name\r\n7,01234,"Ada B"\r\n8,00501,Cy\r\n',
    "id\tzip\tname\n7\t01234\tAda B\n8\t00501\tCy",
    {"columns": ["id", "zip", "name"], "rows": [list(row.values()) for row in ROWS]},
    "ID: 7\nZip: 01234\nName: Ada B\n\nID: 8\nZip: 00501\nName: Cy",
]


@pytest.mark.parametrize("result", FORMS, ids=str)
def test_every_form_gives_the_same_rows(result):
    assert structured(result) == structured(structured(result)) == to_json(from_json(result)) == ROWS


def test_one_record_nested_json_and_printed_objects():
    assert structured("Due date: 2025-01-02\nTotal: 4.5") == {"due_date": "2025-01-02", "total": 4.5}
    assert structured({"body": '{"a": "[1]"}'}) == {"body": {"a": [1]}}
    assert structured("[(Decimal('1.5'), datetime.date(2025, 1, 2), nan)]") == [[1.5, "2025-01-02", None]]
    assert structured("| a |\n|---|") == []


@pytest.mark.parametrize(
    "result",
    ["Hello, Ada\nBye, now", "fatal: no such ref", "[main 1a2b] Fix", "(5)", "42", "a\nb", "", None, "[" * 5000,
     {"body": "To: Ada\nFrom: Cy"}, {"content": [{"type": "text", "text": "No."}], "isError": True}],
    ids=lambda result: str(result)[:20],
)  # fmt: skip
def test_anything_else_is_unchanged(result):
    assert structured(result) == result


def test_a_step_stored_before_results_were_parsed_finds_what_it_found():
    def finding(path):
        where = (q.Match(fact="path", value=q.Constant(value=path)),)
        returns = q.Read(query=q.Query(source="it", where=where))
        return Workflow(name="n", app="a", goal="g", steps=(UseTool(tool="get", into="it"),), returns=returns)

    stored = finding("[].id").model_dump(mode="json")
    del stored["steps"][0]["parses"]
    old, new = Workflow.model_validate(stored), Workflow.model_validate_json(finding("id").model_dump_json())
    tools = Tools({"get": lambda: "id: 7\nname: Ada"})
    assert [drive(execute(workflow, {}, tools)).result for workflow in (old, new)] == ["7", 7]
    assert old.model_dump(mode="json") == stored


def test_forms_of_a_word_share_a_stem():
    assert stem("cancel") == stem("cancelled") == stem("cancellation") != stem("candle")
    assert stem("карточка") == stem("карточки")
