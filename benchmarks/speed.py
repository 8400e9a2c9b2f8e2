"""The speed of nights and backfills, as whole processes, without live tests.

    python -m benchmarks.speed DEMONSTRATIONS [--only real scale apps nights] [--work FOLDER]

DEMONSTRATIONS is a folder of MiniWoB++ demonstrations (*.json.gz). What is prepared before timing stays in --work.
"""

import argparse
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
    inbox, older, lenient = work / "inbox", work / "older", work / "lenient"
    files = sorted(data.rglob("*.json.gz"))
    new = set(Random(0).sample(files, len(files) // 100))

    def deliver(some: set[Path]) -> None:
        for file in some:
            (inbox / file.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, inbox / file.parent.name / file.name)

    if not older.exists():
        deliver(set(files) - new)
        trodden(work, "run", inbox, "--store", older)
        trodden(work, "run", data, "--store", lenient, at_least=0.001)
    yield

    baseline, fastest = measure(DECODING, "plainly", data), measure(DECODING, "fastest", data)
    show(f"gunzip and json.loads of {baseline.output['bytes'] / 1e9:.2f} GB", baseline)
    show("isal and orjson on every core", fastest)

    full = trodden(work, "run", data, "--store", store := fresh(work))
    show(
        "everything",
        full,
        f"{full.seconds / baseline.seconds:.2f} x baseline",
        f"{full.seconds / fastest.seconds:.2f} x fastest",
    )
    idle = median([trodden(work, "run", data, "--store", store) for _ in range(REPEATS)])
    show("nothing new", idle, f"{idle.seconds / baseline.seconds:.3f} x baseline")

    deliver(new)
    more = median([trodden(work, "run", inbox, "--store", fresh(work, older)) for _ in range(REPEATS)])
    show("1% new", more, f"{more.work / full.work:.0%} of everything")
    backfill = trodden(work, "backfill", "--store", fresh(work, lenient))
    show(f"backfill, {backfill.output['flips']} flips", backfill, f"{backfill.work / full.work:.0%} of everything")
    if (
        backfill.output["memory_digest"] != full.output["memory_digest"]
        or backfill.output["stages"]["ingest"]["computed"]
    ):
        raise SystemExit("The backfill ingested again, or differs from the clean rebuild.")
    print(f"    its digest equals the clean rebuild's: {full.output['trajectories']}", flush=True)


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


def apps(_: Path, work: Path) -> Iterator[None]:
    files = [work / "apps" / f"{number:03}.jsonl" for number in range(200)]
    for number, file in enumerate(files):
        file.parent.mkdir(exist_ok=True)
        made = (item | {"app": f"app-{number}"} for item in recordings.generate(APP, seed=number))
        file.write_text("".join(json.dumps(item) + "\n" for item in made))
    yield
    few, many = (trodden(work, "run", *some, "--store", fresh(work)) for some in (files[:20], files))
    show(f"20 apps of {APP} recordings", few)
    show("200 apps", many, f"{many.seconds / few.seconds:.1f} x the time", f"{many.work / few.work:.1f} x the work")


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
    parts = {part.__name__: part for part in (real, scale, apps, nights)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DEMONSTRATIONS")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--work", type=Path)
    parser.add_argument("--prepare", action="store_true", help="time nothing")
    args = parser.parse_args()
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
