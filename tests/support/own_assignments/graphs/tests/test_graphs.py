import reading
import search
from helpers import chain


def test_read(town):
    assert town["a"] == {"b", "d"}


def test_remove(triangle):
    assert reading.remove_node(triangle, "a") is None
    assert triangle == {"b": {"c"}, "c": {"b"}}


def test_show(triangle, capsys):
    reading.show(triangle)
    assert capsys.readouterr().out == "a: 2\nb: 2\nc: 2\n"


def test_bfs():
    assert list(search.bfs(chain(3), 0)) == [(0, 0), (1, 1), (2, 2)]


def test_components():
    assert len(search.components("maps/town.txt")) == 2
