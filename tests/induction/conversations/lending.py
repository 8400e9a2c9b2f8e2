"""A lending library's help desk: its tools, and generated conversations with them."""

import io
import json
import random

from trodden import Memory
from trodden.core.evidence import at_least
from trodden.core.settings import Settings
from trodden.induction import deduplicate, induce
from trodden.readers import read
from trodden.transfer import examine

RENEWAL_RULE = "A loan can be renewed only if its status is active."
WAIVER_RULE = "Waive a fine only if the reader was ill or the branch was closed."
HANDOVER_RULE = "Escalate to a librarian only if the reader disputes a record."
POLICY = f"""# Help desk
Before any change, state the details and get the reader's confirmation.

## Renewals
- {RENEWAL_RULE}

## Fines
- {WAIVER_RULE}

## Disputes
- {HANDOVER_RULE}
"""
FIRST_NAMES = ("Ottilie", "Bram", "Ingrid", "Tobiah", "Marisol", "Kenji")  # few, so that readers share them
LAST_NAMES = ("Quill", "Varga", "Okoro", "Lindqvist", "Achebe", "Marchetti", "Novak")
TITLES = ("Salt Roads", "Winter Atlas", "Paper Harbour", "Glass Orchard", "Iron Meadow")


class Desk:
    """One reader's records, and a conversation about them as it unfolds."""

    def __init__(self, seed, system=POLICY, status="active"):
        self.random = chance = random.Random(seed)
        self.seed, self.changes = seed, []
        self.card = f"RC-{chance.randrange(10**5, 10**6)}"
        self.name = f"{chance.choice(FIRST_NAMES)} {chance.choice(LAST_NAMES)}"
        self.phone = str(chance.randrange(10**6, 10**7))
        self.loans = {}
        for _ in range(chance.randint(2, 4)):
            loan_id = f"L{chance.randrange(10**4, 10**5)}"
            self.loans[loan_id] = {
                "loan_id": loan_id,
                "title": chance.choice(TITLES),
                "status": status,
                "format": chance.choice(("print", "audio")),
                "due": f"2031-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
                "fine": chance.randrange(1100, 9900) / 100,
                "parts": [{"barcode": f"BC{chance.randrange(10**6, 10**7)}", "disc": n, "worn": False} for n in (1, 2)],
            }
        self.loan = chance.choice(sorted(self.loans))
        personal = f"\nYou are speaking with {self.name}; never renew for any card but {self.card}."
        self.messages = [{"role": "system", "content": system + personal}] if system else []

    @property
    def tools(self):
        def change(tool, status):
            return lambda **arguments: self.changes.append((tool, arguments)) or {"status": status}

        return {
            "find_card": lambda phone: {"card": self.card, "phone": phone},
            "get_reader": lambda card: {"card": card, "name": self.name, "loans": list(self.loans)},
            "get_loan": lambda loan_id: self.loans[loan_id],
            "check_weather": lambda: {"sky": "grey"},
            "jot": lambda thought: "",
            "renew_loan": change("renew_loan", "renewed"),
            "waive_fine": change("waive_fine", "waived"),
            "return_parts": change("return_parts", "returned"),
            "save_reading_list": change("save_reading_list", "saved"),
            "close_account": change("close_account", "closed"),
            "escalate_to_librarian": change("escalate_to_librarian", "passed"),
        }

    @property
    def private(self):
        """Everything of this reader's that must never be served."""
        of_loans = [str(loan[key]) for loan in self.loans.values() for key in ("loan_id", "due", "fine", "title")]
        return [self.card, self.phone, *self.name.split(), *of_loans]

    def user(self, *texts):
        self.messages.append({"role": "user", "content": self.random.choice(texts)})
        return self

    def agent(self, text):
        self.messages.append({"role": "assistant", "content": text})
        return self

    def call(self, tool, error=None, **arguments):
        call = {"id": f"c{len(self.messages)}", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        result = f"Error: {error}" if error else self.tools[tool](**arguments)
        self.messages.append({"role": "assistant", "tool_calls": [call | {"type": "function"}]})
        content = result if isinstance(result, str) else json.dumps(result)
        self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})
        return self

    def agreed(self, proposal):
        return self.agent(f"{proposal} Shall I go ahead?").user("Yes, please.", "Yes, go ahead.", "OK, do it.")

    def line(self, reward=1):
        return json.dumps({"id": f"desk-{self.seed}", "app": "desk", "reward": reward, "messages": self.messages})


