from collections import defaultdict


def read_graph(path):
    """Return a defaultdict(set) of neighbours from a file with one undirected edge on each line."""
    # BEGIN SOLUTION
    graph = defaultdict(set)
    with open(path) as lines:
        for line in lines:
            one, other = line.split()
            graph[one].add(other)
            graph[other].add(one)
    return graph
    # END SOLUTION


def remove_node(graph, node):
    """Take a node and its edges out of the graph, in place."""
    # BEGIN SOLUTION
    for neighbour in graph.pop(node):
        graph[neighbour].discard(node)
    # END SOLUTION


def show(graph):
    """Print each node with its degree, in alphabetical order."""
    # BEGIN SOLUTION
    for node in sorted(graph):
        print(f"{node}: {len(graph[node])}")
    # END SOLUTION
