"""How well and how fast the memory finds its workflows.

    python -m benchmarks.search speed
    python -m benchmarks.search quality RECORDINGS [RECORDINGS ...] [--embeddings]

docs/benchmarks/search.md has the method and the figures.
"""

from __future__ import annotations

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from benchmarks.next_call import points
from trodden import Memory, Trajectory
from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evidence import Entry, TestResult, at_least
from trodden.core.settings import Settings
from trodden.induction import deduplicate, induce
from trodden.induction.conversations import is_conversation
from trodden.readers import read_path
from trodden.storage import Store
from trodden.text.wording import literal_text
from trodden.transfer import examine

FOLDS = 5
MOST_LEARNED = 200  # recordings of one app
MODEL = "Xenova/all-MiniLM-L6-v2"
TIMED = """
import json, sys, time
began = time.perf_counter()
import trodden
memory = trodden.Memory.open(sys.argv[1])
times = [time.perf_counter() - began]
for request in json.load(sys.stdin):
    began = time.perf_counter()
    assert memory.search(request)
    times.append(time.perf_counter() - began)
print(json.dumps(times))
"""


def invented(number: int, vocabulary: list[str], chance: random.Random) -> Entry:
    """Five wordings and six steps. A few words are in most workflows, as in real ones."""
    topic = chance.choices(vocabulary, [1 / rank for rank in range(1, len(vocabulary) + 1)], k=6)
    wordings = tuple("Find the {} {} of {{code}} and {} the {}.".format(*chance.sample(topic, 4)) for _ in range(5))
    code = q.Variable(name="code")
    value = q.Read(query=q.Query(source="found", where=(q.Match(fact="path", value=q.Constant(value="rows[].id")),)))
    steps = tuple(w.UseTool(tool=tool, arguments={"code": code, "id": value}, into="found") for tool in topic)
    workflow = w.Workflow(
        name=f"task-{number}", app=f"app-{number % 100}", goal=wordings[0], wordings=wordings, steps=steps
    )
    keys = tuple(f"{chance.getrandbits(128):032x}" for _ in range(10))
    tests = (TestResult(behaviour=keys[0], kind="held_out", change="new values", case=k, result="right") for k in keys)
    return Entry(workflow=workflow, level="hint", reason="", support=10, sources=keys, tests=tuple(tests))


def speed(count: int) -> None:
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("bcdfghklmnpraiou", k=7)) for _ in range(3000)]
    entries = [invented(number, vocabulary, chance) for number in range(count)]
    requests = [chance.choice(entry.workflow.wordings).format(code="K-42") for entry in chance.choices(entries, k=501)]
    with tempfile.TemporaryDirectory() as folder:
        Store.open(folder).publish(entries)
        command = [sys.executable, "-c", TIMED, folder]
        runs = [json.loads(subprocess.check_output(command, input=json.dumps(requests), text=True)) for _ in range(5)]
    searches = sorted(1000 * seconds for run in runs for seconds in run[2:])
    print(f"{count:,} workflows, in five new processes")
    print(f"import and open: {statistics.median(run[0] for run in runs):.2f} s")
    print(f"first search, which builds the index: {statistics.median(run[1] for run in runs):.2f} s")
    print(
        f"search: median {statistics.median(searches):.1f} ms, 99% within {searches[len(searches) * 99 // 100]:.1f} ms"
    )


@dataclass(frozen=True)
class Question:
    kind: str
    request: Any  # an instruction, or chat messages
    app: str
    right: frozenset[str]  # the served workflows that answer it; there may be none


Search = Callable[[Any, str | None], list[str]]


def fold_of(recordings: Sequence[Trajectory], fold: int) -> tuple[list[Entry], list[Question]]:
    """What four fifths of each app's tasks teach, and the requests of the other fifth's successes."""
    entries: list[Entry] = []
    questions: list[Question] = []
    for app in sorted({each.app for each in recordings}):
        own = sorted((each for each in recordings if each.app == app), key=lambda each: each.ids.task)
        unseen = set(sorted({each.ids.task for each in own})[fold::FOLDS])
        seen = {each.ids.key: each for each in [each for each in own if each.ids.task not in unseen][:MOST_LEARNED]}
        sides = ([each for each in seen.values() if (each.reward == 1) == side] for side in (True, False))
        drafts = deduplicate(induce(app, *sides, Settings().induction))
        tested = [e for e in examine(app, drafts, seen, Settings()).entries if e.level != "revoked"]
        named = [
            e.but(workflow=e.workflow.but(name=f"{e.workflow.name}-{len(entries) + n}")) for n, e in enumerate(tested)
        ]
        entries += named
        for recording in (each for each in own if each.ids.task in unseen and each.reward == 1):
            questions += questions_of(recording, named, seen)
    return entries, questions


