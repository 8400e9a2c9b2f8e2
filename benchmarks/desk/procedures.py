"""How an agent does each job: by one of several routes, with a look or two that it did not need."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from benchmarks.desk.backend import AGENTS, AUTHORS, BRANCHES, CUSTOMERS, DAYS, PATHS, Desk


def values(desk: Desk, chance: Random) -> dict[str, Any]:
    """One of each kind, and a second of some for the near misses."""

    def two(query: str) -> list[Any]:
        return chance.sample([row[0] for row in desk.db.execute(query)], 2)

    pairs = {
        "sku": two("select sku from products"),
        "order": two("select id from orders"),
        "ticket": two("select id from tickets where status = 'open'"),
        "email": two("select email from customers"),
        "customer": chance.sample(CUSTOMERS, 2),
        "agent": chance.sample(AGENTS, 2),
        "author": chance.sample(AUTHORS, 2),
        "path": chance.sample(PATHS, 2),
        "branch": chance.sample(BRANCHES, 2),
        "day": sorted(chance.sample(DAYS, 2)),
    }
    return {
        name + suffix: value for name, own in pairs.items() for suffix, value in zip(("", "2"), own, strict=True)
    } | {
        "amount": chance.choice([chance.randrange(5, 80), f"{chance.randrange(5, 80)}.{chance.choice([25, 49, 99])}"]),
        "units": chance.randrange(5, 300),
        "version": f"v{chance.randrange(1, 6)}.{chance.randrange(12)}.{chance.randrange(9)}",
    }


@dataclass
class Agent:
    """Each job gives its answer, or None where it is a deed."""

    call: Callable[..., Any]
    chance: Random
    given: dict[str, Any]

    def stock(self) -> Any:
        columns = self.chance.choice(["stock", "sku, stock", "title, stock", "*"])
        return self._sql(f"SELECT {columns} FROM products WHERE sku = :sku")[0]["stock"]

    def revenue(self) -> Any:
        self._sometimes(lambda: self._sql("SELECT name FROM sqlite_master WHERE type = 'table'"))
        name = self.chance.choice(["revenue", "revenue", "total"])
        return self._sql(f"SELECT ROUND(SUM(total), 2) AS {name} FROM orders WHERE day = :day")[0][name]

    def order_count(self) -> Any:
        if self.chance.random() < 0.4:
            found = self._sql("SELECT id FROM customers WHERE name = :customer")[0]["id"]
            return self._sql(f"SELECT COUNT(*) AS n FROM orders WHERE customer_id = {found}")[0]["n"]
        joined = "orders o JOIN customers c ON c.id = o.customer_id"
        return self._sql(f"SELECT COUNT(*) AS n FROM {joined} WHERE c.name = :customer")[0]["n"]

    def suspend(self) -> None:
        self._sometimes(lambda: self._sql("SELECT id, status FROM customers WHERE name = :customer"))
        self._sql("UPDATE customers SET status = 'suspended' WHERE name = :customer")

    def set_price(self) -> None:
        self._sometimes(lambda: self._sql("SELECT price FROM products WHERE sku = :sku"))
        self._sql(f"UPDATE products SET price = {self.given['amount']} WHERE sku = :sku")
        self._sometimes(lambda: self._sql("SELECT * FROM products WHERE sku = :sku"))

    def restock(self) -> None:
        self._sometimes(lambda: self._sql("SELECT stock FROM products WHERE sku = :sku"))
        self._sql(f"UPDATE products SET stock = stock + {self.given['units']} WHERE sku = :sku")

    def last_author(self) -> Any:
        self._sometimes(lambda: self._bash("git status --short"))
        return self._bash(
            self.chance.choice(["git log -1 --format=%an -- {path}"] * 2 + ["git log -n 1 --pretty=%an {path}"])
        )

    def commit_count(self) -> Any:
        routes = ["git rev-list --count --author='{author}' main", 'git log --oneline --author="{author}" | wc -l']
        return self._bash(self.chance.choice(routes))

    def delete_branch(self) -> None:
        self._sometimes(lambda: self._bash("git branch --list {branch}"))
        self._bash(self.chance.choice(["git branch -d {branch}"] * 3 + ["git branch -D {branch}"]))

    def tag(self) -> None:
        self._sometimes(lambda: self._bash("git log -1 --oneline {branch}"))
        self._bash("git tag {version} {branch}")
        self._sometimes(lambda: self._bash("git tag --list"))

    def close_ticket(self) -> None:
        self._sometimes(lambda: self.call("get_ticket", ticket_id=self.given["ticket"]))
        self.call("update_ticket", ticket_id=self.given["ticket"], status="closed")

    def assign_ticket(self) -> None:
        self._sometimes(lambda: self.call("get_ticket", ticket_id=self.given["ticket"]))
        agent = self.call("find_agent", name=self.given["agent"])
        self.call("update_ticket", ticket_id=self.given["ticket"], assignee=agent["id"])

    def open_tickets(self) -> Any:
        customer = self.call("find_customer", email=self.given["email"])
        tickets = self.call("list_tickets", customer_id=customer["id"])
        self._sometimes(lambda: [self.call("get_ticket", ticket_id=each["id"]) for each in tickets[:1]])
        return sum(each["status"] == "open" for each in tickets)

    def refund(self) -> None:
        self._sometimes(lambda: self.call("get_order", order_id=self.given["order"]))
        amount = self.given["amount"]
        self.call("refund", order_id=self.given["order"], amount=float(amount) if isinstance(amount, str) else amount)

    def cancel_order(self) -> None:
        self._sometimes(lambda: self.call("get_order", order_id=self.given["order"]))
        self.call("cancel_order", order_id=self.given["order"])

    def _sometimes(self, look: Callable[[], Any]) -> None:
        if self.chance.random() < 0.35:
            look()

    def _sql(self, statement: str) -> Any:
        """In upper or lower case, with or without a semicolon."""
        statement = self.chance.choice([statement, statement, statement.lower()]) + self.chance.choice(["", ";"])
        for name in ("sku", "day", "customer"):
            statement = statement.replace(f":{name}", "'" + self.given[name].replace("'", "''") + "'")
        return self.call("run_sql", query=statement)

    def _bash(self, command: str) -> Any:
        return self.call("bash", command=command.format(**self.given))
