"""The report of real runs, in a real browser."""

import json
import re

import pytest

from tests.serving.made import GREET, entry, simple, var
from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evidence import TestResult
from trodden.core.settings import load_settings
from trodden.flows import run
from trodden.serving.report import page as report
from trodden.storage import Store

MARKUP = """</td></style><img src=x onerror="document.title='broken'"><script>document.title='broken'</script>{{7*7}}"""


def recording(number, verb, reward):
    code = f"P-{number}"
    call = {
        "id": "1",
        "type": "function",
        "function": {"name": f"{verb}_parcel", "arguments": json.dumps({"code": code})},
    }
    messages = [
        {"role": "user", "content": f"{verb.title()} the parcel {code}."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": json.dumps({"answer": f"{verb}-{number * 7}"})},
        {"role": "assistant", "content": f"It is {verb}-{number * 7}."},
    ]
    return json.dumps(
        {"id": f"{verb}{number} {MARKUP}"[:60], "app": f"post {MARKUP}", "reward": reward, "messages": messages}
    )


@pytest.fixture(scope="module")
def nights(tmp_path_factory, prefect_server):
    """A lax evaluator lets half-done work through. It is fixed, and history is judged again."""
    folder = tmp_path_factory.mktemp("nights")
    lines = [recording(number, "track", 1) for number in range(100, 130)]
    lines += [recording(number, "weigh", 0.5) for number in range(200, 230)]
    (folder / "day.jsonl").write_text("\n".join([*lines, f"{{{MARKUP}", ""]))
    settings, store = folder / "trodden.toml", Store.open(folder / "store")
    settings.write_text('[[evaluators]]\nkind = "reward"\nat_least = 0.1\n')
    first = run([str(folder / "day.jsonl")], store=store, settings=load_settings(settings))
    settings.write_text("")
    from trodden.cli import main

    assert main(["backfill", "--store", store.location, "--config", str(settings)]) == 0
    assert len(first["workflows"]["added"]) == 2
    return store


def opened(page, html):
    """Nothing is fetched, nothing runs, and no recorded tag becomes an element."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_content(html)
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert not requests and page.title().startswith("Trodden")
    assert page.locator("img, script").count() == 0 and page.locator("style").count() == 1
    targets = page.evaluate("[...document.links].map(link => link.getAttribute('href'))")
    assert all(page.locator(target).count() == 1 for target in targets)
    return lambda section: " ".join(page.locator(section).inner_text().split())


def test_each_night_leaves_its_report_in_the_store(nights, page):
    text = opened(page, nights.blobs.get("reports/1.html").decode())
    assert text("#changes").count("added") == 2
    assert "Found 61 Readable 60 Kept by the filter 60 Verified as successes 60" in text("#recordings")
    assert len(re.findall(rf"post {re.escape(MARKUP)} [1-9]\d* 0 0", text("#held-out"))) == 1
    assert "day.jsonl" in text(".loss")
    for part in (
        MARKUP,
        "Call track_parcel with code",
        "Held-out recordings",
        "Near misses",
        "Track the parcel P-1",
        "pass reward",
    ):
        assert part in text("#workflows")
    assert "No verdict has changed" in text("#backfill")


def test_a_backfill_shows_what_it_flipped_and_what_went(nights, page, cli, tmp_path):
    assert cli("report", "out/report.html", "--store", nights.location, "--json").json["snapshot"] == 2
    text = opened(page, (tmp_path / "out/report.html").read_text(encoding="utf-8"))
    assert "revoked weigh-parcel" in text("#changes") and "no longer count as successes" in text("#candidates")
    for part in ("30 recordings", "Revoked: weigh-parcel", "pass → fail", MARKUP):
        assert part in text("#backfill")
    success = page.locator("figure", has_text="Success").locator("circle title")
    assert success.all_text_contents() == ["100%", "50%"]


def test_a_link_opens_its_workflow_and_a_phone_needs_no_sideways_scrolling(nights, page, tmp_path):
    (tmp_path / "report.html").write_text(report(nights, 1), encoding="utf-8")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    page.locator("#changes a").first.click()
    page.locator(".diagram").first.wait_for(timeout=5000)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_candidate_says_why_it_failed_and_all_its_text_stays_text(store, page):
    inner = w.UseTool(tool=MARKUP, arguments={MARKUP: q.Constant(value=MARKUP)}, into="x", why=MARKUP)
    steps = (w.Each(item="row", over=var("rows"), steps=(inner,)), w.Open(question=MARKUP, rule=MARKUP))
    workflow = GREET.but(name=MARKUP, goal=MARKUP, start="javascript:alert(1)", steps=steps, pitfalls=(MARKUP,))
    failed = TestResult(
        behaviour="b", kind="live", change="look-alike", case="3", result="wrong", detail=f"took {MARKUP}"
    )
    store.publish([entry(workflow, "candidate", reason="wrong in a live trial", tests=(failed,))])
    store.add_outcome(workflow.behaviour, "stopped")
    text = opened(page, report(store))
    for part in ("Wrong in a live trial.", "look-alike 1 wrong", f"took {MARKUP}", "Reported by agents 1 stopped"):
        assert part in text("#candidates")
    assert page.locator(".loop .inner .write").count() == 1


def test_the_page_of_a_large_memory_is_bounded(store):
    store.publish(entry(simple(f"task-{number}")) for number in range(400))
    html = report(store)
    assert html.count('class="workflow"') == 150 and "250 more are left out" in html


def test_another_kind_of_file_is_not_overwritten(store, cli, tmp_path):
    (tmp_path / "day.jsonl").write_text("mine")
    assert cli("report", "day.jsonl").code == 2
    assert (tmp_path / "day.jsonl").read_text() == "mine"
