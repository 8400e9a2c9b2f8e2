"""The speed of nights and backfills, as whole processes, without live tests.

    python -m benchmarks.speed DEMONSTRATIONS [--only real apps backfill scale nights] [--work FOLDER]

DEMONSTRATIONS is a folder of MiniWoB++ demonstrations (*.json.gz). What is prepared before timing stays in --work.
"""

import argparse
import compileall
import json
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random

from benchmarks.speed_meter import Measured, measure
from trodden import flows
from trodden.core.settings import load_settings
from trodden.example import recordings

NIGHT, APP = 5_000, 50  # recordings
REPEATS = 3  # of the runs that take seconds; the median counts
DECODING = Path(__file__).with_name("speed_decoding.py")
SETTINGS = '[[evaluators]]\nkind = "reward"\nat_least = {}\n[induction]\nreads = ["search_*", "open_*", "list_*"]\n'


def configured(work: Path, at_least: float) -> Path:
    (file := work / f"{at_least}.toml").write_text(SETTINGS.format(at_least))
    return file


def trodden(work: Path, *words: str | Path, at_least: float = 1.0) -> Measured:
    return measure("-m", "trodden.cli", *words, "--json", "--config", configured(work, at_least))


def fresh(work: Path, like: Path | None = None) -> Path:
    """An empty store, or a copy of one."""
    shutil.rmtree(store := work / "store", ignore_errors=True)
    return shutil.copytree(like, store) if like else store


def show(name: str, run: Measured, *ratios: str) -> None:
    stages = ", ".join(f"{stage} {own['seconds']:.1f}" for stage, own in run.output.get("stages", {}).items())
    print(
        f"{name}: {run.seconds:.2f} s, {run.cpu:.1f} s of CPU, {run.megabytes:,.0f} MB", *ratios, sep="; ", flush=True
    )
    if "start_seconds" in run.output:
        print(f"    start-up {run.output['start_seconds']:.1f}, {stages}", flush=True)


def median(runs: list[Measured]) -> Measured:
    middle = statistics.median_low(run.seconds for run in runs)
    return next(run for run in runs if run.seconds == middle)


