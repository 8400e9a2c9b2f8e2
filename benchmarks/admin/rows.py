"""Invented rows for the catalogue. Every episode has its own names, ids and order."""

from random import Random
from typing import Any

Row = dict[str, Any]
Rows = dict[str, list[Row]]

TABLES = ("department", "employee", "supplier", "machine")
STATUSES = ("In service", "In repair", "Written off")
DEPARTMENTS = (
    *("Foundry", "Assembly", "Paint Shop", "Toolroom", "Packing", "Boiler House", "Quality Lab", "Warehouse"),
    *("Forge", "Plating", "Press Shop", "Dispatch", "Joinery", "Test Bay", "Pump House", "Rolling Mill"),
)
KINDS = ("Lathe", "Compressor", "Press", "Band Saw", "Hoist", "Grinder", "Welder", "Drill")
TRADES = ("Tools", "Metals", "Bearings", "Electric", "Supply")
CITIES = ("Tartu", "Graz", "Porto", "Brno", "Lund", "Ghent")


def word(random: Random) -> str:
    return "".join(random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(3)).capitalize()


def machine_name(random: Random) -> str:
    return f"{word(random)} {random.choice(KINDS)}"


def number(random: Random) -> str:
    return f"{random.choice('МКТН')}-{random.randrange(10_000):04}"


def phone(random: Random) -> str:
    return f"555-{random.randrange(10_000):04}"


def location(random: Random) -> str:
    return f"{random.choice(('Bay', 'Hall', 'Shed'))} {random.randint(1, 99)}{random.choice('ABCD')}"


def serial(random: Random) -> str:
    return f"SN{random.randrange(10**7):07}"


def invent(random: Random) -> Rows:
    ids = iter(random.sample(range(1, 9000), 200))
    departments = [{"id": next(ids), "name": name} for name in random.sample(DEPARTMENTS, 5)]
    employees = [{"id": next(ids), "name": f"{word(random)} {word(random)}", "phone": phone(random)} for _ in range(12)]
    suppliers = [
        {
            "id": next(ids),
            "name": f"{word(random)} {random.choice(TRADES)}",
            "city": random.choice(CITIES),
            "approved": random.random() < 0.3,
        }
        for _ in range(45)
    ]
    names = [machine_name(random) for _ in range(36)]
    names += [random.choice((f"{name} II", f"Auxiliary {name}")) for name in names[:14]]  # a search finds both
    machines = [
        {
            "id": next(ids),
            "name": name,
            "number": number(random),
            "department_id": departments[index % len(departments)]["id"],
            "owner_id": random.choice(employees)["id"],
            "status": random.choice(STATUSES),
            "location": location(random),
            "serial": serial(random),
        }
        for index, name in enumerate(names)
    ]
    return dict(zip(TABLES, (departments, employees, suppliers, machines), strict=True))


def comparable(rows: Rows) -> dict[str, list[str]]:
    """Without the order of rows, and without the ids of machines, which the database gives to new ones."""

    def text(table: str, row: Row) -> str:
        return repr(sorted(item for item in row.items() if (table, item[0]) != ("machine", "id")))

    return {table: sorted(text(table, row) for row in rows[table]) for table in TABLES}
