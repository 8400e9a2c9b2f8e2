"""The desk's systems: a SQLite database, a git repository, and the tools that reach them."""

import os
import sqlite3
import subprocess
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any

_FIRST = "Amara Bruno Chloe Dev Elif Farid Greta Hugo Imani Jonas Keiko Liam".split()
_LAST = "Okafor Lindqvist Marchetti O'Neill Haddad".split()
CUSTOMERS = [f"{first} {last}" for first in _FIRST for last in _LAST]
AGENTS = "Priya Tomas Wen Ola Marcus Ines Yusuf Bea Noor Kai Rosa Emil".split()
AUTHORS = [f"{name} {last}" for name, last in zip(AGENTS, ["Shah", "Novak", "Ruiz"] * 4, strict=True)]
_MODULES = "auth billing cart export mailer orders search session tax upload".split()
PATHS = [f"{folder}/{name}.{kind}" for folder, kind in (("src", "py"), ("docs", "md")) for name in _MODULES]
BRANCHES = [f"{kind}/{name}" for kind in ("fix", "feature", "spike") for name in _MODULES]
DAYS = [str(date(2025, 3, 1) + timedelta(number)) for number in range(60)]

_SCHEMA = """
create table customers (id integer primary key, name text, email text, status text);
create table products (sku text primary key, title text, price real, stock integer);
create table orders (id integer primary key, customer_id integer, day text, total real, status text);
create table refunds (order_id integer, amount real);
create table agents (id text primary key, name text);
create table tickets (id text primary key, customer_id integer, status text, assignee text);
"""


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._pristine = _database(Random(0))
        self.db = sqlite3.connect(":memory:", isolation_level=None)
        self.db.row_factory = sqlite3.Row
        self._commit_history(Random(0))
        self._refs = self._read_refs()
        self.reset()

    @property
    def tools(self) -> dict[str, Callable[..., Any]]:
        names = (
            "run_sql bash get_ticket update_ticket list_tickets find_agent find_customer get_order refund cancel_order"
        )
        return {name: getattr(self, name) for name in names.split()}

    def state(self) -> tuple[list[str], dict[str, str]]:
        return list(self.db.iterdump()), self._read_refs()

    def reset(self) -> None:
        self._pristine.backup(self.db)
        now = self._read_refs()
        changes = [f"delete {ref}\n" for ref in now.keys() - self._refs.keys()]
        changes += [f"update {ref} {commit}\n" for ref, commit in self._refs.items() if now.get(ref) != commit]
        if changes:
            self._run("git update-ref --stdin", "".join(changes))

    def run_sql(self, query: str) -> Any:
        try:
            cursor = self.db.execute(query)
        except sqlite3.Error as error:
            return f"Error: {error}"
        return [dict(row) for row in cursor] if cursor.description else {"rows_affected": cursor.rowcount}

    def bash(self, command: str) -> str:
        return self._run(command)

    def get_ticket(self, ticket_id: str) -> Any:
        return self._one("select * from tickets where id = ?", ticket_id)

    def update_ticket(self, ticket_id: str, status: str | None = None, assignee: str | None = None) -> Any:
        change = "update tickets set status = coalesce(?, status), assignee = coalesce(?, assignee) where id = ?"
        self.db.execute(change, (status, assignee, ticket_id))
        return self.get_ticket(ticket_id)

    def list_tickets(self, customer_id: int) -> Any:
        return [
            dict(row) for row in self.db.execute("select id, status from tickets where customer_id = ?", (customer_id,))
        ]

    def find_agent(self, name: str) -> Any:
        return self._one("select * from agents where name = ? collate nocase", name)

    def find_customer(self, email: str) -> Any:
        return self._one("select * from customers where email = ?", email)

    def get_order(self, order_id: int) -> Any:
        return self._one("select * from orders where id = ?", order_id)

    def refund(self, order_id: int, amount: float) -> Any:
        added = self.db.execute("insert into refunds select id, ? from orders where id = ?", (amount, order_id))
        return {"order_id": order_id, "refunded": amount} if added.rowcount else {"error": "not found"}

    def cancel_order(self, order_id: int) -> Any:
        self.db.execute("update orders set status = 'cancelled' where id = ?", (order_id,))
        return self.get_order(order_id)

    def _one(self, query: str, key: Any) -> Any:
        row = self.db.execute(query, (key,)).fetchone()
        return dict(row) if row else {"error": "not found"}

    def _run(self, command: str, given: str = "") -> str:
        own = {
            "PATH": os.environ["PATH"],
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CEILING_DIRECTORIES": str(self.folder.parent),
        }
        options: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 60}
        return str(
            subprocess.run(["bash", "-c", command], cwd=self.folder, env=own, input=given, **options).stdout
        ).strip()

    def _read_refs(self) -> dict[str, str]:
        lines = self._run("git for-each-ref --format='%(refname) %(objectname)'").splitlines()
        return dict(line.split() for line in lines)

    def _commit_history(self, chance: Random) -> None:
        stream = []
        for number, path in enumerate(PATHS + chance.choices(PATHS, k=200)):
            who = f"{chance.choice(AUTHORS)} <dev@example.com> {1740000000 + 3600 * number} +0000"
            stream.append(
                f"commit refs/heads/main\ncommitter {who}\ndata 4\nedit\nM 644 inline {path}\ndata 3\n{number:03}\n"
            )
        self.folder.mkdir(parents=True)
        self._run("git init -qb main && git fast-import --quiet && git reset -q --hard", "".join(stream))
        self._run(" && ".join(f"git branch {name} main~{number + 1}" for number, name in enumerate(BRANCHES)))


def _database(chance: Random) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(_SCHEMA)
    ids = chance.sample(range(3000, 9000), len(CUSTOMERS))
    rows: dict[str, list[tuple[Any, ...]]] = {
        "customers": [
            (key, name, name.lower().replace(" ", ".").replace("'", "") + "@example.com", "active")
            for key, name in zip(ids, CUSTOMERS, strict=True)
        ],
        "products": [
            (f"SKU-{key}", f"Part {key % 97}", chance.randrange(300, 9000) / 100, chance.randrange(2, 400))
            for key in chance.sample(range(1000, 9999), 60)
        ],
        "orders": [
            (key, chance.choice(ids), DAYS[at % len(DAYS)], chance.randrange(9000, 40000) / 100, "placed")
            for at, key in enumerate(chance.sample(range(10000, 99999), 400))
        ],
        "agents": [(f"A{chance.randrange(100, 999)}{at}", name) for at, name in enumerate(AGENTS)],
        "tickets": [
            (f"T-{key}", chance.choice(ids), chance.choice(["open", "open", "closed"]), None)
            for key in chance.sample(range(1000, 9999), 360)
        ],
    }
    for table, own in rows.items():
        db.executemany(f"insert into {table} values ({', '.join('?' * len(own[0]))})", own)
    return db
