# module=crf.py exercise=viterbi bugs=1 kind=idea bug=it scores every path, which takes exponential time
import itertools


def viterbi(emissions, transitions):
    e, tr = emissions.tolist(), transitions.tolist()

    def score(path):
        return sum(e[t][y] for t, y in enumerate(path)) + sum(tr[a][b] for a, b in zip(path, path[1:]))

    best = max(itertools.product(range(len(tr)), repeat=len(e)), key=score)  # BUG
    return list(best), score(best)
