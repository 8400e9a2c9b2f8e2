import socket

import pytest


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """The frameworks' tracing and update checks are off, and a test fails if anything still tries the network."""
    for name in ("OPENAI_AGENTS_DISABLE_TRACING", "PYDANTIC_AI_NO_VERSION_CHECK", "PYDANTIC_AI_NO_BANNER"):
        monkeypatch.setenv(name, "1")
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.delenv(name, raising=False)
    tried = []

    def refuse(*given, **_):
        tried.append(given)
        raise OSError("these tests are offline")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert not tried
