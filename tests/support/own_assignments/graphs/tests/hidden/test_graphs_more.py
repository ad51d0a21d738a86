from collections import defaultdict
from unittest import mock

import pytest
import search
from helpers import chain
from reading import read_graph, remove_node, show


def test_read_own_file(tmp_path):
    (tmp_path / "map.txt").write_text("p q\nq r\n")
    graph = read_graph(tmp_path / "map.txt")
    assert isinstance(graph, defaultdict)
    assert graph["q"] == {"p", "r"} and graph["nowhere"] == set()


def test_read_missing_file():
    with pytest.raises(FileNotFoundError):
        read_graph("maps/atlantis.txt")


def test_remove_the_middle():
    graph = chain(3)
    first = graph[0]
    remove_node(graph, 1)
    assert graph == {0: set(), 2: set()} and not first


def test_show_sorts(capsys):
    show({"z": set(), "m": {"z"}})
    assert capsys.readouterr().out.splitlines() == ["m: 1", "z: 0"]


@pytest.mark.parametrize("start, last, depth", [("a", "e", 3), ("e", "a", 3), ("x", "y", 1)])
def test_farthest(town, start, last, depth):
    *_, visit = search.bfs(town, start)
    assert (visit.node, visit.depth) == (last, depth)


def test_bfs_is_lazy():
    visits = search.bfs({0: {1}}, 0)
    assert next(visits) == search.Visit(0, 0)


def test_components_are_frozen():
    assert search.components("maps/town.txt") == {frozenset("abcde"), frozenset("xy")}


def test_components_reads_through_read_graph(monkeypatch):
    monkeypatch.setattr(search, "read_graph", lambda path: chain(2))
    assert search.components("unused") == {frozenset({0, 1})}


@mock.patch("search.bfs", return_value=[])
def test_components_uses_bfs(bfs):
    search.components("maps/town.txt")
    assert bfs.called


@pytest.mark.skip(reason="next year")
def test_weighted():
    assert search.bfs({}, 0) is None
