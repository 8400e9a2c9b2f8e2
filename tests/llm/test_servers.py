"""Stand-ins that refuse or ignore what real servers do, by their documentation. No real one of these is called."""

import json
from datetime import datetime, timedelta

import pytest
from pydantic import Field

from tests.llm.scripted import Shelf, call, completion, error, text_of
from tests.llm.test_client import PAINT, RED, Colour, about
from trodden.core.errors import UsageError
from trodden.llm import NoRoom, Option, Prompt, Reply, Section


class Palette(Reply):
    colours: list[Colour] = Field(min_length=2, max_length=3)


def strict_about_schemas(reply):
    """As Anthropic's."""

    def rule(request):
        bound = request.get("response_format", {}).get("json_schema", {"strict": True})
        if not bound["strict"]:
            return error(400, message="response_format.json_schema.strict: Input should be True")
        if "maxItems" in json.dumps(bound):
            return error(400, message="output_format.schema: For 'array' type, property 'maxItems' is not supported")
        return reply

    return rule


def test_a_server_that_takes_few_schemas_gets_one_that_it_takes_from_then_on(server):
    model, server.rule = server.model(), strict_about_schemas({"colours": [RED, RED]})
    assert len(model.ask(about(), Palette).colours) == 2
    server.rule = strict_about_schemas(call("paint", colour="red"))
    assert model.choose(about(), [PAINT])[0].arguments == {"colour": "red"}
    assert [request["response_format"]["json_schema"]["strict"] for request in server.requests] == [True] * 3


def test_a_tool_with_free_keys_is_not_closed_to_suit_a_server(server):
    server.rule = strict_about_schemas(call("tag", tags={"a": 1}))
    free = Option("tag", "", {"type": "object", "properties": {"tags": {"type": "object"}}})
    assert server.model().choose(about(), [free])[0].arguments == {"tags": {"a": 1}}
    assert "response_format" not in server.requests[-1]


def test_a_server_without_schemas_has_the_form_in_the_prompt(server):
    refusal = error(400, message="This response_format type is unavailable now")
    server.rule = lambda request: refusal if "response_format" in request else {"colours": [RED, RED]}
    server.model().ask(about(), Palette)
    assert '{"colours": [{"name": string, "shade": integer}]}' in text_of(server.requests[-1])


def test_a_server_that_refuses_every_request_is_not_asked_for_ever(server):
    server.rule = error(400, message="bad schema; max_tokens is not supported, use max_completion_tokens")
    with pytest.raises(UsageError, match="bad schema"):
        server.model().ask(about(), Colour)
    assert len(server.requests) < 10


def test_the_limit_has_the_name_that_the_server_heeds(server):
    refusal = error(400, message="Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    server.will(RED, refusal, RED, RED)
    model = server.model(reply_tokens=300)
    for thing in ("as Ollama", "as OpenAI", "again"):
        model.ask(about(thing), Colour)
    limits = [
        {name: value for name, value in request.items() if name.startswith("max_")} for request in server.requests
    ]
    assert limits == [{"max_tokens": 300}] * 2 + [{"max_completion_tokens": 300}] * 2


def test_gemini_s_words_for_an_overlong_input(server):
    said = "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576)."
    server.will(error(400, message=said), RED)
    server.model().ask(about("petal " * 3000), Colour)
    assert len(text_of(server.requests[1])) < 0.6 * len(text_of(server.requests[0]))


def test_there_is_room_to_think_as_far_as_the_server_and_the_context_allow(server):
    too_large = error(400, message="max_tokens is too large. This model supports at most 4096 completion tokens")
    server.rule = lambda request: too_large if request["max_tokens"] > 4096 else RED
    server.model().ask(about(), Colour)
    assert [request["max_tokens"] for request in server.requests] == [16_000, 8_000, 4_000]
    server.model(context=4096).ask(about("petal " * 3000), Colour)
    assert 900 < server.requests[-1]["max_tokens"] < 1100


def test_the_effort_and_further_fields_are_sent(server):
    server.will(RED)
    server.model(reasoning_effort="low", extra_body={"thinking": {"budget_tokens": 1024}}).ask(about(), Colour)
    assert server.requests[0].items() >= {"reasoning_effort": "low", "thinking": {"budget_tokens": 1024}}.items()


@pytest.mark.parametrize("content", [None, "", '<think>Perhaps {"name": "red"}, or', "<think>So.</think>\n"])
def test_thought_without_an_answer_is_not_paid_for_again(server, content):
    server.will(completion(content, finish="length"))
    model = server.model(Shelf(), repairs=2)
    for _ in range(2):
        with pytest.raises(NoRoom, match="model.reply_tokens"):
            model.ask(about(), Colour)


@pytest.mark.parametrize(("name", "asked"), [("red", 1), ("red until 2026-03-03", 2)])
def test_a_stored_reply_serves_on_another_day_unless_it_names_a_time(server, name, asked):
    server.rule, model = {"name": name}, server.model(Shelf())
    for days in (0, 0, 1):
        model.ask(Prompt("Look.", [Section("thing", "rose")], now=datetime(2026, 3, 2, 9) + timedelta(days)), Colour)
    assert len(server.requests) == asked and "Monday, 2026-03-02 09:00" in text_of(server.requests[0])
