"""Requests to a model and its replies. A proxy's log repeats the history in each request, which must count once."""

from collections.abc import Iterator

from trodden.core.hashing import digest
from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import History, conversation, describe
from trodden.readers.chat.messages import Event, text_of, tools_of, transcript
from trodden.readers.chat.payloads import replied
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, decoded, first, mapping, objects, string

_ISSUED_ID = 20  # a provider's ids are at least so long; "call_1" recurs in unrelated conversations
_OTHER_NAMES = ("conversation", "trajectory", "traj", "history", "chat", "turns", "transcript")


def request_of(record: Json) -> Json:
    request = mapping(record.get("request")) or record
    return mapping(request.get("body")) or request


def response_of(record: Json) -> Json:
    response = mapping(record.get("response")) or record
    response = mapping(response.get("body")) or response
    is_one = "choices" in response or "stop_reason" in response or response.get("object") == "response"
    return response if is_one or (response is not record or "input" in record) and "output" in response else {}


def messages_of(request: Json) -> object:
    if "messages" in request:
        return decoded(request["messages"])
    listed = (request[name] for name in _OTHER_NAMES if isinstance(request.get(name), list))
    return next((messages for messages in listed if any("role" in each for each in objects(messages))), None)


def read(record: Json, source: Source) -> Iterator[Trajectory | Fragment]:
    request, response = request_of(record), response_of(record)
    said = _said(record)
    is_logged = bool(response) or "model" in request
    stands_alone = request is record and (record.get("id") not in (None, response.get("id")) or "app" in record)
    if is_logged and not stands_alone and record.get("reward") is None and (links := _links(request, response, said)):
        yield Fragment(links, record)
    else:
        yield _recording(said, [record], source)


def join(records: list[Json], source: Source) -> Iterator[Trajectory]:
    exchanges = [(record, _said(record)) for record in records]
    exchanges.sort(key=lambda exchange: (not _is_asked(exchange[1]), len(exchange[1])))
    if any(map(_previous, records)):  # the history stayed with the provider
        exchanges = _chained(exchanges)
        said = [event for _, own in exchanges for event in own]
    else:
        history = History()
        said = [event for _, own in exchanges for event in history.new(own)]
    yield _recording(_each_call_once(said), [record for record, _ in exchanges], source)


def _is_asked(said: list[Event]) -> bool:
    return any(event.kind == "user" for event in said)


def _previous(record: Json) -> str:
    return string(request_of(record).get("previous_response_id") or response_of(record).get("previous_response_id"))


def _chained(exchanges: list[tuple[Json, list[Event]]]) -> list[tuple[Json, list[Event]]]:
    before = {string(response_of(record).get("id")): _previous(record) for record, _ in exchanges}
    places = {"": 0}
    for start in before:
        chain: dict[str, None] = {}
        while start in before and start not in places and start not in chain:
            chain[start], start = None, before[start]
        places |= {id: places.get(start, 0) + place for place, id in enumerate(reversed(chain), 1)}
    return sorted(exchanges, key=lambda exchange: places.get(_previous(exchange[0]), 0))


def _each_call_once(said: list[Event]) -> list[Event]:
    firsts: dict[object, Event] = {}
    for number, event in enumerate(said):
        firsts.setdefault((event.kind, event.id) if len(event.id) >= _ISSUED_ID else number, event)
    return list(firsts.values())


def _said(record: Json) -> list[Event]:
    request, response = request_of(record), response_of(record)
    messages = messages_of(request)
    if messages is None:
        messages = request.get("input", None if "messages" in request else [])
        messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
    system = text_of(first(request, "system", "instructions") or response.get("instructions"))
    reply = {key: value for key, value in response.items() if key not in ("messages", "traj")}
    return [Event("system", system)] * bool(system) + transcript(messages) + replied(reply)


def _links(request: Json, response: Json, said: list[Event]) -> list[str]:
    links = [digest(event.id, event.name, event.value) for event in said if _is_issued(event)]
    if "input" in request or response.get("object") == "response":
        ids = (response.get("id"), first(request, "previous_response_id") or response.get("previous_response_id"))
        links += [f"response {id}" for id in ids if len(string(id)) >= _ISSUED_ID or (id and ids[1])]
    return links


def _is_issued(event: Event) -> bool:
    return event.kind == "call" and len(event.id) >= _ISSUED_ID


def _recording(said: list[Event], records: list[Json], source: Source) -> Trajectory:
    recording = conversation(said)
    times = []
    for record in records:
        request, response = request_of(record), response_of(record)
        recording.tools = tools_of(first(request, "tools", "functions") or response.get("tools")) or recording.tools
        for part in (part for part in (response, request) if part and part is not record):
            describe(recording, part, source)
        times.append(describe(recording, record, source).time)
    recording.time = min(filter(None, times), default=None)
    return recording
