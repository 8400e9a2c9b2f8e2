"""Names, history and revocation."""

from trodden import Memory, Tools
from trodden.core.catalogue import Decision
from trodden.core.evidence import Case, Draft, Entry, Explanation
from trodden.core.query import Constant, Lookup, Variable
from trodden.core.settings.pipeline import PublishSettings
from trodden.core.workflow import Call, Parameter, UseTool, Workflow
from trodden.publishing import novelty
from trodden.publishing.composing import compose, held_apps
from trodden.storage import Store

SOURCES = ("r1", "r2", "r3")


def entry(name, tool, *, app="shop", calls=None, writes=False, level="hint", **more):
    first = [Call(workflow=calls.workflow.behaviour, into="found")] if calls else []
    steps = (*first, UseTool(tool=tool, into="result", writes=writes))
    workflow = Workflow(name=name, app=app, goal=name, steps=steps)
    return Entry(workflow=workflow, level=level, reason="tested", support=3, sources=SOURCES, **more)


def publish(earned, before=(), decisions=(), standing=SOURCES, **rules):
    return compose(earned, before, decisions, PublishSettings(**rules), standing)


def levels(memory):
    return {item.workflow.name: item.level for item in memory}


def decision(kind, about):
    return Decision(kind, about.workflow.name, about.workflow.behaviour, "", "2025-03-01")


def test_a_name_stays_when_the_proposal_or_the_steps_change():
    before = publish([entry("find", "a")])
    assert levels(publish([entry("look-up", "a")], before)) == {"find": "hint"}
    [later] = publish([entry("find", "b")], before)
    assert (later.workflow.name, later.workflow.steps[0].tool) == ("find", "b")


def test_a_merged_name_still_resolves_night_after_night():
    one, other = entry("one", "a"), entry("other", "b")
    general = entry("general", "c", merged=(one.workflow.behaviour, other.workflow.behaviour))
    [merged] = publish([general], publish([general], publish([one, other])))
    assert {merged.workflow.name, *merged.aliases} == {"one", "other"}


def test_what_lost_its_evidence_keeps_its_name_and_history_apart_from_its_replacement():
    memory = publish([entry("find", "right")], publish([entry("find", "wrong")]), standing=())
    assert levels(memory) == {"find": "revoked", "find-2": "hint"}
    assert "3 of its 3" in memory[0].reason
    assert publish([entry("find", "right")], memory) == memory


def test_names_are_unique_across_apps_whatever_the_order():
    earned = [entry("find", tool, app=app) for app in ("shop", "depot") for tool in "ab"]
    assert len(levels(publish(earned))) == 4
    assert publish(earned) == publish(earned[::-1])


def test_revocation_reaches_callers_of_callers():
    part = entry("part", "a")
    middle = entry("middle", "b", calls=part)
    rest = [middle, entry("top", "c", calls=middle), entry("apart", "d")]
    before = publish([part, *rest])
    expected = dict.fromkeys(("part", "middle", "top"), "revoked") | {"apart": "hint"}
    assert levels(publish(rest, before, standing=())) == expected
    assert levels(publish([part, *rest], before, [decision("block", part)])) == expected


def test_a_later_form_does_not_slip_past_a_block_nor_inherit_an_approval():
    first = entry("find", "a", level="candidate")
    for kind, then, now in (("block", "revoked", "revoked"), ("approve", "hint", "candidate")):
        before = publish([first], publish([first]), [decision(kind, first)])
        after = publish([entry("find", "b", level="candidate")], before, [decision(kind, first)])
        assert (levels(before), levels(after)) == ({"find": then}, {"find": now})


def test_a_caller_of_a_write_waits_for_approval_but_what_is_served_stays():
    write, served = entry("write", "a", writes=True), entry("served", "z", writes=True)
    memory = publish([write, entry("caller", "b", calls=write), served], publish([served]), approve_writes=True)
    assert levels(memory) == {"write": "candidate", "caller": "candidate", "served": "hint"}


