"""Where a log is too thin to rule a wrong program out, the likelier one must still win."""

from datetime import datetime, timedelta
from random import Random

from tests.induction.learning import Learned, record_calls
from trodden.core.settings.learning import InductionSettings
from trodden.induction.drafts import model_of
from trodden.runtime import Tools

NOW = datetime(2025, 3, 3, 8)
KEEPERS = ["ilse", "tomas", "noor", "kwame", "yuki", "petra"]


def recorded(request, tools, work, reward=1.0):
    recording = record_calls(request, tools, work, reward)
    recording.time = NOW
    return recording


def day(offset):
    return str((NOW + timedelta(days=offset)).date())


def done(learned, request, reads, write):
    made = []
    outcome = learned.run(request, Tools(reads | {write: lambda **given: made.append(given) or "Saved."}), NOW)
    return outcome.status, made


def test_a_word_that_only_failures_wrote_is_a_value_and_not_a_word_of_the_wording():
    def order(wording, hive, feed, amount, written):
        work = lambda call: call("order_feed", hive=hive, feed=feed, kilos=written)  # noqa: E731
        request = wording.format(hive=hive, feed=feed, amount=amount)
        return recorded(request, {"order_feed": lambda **_: "Saved."}, work, float(written == amount))

    plain, polite = "Order {amount} kilos of {feed} for {hive}", "Please order {amount} kilos of {feed} for hive {hive}"
    log = [order(plain, f"H-{41 + n}", "syrup", n + 2, n + 2) for n in range(3)]
    log += [order(polite, f"H-{51 + n}", feed, n + 6, 1) for n, feed in enumerate(["fondant", "pollen", "honey"])]
    (workflow,) = Learned(log).served
    assert workflow.wordings == tuple(each.replace("amount", "kilos") for each in (plain, polite))


def test_a_limit_that_one_tool_shows_is_suspected_of_another_that_reaches_it():
    def looking(tool, count):
        rows = [{"id": f"{tool[-3]}{count}{n}"} for n in range(count)]
        return recorded(
            f"Look at yard {count}", {tool: lambda yard: rows[:5]}, lambda call: call(tool, yard=count) and ""
        )

    def pages(log):
        return {each.name: table.page for each, table in model_of(log, [], InductionSettings()).tables.items()}

    hives, frames = (
        [looking("list_hives", n) for n in (1, 2, 6, 7, 8, 9)],
        [looking("list_frames", n) for n in (1, 3, 9)],
    )
    assert pages(frames) == {"list_frames": 0}
    assert pages(hives + frames) == {"list_hives": 5, "list_frames": 5}


def test_a_column_that_agents_asked_by_beats_a_date_or_a_column_that_fits_by_chance():
    def jobs(keeper, by_chance):
        random = Random(keeper)
        states = ["started", "waiting", "finished", "started", "finished"]
        return [
            {"id": f"J{random.randrange(10**4, 10**5)}", "keeper": keeper, "state": state}
            | {"due": day(3 if (state == "started") == by_chance else -3)}
            for state in states
        ]

    def reads(by_chance):
        return {
            "list_jobs": lambda keeper, state=None: [j for j in jobs(keeper, by_chance) if state in (None, j["state"])]
        }

    def shelving(keeper):
        def work(call):
            call("list_jobs", keeper=keeper)
            for job in call("list_jobs", keeper=keeper, state="started") if keeper < "p" else jobs(keeper, True)[::3]:
                call("shelve_job", id=job["id"])

        return recorded(f"Shelve all of {keeper}'s loose ends", reads(True) | {"shelve_job": lambda id: "Saved."}, work)

    status, made = done(
        Learned(list(map(shelving, KEEPERS))), "Shelve all of omar's loose ends", reads(False), "shelve_job"
    )
    assert (status, made) == ("done", [{"id": job["id"]} for job in jobs("omar", False)[::3]])


def test_the_next_days_are_not_read_as_the_days_after_them():
    def reads(offsets):
        return {"list_visits": lambda keeper: [{"id": f"V{70 + n}1", "day": day(n)} for n in offsets]}

    def asked(keeper, days):
        return f"If {keeper} has no visit in the next {days} days, send them a nudge"

    def nudging(at, keeper):
        offsets = [-9, 1, 20 + at] if at % 2 else [-9]  # whoever has a visit soon has a later one too

        def work(call):
            if len(call("list_visits", keeper=keeper)) == 1:
                call("send_nudge", keeper=keeper)

        return recorded(asked(keeper, 2 + at), reads(offsets) | {"send_nudge": lambda keeper: "Saved."}, work)

    learned = Learned([nudging(*each) for each in enumerate(KEEPERS)])
    assert done(learned, asked("omar", 4), reads([-9, 1]), "send_nudge") == ("done", [])
    assert done(learned, asked("omar", 4), reads([-9, 30]), "send_nudge") == ("done", [{"keeper": "omar"}])