def questions_of(recording: Trajectory, entries: list[Entry], seen: dict[str, Trajectory]) -> Iterator[Question]:
    """The right answer goes by what was done, never by words."""
    served = [entry for entry in entries if at_least(entry.level, "hint")]
    if not is_conversation(recording):
        likeness = {
            e.workflow.name: max((alike(recording, seen[key]) for key in e.sources), default=0) for e in entries
        }
        right = {e.workflow.name for e in served if likeness[e.workflow.name] == max(likeness.values())}
        yield Question("instruction", recording.instruction, recording.app, frozenset(right))
        return

    def ending_in(tools: set[str]) -> frozenset[str]:
        calls = {entry.workflow.name: [step.tool for step in entry.workflow.parts(w.UseTool)] for entry in served}
        return frozenset(name for name, own in calls.items() if tools.intersection(own[-1:]))

    yield Question("first turn", recording.instruction, recording.app, ending_in({s.name for s in recording.steps}))
    for messages, step in points(recording):
        if step and (right := ending_in({step.name})):
            yield Question("mid-conversation", messages, recording.app, right)


def alike(one: Trajectory, other: Trajectory) -> float:
    ours, theirs = actions_of(one), actions_of(other)
    return len(ours & theirs) / (len(ours | theirs) or 1)


def actions_of(recording: Trajectory) -> set[tuple[str, ...]]:
    targets = ((step, step.page and step.page.find(step.target)) for step in recording.steps)
    return {
        (step.kind, step.name, *([node.tag, node.attrs.get("class", "")] if node else [])) for step, node in targets
    }


def lexical(entries: list[Entry]) -> Search:
    memory = Memory(entries)
    return lambda request, app: [match.name for match in memory.search(request, app)]


@cache
def embedder() -> Callable[[str], Any]:
    import numpy as np
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    session = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))

    @cache
    def embed(text: str) -> Any:
        ids = np.array([[token for token in tokenizer.encode(text).ids if token][:256]])  # 0 is padding
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    return embed


def embedded(least: float) -> Callable[[list[Entry]], Search]:
    """For comparison: the cosine to a workflow's nearest phrasing. Of a conversation it takes the user's last turns."""

    def build(entries: list[Entry]) -> Search:
        embed, workflows = embedder(), [entry.workflow for entry in entries if at_least(entry.level, "hint")]
        vectors = {each.name: [embed(literal_text(text)) for text in (each.goal, *each.wordings)] for each in workflows}

        def search(request: Any, app: str | None) -> list[str]:
            said = [request] if isinstance(request, str) else [m["content"] for m in request if m["role"] == "user"]
            asked = embed(" ".join(said[-2:]))
            scores = {e.name: max(v @ asked for v in vectors[e.name]) for e in workflows if app in (None, e.app)}
            return [name for name in sorted(scores, key=lambda name: -scores[name])[:3] if scores[name] >= least]

        return search

    return build


def score(
    build: Callable[[list[Entry]], Search], entries: list[Entry], questions: list[Question], foreign: list[Any]
) -> Iterator[tuple[str, str, bool]]:
    """Each judgement, with its row and column."""
    search, apps = build(entries), {entry.workflow.app for entry in entries}
    without = cache(lambda app: build([entry for entry in entries if entry.workflow.app != app]))
    for question in questions:
        for app in (None, question.app) if len(apps) > 1 else (None,):
            row, found = question.kind + (", app given" if app else ""), search(question.request, app)
            if question.right:
                yield row, "recall at 1", bool(question.right.intersection(found[:1]))
                yield row, "recall at 3", bool(question.right.intersection(found))
                yield row, "only wrong offers", bool(found) and not question.right.intersection(found)
            else:
                yield "no served workflow does it", "false offers", bool(search(question.request, app))
        if len(apps) > 1:
            yield "its app left out", "false offers", bool(without(question.app)(question.request, None))
    for request in foreign:
        kind = "instruction" if isinstance(request, str) else "conversation"
        yield f"{kind} of another data set", "false offers", bool(search(request, None))


def quality(folds: dict[str, list[tuple[list[Entry], list[Question]]]], methods: dict[str, Any]) -> None:
    for path, own in folds.items():
        others = [each.request for other in folds if other != path for _, asked in folds[other] for each in asked]
        for name, build in methods.items():
            rows: dict[str, dict[str, Counter[bool]]] = defaultdict(lambda: defaultdict(Counter))
            for fold, (entries, questions) in enumerate(own):
                for row, column, holds in score(build, entries, questions, others[fold :: len(own)]):
                    rows[row][column][holds] += 1
            print(f"{path}, {name}")
            for row, columns in sorted(rows.items()):
                figures = (f"{column} {said[True] / said.total():.1%}" for column, said in columns.items())
                print(f"  {row} ({next(iter(columns.values())).total():,}): {', '.join(figures)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("speed", "quality"))
    parser.add_argument("paths", nargs="*", help="data sets; the requests of each are unrelated to the others' memory")
    parser.add_argument("--embeddings", action="store_true", help="needs onnxruntime, tokenizers and huggingface_hub")
    options = parser.parse_args()
    if options.what == "speed":
        return speed(10_000)
    folds = {}
    for path in options.paths:
        recordings = [each for each in read_path(path) if isinstance(each, Trajectory)]
        count = FOLDS if any(map(is_conversation, recordings)) else 1  # data sets of conversations are small
        folds[path] = [fold_of(recordings, fold) for fold in range(count)]
    compared = {f"embeddings from {least}": embedded(least) for least in (0.4, 0.6) if options.embeddings}
    return quality(folds, {"lexical": lexical} | compared)


if __name__ == "__main__":
    main()
