import io
import random
from datetime import UTC, datetime, timedelta

import pytest

from tests.llm.scripted import Shelf, call, completion, offered, pictures_in, text_of
from tests.llm.sketches import catalogue, claim, inspection, line, wordings
from trodden.core.evidence import Case, Draft, Explanation
from trodden.core.settings import Settings
from trodden.core.trajectory import Step, Trajectory
from trodden.core.workflow import Each
from trodden.example.environment import episode
from trodden.induction.models import propose
from trodden.runtime import Browser, Tools, attempt, drive, execute

SUCCESSES, FAILURES = catalogue()
REQUESTS = wordings(SUCCESSES)[:12]
RIGHT = inspection(REQUESTS)
OPEN = call("open_actions", recording=1)


def one_pass(server, recordings=SUCCESSES, replies=None, **changes):
    model = server.model(replies, inducers=("one-pass",), studies=1, **changes)
    return propose("app", recordings, FAILURES, [], Settings(), model)


def study(server, recordings=SUCCESSES, failures=FAILURES, drafts=(), memory=(), **changes):
    return propose("app", recordings, failures, drafts, Settings(), server.model(studies=1, **changes), memory)


def workflow_of(drafts):
    (draft,) = drafts
    return draft.explanations[0].workflow


def test_one_pass_writes_a_workflow_that_runs_on_new_values(server):
    server.will({"workflows": [RIGHT]})
    drafts = one_pass(server)
    assert (drafts[0].origin, drafts[0].explanations[0].fit) == ("one-pass", 1)
    look_alike = episode("catalogue", 2)
    catalogue = look_alike.world.functions["open_card"].__self__
    wanted = next(machine for machine in catalogue.machines if machine.department in look_alike.instruction)
    arguments = {"number": wanted.number, "department": wanted.department}
    assert drive(execute(workflow_of(drafts), arguments, look_alike.world)).result == wanted.latest("completed")


def test_the_model_never_sees_what_is_held_out(server):
    server.will({"workflows": [RIGHT]})
    (draft,) = one_pass(server)
    cards = {recording.ids.key: recording.steps[1].result["card_id"] for recording in SUCCESSES}
    shown = text_of(server.requests[0])
    assert len(draft.left_out) >= 2 and not any(cards[test.case] in shown for test in draft.left_out)
    assert any(cards[case.recording] in shown for case in draft.sources)


def test_the_order_of_the_recordings_changes_nothing(server):
    server.will({"workflows": [RIGHT]})
    shelf = Shelf()
    assert one_pass(server, replies=shelf) == one_pass(
        server, random.Random(1).sample(SUCCESSES, len(SUCCESSES)), shelf
    )


def test_a_sub_routine_with_a_loop_is_found_inside_longer_tasks(server):
    def recording(n):
        orders = [f"o{n}{k}" for k in range(2)]
        steps = [Step("call", "greet"), Step("call", "get_user", {"id": n + 100}, {"orders": orders})]
        steps += [Step("call", "get_order", {"id": order}, {"id": order}) for order in orders]
        return Trajectory(str(n), "shop", f"Hello, I am {n + 100}.", steps)

    steps = [line("call", "get_user", "id={user}", step=2), line("call", "get_order", "id={each step1.orders}", step=3)]
    server.will({"workflows": [{"name": "orders", "goal": "Read a user's orders.", "steps": steps}]})
    drafts = one_pass(server, list(map(recording, range(5))))
    assert drafts[0].explanations[0].fit == 1 and {case.span for case in drafts[0].held_out} == {(1, 4)}
    assert isinstance(workflow_of(drafts).steps[1], Each)
    asked = []
    tools = Tools({"get_user": lambda id: {"orders": [id + 1, id + 2]}, "get_order": lambda id: asked.append(id)})
    drive(execute(workflow_of(drafts), {"user": "7"}, tools))
    assert asked == [8, 9]


FIRST = min(SUCCESSES, key=lambda recording: recording.ids.task).steps[1].result


def with_step(number, *parts, **source):
    steps = list(RIGHT["steps"])
    steps[number - 1] = line(*parts, **source)
    return RIGHT | {"steps": steps}


