"""A file as people really save it gives the clean file's result, or a message that names the cause."""

import gzip
import io
import json
import tracemalloc
import zipfile

import pytest
import zstandard

from tests.readers import samples
from tests.readers.samples import START, Task, chat, lines, one, reasons, recordings, results
from trodden.core.settings import Settings
from trodden.readers import read, read_path

RECORDS = [chat(f"Где станок М-04{number}?", {"n": number}, reward=1) for number in range(3)]
CLEAN = lines(RECORDS)
TEXT = CLEAN.decode()


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


SAVED = {
    "gzip": gzip.compress(CLEAN),
    "gzip, appended to": gzip.compress(CLEAN[:100]) + gzip.compress(CLEAN[100:]) + b"\0\0",
    "gzip twice": gzip.compress(gzip.compress(CLEAN)),
    "zstd": zstandard.compress(CLEAN),
    "zstd, appended to": zstandard.compress(CLEAN[:100]) + zstandard.compress(CLEAN[100:]),
    "zip": zipped(**{"a.gz": gzip.compress(CLEAN), "__MACOSX/._a": b"\0\5", ".DS_Store": b"\0"}),
    **{name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32")},
    "marked files joined": b"".join(line.encode("utf-8-sig") for line in TEXT.splitlines(keepends=True)),
    "CRLF": CLEAN.replace(b"\n", b"\r\n"),
    "CR": CLEAN.replace(b"\n", b"\r"),
    "blank lines": b"\n \n" + CLEAN.replace(b"\n", b"\n\n\t\n"),
    "no last line break": CLEAN.rstrip(),
    "no line breaks": CLEAN.replace(b"\n", b""),
    "commas": CLEAN.replace(b"\n", b",\n"),
    "a comment": b"# exported today\n" + CLEAN,
    "a fence": b"```json\n" + json.dumps(RECORDS, indent=2).encode() + b"\n```",
    "a comment before an array": b"// exported today\n" + json.dumps(RECORDS, indent=2).encode(),
    "an array": json.dumps(RECORDS).encode(),
    "an indented array": json.dumps(RECORDS, indent=2).replace("\n", "\r\n").encode("utf-16"),
    "indented records": "\n".join(json.dumps(record, indent=1) for record in RECORDS).encode(),
    "an API's reply": json.dumps({"data": RECORDS, "meta": {"page": 1}}).encode(),
    "NaN": CLEAN.replace(b'"reward"', b'"cost": NaN, "reward"'),
    "messages as text": lines(record | {"messages": json.dumps(record["messages"])} for record in RECORDS),
}


@pytest.mark.parametrize("how", SAVED)
def test_however_it_was_saved(how):
    assert recordings(SAVED[how]) == recordings(CLEAN)


@pytest.mark.parametrize("how", SAVED)
def test_however_the_bytes_arrive(how):
    class Trickle(io.BytesIO):
        def read(self, _):
            return super().read(7)

    assert list(read("shop/a", Trickle(SAVED[how]), Settings())) == recordings(CLEAN)


@pytest.mark.parametrize(
    ("written", "reward"),
    [(True, 1), ("1", 1), (1.0, 1), (" TRUE ", 1), ("pass", 1), (False, 0), ("0,5", 0.5), ("", None), (None, None)],
)
def test_rewards(written, reward):
    assert one(chat(reward=written)).reward == reward


@pytest.mark.parametrize(
    "written",
    [
        *("2025-03-01T12:00:00Z", "2025-03-01 12:00", "2025-03-01T14:00:00+02:00", "2025-03-01T06:30:00.000-0530"),
        *("2025-03-01T12:00:00.000000000Z", "2025-03-01 12:00:00 UTC", "2025/03/01 12:00:00", "20250301T120000Z"),
        *("Sat, 01 Mar 2025 12:00:00 GMT", "Sat Mar 01 2025 13:00:00 GMT+0100 (Central European Time)"),
        *("March 1, 2025 7:00 AM EST", "01.03.2025 12:00", "2025-03-01T13:00+01:00[Europe/Paris]", 20250301120000),
        *(1740830400, 1740830400.0, "1740830400", "1740830400.0000", 1740830400_000, 1740830400_000000),
        "1740830400000000000",
    ],
)
def test_times(written):
    assert one(chat(time=written)).time == START


def test_a_time_without_a_zone_is_in_the_one_that_is_set():
    assert one(chat(time="2025-03-01 21:00"), reading={"timezone": "Asia/Tokyo"}).time == START
    assert one(chat(time="31.03.2025")).day == one(chat(time="3/31/2025")).day == "2025-03-31"
    assert one(chat()).day == "undated"


@pytest.mark.parametrize(
    ("line", "reason", "cause"),
    [
        (b'{"messages": [}, "x": 1}', "unreadable", "not valid JSON"),
        (b'{"messages": [{"role": "user", "content": "caf\xe9 au lait"}]}', "unreadable", "not UTF-8"),
        (b'{"messages": 5}', "unreadable", "not a list"),
        (b'{"messages": ["hi"]}', "unreadable", "role"),
        (b'{"messages": [{"role": "narrator", "content": "Hi"}]}', "unreadable", "Message 1"),
        (b'{"messages": [],}', "unreadable", "not valid JSON"),
        (b'{"colour": "red"}', "unrecognised", "no known format"),
        (b"null", "unrecognised", "no known format"),
        (lines([chat(reward="great")]), "unreadable", "outcome"),
        (lines([chat(time="01/02/2025")]), "unreadable", "ambiguous"),
        (lines([chat(time="noon")]), "unreadable", "time"),
        (lines([chat(time="2025-03-01 12:00 IST")]), "unreadable", "zone"),
        (b'{"messages": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "too_deep", "levels"),
        (lines([chat(result="[" * 200 + "]" * 200)]), "too_deep", "levels"),
        (lines([chat("x" * 3_000_000)]), "too_large", "max_megabytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("place", [0, 1])
def test_a_bad_line_is_rejected_alone(line, reason, cause, place):
    content = CLEAN.splitlines()
    content.insert(place, line.strip())
    *read, rejection = results(b"\n".join(content), reading={"max_megabytes": 1})
    assert read == recordings(CLEAN)
    assert (rejection.where, rejection.reason) == (f"shop/a.jsonl:{place + 1}", reason)
    assert cause in rejection.detail


def test_a_bad_item_of_an_array_is_rejected_alone():
    content = json.dumps(RECORDS, indent=2).replace('\\"n\\": 1', '"n": 1').encode()
    found = results(content)
    assert reasons(found) == ["read", "read", "unreadable"]
    assert "line" in found[-1].detail


@pytest.mark.parametrize("content", [CLEAN, json.dumps(RECORDS).encode(), json.dumps(RECORDS, indent=1).encode()])
def test_a_file_that_is_still_being_written_keeps_its_identities_as_it_grows(content):
    *read, rejection = results(content[:-60])
    assert read == recordings(content)[:2]
    assert "still being written" in rejection.detail


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress, lambda content: zipped(a=content)])
def test_a_packed_file_that_was_cut_short_says_so(pack):
    [rejection] = [each for each in results(pack(CLEAN)[:-9]) if not hasattr(each, "steps")]
    assert rejection.reason == "unreadable"
    assert "cut short" in rejection.detail


def test_half_a_surrogate_pair_is_replaced():
    assert one(lines([chat("x")]).replace(b'"x"', b'"cut \\ud83d"')).instruction == "cut ?"


def test_stray_files_are_named_once_each_and_clutter_not_at_all(tmp_path):
    files = {"a.jsonl": CLEAN, "notes.md": b"# Notes\n[link](x)\n", "b.csv": b"id,label\n1,1\n" * 99, "c.json": b""}
    files |= {"d.jsonl": b'{"a": 1}\n' * 99, ".DS_Store": b"\0", "a.jsonl~": CLEAN, "shot.png": b"\x89PNG\r\n"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert reasons(read_path(tmp_path)) == ["read"] * 3 + ["unrecognised", "empty", "unrecognised", "unrecognised"]


def test_a_file_that_unpacks_without_end_is_refused_after_what_is_sound_in_it():
    *read, rejection = results(zstandard.compress(CLEAN) + zstandard.compress(b" " * (1 << 20)) * 20_000)
    assert read == recordings(CLEAN)
    assert (rejection.reason, "max_expansion" in rejection.detail) == ("too_large", True)


def test_archives_within_archives_end():
    content = CLEAN
    for _ in range(9):
        content = zipped(a=content)
    assert reasons(results(content)) == ["too_deep"]


def test_a_failing_disk_is_no_verdict_on_the_file():
    class Failing(io.BytesIO):
        def read(self, size):
            if content := super().read(size):
                return content
            raise OSError("the connection was lost")

    with pytest.raises(OSError, match="connection"):
        list(read("a", Failing(gzip.compress(CLEAN)[:-9]), Settings()))


@pytest.mark.parametrize("shape", ["lines", "array", "spans"])
def test_a_long_file_is_never_held_whole(tmp_path, shape):
    with (tmp_path / "a").open("wb") as file:
        file.write(b"[" * (shape == "array"))
        for number in range(400):
            records = samples.genai(Task(number)) if shape == "spans" else [chat(id=number)]
            records[0].get("attributes", records[0])["padding"] = "x" * 100_000
            file.write(lines(records) + b"," * (shape == "array"))
        file.write(b"]" * (shape == "array"))
    tracemalloc.start()
    count = sum(len(recording.steps) > 0 for recording in read_path(tmp_path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 400
    assert peak < 15_000_000  # the file has 40 MB
