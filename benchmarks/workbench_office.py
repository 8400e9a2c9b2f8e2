"""WorkBench's office: a calendar, a mailbox, a task board, customers and a site's visits, over its CSV tables.

Its tools answer as the recordings show. `workbench.py --check-office` counts how often.
"""

from __future__ import annotations

import csv
import inspect
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from dateutil.parser import ParserError, parse

Row = dict[str, Any]
PAGE = 5  # rows that a search gives; only tasks are not cut off
NOW = "2023-11-30 00:00:00"


class Table(NamedTuple):
    file: str
    key: str
    noun: str


EVENTS = Table("calendar_events", "event_id", "Event")
EMAILS = Table("emails", "email_id", "Email")
TASKS = Table("project_tasks", "task_id", "Task")
CUSTOMERS = Table("customer_relationship_manager_data", "customer_id", "Customer")
TERMS = {
    "list_name": ("List", ("Backlog", "In Progress", "In Review", "Completed")),
    "board": ("Board", ("Back end", "Front end", "Design")),
    "status": ("Status", ("Qualified", "Won", "Lost", "Lead", "Proposal")),
    "product_interest": ("Product interest", ("Software", "Hardware", "Services", "Consulting", "Training")),
}
MEASURES = ("total_visits", "session_duration_seconds", "user_engaged")
SOURCES = ("direct", "referral", "search engine", "social media")


class Refused(Exception):
    """The office gives its refusals as plain results."""


@cache
def rows_of(folder: Path, name: str) -> list[Row]:
    with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return [{column: text or None for column, text in row.items()} for row in csv.DictReader(file)]


