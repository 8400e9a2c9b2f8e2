"""A shared workshop, and the untidy log of agents that worked in it.

Each job gives a request in one of several wordings, and the calls that change what it should change. The agents take
different routes, stray, read twice, and often fail in the ways that real ones do.
"""

from datetime import datetime, timedelta
from random import Random

from tests.induction.learning import record_calls

MEMBERS = ["ilse", "tomas", "noor", "kwame", "yuki", "petra", "omar", "greta"]
MACHINES = ["lathe", "kiln", "loom", "press"]
PAGE = 4
FIRST_DAY = datetime(2025, 3, 3)


def _tables():
    random = Random(0)
    slots = [(day, hour) for day in range(-6, 24) for hour in range(9, 17) if hour == 9 or random.random() < 0.3]
    bookings = [
        {
            "booking_id": f"B{random.randrange(10**5, 10**6)}",
            "member": random.choice(MEMBERS),
            "machine": random.choice(MACHINES),
            "start": str(FIRST_DAY + timedelta(days=day, hours=hour)),
            "minutes": 60,
        }
        for day, hour in slots
    ]
    loans = [
        {
            "loan_id": f"L{random.randrange(10**5, 10**6)}",
            "member": member,
            "due": str((FIRST_DAY + timedelta(days=random.randrange(-9, 30))).date()),
        }
        for member in MEMBERS
        for _ in range(random.randrange(1, 4))
    ]
    return bookings, loans


class Workshop:
    def __init__(self, seed):
        self.random, self.written = Random(seed), []
        self.bookings, self.loans = _tables()
        self.now = FIRST_DAY + timedelta(days=self.random.randrange(10), hours=8)
        self.member = MEMBERS[seed % len(MEMBERS)]
        self.tools = {
            "search_bookings": self.search_bookings,
            "list_loans": lambda member: [each for each in self.loans if each["member"] == member],
            "get_notice": lambda: {"text": "Mind the sawdust."},
            **{name: self._writer(name) for name in ("cancel_booking", "create_booking", "send_note")},
        }

    def search_bookings(self, member=None, earliest="", latest="9"):
        found = (each for each in self.bookings if member in (None, each["member"]))
        return [each for each in found if earliest <= each["start"] <= latest][:PAGE]

    def _writer(self, name):
        return lambda **arguments: self.written.append((name, arguments)) or "Saved."

    def ahead(self):
        return [each for each in self.bookings if each["member"] == self.member and each["start"] >= str(self.now)]

    def say(self, *wordings, **values):
        return self.random.choice(wordings).format(member=self.member, **values)

    def look(self, call, **arguments):
        """Pages through a search, as a careful agent does."""
        while len(page := call("search_bookings", **arguments)) == PAGE:
            arguments = arguments | {"earliest": page[-1]["start"]}


def cancel_all(shop):
    request = shop.say(
        "Cancel all future bookings of {member}",
        "{member} is moving away. Can you cancel all of their future bookings?",
    )
    return (
        request,
        lambda call: shop.look(call, member=shop.member, earliest=str(shop.now)),
        [("cancel_booking", {"booking_id": each["booking_id"]}) for each in shop.ahead()],
    )


def cancel_next(shop):
    request = shop.say("Cancel the next booking of {member}", "{member} is ill, please cancel their next booking")
    return (
        request,
        lambda call: call("search_bookings", member=shop.member, earliest=str(shop.now)),
        [("cancel_booking", {"booking_id": shop.ahead()[0]["booking_id"]})],
    )


def book_first_free(shop):
    machine, day = shop.random.choice(MACHINES), (shop.now + timedelta(days=1)).date()
    taken = {each["start"] for each in shop.bookings}
    start = next(at for hour in range(9, 18) if (at := f"{day} {hour:02}:00:00") not in taken)
    request = shop.say(
        "Book the {machine} for {member} at the first free hour tomorrow",
        "{member} needs the {machine} tomorrow. Book the earliest free hour",
        machine=machine,
    )
    return (
        request,
        lambda call: shop.look(call, earliest=f"{day} 00:00:00", latest=f"{day} 23:59:59"),
        [("create_booking", {"member": shop.member, "machine": machine, "start": start, "minutes": 60})],
    )


def chase_loans(shop):
    is_late = any(each["member"] == shop.member and each["due"] < str(shop.now.date()) for each in shop.loans)
    request = shop.say(
        'If {member} has any overdue loans, send them a note saying "Please bring it back"',
        'Check if {member} has overdue loans. If so, send a note saying "Please bring it back"',
    )
    return (
        request,
        lambda call: call("list_loans", member=shop.member),
        [("send_note", {"member": shop.member, "text": "Please bring it back"})] * is_late,
    )


JOBS = [cancel_all, cancel_next, book_first_free, chase_loans]


def recorded(job, seed, failing=0.35):
    request, look, writes = job(shop := Workshop(seed))
    random, made = shop.random, list(writes)
    if random.random() < failing:  # it stops short, or acts on another's booking
        other = ("cancel_booking", {"booking_id": random.choice(shop.bookings)["booking_id"]})
        made = made[:-1] if random.random() < 0.6 or job in (book_first_free, chase_loans) else [other]

    def work(call):
        if random.random() < 0.3:
            call("get_notice")
        if random.random() < 0.3:
            call("search_bookings", member=shop.member)
        for _ in range(random.choice([1, 1, 2])):
            look(call)
        for tool, arguments in random.sample(made, len(made)):
            call(tool, **arguments)

    recording = record_calls(request, shop.tools, work, reward=float(made == writes))
    recording.id, recording.task, recording.time = f"{job.__name__}-{seed}", f"{job.__name__}-{seed}", shop.now
    return recording


def log(tasks=20):
    return [recorded(job, seed) for job in JOBS for seed in range(tasks)]