@pytest.mark.parametrize(
    ("sketch", "told"),
    [
        (inspection(REQUESTS, card=()), "constraint is lost"),
        (with_step(3, "call", "open_card", f"card_id={FIRST['card_id']}", step=2), "belongs to one task"),
        (RIGHT | {"goal": f"Ask {FIRST['owner']}."}, "belongs to one task"),
        (RIGHT | {"goal": "Write to [email-1]."}, "belongs to one task"),
        (with_step(3, "call", "delete_card", "card_id={step2}", step=2), "not the source"),
        (with_step(3, "call", "open_card", "card_id={step2}", step=9), "there is no step 9"),
        (with_step(3, "call", "open_card", "card_id={step2}", step=2, recording=0), "there is no step"),
        (with_step(3, "call", "delete_card", "card_id={step2}", step=0), "no tool named"),
        (RIGHT | {"returns": ""}, "needs returns"),
        (RIGHT | {"returns": "{__import__('os').getcwd()}"}, "no value that a workflow"),
        (RIGHT | {"returns": "{today + 7}"}, "later(today"),
        (with_step(2, "end", "", step=0), "nothing to close"),
        (with_step(3, "call", "open_card", "card={step2}", step=2), "no argument card"),
        (with_step(3, "call", "open_card", "card_id={step4}", step=2), "step4 is neither"),
        (with_step(3, "call", "open_card", "card_id", step=2), "name=value"),
        (with_step(2, "find", "step1"), "a step and a field"),
        (with_step(5, "find", "step4.date", "pick=best"), "pick must be"),
        (RIGHT | {"returns": "the date"}, "something observed"),
        (inspection(["Dance with {number} in {department}!"]), "no recording has one of these requests"),
    ],
)
def test_a_faulty_sketch_goes_back_with_its_fault_and_is_dropped_alone(server, sketch, told):
    server.will({"workflows": [sketch, RIGHT]}, {"workflows": [sketch]})
    assert workflow_of(one_pass(server, repairs=1)).goal == RIGHT["goal"]
    assert told in server.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize("seed", range(5))
def test_no_sketch_brings_induction_down(server, seed):
    pick = random.Random(seed)
    texts = [
        "",
        "{",
        "{}",
        "{step1}",
        "{each step1}",
        "{each x}",
        "{page}",
        "{step1.a.b[]}",
        "page",
        "step1.",
        "#",
        "{0}",
    ]
    texts += ["step1", "step1[0]", "not step1.a", "{count(step1)}", "{free_slot(x, x, x, 'a', 'b', x)}", "{word(x, 0)}"]
    kinds = ["find", "decide", "check", "ask", "if", "each", "until", "else", "set", "expect", "refuse", "prose"]

    def garbled():
        values = [f"{pick.choice(['text', 'pick', 'by', 'beside', '', 'role', 'value'])}={pick.choice(texts)}"]
        odd = line(pick.choice(kinds), pick.choice(texts), *values[: pick.randrange(2)], step=pick.randrange(3))
        first = line("call", "search_equipment", f"number={pick.choice(texts)}")
        requests = pick.choice([[], [pick.choice(texts)], ["{x}"]])
        return RIGHT | {
            "steps": [first, odd, first][: pick.randrange(2, 4)],
            "requests": requests,
            "returns": pick.choice(texts),
        }

    server.rule = lambda _: {"workflows": [garbled() for _ in range(6)]}
    assert all(draft.sources for draft in one_pass(server, repairs=15))


@pytest.mark.parametrize("tool_calls", ["native", "json"])
def test_a_study_tests_mends_and_cites(server, tool_calls):
    planned = inspection(REQUESTS, record=("kind=inspection",))
    rules = [claim("Only a completed inspection counts", "completed", 3)]
    rules.append(claim("A planned date is not the answer", "planned", 3, recording=6))
    mended = inspection(REQUESTS, rules=rules, done_when=[claim("completed", "completed", 3)])
    server.will(OPEN, call("submit", **planned), call("open_failures", recording=6), call("submit", **mended))
    workflow = workflow_of(study(server, tool_calls=tool_calls))
    assert "It returned: " in text_of(server.requests[2])
    assert workflow.applies[0].startswith("Only a completed inspection counts (recording ")
    assert workflow.pitfalls[0].startswith("A planned date") and workflow.done_when
    assert "needs the card" in workflow.steps[2].why and "step 2)" in workflow.steps[2].why


def test_a_claim_without_a_source_sends_it_back_to_the_evidence(server):
    invented = inspection(REQUESTS, rules=[claim("Only signed inspections count", "signed by", 3)])
    server.will(call("submit", **RIGHT), OPEN + call("submit", **invented), call("open_elements", recording=1, step=3))
    server.will(call("submit", **RIGHT))
    assert not workflow_of(study(server)).applies
    assert "without having opened it" in text_of(server.requests[1]) and "no source" in text_of(server.requests[2])
    assert '"records"' in text_of(server.requests[3]) and '"records"' not in text_of(server.requests[2])


