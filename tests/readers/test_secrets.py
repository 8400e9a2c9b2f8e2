"""A secret or a private field is masked in whatever form a tool gives it."""

import copy
import json

import pytest

from tests.readers.samples import chat, one
from trodden.core.settings.reading import PrivacySettings
from trodden.readers import mask, native
from trodden.safety.secrets import masked

SECRET = "q7Zr" + "x9Lm2Vt8" * 3
FORMS = [
    "DEBUG=1\nDB_PASS=@\nPORT=80",
    "export SMTP_PASSWORD='@'",
    "SECRET_KEY_BASE=@",
    "ENCRYPTION_KEY=@",
    "[client]\nuser      = ann\npassword  = @\n",
    "Server=db;Uid=ann;Pwd=@;Encrypt=yes",
    "Endpoint=sb://bus.example/;SharedAccessKeyName=root;SharedAccessKey=@",
    "jdbc:postgresql://db/shop?user=ann&password=@&ssl=true",
    "redis://:@\x01cache:6379",
    "mysql -h db -u ann -p@ shop",
    "sshpass -p @ ssh host",
    "docker login -u ann -p '@' registry.example",
    "redis-cli -h cache -a @ ping",
    "deploy --api-key @ --force",
    "CREATE USER ann IDENTIFIED BY '@';",
    "https://files.example/a.pdf?sv=2024&sig=@&se=2025",
    "https://files.example/a.pdf?X-Amz-Expires=60&X-Amz-Signature=@",
    "https://hooks.slack.com/services/T0001/B0002/@",
    "https://discord.com/api/webhooks/1234567890/@",
    "https://shop.webhook.office.com/webhookb2/@/IncomingWebhook/1",
    "https://api.telegram.org/bot12345:@/sendMessage",
    "Authorization: token @",
    "curl -H 'Ocp-Apim-Subscription-Key: @' https://shop.example",
    "Set-Cookie: session=@; Path=/",
    "<login><user>ann</user><ns:Password type='text'>@</ns:Password></login>",
    '<add key="ApiKey" value="@"/>',
    "It said {'db_pass': '@'} and ended",
    "user,password\nann,@\n",
    "SG." + "a" * 22 + "." + "b" * 15 + "@",
]


@pytest.mark.parametrize("form", FORMS)
def test_a_secret_in_any_form(form):
    text = form.replace("@", SECRET).replace("\x01", "@")
    assert SECRET not in masked(text)
    for result in (text, json.dumps({"content": [{"type": "text", "text": json.dumps({"out": text})}]})):
        recording = one(chat(result=result))
        assert SECRET.encode() not in native.dumps(recording)
        assert mask(copy.deepcopy(recording), PrivacySettings()) == recording


def test_only_the_secret_goes():
    assert masked("Uid=ann;Pwd=hunter22;Encrypt=yes") == "Uid=ann;Pwd=[password-1];Encrypt=yes"
    assert masked("Log in with password hunter22, then pay") == "Log in with password [password-1], then pay"
    plain = "PWD=/home/ann pass: 12, see https://shop.example/docs/webhooks/overview; sort_key=created_at mysql -p shop"
    assert masked(plain) == plain


ROWS = [{"id": 7, "full_name": "José Li", "age": 41}]


@pytest.mark.parametrize(
    "result",
    [
        {"body": json.dumps(ROWS)},
        {"content": [{"type": "text", "text": json.dumps({"page": json.dumps(ROWS)})}]},
        repr(ROWS),
        "Found Customer(id=7, full_name='José Li', age=41)",
        {"columns": ["id", "full_name", "age"], "rows": [[7, "José Li", 41]]},
        repr([("id", "full_name", "age"), (7, "José Li", 41)]),
        'id,full_name,age\r\n7,"José Li",41\r\n',
        "| id | full_name | age |\n|---|---|---|\n| 7 | José Li | 41 |",
        "id: 7\nfull_name: José Li\nage: 41",
        "<c><id>7</id><full_name>José Li</full_name><age>41</age></c>",
    ],
)
def test_private_fields_in_any_structure(result):
    stored = str(one(chat(result=result), privacy={"fields": ["full_name", "age"]}).steps[0].result)
    assert "[full_name-1]" in stored and "[age-1]" in stored and "7" in stored
    assert not any(value in stored for value in ("Jos", "Li", "41"))


def test_phone_numbers_by_their_layouts():
    numbers = ["+44 20 7946 0958", "(555) 123-2002", "020 7946 0958", "01 23 45 67 89", "8 (495) 123-45-67"]
    others = "2024-05-20 10:30, order 2025550199, 192.168.100.200, $1,250.00, 3.1415926535"
    recording = one(chat(" or ".join([*numbers, others])), privacy={"phones": True})
    assert recording.instruction.count("[phone-") == 5 and recording.instruction.endswith(f"] or {others}")
