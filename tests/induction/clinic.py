"""A vet's clinic, whose records refer to each other by id, and agents who work there by many routes and often fail."""

from collections import Counter
from datetime import datetime, timedelta
from random import Random

from tests.induction.learning import Learned, record_calls
from trodden.runtime import Tools

NOW, PAGE = datetime(2025, 6, 9, 8), 4
VETS = ["Okafor", "Lindqvist", "Moreau", "Tanaka", "Haddad", "Novak"]
PETS = """Biscuit Mochi Pepper Juniper Waffles Ziggy Clover Nimbus Pickle Tango Maple Otis Sprout Fig Noodle Basil Comet
Dumpling Ember Fudge Gizmo Hazel Iggy Jasper Kiwi Latte Mango Nacho
Olive Peanut Quill Rolo Sushi Tofu Umber Velvet""".split()


class Clinic:
    def __init__(self, seed=1):
        random, self.writes = Random(seed), []
        ids = iter(random.sample(range(1000, 9999), 400))
        self.owners = [{"owner_id": f"O{next(ids)}", "phone": f"line-{next(ids)}"} for _ in PETS]
        self.pets = [
            {"pet_id": f"P{next(ids)}", "name": name, "owner_id": owner["owner_id"]}
            for name, owner in zip(PETS, self.owners, strict=True)
        ]
        self.visits = []
        for pet in self.pets:
            days = [
                *random.sample(range(-60, 0), random.randint(1, 4)),
                *random.sample(range(1, 9), random.randint(1, 3)),
            ]
            for day in days:
                start = f"{NOW + timedelta(days=day):%Y-%m-%d} {random.randint(9, 16):02}:{random.choice('03')}0:00"
                visit = {"visit_id": f"V{next(ids)}", "pet_id": pet["pet_id"], "vet": random.choice(VETS)}
                self.visits.append(visit | {"start": start, "status": "booked" if day > 0 else "seen"})
        random.shuffle(self.visits)

    def tools(self):
        def search_visits(pet_id=None, vet=None, status=None, page=1):
            wanted = {"pet_id": pet_id, "vet": vet, "status": status}
            found = [each for each in self.visits if all(value in (None, each[key]) for key, value in wanted.items())]
            return found[(page - 1) * PAGE : page * PAGE]

        def writing(name):
            return lambda **given: self.writes.append((name, *sorted(given.items()))) or {"ok": True}

        return {
            "search_pets": lambda name: [each for each in self.pets if name.lower() in each["name"].lower()],
            "search_visits": search_visits,
            "get_owner": lambda owner_id: next(each for each in self.owners if each["owner_id"] == owner_id),
            "list_notices": lambda: [{"text": "The lift is out of order"}],
        } | {name: writing(name) for name in ("cancel_visit", "assign_visit", "send_text", "tag_pet")}


def visits(call, random, **wanted):
    """All the pages, with a stray read among them now and then."""
    found, page = call("search_visits", **wanted), 1
    while len(found) == page * PAGE:
        if random.random() < 0.2:
            call("list_notices")
        found = found + call("search_visits", **wanted, page=(page := page + 1))
    return sorted(found, key=lambda each: each["start"])


def visits_of(call, random, pet, status):
    (record,) = [each for each in call("search_pets", name=pet) if each["name"] == pet]
    wanted = {"pet_id": record["pet_id"]} | ({"status": status} if random.random() < 0.5 else {})
    return record, [each for each in visits(call, random, **wanted) if each["status"] == status]


def cancel_next(call, random, slips, pet, **_):
    record, booked = visits_of(call, random, pet, "seen" if slips else "booked")
    call("cancel_visit", visit_id=booked[0]["visit_id"])


def remind(call, random, slips, pet, **_):
    record, booked = visits_of(call, random, pet, "booked")
    start = "soon" if slips else booked[0]["start"]
    phone = call("get_owner", owner_id=record["owner_id"])["phone"]
    call("send_text", phone=phone, text=f"{pet} is due at the clinic on {start}")


def reassign(call, random, slips, vet, other, **_):
    found = visits(call, random, vet=vet, **({"status": "booked"} if random.random() < 0.6 else {}))
    for each in [each for each in found if each["status"] == "booked"][slips:]:
        call("assign_visit", visit_id=each["visit_id"], vet=other)


def last_seen(call, random, slips, pet, **_):
    start = visits_of(call, random, pet, "booked" if slips else "seen")[1][-1]["start"]
    return random.choice([f"{pet} was last in on {start[:10]}.", f"That was {start[:10]}."])


def regular(call, random, slips, pet, count, **_):
    record, seen = visits_of(call, random, pet, "seen")
    call("tag_pet", pet_id=record["pet_id"], tag="regular" if (len(seen) > count) != slips else "casual")


WORDINGS = {
    cancel_next: ["Cancel {pet}'s next visit", "Please call off the next visit of {pet}"],
    remind: ["Text {pet}'s owner a reminder of the next visit", "Remind the owner of {pet} about their next visit"],
    reassign: ["Give all of {vet}'s booked visits to {other}", "{vet} is ill. Move every booked visit to {other}"],
    last_seen: ["When was {pet} last seen?", "On what day did we last see {pet}?"],
    regular: [
        "If {pet} has been seen more than {count} times, tag it regular, otherwise casual",
        "Tag {pet} as regular if it has been seen more than {count} times. If not, tag it casual",
    ],
}


def tasks(kind, random, pets):
    for at, pet in enumerate(pets):
        vet, other = random.sample(VETS, 2)
        values = {"pet": pet, "vet": vet, "other": other, "count": random.randint(1, 3)}
        yield WORDINGS[kind][at % 2].format(**values), values


def learned():
    random, log = Random(3), []
    for kind in WORDINGS:
        for request, values in tasks(kind, random, random.sample(PETS[:24], 10)):
            for slips in (False, random.random() < 0.7):

                def work(call, kind=kind, slips=slips, values=values):
                    return kind(call, random, slips, **values)

                log.append(record_calls(request, Clinic().tools(), work, float(not slips)))
                log[-1].time = NOW
    return Learned(log)


def results(memory, kind, seed=2):
    """Of new requests, at a clinic with other records."""
    counts = Counter()
    for request, values in tasks(kind, Random(seed), PETS[24:]):
        ours, wanted = Clinic(seed), Clinic(seed)
        answer = record_calls(
            request, wanted.tools(), lambda call, values=values: kind(call, Random(0), False, **values)
        ).answer
        outcome = memory.run(request, Tools(ours.tools()), NOW)
        same = sorted(ours.writes) == sorted(wanted.writes) and (wanted.writes or str(outcome.result)[:10] in answer)
        done = outcome.status == "done"
        counts["right" if done and same else "wrong" if done or ours.writes else "stopped"] += 1
    return counts