class Office:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rows = {table: [*map(dict, rows_of(folder, table.file))] for table in (EVENTS, EMAILS, TASKS, CUSTOMERS)}
        self.plots: list[str] = []

    def state(self) -> Counter[object]:
        """Neither case nor the order in which rows were made counts."""
        state: Counter[object] = Counter(self.plots)
        for table, rows in self.rows.items():
            first = {row[table.key] for row in rows_of(self.folder, table.file)}
            for row in rows:
                cells = (cell for column, cell in row.items() if column != table.key or cell in first)
                state[table.noun, *(str(cell).lower() for cell in cells)] += 1
        return state

    def tools(self) -> dict[str, Callable[..., Any]]:
        apps: dict[str, dict[str, Callable[..., Any]]] = {
            "calendar": {
                "search_events": self.search_events,
                "get_event_information_by_id": partial(self.read, EVENTS),
                "create_event": self.create_event,
                "update_event": partial(self.update, EVENTS),
                "delete_event": partial(self.delete, EVENTS),
            },
            "email": {
                "search_emails": self.search_emails,
                "get_email_information_by_id": partial(self.read, EMAILS),
                "send_email": self.send_email,
                "reply_email": self.reply_email,
                "forward_email": self.forward_email,
                "delete_email": partial(self.delete, EMAILS),
            },
            "project_management": {
                "search_tasks": self.search_tasks,
                "get_task_information_by_id": partial(self.read, TASKS),
                "create_task": self.create_task,
                "update_task": partial(self.update, TASKS),
                "delete_task": partial(self.delete, TASKS),
            },
            "customer_relationship_manager": {
                "search_customers": self.search_customers,
                "add_customer": self.add_customer,
                "update_customer": partial(self.update, CUSTOMERS),
                "delete_customer": partial(self.delete, CUSTOMERS),
            },
            "analytics": {
                "total_visits_count": partial(self.daily, len),
                "engaged_users_count": partial(self.daily, _engaged),
                "get_average_session_duration": partial(self.daily, _mean_duration),
                "traffic_source_count": self.traffic_source_count,
                "create_plot": self.create_plot,
            },
            "company_directory": {"find_email_address": self.find_email_address},
        }
        return {f"{app}.{name}": _lenient(tool) for app, tools in apps.items() for name, tool in tools.items()}

    def read(self, table: Table, field: str = "", **given: Any) -> Row:
        row = self._row(table, given.get(table.key))
        _demand(field, "Field not provided.")
        _demand(field in row, "Field not found.")
        return {field: row[field]}

    def update(self, table: Table, field: str = "", new_value: Any = "", **given: Any) -> str:
        _demand(given.get(table.key) and field and new_value, f"{table.noun} ID, field, or new value not provided.")
        row = self._row(table, given[table.key])
        _demand(field in row and field != table.key, "Field not valid.")
        self._check(table, {field: new_value})
        row[field] = str(new_value)
        return f"{table.noun} updated successfully."

    def delete(self, table: Table, **given: Any) -> str:
        self.rows[table].remove(self._row(table, given.get(table.key)))
        return f"{table.noun} deleted successfully."

    def search_events(self, query: str = "", time_min: str = "", time_max: str = "") -> list[Row] | str:
        low, high = (bound and str(parse(bound, ignoretz=True)) for bound in (time_min, time_max))
        named = (
            row for row in self.rows[EVENTS] if _has(row["event_name"], query) or _has(row["participant_email"], query)
        )
        return [row for row in named if _between(row["event_start"], low, high)][:PAGE] or "No events found."

    def create_event(self, **given: Any) -> str:
        for column in ("event_name", "participant_email", "event_start", "duration"):
            _demand(given.get(column), f"{column.replace('_', ' ').capitalize()} not provided.")
        return self._add(EVENTS, given)

    def search_emails(self, query: str = "", date_min: str = "", date_max: str = "") -> list[Row] | str:
        low, high = (bound and str(parse(bound).date()) for bound in (date_min, date_max))
        found = [
            row
            for row in sorted(self.rows[EMAILS], key=lambda row: row["sent_datetime"], reverse=True)
            if all(_has(f"{row['subject']} {row['body']} {row['sender/recipient']}", word) for word in query.split())
            if _between(row["sent_datetime"][:10], low, high)
        ]
        return found[:PAGE] or "No emails found."

    def send_email(self, recipient: str = "", subject: str = "", body: str = "") -> str:
        _demand(recipient and subject and body, "Recipient, subject, or body not provided.")
        _demand("@" in recipient and "." in recipient, "Invalid recipient email address.")
        sent = {"inbox/outbox": "outbox", "sender/recipient": recipient, "subject": subject, "sent_datetime": NOW}
        self._add(EMAILS, sent | {"body": body.replace("\n", "\\n")})  # as the table spells a new line
        return "Email sent successfully."

    def reply_email(self, email_id: str = "", body: str = "") -> str:
        email = self._row(EMAILS, email_id)
        self.send_email(email["sender/recipient"], email["subject"], body)
        return "Email replied successfully."

    def forward_email(self, email_id: str = "", recipient: str = "") -> str:
        email = self._row(EMAILS, email_id)
        self.send_email(recipient, f"FW: {email['subject']}", email["body"])
        return "Email forwarded successfully."

    def search_tasks(self, **given: Any) -> list[Row]:
        return self._search(TASKS, given)

    def create_task(self, **given: Any) -> str:
        columns = ("task_name", "assigned_to_email", "list_name", "due_date", "board")
        _demand(all(map(given.get, columns)), "Missing task details.")
        return self._add(TASKS, given)

    def search_customers(self, **given: Any) -> list[Row]:
        return [
            row
            for row in self._search(CUSTOMERS, given)
            if all(
                _between(row[column] or "", given.get(f"{column}_min", ""), given.get(f"{column}_max", ""))
                for column in ("last_contact_date", "follow_up_by")
            )
        ][:PAGE]

    def add_customer(self, **given: Any) -> str:
        _demand(all(map(given.get, ("customer_name", "assigned_to_email", "status"))), "Missing customer details.")
        return self._add(CUSTOMERS, given)

    def daily(self, measure: Callable[[list[Row]], float], time_min: str = "", time_max: str = "") -> dict[str, float]:
        days = defaultdict(list)
        for visit in rows_of(self.folder, "analytics_data"):
            if _between(visit["date_of_visit"], time_min, time_max):
                days[visit["date_of_visit"]].append(visit)
        return {day: measure(days[day]) for day in sorted(days)}

    def traffic_source_count(self, traffic_source: str = "", time_min: str = "", time_max: str = "") -> Row:
        def count(visits: list[Row]) -> int:
            return sum(traffic_source in ("", visit["traffic_source"]) for visit in visits)

        return self.daily(count, time_min, time_max)

    def create_plot(self, time_min: str = "", time_max: str = "", value_to_plot: str = "", plot_type: str = "") -> str:
        _demand(time_min, "Start date not provided.")
        _demand(time_max, "End date not provided.")
        by_source = (f"visits_{source.replace(' ', '_')}" for source in SOURCES)  # the refusal misnames these
        _demand(value_to_plot in (*MEASURES, *by_source), f"Value to plot must be one of {_listed(MEASURES + SOURCES)}")
        _demand(plot_type in ("bar", "line", "scatter", "histogram"), "Plot type not valid.")
        self.plots.append(f"plots/{time_min}_{time_max}_{value_to_plot}_{plot_type}.png")
        return self.plots[-1]

    def find_email_address(self, name: str = "") -> list[str]:
        _demand(name, "Name not provided.")
        return [each for each in (self.folder / "email_addresses.csv").read_text("utf-8").split() if _has(each, name)]

    def _row(self, table: Table, key: object) -> Row:
        _demand(key, f"{table.noun} ID not provided.")
        found = [row for row in self.rows[table] if row[table.key] == key]
        _demand(found, f"{table.noun} not found.")
        return found[0]

    def _search(self, table: Table, given: Row) -> list[Row]:
        _demand(any(given.values()), "No search parameters provided.")
        wanted = {column: text for column, text in given.items() if column in self.rows[table][0]}
        return [row for row in self.rows[table] if all(_has(row[column], text) for column, text in wanted.items())]

    def _add(self, table: Table, given: Row) -> str:
        self._check(table, given)
        rows = self.rows[table]
        key = f"{max(int(row[table.key]) for row in rows) + 1:08}"
        rows.append({column: str(given.get(column, "")) or None for column in rows[0]} | {table.key: key})
        return key

    def _check(self, table: Table, given: Row) -> None:
        if table is TASKS and "assigned_to_email" in given:
            known = any(row["assigned_to_email"] == given["assigned_to_email"].lower() for row in self.rows[TASKS])
            _demand(known, "Assignee email not valid. Please choose from the list of team members.")
        for column, (noun, terms) in TERMS.items():
            if column in self.rows[table][0] and given.get(column):
                _demand(given[column] in terms, f"{noun} not valid. Please choose from: {_listed(terms)}.")


def _lenient(tool: Callable[..., Any]) -> Callable[..., Any]:
    """As in the recordings, a null or an argument that the tool does not have is passed over."""
    parameters = inspect.signature(tool).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())

    def call(**given: Any) -> Any:
        try:
            return tool(**{k: v for k, v in given.items() if v is not None and (takes_any or k in parameters)})
        except (Refused, ParserError) as refusal:
            return str(refusal)

    return call


def _demand(condition: object, refusal: str) -> None:
    if not condition:
        raise Refused(refusal)


def _has(cell: str | None, text: object) -> bool:
    return str(text).lower() in (cell or "").lower()


def _between(cell: str, low: str, high: str) -> bool:
    return low <= cell and (not high or cell <= high)


def _listed(terms: tuple[str, ...]) -> str:
    return ", ".join(map(repr, terms))


def _engaged(visits: list[Row]) -> int:
    return sum(visit["user_engaged"] == "True" for visit in visits)


def _mean_duration(visits: list[Row]) -> float:
    return fmean(int(visit["session_duration_seconds"]) for visit in visits)
