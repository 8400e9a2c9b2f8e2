"""Whatever is in a file, only sound recordings and named rejections come out."""

import copy
import gzip
import json
import random

import msgspec
import pytest
import zstandard

from tests.readers import test_interfaces as interfaces
from tests.readers.samples import WRITERS, Task, lines, one, openai_chat, results
from tests.readers.test_miniwob import BUTTON, Worker
from tests.readers.test_real_files import zipped
from trodden import evaluators, filtering
from trodden.core.settings import Settings
from trodden.core.trajectory import Rejection, Trajectory
from trodden.readers import native

REASONS = {"unreadable", "unrecognised", "empty", "too_deep", "too_large"}
ODD = [None, True, 0, -1, 1e308, 10**30, "", "x", "\ud800", "\0", "{", "[[]]", "{1: 2}", [], [[]], [None], {}, {"": {}}]
ROUNDS = 120
SETTINGS = Settings(evaluators=[{"kind": "grounding"}, {"kind": "rules", "observed": [{"cited": "city"}]}])


def demonstration():
    worker = Worker()
    worker.key(65, "A")
    worker.click(BUTTON)
    return worker.record()


SEEDS = {write.__name__: write(Task()) for write in WRITERS}
SEEDS |= {make.__name__: [make()] for make in (interfaces.browser_use, interfaces.mind2web, interfaces.workrecorder)}
SEEDS |= {"chrome": [interfaces.CHROME], "miniwob": [demonstration()]}
SEEDS["native"] = [json.loads(native.dumps(one(each))) for each in (demonstration(), openai_chat(Task()))]


def check(content):
    for item in results(content):
        if isinstance(item, Rejection):
            assert item.reason in REASONS
            assert item.detail.endswith(".")
            continue
        stored = msgspec.json.encode(item)
        assert msgspec.json.encode(msgspec.json.decode(stored, type=Trajectory)) == stored
        assert item.id and item.app and item.identity
        if not filtering.rejection(item, SETTINGS.filter):
            assert all(judge(item).basis for judge in evaluators.load(SETTINGS))


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", SEEDS)
def test_values_of_other_types(name):
    generator = random.Random(name)
    for _ in range(ROUNDS):
        records = copy.deepcopy(SEEDS[name])
        for holder, key in generator.sample(list(places(records)), 2):
            if isinstance(holder, dict) and generator.random() < 0.3:
                del holder[key]
            else:
                holder[key] = copy.deepcopy(generator.choice(ODD))
        check("\n".join(map(json.dumps, records)).encode())


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_bytes(name):
    generator, clean = random.Random(name), lines(SEEDS[name])
    forms = [clean, json.dumps(SEEDS[name], indent=1).encode(), clean.decode().encode("utf-16")]
    forms += [gzip.compress(clean), zstandard.compress(clean), zipped(a=clean)]
    for _ in range(ROUNDS):
        content = bytearray(generator.choice(forms))
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(content) + 1)
            damage = generator.choice([generator.randbytes(1), b"", b"\n", b'"', b"[", b"}"])
            content[at : at + generator.choice([0, 1, 1, 50, 10**6])] = damage
        check(bytes(content))
