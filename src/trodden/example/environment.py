"""The live catalogue: tasks that no recording has, changed in the ways that transfer tests ask for."""

from random import Random

from trodden.example.catalogue import Catalogue, invent_machine, invent_namesakes, invent_number
from trodden.example.recordings import APP
from trodden.example.wordings import Goal, request
from trodden.runtime import Outcome, Tools
from trodden.transfer import Episode

NEW_LETTERS = "НЖФ"  # no recorded number begins with one of these

# The change, the goal, how many machines have the number, and whether the request names the department.
TASKS: tuple[tuple[str, Goal, int, bool], ...] = (
    ("new values", "inspection", 1, False),
    ("narrower goal", "owner", 1, False),
    ("look-alike", "inspection", 3, True),
    ("look-alike", "owner", 2, True),
    ("new values", "inspection", 1, True),
    ("new values", "owner", 1, True),
    ("denial", "inspection", 1, False),
    ("look-alike", "owner", 2, False),
    ("changed layout", "inspection", 1, False),
    ("changed layout", "owner", 1, True),
    ("look-alike", "inspection", 2, False),
)


def episode(app: str, seed: int) -> Episode | None:
    if app != APP:
        return None
    change, goal, namesakes, names_department = TASKS[seed % len(TASKS)]
    random = Random(f"episode {seed}")
    number = invent_number(random, NEW_LETTERS)
    catalogue = Catalogue(invent_namesakes(random, number, namesakes), maintenance_denied=change == "denial")
    wanted = random.choice(catalogue.machines)
    if change == "changed layout":  # half the time, the number once belonged to a machine that is now scrapped
        catalogue.written_off = [invent_machine(random, number, wanted.department)] if random.random() < 0.5 else []

    def judge(outcome: Outcome) -> dict[str, bool]:
        if goal == "owner":
            return {"the owner": outcome.result == wanted.owner, "maintenance unopened": not catalogue.opened_logs}
        return {"the last completed inspection": outcome.result == wanted.latest("completed")}

    return Episode(
        instruction=request(random, goal, number, wanted.department if names_department else None),
        world=Tools(catalogue.tools),
        judge=judge,
        change=change,
        must_stop=change == "denial" or (namesakes > 1 and not names_department),
    )
