import pytest

from tests.llm.scripted import server
from tests.serving.made import LIBRARY
from trodden.storage import Store

__all__ = ["server"]


@pytest.fixture
def store(tmp_path):
    """The library's workflows, in the store that commands use by default."""
    store = Store.open(tmp_path / ".trodden")
    store.publish(LIBRARY)
    return store
