import copy
import random
import string

import pytest

from tests.readers.samples import chat, one, results
from trodden.core.settings.reading import PrivacySettings
from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node
from trodden.readers import mask, native
from trodden.readers.masking import Masker

KEY = "sk-" + "a1B2" * 8
CARD = "4111 1111 1111 1111"


def login(instruction, password, shown="Log in"):
    def page(value):
        field = Node("input", attrs={"type": "password", "value": value} if value else {"type": "password"}, ref=2)
        return Node("body", children=[field, Node("button", shown, {"id": "password"}, ref=3)], ref=1)

    steps = [Step("type", arguments={"text": password}, page=page(""), target=2)]
    steps.append(Step("click", page=page(password), target=3))
    return one(native.dumps(Trajectory("r", "app", instruction, steps, last_page=page(password[:-1]))))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"use {KEY}.", "use [token-1]."),
        ("Authorization: Bearer abc123def456", "Authorization: Bearer [token-1]"),
        ("export AWS_SECRET_ACCESS_KEY=wJalr/K7MDENG+bPx9", "export AWS_SECRET_ACCESS_KEY=[token-1]"),
        ("GET /a?api_key=9f8e7d6c5b&page=2", "GET /a?api_key=[token-1]&page=2"),
        ("postgres://ann:s3cr%40t@db/shop", "postgres://ann:[password-1]@db/shop"),
        ("My password is swordfish. Thanks", "My password is [password-1]. Thanks"),
        ("sign in with password Tr0ub4dor! and go", "sign in with password [password-1] and go"),
        ('log: {"password": "two words", "a": 1} end', 'log: {"password": "[password-1]", "a": 1} end'),
        ("The password for ann is hunter22.", "The password for ann is [password-1]."),
        ("пароль: кот-1984", "пароль: [password-1]"),
        (f"Pay with {CARD}, CVV 123", "Pay with [card-2], CVV [card-1]"),
        (f"{CARD} or {CARD.replace(' ', '')}", "[card-1] or [card-1]"),
        ("-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY----- ok", "[key-1] ok"),
    ],
)
def test_secrets_in_text(text, masked):
    assert one(chat(text)).instruction == masked


@pytest.mark.parametrize(
    "text",
    [
        "Order W2378156 of 2024-05-20 for $1,250.00, paid by credit_card_4421486, to mia@example.com, 555-123-2002",
        "Parcel 4111111111111112 at 1740830400000, commit 11efad65bd1175d1dbc3459a0ba79cd0, pi 3.4111111111111111",
        "The password is incorrect. Send a password reset link to change the password for ann42.",
        "def login(password: str, token=get_token(), max_tokens=4096): see task-management-system-overview",
        "Awaiting signature 2024-05-20; last changed the password 2024-05-21",
        "next_page_token=CiAKGjBpNDd2Nmp2 and id 550e8400-e29b-41d4-a716-446655440000",
    ],
)
def test_ordinary_text_stays(text):
    assert one(chat(text)).instruction == text


def test_members_are_masked_by_their_names_and_ordinary_ones_stay():
    ordinary = {"token": "ETH", "page_token": "CiAKGjBpNDd2", "has_password": True, "order_id": "4111111111111111"}
    secret = {"newPassword": "plain", "pin": 4821, "headers": [{"name": "X-Api-Key", "value": "abcdefgh"}]}
    step = one(chat(arguments=secret | {"count": 4821}, result=ordinary)).steps[0]
    assert step.result == ordinary
    assert step.arguments == {
        **{"newPassword": "[password-1]", "pin": "[password-2]", "count": 4821},
        "headers": [{"name": "X-Api-Key", "value": "[token-1]"}],
    }


def test_a_value_gets_one_pseudonym_wherever_it_occurs_even_before_it_is_known_for_a_secret():
    recording = one(
        chat("Sign in as ann with p@ss w0rd", {"password": "p@ss w0rd"}, "GET /?p=p%40ss+w0rd", "p@ss w0rd")
    )
    assert recording.instruction == recording.turns[0].text == "Sign in as ann with [password-1]"
    assert recording.steps[0].arguments["password"] == recording.answer == "[password-1]"
    assert recording.steps[0].result == "GET /?p=[password-1]"


