from collections import deque, namedtuple

from reading import read_graph

Visit = namedtuple("Visit", "node depth")


def bfs(graph, start):
    """Yield a Visit for each node in reach, breadth first, with neighbours in alphabetical order."""
    # BEGIN SOLUTION
    seen, queue = {start}, deque([Visit(start, 0)])
    while queue:
        visit = queue.popleft()
        yield visit
        for neighbour in sorted(graph[visit.node]):
            if neighbour not in seen:
                seen.add(neighbour)
                queue.append(Visit(neighbour, visit.depth + 1))
    # END SOLUTION


def components(path):
    """Return the connected components of the map in a file, as a set of frozensets."""
    # BEGIN SOLUTION
    graph = read_graph(path)
    return {frozenset(visit.node for visit in bfs(graph, node)) for node in list(graph)}
    # END SOLUTION
