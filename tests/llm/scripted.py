"""A local OpenAI-compatible server that plays back a script. It tests plumbing, and says nothing of quality."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from trodden.core.settings.model import ModelSettings
from trodden.llm import Model

TOKENS = 100  # what every reply costs


@dataclass
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


def completion(content=None, finish="stop", delay=0, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return Raw({"choices": [choice], "usage": {"total_tokens": TOKENS}}, delay=delay)


def error(status, code="", message="", **headers):
    return Raw({"error": {"message": message, "code": code}}, status, {"retry-after-ms": "1", **headers})


class Calls(list):
    """Calls, sent natively if the request offers tools and as JSON if it does not."""

    def __add__(self, other):
        return Calls([*self, *other])


def call(name, /, **arguments):
    return Calls([(name, arguments)])


def text_of(request):
    contents = [message["content"] for message in request["messages"]]
    parts = [part for c in contents for part in ([{"text": c}] if isinstance(c, str) else c)]
    return "\n".join(part.get("text", "") for part in parts)


def pictures_in(request):
    contents = [message["content"] for message in request["messages"] if isinstance(message["content"], list)]
    return [part["image_url"]["url"] for content in contents for part in content if "image_url" in part]


def offered(request):
    if "tools" in request:
        return [tool["function"]["name"] for tool in request["tools"]]
    calls = request["response_format"]["json_schema"]["schema"]["properties"]["calls"]["items"]["anyOf"]
    return [one["properties"]["name"]["enum"][0] for one in calls]


class Shelf(dict):
    """Stored replies."""

    def put(self, key, reply, about):
        self.setdefault(key, reply)


class ScriptedServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.unexpected = [], [], []
        self.rule = None  # a function of the request, for tests in which the order is open
        self.active = self.most_active = 0
        self.lock = threading.Lock()

    def will(self, *replies):
        self.script.extend(replies)

    def settings(self, **changes):
        url = f"http://127.0.0.1:{self.server_port}/v1"
        plain = {"name": "scripted", "base_url": url, "key_variable": "SCRIPTED_KEY", "retries": 0, "repairs": 0}
        return ModelSettings(**plain | changes)

    def model(self, replies=None, spent=0, **changes):
        return Model(self.settings(**changes), replies, spent)

    def answer(self, request):
        with self.lock:
            self.requests.append(request)
            reply = self.script.pop(0) if self.script else self.rule
        reply = reply(request) if callable(reply) else reply
        if reply is None:
            self.unexpected.append(text_of(request))
            return error(418, "unexpected_call")
        if isinstance(reply, Calls) and "tools" in request:
            functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in reply]
            calls = [{"id": str(n), "type": "function", "function": f} for n, f in enumerate(functions)]
            return completion(finish="tool_calls", tool_calls=calls)
        if isinstance(reply, Calls):
            reply = {"calls": [{"name": name, "arguments": arguments} for name, arguments in reply]}
        return reply if isinstance(reply, Raw) else completion(reply if isinstance(reply, str) else json.dumps(reply))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        reply = server.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        with server.lock:
            server.active += 1
            server.most_active = max(server.most_active, server.active)
        time.sleep(reply.delay)
        with server.lock:
            server.active -= 1
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        with suppress(ConnectionError):  # the client gave up
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(body),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ScriptedServer() as scripted:
        threading.Thread(target=scripted.serve_forever, args=(0.01,), daemon=True).start()
        yield scripted
        scripted.shutdown()
    assert not scripted.unexpected, f"an unexpected call:\n{scripted.unexpected[0]}"
    assert not scripted.script, "some replies were never asked for"
