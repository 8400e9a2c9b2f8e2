"""An invented factory's equipment catalogue, and the tools that an agent reaches it with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random
from typing import Any

TODAY = date(2025, 3, 3)
DEPARTMENTS = ("Foundry", "Assembly", "Paint Shop", "Toolroom", "Packing", "Boiler House", "Quality Lab", "Warehouse")
MODELS = ("Lathe", "Milling machine", "Compressor", "Hydraulic press", "Band saw", "Hoist", "Grinder", "Welder")
SURNAMES = ("Orlova", "Sokolov", "Meyer", "Haddad", "Novak", "Ivanenko", "Tanaka", "Okafor", "Lindgren", "Petrova")
LETTERS = "МКТБП"  # Cyrillic


@dataclass(frozen=True)
class Service:
    """A line of a maintenance log."""

    date: str
    kind: str
    status: str


@dataclass(frozen=True)
class Machine:
    card_id: str
    number: str
    model: str
    department: str
    owner: str
    log_id: str
    log: tuple[Service, ...]

    def latest(self, status: str) -> str | None:
        """The date of its latest inspection with that status."""
        return max((line.date for line in self.log if (line.kind, line.status) == ("inspection", status)), default=None)


def invent_number(random: Random, letters: str = LETTERS) -> str:
    return f"{random.choice(letters)}-{random.randrange(1, 1000):03}"


def invent_machine(random: Random, number: str, department: str) -> Machine:
    def dated(days: int, kind: str, status: str) -> Service:
        return Service((TODAY + timedelta(days)).isoformat(), kind, status)

    past = [("inspection", "completed")] * random.randint(1, 3) + [("repair", "completed")] * random.randint(0, 2)
    past += [("inspection", "cancelled")] * random.randint(0, 1)
    log = [dated(days, *line) for days, line in zip(random.sample(range(-700, -5), len(past)), past, strict=True)]
    if random.random() < 0.8:
        log.append(dated(random.randint(20, 200), "inspection", "planned"))
    random.shuffle(log)
    return Machine(
        card_id=f"card-{random.getrandbits(24):06x}",
        number=number,
        model=random.choice(MODELS),
        department=department,
        owner=f"{random.choice('ADEGIKLMNRSTV')}. {random.choice(SURNAMES)}",
        log_id=f"log-{random.getrandbits(24):06x}",
        log=tuple(log),
    )


def invent_namesakes(random: Random, number: str, count: int) -> list[Machine]:
    """Machines that share a number: each department numbers its own."""
    return [invent_machine(random, number, department) for department in random.sample(DEPARTMENTS, count)]


@dataclass
class Catalogue:
    machines: list[Machine]
    written_off: list[Machine] | None = None  # once there is such a list, a search answers in two groups
    maintenance_denied: bool = False
    opened_logs: list[str] = field(default_factory=list)

    @property
    def tools(self) -> dict[str, Callable[..., Any]]:
        needed = (self.search_equipment, self.open_card, self.list_maintenance)
        others = (self.list_equipment, self.list_documents, self.list_departments)
        return {tool.__name__: tool for tool in (*needed, *others)}

    def search_equipment(self, number: str) -> dict[str, Any]:
        """Find machines by inventory number. Machines of different departments may share one."""

        def rows(machines: list[Machine]) -> list[dict[str, str]]:
            return [_summary(machine) for machine in machines if machine.number == number]

        if self.written_off is None:
            return {"results": rows(self.machines)}
        return {"written_off": rows(self.written_off), "active": rows(self.machines)}

    def open_card(self, card_id: str) -> dict[str, Any]:
        """Open a machine's card, which names its owner and its maintenance log."""
        machine = self._with("card_id", card_id)
        return _summary(machine) | {"owner": machine.owner, "log_id": machine.log_id}

    def list_maintenance(self, log_id: str) -> dict[str, Any]:
        """List the records of a maintenance log, past and planned, in no particular order."""
        self.opened_logs.append(log_id)
        if self.maintenance_denied:
            raise PermissionError("access to maintenance records is denied")
        return {"records": [dict(vars(line)) for line in self._with("log_id", log_id).log]}

    def list_equipment(self, department: str) -> dict[str, Any]:
        """List the machines of a department."""
        return {"machines": [_summary(machine) for machine in self.machines if machine.department == department]}

    def list_documents(self, card_id: str) -> dict[str, Any]:
        """List the manuals that are attached to a machine's card."""
        model = self._with("card_id", card_id).model
        return {"documents": [{"title": f"{model}: {title}"} for title in ("operating manual", "spare parts")]}

    def list_departments(self) -> dict[str, Any]:
        """List the factory's departments."""
        return {"departments": list(DEPARTMENTS)}

    def _with(self, key: str, value: str) -> Machine:
        for machine in self.machines + (self.written_off or []):
            if getattr(machine, key) == value:
                return machine
        raise LookupError(f"no machine has the {key} {value}")


def _summary(machine: Machine) -> dict[str, str]:
    return {key: getattr(machine, key) for key in ("card_id", "number", "model", "department")}
