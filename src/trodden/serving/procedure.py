"""A workflow as a procedure that a colleague might have written: its sections, and their layout as plain text."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from trodden.core.evidence import Entry
from trodden.core.phrases import phrase
from trodden.core.query import Variable
from trodden.core.workflow import Call, Parameter, Workflow
from trodden.serving import guides
from trodden.serving.outline import Library, Line, outline, sentence
from trodden.text.words import counted

EXAMPLES = 3  # wordings shown
LONGEST_RULE = 800  # characters that a prompt quotes of a policy, which the agent has in its own instructions
RULE_ENDS = 8  # words at each end of a longer one
STEPS, OTHERWISE = "Steps", "Otherwise:"
TESTS = {
    "source": "Its own tasks",
    "held_out": "Held-out recordings",
    "failure": "Tasks that only failed",
    "perturbed": "Perturbed copies",
    "near_miss": "Near misses",
    "live": "Live trials",
}

_ANYTHING_ELSE = "The request asks for something else, or for more than these steps do"
_NEEDS, _EXAMPLES, _NOT_WHEN = "You need", "Use it for requests like", "Do not use it when"
_INLINE = ("The result is", "It has worked when")
_TYPES = {"integer": "a whole number", "number": "a number", "date": "a date", "time": "a time", "list": "a list"}
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[Line]
    essential: bool = True  # a prompt that is short of room leaves the others out


def procedure(entry: Entry, library: Library, width: int | None = 100) -> str:
    workflow = entry.workflow
    title = f"{workflow.name} ({entry.level}, for {workflow.app})"
    body = [layout(section, width) for section in (*sections(workflow, library), evidence(entry))]
    return "\n\n".join([f"{one_line(title)}\n{_wrapped('', '', sentence(workflow.goal), width)}", *body])


def sections(workflow: Workflow, library: Library) -> list[Section]:
    wordings = [wording for wording in workflow.wordings if wording != workflow.goal]
    examples = [f'"{wording}"' for wording in sorted(wordings[: 2 * EXAMPLES], key=len)[:EXAMPLES]]
    if guide := workflow.guide:
        found = [
            Section(_EXAMPLES, _lines(examples), essential=False),
            Section(STEPS, guides.route(guide)),
            Section("Mind", guides.remarks(guide)),
            Section("Pitfalls", guides.pitfalls(guide), essential=False),
            Section("The tools", guides.lines(guides.lessons(guide))),
        ]
        return [section for section in found if section.lines]
    start = (Line(f"Start at {workflow.start}", "read"),) if workflow.start and not workflow.opens_a_page else ()
    found = [
        Section(_EXAMPLES, _lines(examples), essential=False),
        Section("Use it when", _sentences(workflow.applies)),
        Section(_NOT_WHEN, _sentences(exclusions(workflow))),
        Section(_NEEDS, _lines(map(needed, workflow.parameters))),
        Section(STEPS, start + outline(workflow.steps, workflow, library)),
        Section("At any point", outline(workflow.interruptions, workflow, library)),
        Section("The result is", _sentences([phrase(workflow.returns)] if workflow.returns else [])),
        Section("It has worked when", _sentences(map(phrase, workflow.done_when))),
        Section("Pitfalls", _sentences(workflow.pitfalls), essential=False),
    ]
    return [section for section in found if section.lines]


def for_an_agent(workflow: Workflow, library: Library, whole_rules: bool = True) -> list[Section]:
    """Without what only explains a call, or says that the result is the last call's."""
    if isinstance(workflow.returns, Variable) and getattr(workflow.steps[-1], "into", "") == workflow.returns.name:
        workflow = workflow.but(returns=None)
    return [replace(each, lines=_plain(each.lines, whole_rules)) for each in sections(workflow, library)]


def prompted(workflow: Workflow, library: Library) -> list[Section]:
    """A prompt is for one request, which is known to fit. So it also does without examples and what goes unsaid."""
    found = [each for each in for_an_agent(workflow, library, whole_rules=False) if each.title != _EXAMPLES]
    rest = " ".join(layout(each) for each in found if each.title != _NEEDS).casefold()
    telling = [p for p in workflow.parameters if p.secret or not all(own.casefold() in rest for own in p.choices)]
    found = [replace(each, lines=_lines(map(needed, telling))) if each.title == _NEEDS else each for each in found]
    return [each for each in found if each.lines and (workflow.does_not_apply or each.title != _NOT_WHEN)]


