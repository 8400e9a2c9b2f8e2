"""A workflow's file: the workflow, and after it each one that it calls, as YAML documents."""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from trodden.core.errors import UsageError
from trodden.core.hashing import digest
from trodden.core.workflow import Call, Workflow, with_callees
from trodden.editing.checks import faults_of
from trodden.editing.notation import TAGS, expanded, shortened
from trodden.runtime.narration import narrate
from trodden.safety.secrets import masked, secrets_in

SUFFIXES = (".yaml", ".yml")
LARGEST = 1 << 20  # bytes; a learned workflow has a few thousand
DEEPEST = 60  # levels; a learned workflow has up to 20
ONE_LINE = 90  # characters, up to which a part is written on one line


@dataclass(frozen=True)
class Written:
    file: str  # within the folder
    digest: str
    workflows: tuple[Workflow, ...]  # the first is served; a call names one that comes after it


def text_of(workflow: Workflow, library: Mapping[str, Workflow]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = LARGEST
    last_first = {each.name: each for each in reversed(with_callees(workflow, library))}  # so each follows its callers
    yaml.dump_all([_document(each, library) for each in reversed(last_first.values())], text)
    return text.getvalue()


def _document(workflow: Workflow, library: Mapping[str, Workflow]) -> Any:
    named = workflow.rewritten(lambda p: p.but(workflow=library[p.workflow].name) if isinstance(p, Call) else p)
    document = _styled(shortened(named.but(unlike=(), embeddings="")), depth=0)  # the tests set those two
    for place, step in enumerate(workflow.steps):
        document["steps"].yaml_set_comment_before_after_key(place, " ".join(narrate(step, {}, library).split()))
    return document


def _styled(data: Any, depth: int) -> Any:
    if isinstance(data, dict):
        styled: Any = CommentedMap({name: _styled(item, depth + 1) for name, item in data.items()})
    elif isinstance(data, list):
        styled = CommentedSeq(_styled(item, depth + 1) for item in data)
    else:
        return data
    if depth > 2 and len(str(data)) <= ONE_LINE:
        styled.fa.set_flow_style()
    return styled


def read_folder(folder: Path) -> list[Written]:
    """All of them or none: a file that was passed over would bring back the workflow that it corrects."""
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}, which the settings name as `workflows`. Make it, or fetch it.")
    paths = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in SUFFIXES)
    found: dict[str, Written] = {}
    errors = []
    for path in (path for path in paths if not any(part[0] == "." for part in path.relative_to(folder).parts)):
        try:
            written = read(path, path.relative_to(folder).as_posix())
            if (first := found.setdefault(name := written.workflows[0].name, written)) is not written:
                errors.append(f"{path}: {first.file} has the name {name} too. Rename or delete one of them.")
        except UsageError as error:
            errors.append(str(error))
    if errors:
        raise UsageError(masked("\n".join(errors)))
    return list(found.values())


def read(path: Path, name: str) -> Written:
    try:
        if path.stat().st_size > LARGEST:
            raise UsageError(f"{path} is over 1 MB, too large for a workflow. Move it out of the folder.")
        _check_form(path, data := path.read_bytes())
        nodes, documents = list(_yaml().compose_all(data)), list(_yaml().load_all(data))
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None
    except (YAMLError, ValueError, TypeError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        cause = problem or str(error).partition("\n")[0]
        raise UsageError(f"{where}: this is not YAML in UTF-8 or UTF-16 ({cause}). Correct it.") from None
    pairs = [(node, document) for node, document in zip(nodes, documents, strict=True) if document is not None]
    if not pairs:
        raise UsageError(f"{path} is empty. Write a workflow in it, or delete it.")
    workflows = [_validated(path, node, document) for node, document in pairs]
    for place, (node, _) in enumerate(pairs):
        secrets = (
            (each.value, "this looks like a secret. Make it a parameter, with `secret: true`")
            for each in _scalars(node)
            if secrets_in(each.value)
        )
        for text, fault in (*secrets, *faults_of(workflows[place], workflows[place + 1 :])):
            line = next((each for each in _scalars(node) if each.value == text), node).start_mark.line + 1
            raise UsageError(f"{path}, line {line}: {fault}.")
    return Written(name, digest(name, repr([document for _, document in pairs])), tuple(workflows))


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)


def _check_form(path: Path, data: bytes) -> None:
    depth = 0
    for event in _yaml().parse(data):
        depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
        if isinstance(event, AliasEvent):
            raise UsageError(f"{path}, line {event.start_mark.line + 1}: aliases are not read. Write it out.")
        if depth > DEEPEST:
            raise UsageError(f"{path}, line {event.start_mark.line + 1}: over {DEEPEST} levels deep. Flatten it.")


def _validated(path: Path, node: Node, document: Any) -> Workflow:
    try:
        return Workflow.model_validate(expanded(document, Workflow))
    except ValidationError as error:
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")  # a typo explains the rest
        field = next((part for part in reversed(problem["loc"]) if isinstance(part, str)), "the workflow")
        said = {
            "missing": f"`{field}` is missing. Add it",
            "extra_forbidden": f"there is no field `{field}` here. Check its spelling and its indentation",
            "union_tag_not_found": "a step needs `do`, and a value `kind`. Add it, or write a variable as $name",
            "tuple_type": f"`{field}` is a list. Put its value in square brackets",
        }.get(problem["type"], f"`{field}`: {problem['msg']}. Correct it")
        raise UsageError(f"{path}, line {_line(node, problem['loc'])}: {said}.") from None


def _line(node: Node, place: Sequence[int | str]) -> int:
    """Of the deepest part of the place that the file has. Pydantic's places also name the sorts of steps."""
    tagged = None
    for step in place:
        if isinstance(node, MappingNode):
            if node is not tagged and any(key.value in TAGS and value.value == step for key, value in node.value):
                tagged = node
            else:
                node = next((value for key, value in node.value if key.value == step), node)
        elif isinstance(node, SequenceNode) and isinstance(step, int):
            node = node.value[step]
    return int(node.start_mark.line) + 1


def _scalars(node: Node) -> Iterator[Node]:
    if isinstance(node, MappingNode):
        yield from (scalar for pair in node.value for each in pair for scalar in _scalars(each))
    elif isinstance(node, SequenceNode):
        yield from (scalar for each in node.value for scalar in _scalars(each))
    else:
        yield node
