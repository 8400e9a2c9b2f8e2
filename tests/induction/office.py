"""An office's staff, claims and stock, and jobs that need more than passing a value on.

Each job gives its instruction, and its work: a function of `call` that gives the recorded answer and the right result.
"""

from random import Random

NAMES = [f"{first} {last}" for first in ("Ana", "Emre", "Hana", "Lev", "Oda") for last in ("Berg", "Costa", "Ito")]


class Office:
    def __init__(self, seed):
        self.random, self.written = Random(seed), []
        self.staff = [{"id": self.code("E"), "name": name} for name in self.random.sample(NAMES, 6)]
        for person in self.staff:
            person["manager_id"] = self.random.choice([other for other in self.staff if other is not person])["id"]
            person["away"] = self.random.random() < 0.5
        self.claims = {person["id"]: self._claims() for person in self.staff}
        self.person, self.new_id = self.staff[0], self.code("N")
        self.part = {
            "sku": self.code("S"),
            "stock": self.random.randrange(40),
            "minimum": self.random.randrange(10, 30),
        }
        self.polls, self.file = self.random.randrange(3), f"{self.code('F')}.csv"
        self.tools = {
            "search_staff": lambda query: [
                {"id": p["id"], "name": p["name"]} for p in self.staff if p["name"] == query
            ],
            "list_staff": lambda team: [{"id": person["id"]} for person in self.staff[: 1 + len(team) % 3]],
            "get_person": lambda id: next(person for person in self.staff if person["id"] == id),
            "list_claims": lambda person_id: self.claims[person_id],
            "get_part": lambda sku: self.part,
            "get_job": self._job,
            **{name: self._writer(name) for name in ("approve", "hire", "invite", "set_stock", "order", "export")},
        }

    def code(self, letter):
        return f"{letter}-{self.random.randrange(10**4, 10**5)}"

    def own_claims(self, call):
        return call("list_claims", person_id=call("search_staff", query=self.person["name"])[0]["id"])

    def _claims(self):
        states = self.random.sample(["open", "open", "paid", "paid", "rejected", "rejected"], 5)
        return [{"id": self.code("C"), "amount": self.random.randrange(90000) / 100, "state": each} for each in states]

    def _writer(self, name):
        return lambda **arguments: self.written.append((name, arguments)) or {"id": self.new_id}

    def _job(self, id):
        self.polls -= 1
        return {"state": "running"} if self.polls >= 0 else {"state": "done", "file": self.file}


def manager(office):
    def work(call):
        own = call("get_person", id=call("search_staff", query=office.person["name"])[0]["id"])
        name = call("get_person", id=own["manager_id"])["name"]
        return f"{own['name']} reports to {name}.", name

    return f"Who is the manager of {office.person['name']}?", work


def is_away(office):
    def work(call):
        away = call("get_person", id=call("search_staff", query=office.person["name"])[0]["id"])["away"]
        return "Yes, for a while." if away else "No.", away

    return f"Is {office.person['name']} away?", work


def total_paid(office):
    def work(call):
        total = round(sum(claim["amount"] for claim in office.own_claims(call) if claim["state"] == "paid"), 2)
        return f"In all ${total:,.2f}.", total

    return f"How much has {office.person['name']} been paid?", work


def average_claim(office):
    def work(call):
        return f"${sum(claim['amount'] for claim in office.own_claims(call)) / 5:.2f}.", None

    return f"What is the average claim of {office.person['name']}?", work


def all_but_rejected(office):
    def work(call):
        call("approve", ids=[claim["id"] for claim in office.own_claims(call) if claim["state"] != "rejected"])

    return f"Approve every claim of {office.person['name']} that was not rejected.", work


def open_claims_of_a_team(office):
    team = office.random.choice(NAMES).split()[0]

    def work(call):
        for person in call("list_staff", team=team):
            for claim in call("list_claims", person_id=person["id"]):
                if claim["state"] == "open":
                    call("approve", id=claim["id"])

    return f'Approve the open claims in the team "{team}" for {office.code("Q")}.', work


def invite_or_hire(office):
    name = office.random.choice(NAMES)

    def work(call):
        found = call("search_staff", query=name)
        call("invite", id=(found[0] if found else call("hire", name=name))["id"])

    return f"Invite {name}, who may be new here.", work


def receive(office):
    sku, count = office.part["sku"], office.random.randrange(2, 99)

    def work(call):
        call("set_stock", sku=sku, stock=call("get_part", sku=sku)["stock"] + count)

    return f"We received {count} of {sku}.", work


def reorder(office):
    office.part["stock"] += office.part["stock"] == office.part["minimum"]

    def work(call):
        if (part := call("get_part", sku=office.part["sku"]))["stock"] < part["minimum"]:
            call("order", sku=part["sku"])

    return f"Order {office.part['sku']} if it is low.", work


def export(office):
    def work(call):
        job = call("export", sku=office.part["sku"])["id"]
        while (state := call("get_job", id=job))["state"] != "done":
            pass
        return f"It is in {state['file']}.", state["file"]

    return f"Export the history of {office.part['sku']}.", work