def _plain(lines: Sequence[Line], whole_rules: bool) -> tuple[Line, ...]:
    def kept(line: Line) -> Iterator[tuple[str, str]]:
        for label, text in line.remarks:
            if label == "Rule" and len(text) > LONGEST_RULE and not whole_rules:
                start, end = (" ".join(part) for part in (text.split()[:RULE_ENDS], text.split()[-RULE_ENDS:]))
                yield label, f'the policy in your instructions, from "{start}" to "{end}"'
            elif line.kind not in ("read", "write", "call", "ask") or label not in ("Why", "Expect"):
                yield label, text

    return tuple(
        replace(
            line,
            remarks=tuple(kept(line)),
            inner=_plain(line.inner, whole_rules),
            otherwise=_plain(line.otherwise, whole_rules),
        )
        for line in lines
    )


def exclusions(workflow: Workflow) -> Sequence[str]:
    return workflow.does_not_apply or [_ANYTHING_ELSE]


def needed(parameter: Parameter) -> str:
    facts = [
        "one of " + ", ".join(parameter.choices) if parameter.choices else _TYPES.get(parameter.type, ""),
        "" if parameter.required else "optional",
        "a secret, never to be repeated" if parameter.secret else "",
    ]
    return f"{{{parameter.name}}}" + (f": {said}" if (said := "; ".join(filter(None, facts))) else "")


def evidence(entry: Entry) -> Section:
    unjudged = entry.workflow.guide and entry.workflow.guide.unjudged
    lines = [
        f"{entry.level.capitalize()}: {entry.reason}",
        f"Backed by {counted(entry.support, 'recording' if unjudged else 'successful recording')}",
    ]
    lines += [guides.COUNTS] * bool(entry.workflow.guide)
    for kind, title in () if entry.workflow.guide else TESTS.items():
        if results := Counter(test.result for test in entry.tests if test.kind == kind and not test.choosing):
            tally = (f"{results[each]} {each}" for each in ("right", "stopped", "wrong", "untested") if results[each])
            lines.append(f"{title}: {', '.join(tally)}")
    if entry.aliases:
        lines.append(f"Also known as {', '.join(entry.aliases)}")
    return Section("Evidence", _sentences(lines), essential=False)


def callees(workflow: Workflow, library: Library) -> list[Workflow]:
    """The workflows that it calls, and those that they call, in the order of their mention."""
    found: dict[str, Workflow] = {}
    callers = [workflow]
    for caller in callers:
        for call in caller.parts(Call):
            if call.workflow in library and call.workflow not in found:
                found[call.workflow] = library[call.workflow]
                callers.append(found[call.workflow])
    return list(found.values())


def layout(section: Section, width: int | None = None) -> str:
    if section.title in _INLINE and len(section.lines) == 1:
        return _wrapped("", "  ", f"{section.title} {section.lines[0].text}", width)
    return "\n".join([f"{section.title}:", *listed(section.lines, "  ", section.title == STEPS, width)])


def listed(lines: Sequence[Line], indent: str, numbered: bool, width: int | None = None) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        mark = f"{number}. " if numbered else "- "
        below = indent + " " * len(mark)
        yield _wrapped(indent + mark, below, line.text + (" [writes]" if line.kind == "write" else ""), width)
        yield from (_wrapped(below, below + "  ", f"{label}: {text}", width) for label, text in line.remarks)
        yield from listed(line.inner, below, numbered, width)
        if line.otherwise:
            yield below + OTHERWISE
            yield from listed(line.otherwise, below, numbered, width)


def one_line(text: str) -> str:
    """Recorded text cannot start a line, and so cannot pass for a heading or a step."""
    return _UNPRINTABLE.sub(" ", text).strip()


def _wrapped(first: str, rest: str, text: str, width: int | None) -> str:
    if width is None:
        return first + one_line(text)
    return textwrap.fill(
        one_line(text),
        width,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _lines(texts: Iterable[str]) -> list[Line]:
    return list(map(Line, texts))


def _sentences(texts: Iterable[str]) -> list[Line]:
    return _lines(map(sentence, texts))
