"""The flat form in which a model writes a workflow. Few servers can bind a reply to a recursive schema."""

from typing import Annotated, Literal

from pydantic import Field

from trodden.llm import Reply

GUIDE = """\
A workflow has a name, a goal, requests, steps and returns. It is judged by its effect, which is its writes and \
its answer, so it may read in its own way. Put a {variable} in place of every value that belongs to one task: \
never copy an id, a name, a date or an amount.
requests: the users' wordings, exactly, with variables, such as "Where is order {number}?". Give none for a part \
of a task. returns: the answer to a question, such as "{step3}", or nothing.
Each step has do, on, values, why, and the recording and step that show it (step 0 if none does). Steps count from \
1.
- call: on is the tool, and values are its arguments, each "name=value". A list that comes in pages is read whole.
- find: on is "step1.field", or "step1[]" or "step1.field[]" for whole rows. values are what the row must have, \
such as "status=paid" or "due<{today}", with = != < <= > >= ~ (has the words) or ^= (starts with). Unless just one \
matches, the run stops; or give "pick=" first, last, all, commonest, a place, or least or greatest with \
"by=field". For a page, on is "page", with values such as "column=Price" and "beside={item}".
- click, type, select, press, hover: on is the element's visible name or its #id. Values may have "text=" (the \
input), "role=" and "beside=" (text in the same row). navigate: on is the address.
- if, else, end: on of if is a condition. each, end: on is a list, and the step's own {stepN} is the item; with \
"until=" and a condition, it is a search that ends at that item. until, end: repeats until the condition holds. \
expect: stops unless it holds. set: on is a name, with "value=".
- decide: on asks the agent for a value. check: on asks the agent for a yes before a write. ask: on asks for the \
user's consent or, if its {stepN} is used, for a value. refuse, hand_over (to a person): ends the run, and on says why.
- prose: on says in words what to do at the step that it cites. Use it where no program can do the job: the \
workflow then becomes a guide for an agent to read.
Braces hold an expression in Python's syntax: {step2}, {step2.field}, {step2[0]}, {step1.stock + count}, {today}, \
{now}, {[row.id for row in step2]}, and day(words such as next Friday), later(moment, 7, "days"), earlier(moment, \
duration), count(list), sum(list), mean(list), date(x, "DD.MM.YYYY"), time(x, "HH:mm:ss"), start(day, "week"), \
minutes(duration), number(x), upper(x), lower(x), title(x), word(x, 1), before(x, "@"), after(x, "@"), split(x), \
lookup(x, key, value, ...), free_slot(starts, ends, day, "09:00", "18:00", duration).
A condition has no braces: step1.stock < step1.minimum, with == != < <= > >= in, and, or, not. A bare step2 means \
that it found something; given(x), that the request has x; relation(a, x, b), a comparison that the request puts \
in words."""

CLAIMS = """rules: how the right record or element is selected. not_when: when the workflow does not apply. \
done_when: words that show on the last page or in the last result once it has worked. Each has its text, and a \
recording, a step (0 for the request) and a quote copied from there."""

Short = Annotated[str, Field(max_length=600)]
PageAction = Literal["click", "type", "select", "press", "hover", "navigate"]
Control = Literal["find", "set", "if", "else", "each", "until", "end", "expect", "refuse", "hand_over"]
Words = Literal["decide", "check", "ask", "prose"]


class Line(Reply):
    do: Literal["call", PageAction, Control, Words]
    on: Short = ""
    values: list[Short] = Field([], max_length=20)
    why: Short = ""
    recording: int = 1
    step: int = 0


class Claim(Reply):
    text: Short
    recording: int
    step: int
    quote: Short = ""


class Sketch(Reply):
    name: str = Field(min_length=1, max_length=60)
    goal: Short
    requests: list[Short] = Field([], max_length=12)
    steps: list[Line] = Field(min_length=1, max_length=40)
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
