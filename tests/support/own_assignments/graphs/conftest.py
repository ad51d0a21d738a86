import pytest


@pytest.fixture
def triangle():
    yield {"a": {"b", "c"}, "b": {"a", "c"}, "c": {"a", "b"}}