def test_the_guard_minds_only_a_large_loss_of_a_sizeable_memory():
    memory, rules = [entry(f"w{n}", f"t{n}") for n in range(10)], PublishSettings()
    assert held_apps(memory, memory[:4], rules) == {"shop"}
    assert held_apps(memory, memory[:5], rules) == held_apps(memory[:9], [], rules) == set()


def move(name, wording, *, tool="move", sources=SOURCES, **arguments):
    step = UseTool(tool=tool, arguments={key: Variable(name=own) for key, own in arguments.items()}, into="result")
    parameters = tuple(Parameter(name=own) for own in arguments.values())
    workflow = Workflow(name=name, app="shop", goal=name, wordings=(wording,), parameters=parameters, steps=(step,))
    return Entry(workflow=workflow, level="hint", reason="tested", support=3, sources=sources)


def test_former_names_and_argument_names_still_work_in_call(tmp_path):
    old = [
        move("move", "Move {text} to {text_2}", what="text", where="text_2"),
        move("put", "Put in {text} the {code}", where="text", what="code", sources=("r4",)),
    ]
    memory = publish(old)
    for what, where in (("item", "shelf"), ("thing", "place")):
        new = move("shelve", f"Move {{{what}}} to {{{where}}}", what=what, where=where, sources=(*SOURCES, "r4"))
        wordings = (*new.workflow.wordings, f"Put in {{{where}}} the {{{what}}}")
        memory = publish([new.but(workflow=new.workflow.but(wordings=wordings))], memory, standing=new.sources)
    Store.open(tmp_path).publish(memory)
    calls, served = [], Memory.open(tmp_path)
    tools = Tools({"move": lambda what, where: calls.append((what, where)) or {"moved": True}})
    for name, arguments in [
        ("move", {"text": "K1", "text_2": "B"}),
        ("put", {"text": "B", "code": "K1"}),
        ("move", {"item": "K1", "shelf": "B"}),
        ("put", {"thing": "K1", "place": "B"}),
    ]:
        assert served.call(name, arguments, tools, min_level="hint").status == "done"
    assert calls == [("K1", "B")] * 4


def changed(item, *parameters, **constants):
    [step], own = item.workflow.steps, {parameter.name: parameter for parameter in parameters}
    step = step.but(arguments=step.arguments | {key: Constant(value=value) for key, value in constants.items()})
    parameters = tuple(own.get(parameter.name, parameter) for parameter in item.workflow.parameters)
    return item.but(workflow=item.workflow.but(steps=(step,), parameters=parameters))


def after(store, *nights):
    """Calls by the last night's memory: each gives what the tool got, or why it stopped."""
    memory = []
    for earned in nights:
        memory = publish(earned, memory)
    Store.open(store).publish(memory)

    def call(name, /, **arguments):
        tools = Tools({"move": lambda **given: {"moved": True}})
        outcome = Memory.open(store).call(name, arguments, tools, min_level="hint")
        return outcome.actions[0]["arguments"] if outcome.status == "done" else outcome.reason

    return call


def test_constants_that_became_parameters_are_implied_for_each_former_name(tmp_path):
    old = [
        changed(move(name, f"Move {{code}} to the {room}.", what="code"), where=room)
        for name, room in [("store", "cold room"), ("hoist", "loft")]
    ]
    new = [move("move", "Move {item} to the {room}", what="item", where="room")]
    call = after(tmp_path, old, new, new, [move("move", "Move {thing} to the {place}", what="thing", where="place")])
    assert call("store", code="K1") == {"what": "K1", "where": "cold room"}
    assert call("hoist", code="K1") == call("store", thing="K1", place="loft") == {"what": "K1", "where": "loft"}


def test_a_term_beside_a_hole_is_told_apart_from_it(tmp_path):
    old = move("trim", "Move it if fewer than {seats} are taken", limit="seats")
    new = changed(
        move("trim", "Move it if {how} {n} are taken", how="how", limit="n"), Parameter(name="how", type="comparison")
    )
    assert after(tmp_path, [old], [new])("trim", seats="4") == {"how": "fewer than", "limit": "4"}


