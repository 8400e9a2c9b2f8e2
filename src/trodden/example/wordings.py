"""How people ask the catalogue's two questions."""

from random import Random
from typing import Literal

Goal = Literal["inspection", "owner"]

WORDINGS: dict[Goal, tuple[str, ...]] = {
    "inspection": (
        "When was {machine} last inspected?",
        "Find the date of the last completed inspection of {machine}.",
        "I need the latest inspection date for machine {machine}.",
        "last inspection of {machine}?",
        "Could you check when {machine} had its most recent inspection?",
        "What's the last inspection date on {machine}?",
        "Tell me when we last inspected {machine}.",
    ),
    "owner": (
        "Who is the owner of {machine}?",
        "Find out who is responsible for {machine}.",
        "I only need the owner of machine {machine}.",
        "owner of {machine}?",
        "Whose machine is {machine}?",
        "Can you tell me who owns {machine}?",
    ),
}
PLACES = ("{number} in the {department} department", "{number} in {department}", "{number} ({department})")
OPENINGS = ("Hi! ", "Quick question. ", "Hello. ")
CLOSINGS = (" Thanks!", " Thank you.", " thx")


def request(random: Random, goal: Goal, number: str, department: str | None) -> str:
    [place] = random.choices(PLACES, weights=(3, 1, 1))
    machine = place.format(number=number, department=department) if department else number
    opening, closing = (random.choice(words) if random.random() < 0.15 else "" for words in (OPENINGS, CLOSINGS))
    return opening + random.choice(WORDINGS[goal]).format(machine=machine) + closing
