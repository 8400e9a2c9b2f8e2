"""The eight procedures: what is asked, how a person does it, and what the database must then hold."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from playwright.sync_api import Locator

from benchmarks.admin import rows as invented
from benchmarks.admin.rows import Row, Rows
from benchmarks.scripted.person import Person


@dataclass(frozen=True)
class Job:
    """A procedure makes the wanted change in the rows that it is given, and describes the job."""

    instruction: str
    perform: Callable[[Person], str | None]
    subject: tuple[str, Row]  # the record that the instruction names, and its table
    result: str | None = None


def search(random: Random, rows: Rows) -> Job:
    machine = random.choice(rows["machine"])

    def perform(person: Person) -> str:
        _search(person, machine["serial"])
        return person.page.locator("td.field-number").inner_text()

    instruction = f"Find the inventory number of the machine with serial number {machine['serial']}."
    return Job(instruction, perform, ("machine", machine), machine["number"])


def filter_(random: Random, rows: Rows) -> Job:
    department, status = random.choice(rows["department"]), random.choice(invented.STATUSES)
    count = sum(machine["status"] == status for machine in _machines_of(department, rows))

    def perform(person: Person) -> str:
        _open_list(person, "Machines")
        for label in random.sample([department["name"], status], 2):
            _filter(person, label)
        return person.page.locator(".paginator").inner_text().split()[0]

    instruction = f"How many machines of the {department['name']} department are {status.lower()}?"
    return Job(instruction, perform, ("department", department), str(count))


def create(random: Random, rows: Rows) -> Job:
    name, number, department = invented.machine_name(random), invented.number(random), random.choice(rows["department"])
    blank = {"owner_id": None, "status": "In service", "location": "", "serial": ""}
    rows["machine"].append({"name": name, "number": number, "department_id": department["id"]} | blank)

    def perform(person: Person) -> None:
        _open_list(person, "Machines")
        person.click(person.page.locator(".object-tools a.addlink"))
        person.type(person.page.locator("#id_name"), name)
        if person.slips():  # saves too early, and is told what is missing
            _save(person)
        person.type(person.page.locator("#id_number"), number)
        person.select(person.page.locator("#id_department"), department["name"])
        _save(person)

    instruction = f"Add the machine {name} with inventory number {number} to the {department['name']} department."
    return Job(instruction, perform, ("department", department))


def edit(random: Random, rows: Rows) -> Job:
    machine = random.choice(rows["machine"])
    machine["location"] = invented.location(random)

    def perform(person: Person) -> None:
        _search(person, machine["name"])
        person.click(_result(person, machine["name"]))
        if person.slips():
            person.click(person.page.locator("#id_serial"))
        person.type(person.page.locator("#id_location"), machine["location"])
        _save(person)

    return Job(f"Move the machine {machine['name']} to {machine['location']}.", perform, ("machine", machine))


def bulk_action(random: Random, rows: Rows) -> Job:
    department = random.choice(rows["department"])
    for machine in _machines_of(department, rows):
        machine["status"] = "In repair"

    def perform(person: Person) -> None:
        _open_list(person, "Machines")
        _filter(person, department["name"])
        person.click(person.page.locator("#action-toggle"))
        person.select(person.page.locator("select[name=action]"), "Send selected machines for repair")
        person.click(person.page.locator("button[name=index]"))

    instruction = f"Send every machine of the {department['name']} department for repair."
    return Job(instruction, perform, ("department", department))


def later_page(random: Random, rows: Rows) -> Job:
    later = sorted(rows["supplier"], key=lambda row: row["name"])[10:]
    supplier = random.choice([row for row in later if not row["approved"]])
    supplier["approved"] = True

    def perform(person: Person) -> None:
        _open_list(person, "Suppliers")
        while not _result(person, supplier["name"]).count():
            person.click(person.page.locator(".paginator .this-page + a"))
        person.click(_result(person, supplier["name"]))
        person.click(person.page.locator(random.choice(("#id_approved", "label[for=id_approved]"))))
        _save(person)

    return Job(f"Mark the supplier {supplier['name']} as approved.", perform, ("supplier", supplier))


def related_record(random: Random, rows: Rows) -> Job:
    machine = random.choice(rows["machine"])
    owner = next(row for row in rows["employee"] if row["id"] == machine["owner_id"])
    owner["phone"] = invented.phone(random)

    def perform(person: Person) -> None:
        _search(person, machine["name"])
        person.click(_result(person, machine["name"]).locator("xpath=ancestor::tr").locator(".field-owner_link a"))
        person.type(person.page.locator("#id_phone"), owner["phone"])
        _save(person)

    instruction = f"The owner of the machine {machine['name']} has a new phone number: {owner['phone']}."
    return Job(instruction, perform, ("machine", machine))


def read_value(random: Random, rows: Rows) -> Job:
    machine = random.choice(rows["machine"])

    def perform(person: Person) -> str:
        _search(person, machine["name"])
        person.click(_result(person, machine["name"]))
        return person.page.locator("#id_serial").input_value()

    instruction = f"What is the serial number of the machine {machine['name']}?"
    return Job(instruction, perform, ("machine", machine), machine["serial"])


PROCEDURES: dict[str, Callable[[Random, Rows], Job]] = {
    "search": search,
    "filter": filter_,
    "create": create,
    "edit": edit,
    "bulk-action": bulk_action,
    "later-page": later_page,
    "related-record": related_record,
    "read-value": read_value,
}


def _machines_of(department: Row, rows: Rows) -> list[Row]:
    return [machine for machine in rows["machine"] if machine["department_id"] == department["id"]]


def _link(within: Locator, text: str) -> Locator:
    return within.get_by_role("link", name=text, exact=True)


def _result(person: Person, name: str) -> Locator:
    return _link(person.page.locator("#result_list"), name)


def _open_list(person: Person, name: str) -> None:
    content = person.page.locator("#content")
    person.detour(_link(content, "Departments"), _link(person.page.locator(".breadcrumbs"), "Home"))
    person.click(_link(content, name))
    person.misclick(content.locator("h1"))


def _search(person: Person, text: str) -> None:
    _open_list(person, "Machines")
    person.type(person.page.locator("#searchbar"), text)
    person.submit(person.page.locator("#changelist-search [type=submit]"))


def _filter(person: Person, label: str) -> None:
    link = _link(person.page.locator("#changelist-filter"), label)
    person.detour(link.locator("xpath=../preceding-sibling::li[1]/a"))
    person.click(link)


def _save(person: Person) -> None:
    person.click(person.page.locator("[name=_save]"))
