import pytest
import reading


@pytest.fixture(scope="module")
def town():
    return reading.read_graph("maps/town.txt")
