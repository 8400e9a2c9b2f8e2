"""The small, flat form in which a model writes a workflow."""

from typing import Annotated, Literal

from pydantic import Field

from trodden.llm import Reply

GUIDE = """A workflow has a name, a goal, requests, steps and returns. Put a {variable} in place of every value that \
belongs to one task: never copy an id, a name, a date or an amount.
requests: the user's wordings with variables, such as "Where is order {number}?". Give none for a part of a task.
Each step has do, on, values (each "name=value"), why (what it needs from earlier steps), and its source: the \
recording and the step that show it.
- call: on is the tool, and values are its arguments.
- find: picks a value. on is "step1.field"; values are what its record must have, such as "status=paid". \
Several matches stop the run, unless values has "pick=" first, last, all, least or greatest (with "by=field"). \
For a page, on is "page", with values such as "column=Price" and "beside={item}".
- click, type, select, press, hover: on is the element's visible name or its #id. Values may have "text=" \
(the input), "role=" and "beside=" (text in the same row). navigate: on is the address.
- decide: on asks the agent for a value. check: on asks the agent for a yes before a write. ask: on asks for the \
user's consent.
{step2} is what your second step gave, and {step2.field} a field of it. {each step2} repeats a step for each item.
returns: the answer, such as "{step3}", or nothing."""

CLAIMS = """rules: how the right record or element is selected. not_when: when the workflow does not apply. \
done_when: words that show on the last page or in the last result once it has worked. Each has its text, and a \
recording, a step (0 for the request) and a quote copied from there."""

Short = Annotated[str, Field(max_length=200)]
PageAction = Literal["click", "type", "select", "press", "hover", "navigate"]


class Line(Reply):
    do: Literal["call", "find", PageAction, "decide", "check", "ask"]
    on: Short
    values: list[Short] = Field([], max_length=12)
    why: Short = ""
    recording: int
    step: int


class Claim(Reply):
    text: Short
    recording: int
    step: int
    quote: Short = ""


class Sketch(Reply):
    name: str = Field(min_length=1, max_length=60)
    goal: Short
    requests: list[Short] = Field([], max_length=12)
    steps: list[Line] = Field(min_length=1, max_length=30)
    returns: Short = ""


class Sketches(Reply):
    workflows: list[Sketch] = Field(max_length=6)


class StudiedSketch(Sketch):
    rules: list[Claim] = Field([], max_length=6)
    not_when: list[Claim] = Field([], max_length=6)
    done_when: list[Claim] = Field([], max_length=3)

    @property
    def claims(self) -> list[Claim]:
        return [*self.rules, *self.not_when, *self.done_when]