@pytest.mark.parametrize("replies", [[call("give_up")], [completion(refusal="No.")], [OPEN, OPEN]])
def test_a_study_may_come_to_nothing(server, replies):
    server.will(*replies)
    assert study(server) == []


def test_when_the_turns_run_out_the_tested_draft_is_kept(server):
    server.will(OPEN, call("test", **RIGHT))
    assert workflow_of(study(server, turns=2)).name == "last-inspection"


def test_one_recording_is_enough(server):
    server.will(OPEN + call("submit", **RIGHT))
    (draft,) = study(server, SUCCESSES[:1], [])
    assert len(draft.sources) == 1 and not draft.left_out


def test_a_draft_that_was_opened_holds_none_of_its_sources_out(server):
    server.will({"workflows": [RIGHT]})
    known = workflow_of(one_pass(server))
    everything = tuple(Case(recording=r.ids.key, task=r.ids.task) for r in SUCCESSES)
    searched = Draft(explanations=(Explanation(workflow=known, fit=1),), sources=everything)
    server.will(OPEN + call("open_draft") + call("open_memory"), call("submit", **RIGHT))
    (draft,) = study(server, drafts=[searched], memory=[known], evidence=("actions", "draft", "memory"))
    assert text_of(server.requests[2]).count("call list_maintenance") == 2 and not draft.left_out


def film():
    av, image = pytest.importorskip("av"), pytest.importorskip("PIL.Image")
    with av.open(content := io.BytesIO(), "w", format="webm") as container:
        stream = container.add_stream("libvpx", rate=1, width=32, height=32)
        for shade in range(0, 250, 50):
            container.mux(stream.encode(av.VideoFrame.from_image(image.new("RGB", (32, 32), (shade, 0, 0)))))
        container.mux(stream.encode())
    return content.getvalue()


def filmed(video=None):
    began = datetime(2025, 1, 1, tzinfo=UTC)
    steps = [
        Step("type", arguments={"text": "Ada"}, time=began + timedelta(seconds=1), frames={"after": "1.png"}),
        Step("click", time=began + timedelta(seconds=3), frames={"after": "2.png"}),
    ]
    media = {"1.png": b"\x89PNG one", "2.png": b"\x89PNG two", "video.webm": video or film()}
    return Trajectory("r", "greeter", "Greet Ada.", steps, time=began, media=media)


GREETING = {
    "name": "greet",
    "goal": "Greet a person.",
    "requests": ["Greet {person}."],
    "steps": [line("type", "Name", "text={person}"), line("click", "Greet", "role=button", step=2)],
    "done_when": [claim("Hello, {person}", "", 2)],
}


@pytest.mark.parametrize(
    ("opening", "pictures"),
    [
        (call("open_frames", recording=1, step=1) + call("open_frames", recording=1, step=2), 3),
        (call("open_video", recording=1, start=0, end=3), 4),
    ],
)
def test_pictures_alone_give_a_workflow_that_runs(server, page, opening, pictures):
    server.will(opening, call("test", **GREETING), call("submit", **GREETING))
    workflow = workflow_of(study(server, [filmed()], [], vision=True))
    assert len(pictures_in(server.requests[1])) == pictures and len(set(pictures_in(server.requests[1]))) > 1
    assert "open_elements" not in offered(server.requests[0])
    page.set_content("""<label>Name <input id="who"></label><p id="out"></p>
        <button onclick="out.textContent = 'Hello, ' + who.value">Greet</button>""")
    assert drive(attempt("Greet Grace.", [workflow], Browser(page))).status == "done"
    assert page.inner_text("#out") == "Hello, Grace"


def test_a_damaged_video_is_a_note(server):
    pytest.importorskip("av")
    server.will(call("open_video", recording=1, start=0, end=3), call("give_up"))
    study(server, [filmed(b"not a video")], [], vision=True)
    assert "video is damaged" in text_of(server.requests[1])


@pytest.mark.parametrize("kind", ["actions", "elements", "frames", "video", "failures"])
def test_each_kind_of_evidence_can_be_switched_off(server, kind):
    kinds = {"actions", "elements", "frames", "video", "failures"}
    recording = filmed(b"video")
    recording.steps.append(Step("call", "search_equipment", result="none"))
    server.will(call("give_up"))
    study(server, [recording], FAILURES, vision=True, evidence=tuple(kinds - {kind}))
    assert {name[5:] for name in offered(server.requests[0]) if name.startswith("open_")} == kinds - {kind}
    assert (", failed" in text_of(server.requests[0])) == (kind != "failures")


def test_another_model_may_induce(server):
    server.will(call("give_up"))
    study(server, inducer_name="larger")
    assert server.requests[0]["model"] == "larger"
