"""What a capable model might write about the catalogue."""

import io
import json

from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.example.checks import inspection_completed
from trodden.example.recordings import generate
from trodden.readers import read


def catalogue(count=60):
    """The successes that ask for an inspection's date, and the failures."""
    lines = "\n".join(map(json.dumps, generate(count, 0))).encode()
    recordings = [r for r in read("made.jsonl", io.BytesIO(lines), Settings()) if isinstance(r, Trajectory)]
    verdicts = [inspection_completed(recording).status for recording in recordings]
    route = ["search_equipment", "open_card", "list_maintenance"]
    plain = [(r, said) for r, said in zip(recordings, verdicts, strict=True) if [s.name for s in r.steps] == route]
    successes = [r for r, verdict in plain if verdict == "pass" and r.reward == 1 and len(r.turns) == 2]
    return successes, [r for r, verdict in plain if verdict == "fail"]


def wordings(recordings):
    def general(recording):
        card = recording.steps[1].result
        return recording.instruction.replace(card["number"], "{number}").replace(card["department"], "{department}")

    return sorted(set(map(general, recordings)))


def line(do, on, *values, step=1, recording=1, why=""):
    return {"do": do, "on": on, "values": list(values), "why": why, "recording": recording, "step": step}


def claim(text, quote, step, recording=1):
    return {"text": text, "quote": quote, "step": step, "recording": recording}


def inspection(requests, card=("department={department}",), record=("kind=inspection", "status=completed"), **more):
    steps = [
        line("call", "search_equipment", "number={number}"),
        line("find", "step1.card_id", "number={number}", *card),
        line("call", "open_card", "card_id={step2}", step=2, why="needs the card that the search found"),
        line("call", "list_maintenance", "log_id={step3.log_id}", step=3),
        line("find", "step4.date", *record, "pick=greatest", step=3),
    ]
    head = {"name": "last inspection", "goal": "Find when a machine was last inspected.", "requests": requests}
    return head | {"steps": steps, "returns": "{step5}"} | more