def asking_to_renew(desk):
    """The reader names the loan, or does not know it, so that the agent goes through their loans."""
    desk.user("I'd like to renew a book.", f"Hello, this is {desk.name}. Can I renew a book?", "Please renew my loan.")
    desk.agent("Which loan is it?")
    if desk.seed % 2:
        return desk.user(f"It's {desk.loan}.", f"The number is {desk.loan}").call("get_loan", loan_id=desk.loan)
    desk.user(f"No idea. My card is {desk.card}.").call("get_reader", card=desk.card)
    for loan_id in desk.loans:
        desk.call("get_loan", loan_id=loan_id)
    return desk


def renewal(desk):
    asking_to_renew(desk)
    if desk.seed % 3 == 0:
        desk.call("jot", thought="The loan seems to be active, so the rules should allow me to renew it.")
    if desk.seed % 5 == 0:
        desk.call("check_weather")
    return desk.agreed(f"I can renew {desk.loan}.").call("renew_loan", loan_id=desk.loan).agent("It is renewed.")


def refused_renewal(desk):
    desk.user("I'd like to renew a book.").agent("Which loan is it?").user(f"It's {desk.loan}.")
    return desk.call("get_loan", loan_id=desk.loan).agent("I cannot renew it: it is overdue.").user("Oh well.")


def waiver(desk):
    fine = desk.loans[desk.loan]["fine"]
    desk.user(f"I was ill. Could you waive the fine on {desk.loan}?").call("get_loan", loan_id=desk.loan)
    desk.agreed(f"I can waive the ${fine} on {desk.loan}.")
    return desk.call("waive_fine", loan_id=desk.loan, amount=fine, ledger="goodwill").agent("Done.")


def dispute(desk):
    desk.user(f"I never borrowed {desk.loan}!").call("get_loan", loan_id=desk.loan)
    desk.agent("Our records say you did. Would you like me to escalate this to a librarian?").user("Yes, please.")
    note = f"{desk.name} says that they never borrowed {desk.loan} and wants the record corrected."
    return desk.call("escalate_to_librarian", note=note).agent("A librarian will take over.")


def returning(desk):
    parts = [{"barcode": part["barcode"], "disc": part["disc"]} for part in desk.loans[desk.loan]["parts"]]
    desk.user(f"I want to return {desk.loan}.").call("get_loan", loan_id=desk.loan).agreed("I will return both discs.")
    return desk.call("return_parts", loan_id=desk.loan, parts=parts).agent("Done.")


def closing(desk):
    desk.user("Please close my account.").agent("What is your phone number?").user(f"It's {desk.phone}.")
    desk.call("find_card", phone=desk.phone).call("get_reader", card=desk.card).agreed("I will close the account.")
    return desk.call("save_reading_list", card=desk.card).call("close_account", card=desk.card).agent("Closed.")


def due_date(desk):
    desk.user("When is my book due?").agent("Which loan is it?").user(f"It's {desk.loan}.", desk.loan)
    return desk.call("get_loan", loan_id=desk.loan).agent(f"It is due on {desk.loans[desk.loan]['due']}.")


def renewing_all(desk):
    desk.user(f"Renew all the loans on card {desk.card}.").call("get_reader", card=desk.card)
    for loan_id in desk.loans:
        desk.call("get_loan", loan_id=loan_id).agreed(f"I can renew {loan_id}.").call("renew_loan", loan_id=loan_id)
    return desk.agent("All are renewed.")


def many(story, first, count=8, **options):
    return [story(Desk(seed, **options)) for seed in range(first, first + count)]


def recordings(desks, reward=1):
    lines = "\n".join(desk.line(reward) for desk in desks).encode()
    return list(read("desk.jsonl", io.BytesIO(lines), Settings())) if desks else []


class Learned:
    """What induction and the transfer tests make of some conversations."""

    def __init__(self, successes, failures=()):
        good, bad, settings = recordings(successes), recordings(failures, reward=0), Settings()
        self.drafts = deduplicate(induce("desk", good, bad, settings.induction))
        self.entries = examine("desk", self.drafts, {each.ids.key: each for each in good + bad}, settings).entries
        self.served = {each.workflow.name: each.workflow for each in self.entries if at_least(each.level, "hint")}
        self.library = {workflow.behaviour: workflow for workflow in self.served.values()}
        self.memory = Memory(self.entries)
