"""Served workflows and guides as Agent Skills: one folder each, with a SKILL.md."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from trodden.core.evidence import Entry
from trodden.core.workflow import Act, UseTool, Workflow
from trodden.serving.outline import Library, Line, sentence
from trodden.serving.procedure import OTHERWISE, STEPS, Section, callees, evidence, for_an_agent, listed, one_line

LONGEST_NAME = 55  # of the format's 64 characters; the rest is for telling two apart
LONGEST_DESCRIPTION = 1024

# Markdown, HTML, and the $ARGUMENTS and !`command` that some agents expand in a skill.
_MARKUP = re.compile(r"[\\`*<\[\]~$]|&(?=#?\w+;)|(?<!\w)_|_(?!\w)|^[#>+=-]")
_NUMBERING = re.compile(r"^(\d+)([.)])")


def skill_name(name: str) -> str:
    plain = "".join(letter if letter.isalnum() else " " for letter in unicodedata.normalize("NFKC", name).lower())
    return "-".join(plain.split())[:LONGEST_NAME].rstrip("-") or "workflow"


def skill(name: str, entry: Entry, library: Library, metadata: dict[str, str]) -> str:
    workflow, parts = entry.workflow, callees(entry.workflow, library)
    front = [f"name: {_yaml(name)}", f"description: {_yaml(_description(workflow))}", "metadata:"]
    front += [f"  {key}: {_yaml(value)}" for key, value in metadata.items()]
    own = [*for_an_agent(workflow, library), _dependencies(workflow, parts), evidence(entry)]
    body = [f"# {_text(workflow.name)}", _text(sentence(workflow.goal))]
    body += [text for section in own if section.lines for text in _section(section, "##")]
    for part in parts:  # a skill may be installed alone, so it carries what it calls
        body += [f"## Part: {_text(part.name)}", _text(sentence(part.goal))]
        body += [
            text for section in for_an_agent(part, library) if section.essential for text in _section(section, "###")
        ]
    return "\n".join(["---", *front, "---", "", "\n\n".join(body), ""])


def _description(workflow: Workflow) -> str:
    """All that an agent sees until it opens the skill, so it says when to use it."""
    text = f"{sentence(workflow.goal)} For {workflow.app}."
    uses = [f'Use for requests like "{wording}"' for wording in workflow.wordings[:1]]
    uses += ["Read it before calling them"] * bool(workflow.guide and not workflow.guide.key)
    uses += [f"Use when: {each}" for each in workflow.applies] + [
        f"Not when: {each}" for each in workflow.does_not_apply
    ]
    for use in map(sentence, uses):
        if len(text) + len(use) < LONGEST_DESCRIPTION:
            text += f" {use}"
    return one_line(text)[:LONGEST_DESCRIPTION]


def _dependencies(workflow: Workflow, parts: list[Workflow]) -> Section:
    tools = dict.fromkeys(step.tool for each in (workflow, *parts) for step in each.parts(UseTool))
    needs = [f"The tools {', '.join(tools)}."] if tools else []
    needs += [f"A browser, with {workflow.app} open."] if any(any(e.parts(Act)) for e in (workflow, *parts)) else []
    needs += [f"The workflow {part.name}, which is given below." for part in parts]
    return Section("It depends on", list(map(Line, needs)))


def _section(section: Section, level: str) -> Iterator[str]:
    yield f"{level} {section.title}"
    lines = listed(list(map(_escaped, section.lines)), "", section.title == STEPS)
    yield "\n".join(f"\n{line}\n" if line.strip() == OTHERWISE else line for line in lines)


def _escaped(line: Line) -> Line:
    """Markdown would run a line's remarks into it, unless they are a list."""
    remarks = tuple((f"- {_text(label)}", _text(text)) for label, text in line.remarks)
    inner, otherwise = tuple(map(_escaped, line.inner)), tuple(map(_escaped, line.otherwise))
    return replace(line, text=_text(line.text), remarks=remarks, inner=inner, otherwise=otherwise)


def _text(text: str) -> str:
    return _NUMBERING.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", one_line(text)))


def _yaml(text: str) -> str:
    """Many readers end the front matter at any `---`, even within quotes."""
    quoted = json.dumps(text, ensure_ascii=False).replace("--", r"-\x2d")
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in quoted)