@pytest.mark.parametrize(
    ("instruction", "password", "masked"),
    [
        ('Type the name "in" and the password "in" into it', "in", 'Type the name "in" and the password "@" into it'),
        ("Log in as ann with x7 and win x70", "x7", "Log in as ann with @ and win x70"),
        ("Use password 1 for account 1.5", "1", "Use password @ for account 1.5"),
        ('The password is "password"', "password", 'The password is "@"'),
        ('Enter the password "no", no more', "no", 'Enter the password "@", no more'),
        ("Use kite at kitesurfing.com", "kite", "Use @ at kitesurfing.com"),
    ],
)
def test_a_typed_password_and_its_mention_match_and_no_other_word_changes(instruction, password, masked):
    recording = login(instruction, password)
    assert recording.instruction == masked.replace("@", "[password-1]")
    assert recording.steps[0].arguments["text"] == recording.steps[1].page.find(2).attrs["value"] == "[password-1]"
    assert recording.steps[1].page.find(3) == Node("button", "Log in", {"id": "password"}, ref=3)


def test_a_typed_password_is_stored_nowhere():
    generator = random.Random(0)
    for _ in range(300):
        password = "".join(generator.choices(string.ascii_letters + string.digits + "!@#$%^&*()[]. -_é", k=10)).strip()
        recording = login(f"Sign in with {password} now", password, shown=f"You typed {password}")
        assert password[:-1].encode() not in native.dumps(recording)
        assert recording.instruction == "Sign in with [password-1] now"
        assert mask(copy.deepcopy(recording), PrivacySettings()) == recording


def test_addresses_numbers_and_named_fields_by_a_setting():
    result = {"Ann@x.org": 1, "full_name": "Ann Lee", "address": {"city": "Graz"}, "phone": "5551232002", "id": 7}
    record = chat("I am Ann Lee, ann@x.org, +49 30 1234567, of 2024-05-20 and bob@x.org", result=result)
    assert one(record).steps[0].result == result
    recording = one(record, privacy={"emails": True, "phones": True, "fields": ["fullName", "addr*"]})
    assert recording.instruction == "I am [full_name-1], [email-1], [phone-2], of 2024-05-20 and [email-2]"
    assert recording.steps[0].result == {
        **{"[email-1]": 1, "full_name": "[full_name-1]", "address": {"city": "[addr-1]"}},
        **{"phone": "[phone-1]", "id": 7},
    }


def test_stricter_masking_of_a_stored_recording_equals_reading_it_anew():
    record = chat(f"Mail {KEY} to ann@x.org")
    assert mask(one(record), PrivacySettings(emails=True)) == one(record, privacy={"emails": True})


def test_identity_is_taken_before_masking():
    first, second = (one(chat(arguments={"password": password})) for password in ("first-1", "second-2"))
    assert first.steps == second.steps
    assert first.ids.content != second.ids.content


def test_a_recorders_pseudonyms_are_not_given_out_again():
    recording = one(chat("Use [password-1]", {"password": "[password-1]", "new_password": "other-one"}))
    assert recording.steps[0].arguments == {"password": "[password-1]", "new_password": "[password-2]"}


def test_frames_can_be_left_out():
    content = native.dumps(Trajectory("r", "a", "Go", [Step("click", frames={"after": "a"})], media={"a": b"x"}))
    assert one(content).media == {"a": b"x"}
    recording = one(content, privacy={"frames": False})
    assert (recording.media, recording.steps[0].frames) == ({}, {})


def test_a_rejection_quotes_nothing_of_the_recording():
    for content in (chat(reward=KEY), chat(time=KEY), {"trodden": 1, "instruction": "", "steps": [{"kind": KEY}]}):
        assert KEY not in results(content)[0].detail


def test_a_masker_keeps_its_pseudonyms_from_one_value_to_the_next():
    masker = Masker(PrivacySettings())
    assert masker.value({"password": "hunter22"}) == {"password": "[password-1]"}
    assert masker.text("got hunter22") == "got [password-1]"
    assert masker.secrets == {"[password-1]": "hunter22"}


def test_a_schema_and_a_flag_are_no_secrets_but_an_odd_password_is():
    schema = {"properties": {name: {"type": "string"} for name in ("email", "password", "name")}}
    record = chat("yes", {"pass": "yes", "password": "$ecret1"}, tools=[{"name": "act", "parameters": schema}])
    recording = one(record, privacy={"emails": True, "fields": ["name"]})
    assert (recording.instruction, recording.tools[0].parameters) == ("yes", schema)
    assert recording.steps[0].arguments == {"pass": "yes", "password": "[password-1]"}
