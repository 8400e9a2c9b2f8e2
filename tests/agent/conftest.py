from tests.llm.scripted import server

__all__ = ["server"]
