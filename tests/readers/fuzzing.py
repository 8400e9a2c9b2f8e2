"""Reads mutations of generated files of every format. The only failure allowed is a clear rejection.

python -m tests.readers.fuzzing [--rounds 40] [--seed 0] [--keep FOLDER]
"""

import argparse
import copy
import gzip
import json
import random
import resource
import signal
import sys
import traceback
from collections import Counter
from pathlib import Path

import msgspec
import zstandard

from tests.readers import test_interfaces as interfaces
from tests.readers import test_tables as tables
from tests.readers.samples import MORE_WRITERS, WRITERS, Task, as_csv, as_parquet, lines, one, openai_chat, results
from tests.readers.test_miniwob import BUTTON, Worker
from tests.readers.test_real_files import zipped
from tests.readers.test_whole_reading import said, score
from trodden import evaluators, filtering
from trodden.core.settings import Settings
from trodden.core.trajectory import Rejection, Trajectory
from trodden.readers import native

SECONDS, MEGABYTES = 10, 1000  # of the processor for one file, and of the process at its peak
REASONS = {"unreadable", "unrecognised", "empty", "too_deep", "too_large", "partly_read"}
ODD = [None, True, 0, -1, 1e308, 10**30, "", "x", "\ud800", "\0", "{", "[[]]", "{1: 2}", [], [[]], [None], {}, {"": {}}]
SETTINGS = Settings(evaluators=[{"kind": "grounding"}, {"kind": "rules", "observed": [{"cited": "city"}]}])


def demonstration():
    worker = Worker()
    worker.key(65, "A")
    worker.click(BUTTON)
    return worker.record()


SEEDS = {write.__name__: write(Task()) for write in (*WRITERS, *MORE_WRITERS, *tables.COLUMNS)}
SEEDS |= {make.__name__: [make()] for make in (interfaces.browser_use, interfaces.mind2web, interfaces.workrecorder)}
SEEDS |= {"chrome": [interfaces.CHROME], "miniwob": [demonstration()]}
SEEDS["native"] = [json.loads(native.dumps(one(each))) for each in (demonstration(), openai_chat(Task()))]
SEEDS["commands"] = [said(("user", "Go"), ("assistant", "```bash\nls\n```"), ("user", "<returncode>0</returncode>"))]
SEEDS["swe_agent"] = [{"history": Task().messages(), "trajectory": [{"action": "ls", "observation": "a"}]}]
SEEDS["langfuse_rows"].append(score(1, subject={"kind": "trace", "id": Task().id}))
SEEDS["openinference"].append(
    {"name": "resolved", "annotator_kind": "LLM", "result": {"score": 1}, "trace_id": Task().id}
)
COLUMNS = {shape.__name__: columns for shape, columns in tables.COLUMNS.items()}


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def other_values(records, generator):
    records = copy.deepcopy(records)
    for holder, key in generator.sample(list(places(records)), 2):
        if isinstance(holder, dict) and generator.random() < 0.3:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(generator.choice(ODD))
    return records


def swollen(records, generator):
    """A list, or a piece of a text, many times over: what takes more than linear time shows."""
    records = copy.deepcopy(records)
    holder, key = generator.choice([(h, k) for h, k in places(records) if isinstance(h[k], str | list) and h[k]])
    start, value = generator.randrange(len(holder[key])), holder[key]
    piece = value[start : start + generator.choice([1, 2, 12, 40])]
    holder[key] = value[:start] + piece * (200_000 // len(json.dumps(piece))) + value[start:]
    return records


def saved(records, generator):
    clean = "".join(json.dumps(record) + "\n" for record in records).encode()
    forms = [lambda: clean, lambda: json.dumps(records, indent=1).encode(), lambda: clean.decode().encode("utf-16")]
    forms += [lambda: gzip.compress(clean, mtime=0), lambda: zstandard.compress(clean), lambda: zipped(a=clean)]
    forms += [
        lambda: as_csv(records),
        lambda: as_parquet(records, compression=generator.choice(["none", "snappy"])),
    ] * 2
    try:
        return generator.choice(forms)()
    except Exception:  # no table has such values
        return clean


def damaged(content, generator):
    content = bytearray(content)
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(content) + 1)
        damage = generator.choice([generator.randbytes(1), b"\xff\xff\xff\x7f", b"", b"\n", b'"', b"[", b"}", b","])
        content[at : at + generator.choice([0, len(damage), len(damage), len(damage), 50, 10**6])] = damage
    return bytes(content)


def mutation(records, generator):
    if (chance := generator.random()) < 0.01:
        return lines(swollen(records, generator))
    if chance < 0.5:
        return saved(other_values(records, generator), generator)
    return damaged(saved(records, generator), generator)


def check(content, columns):
    for item in results(content, reading={"score": "resolved", "columns": columns}):
        if isinstance(item, Rejection):
            assert item.reason in REASONS and item.detail.endswith(".") and "MemoryError" not in item.detail, item
            msgspec.json.encode(item)
            yield "rejections"
            continue
        stored = msgspec.json.encode(item)
        assert msgspec.json.encode(msgspec.json.decode(stored, type=Trajectory)) == stored
        assert item.id and item.app and item.identity
        if not filtering.rejection(item, SETTINGS.filter):
            assert all(judge(item).basis for judge in evaluators.load(SETTINGS))
        yield "recordings"


class TooSlow(BaseException):
    """No reader may take it for a fault of the file."""


def too_slow(*_):
    raise TooSlow


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40, help="for each format")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the files that fail")
    args, counts, peak = parser.parse_args(), Counter(), MEGABYTES
    resource.setrlimit(resource.RLIMIT_DATA, (4 * MEGABYTES << 20,) * 2)  # it counts what is reserved, and not used
    signal.signal(signal.SIGPROF, too_slow)
    for name, number in ((name, number) for name in SEEDS for number in range(args.rounds)):
        content = mutation(SEEDS[name], random.Random(case := f"{name}-{args.seed}-{number}"))
        signal.setitimer(signal.ITIMER_PROF, SECONDS)
        try:
            counts.update(["files", *check(content, COLUMNS.get(name, {}))])
            used = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
            within, peak = used <= peak, max(used, peak)
            assert within, f"{used} MB"
        except (Exception, TooSlow):
            counts["failures"] += 1
            print(case, traceback.format_exc(-3))
            if args.keep:
                (args.keep / case).write_bytes(content)
        signal.setitimer(signal.ITIMER_PROF, 0)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    print(dict(counts), f"{usage.ru_utime:.0f} CPU seconds, {usage.ru_maxrss >> 10} MiB at the peak")
    return bool(counts["failures"])


if __name__ == "__main__":
    sys.exit(main())
