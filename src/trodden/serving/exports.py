"""The served workflows for other programs: JSON with its schema, and text as Agent Workflow Memory keeps it."""

from typing import Any, Literal

from pydantic import BaseModel

from trodden.core.evidence import Entry
from trodden.core.hashing import digest
from trodden.serving.prompt import block
from trodden.serving.registry import Registry
from trodden.serving.skills import skill_name


class Record(Entry):
    """A workflow with its evidence. A step that calls another names it by `behaviour`."""

    name: str
    app: str
    behaviour: str
    parameters: tuple[str, ...]


class Export(BaseModel):
    """Workflows exported from a Trodden memory."""

    format: Literal[1] = 1
    snapshot: int | None
    workflows: list[Record]
    guides: list[Record] = []


def record(entry: Entry) -> Record:
    """A test's own words may quote a customer's data, so they stay in the store."""
    entry = entry.but(tests=tuple(test.but(detail="", instruction="") for test in entry.tests))
    workflow = entry.workflow
    names = tuple(parameter.name for parameter in workflow.parameters)
    return Record(**vars(entry), name=workflow.name, app=workflow.app, behaviour=workflow.behaviour, parameters=names)


def as_json(registry: Registry, app: str | None = None) -> dict[str, Any]:
    records, guides = (list(map(record, own)) for own in (registry.entries("hint", app), registry.guides.served(app)))
    return Export(snapshot=registry.snapshot, workflows=records, guides=guides).model_dump(mode="json")


def schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Export.model_json_schema()


def as_texts(registry: Registry, app: str | None = None) -> dict[str, str]:
    """By file name. An app that serves nothing gets an empty text, which replaces that of an earlier export."""
    texts = {}
    for name in [app] if app else registry.apps:
        plain = skill_name(name)
        workflows = sorted((entry.workflow for entry in registry.entries("hint", name)), key=lambda each: each.name)
        workflows += sorted((entry.workflow for entry in registry.guides.served(name)), key=lambda each: each.name)
        file = f"{plain}.txt" if plain == name else f"{plain}-{digest(name)[:8]}.txt"
        texts[file] = "\n".join(block(workflow, registry, brief=True) + "\n" for workflow in workflows)
    return texts
