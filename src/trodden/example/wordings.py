"""How people ask the catalogue's two questions."""

from random import Random
from typing import Literal

Goal = Literal["inspection", "owner"]

WORDINGS: dict[Goal, tuple[str, ...]] = {
    "inspection": (
        "When was {machine} last inspected?",
        "Find the date of the last completed inspection of {machine}.",
        "I need the latest inspection date for machine {machine}.",
    ),
    "owner": (
        "Who is the owner of {machine}?",
        "Find out who is responsible for {machine}.",
        "I only need the owner of machine {machine}.",
    ),
}


def request(random: Random, goal: Goal, number: str, department: str | None) -> str:
    machine = f"{number} in the {department} department" if department else number
    return random.choice(WORDINGS[goal]).format(machine=machine)