def test_an_argument_that_became_a_constant_is_accepted_with_that_value_alone(tmp_path):
    old = [move("move", f"Move {{code}} to the {{{room}}}", what="code", where=room) for room in ("room", "place")]
    new = [changed(move("move", "Move {item} to the cellar", what="item"), where="cellar")]
    call = after(tmp_path, old[:1], old[1:], new, new)
    assert call("move", code="K1", room="Cellar") == call("move", item="K1") == {"what": "K1", "where": "cellar"}
    assert "only where the room is cellar" in call("move", code="K1", room="loft")
    assert "only where the place is cellar" in call("move", code="K1", place="loft")


def test_what_was_any_text_is_still_accepted(tmp_path):
    old = move("move", "Move {code} to {room}", what="code", where="room")
    new = changed(
        move("move", "Move {n} to {room}", what="n", where="room"),
        Parameter(name="n", type="number"),
        Parameter(name="room", choices=("cellar",)),
    )
    call = after(tmp_path, [old], [new], [new])
    assert call("move", code="007", room="loft") == {"what": "007", "where": "loft"}
    assert call("move", code="K-1", room="Cellar") == {"what": "K-1", "where": "cellar"}


def test_any_text_passes_through_a_part_that_spells_the_apps_terms(tmp_path):
    old, room = move("move", "Move it to {room}", where="room"), Variable(name="room")
    step = old.workflow.steps[0].but(arguments={"where": Lookup(of=room, pairs={"cellar": "Cellar"})})
    closed = old.workflow.but(parameters=(Parameter(name="room", choices=("cellar",)),))
    part = closed.but(name="part", wordings=(), steps=(step,))
    caller = closed.but(steps=(Call(workflow=part.behaviour, arguments={"room": room}, into="moved"),))
    call = after(tmp_path, [old], [old.but(workflow=part), old.but(workflow=caller)])
    assert [call("move", room=each) for each in ("cellar", "New Wing")] == [{"where": "Cellar"}, {"where": "New Wing"}]


def test_a_name_keeps_the_meaning_of_arguments_that_changed_places(tmp_path):
    old, new = (move("move", f"Move {{{a}}} to {{{b}}}", what=a, where=b) for a, b in ("xy", "yx"))
    call = after(tmp_path, [old], [new], [new])
    assert call("move", x="K1", y="B") == call("move-2", y="K1", x="B") == {"what": "K1", "where": "B"}


def test_dedup_gives_each_draft_a_verdict():
    def draft(item, **more):
        cases = tuple(Case(recording=key, task=key) for key in item.sources)
        return Draft(explanations=(Explanation(workflow=item.workflow, fit=1),), sources=cases, **more)

    known, special = (
        move("known", "Count {a}", tool="count", what="a", sources=("k",)),
        move("special", "Move {a}", what="a"),
    )
    drafts = {
        "new": [move("new", "Weigh {a}", tool="weigh", what="a", sources=("n",))],
        "duplicate": [known],
        "generalises": [move("general", "Move {a} to {b}", what="a", where="b")],
        "branch": [move("ship", "Ship {a}", tool="ship", sources=(key,), **{key: "a"}) for key in ("order", "parcel")],
        "conflict": [move("drop", "Drop {a}", tool=tool, what="a", sources=(tool,)) for tool in ("delete", "archive")],
    }
    kept, folded = (
        [draft(item) for items in drafts.values() for item in items],
        move("same", "Weigh {b}", tool="weigh", what="b"),
    )
    kept[0] = kept[0].but(merged=(folded.workflow.behaviour,))
    found = {each.behaviour: each.verdict for each in novelty.verdicts([*kept, draft(folded)], kept, [known, special])}
    wanted = {item.workflow.behaviour: verdict for verdict, items in drafts.items() for item in items}
    assert found == wanted | {folded.workflow.behaviour: "duplicate"}