def real(data: Path, work: Path) -> Iterator[None]:
    inbox, older = work / "inbox", work / "older"
    files = sorted(data.rglob("*.json.gz"))
    new = set(Random(0).sample(files, len(files) // 100))

    def deliver(some: set[Path]) -> None:
        for file in some:
            (inbox / file.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, inbox / file.parent.name / file.name)

    if not older.exists():
        deliver(set(files) - new)
        trodden(work, "run", inbox, "--store", older)
    yield

    baseline = measure(DECODING, "plainly", data)
    show(f"gunzip and json.loads of {baseline.output['bytes'] / 1e9:.2f} GB", baseline)
    full = trodden(work, "run", data, "--store", store := fresh(work))
    show("everything", full, f"{full.seconds / baseline.seconds:.2f} x baseline")
    idle = median([trodden(work, "run", data, "--store", store) for _ in range(REPEATS)])
    show("nothing new", idle, f"{idle.seconds / baseline.seconds:.3f} x baseline")

    deliver(new)
    more = median([trodden(work, "run", inbox, "--store", fresh(work, older)) for _ in range(REPEATS)])
    show("1% new", more, share(more, full))
    if more.output["memory_digest"] != full.output["memory_digest"]:
        raise SystemExit("The night's memory differs from the clean rebuild's.")


def backfill(data: Path, work: Path) -> Iterator[None]:
    if not (lenient := work / "lenient").exists():
        trodden(work, "run", data, "--store", lenient, at_least=0.001)
    yield

    fastest, full = measure(DECODING, "fastest", data), trodden(work, "run", data, "--store", fresh(work))
    show("isal and orjson on every core", fastest)
    show("everything", full, f"{full.seconds / fastest.seconds:.2f} x fastest")
    again = trodden(work, "backfill", "--store", fresh(work, lenient))
    show(f"backfill, {again.output['flips']} flips", again, share(again, full))
    if again.output["memory_digest"] != full.output["memory_digest"] or again.output["stages"]["ingest"]["computed"]:
        raise SystemExit("The backfill ingested again, or differs from the clean rebuild.")
    print(f"    its digest equals the clean rebuild's: {full.output['trajectories']}", flush=True)


def share(run: Measured, full: Measured) -> str:
    return f"{run.work / full.work:.0%} of everything's work, {run.seconds / full.seconds:.0%} with start-up"


def night(work: Path, number: int) -> Path:
    """A file of one day's generated recordings of the catalogue."""
    file = work / "generated" / f"{number:02}.jsonl"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        day = date(2025, 1, 1) + timedelta(number)
        made = (item | {"time": f"{day}{item['time'][10:]}"} for item in recordings.generate(NIGHT, seed=number))
        file.write_text("".join(json.dumps(item) + "\n" for item in made))
    return file


def scale(_: Path, work: Path) -> Iterator[None]:
    files = [night(work, number) for number in range(40)]
    yield
    small, large = (trodden(work, "run", *some, "--store", fresh(work)) for some in (files[:4], files))
    show(f"{small.output['trajectories']['read']:,} recordings", small)
    ratios = f"{large.seconds / small.seconds:.1f} x the time", f"{large.megabytes / small.megabytes:.2f} x the memory"
    show(
        f"{large.output['trajectories']['read']:,} recordings",
        large,
        *ratios,
        f"{large.work / small.work:.1f} x the work",
    )


def look_up(app: int, number: int) -> dict[str, object]:
    """One call, so that the pipeline's cost for each app is not lost behind induction's."""
    random = Random(f"{app} {number}")
    thing, field = ("order", "status") if number % 2 else ("parcel", "carrier")
    code, value = f"{thing[0].upper()}-{random.randrange(10**5, 10**6)}", f"{field}-{random.randrange(9)}"
    call = {"id": "1", "type": "function", "function": {"name": f"open_{thing}", "arguments": json.dumps({"id": code})}}
    messages = [
        {"role": "user", "content": f"What is the {field} of {thing} {code}?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": json.dumps({field: value})},
        {"role": "assistant", "content": value},
    ]
    head = {"id": f"{app}-{number}", "app": f"app-{app}", "time": f"2025-01-0{1 + number % 3}T10:00:00Z"}
    return head | {"reward": 1, "messages": messages}


def apps(_: Path, work: Path) -> Iterator[None]:
    files = [work / "apps" / f"{app:03}.jsonl" for app in range(200)]
    for app, file in enumerate(files):
        file.parent.mkdir(exist_ok=True)
        file.write_text("".join(json.dumps(look_up(app, number)) + "\n" for number in range(APP)))
    yield
    few, many = (trodden(work, "run", *some, "--store", fresh(work)) for some in (files[:20], files))
    show(f"20 apps of {APP} recordings", few)
    ratios = {"time": many.seconds / few.seconds, "work": many.work / few.work, "CPU": many.cpu / few.cpu}
    show("200 apps", many, *(f"{ratio:.1f} x the {what}" for what, ratio in ratios.items()))
    if many.output["workflows"]["served"] != 2 * len(files):
        raise SystemExit("Some app did not learn its two workflows.")


def nights(_: Path, work: Path) -> Iterator[None]:
    files, stores = [night(work, number) for number in range(30)], {1: work / "night-1", 29: work / "night-29"}
    if not stores[29].exists():
        store = fresh(work)
        for count in range(1, 30):
            flows.run(files[:count], store=store, settings=load_settings(configured(work, 1.0)))
            if count in stores:
                shutil.copytree(store, stores[count], dirs_exist_ok=True)
    yield
    rounds = [
        [trodden(work, "run", *files[: count + 1], "--store", fresh(work, before)) for count, before in stores.items()]
        for _ in range(REPEATS)
    ]
    second, last = (median(list(runs)) for runs in zip(*rounds, strict=True))
    show("night 2", second)
    show(
        "night 30", last, f"{last.seconds / second.seconds:.2f} x night 2", f"{last.work / second.work:.2f} x its work"
    )


def main() -> None:
    parts = {part.__name__: part for part in (real, apps, backfill, scale, nights)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DEMONSTRATIONS")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--work", type=Path)
    parser.add_argument("--prepare", action="store_true", help="time nothing")
    args = parser.parse_args()
    for folder in ("src", "flows", "tasks", "storage"):  # as pip does when it installs
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        work = (args.work or Path(scratch)).absolute()
        work.mkdir(parents=True, exist_ok=True)
        for name in args.only:
            part = parts[name](args.data.absolute(), work)
            next(part)  # each prepares, yields, and then measures
            if not args.prepare:
                next(part, None)


if __name__ == "__main__":
    main()
