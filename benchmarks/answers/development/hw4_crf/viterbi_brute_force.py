# module=crf.py exercise=viterbi bugs=1 kind=idea ta=0.25 bug=scores every one of the L ** T paths
from itertools import product

def viterbi(emissions, transitions):
    E, A = emissions.tolist(), transitions.tolist()

    def score(path):
        return sum(E[t][y] for t, y in enumerate(path)) + sum(A[a][b] for a, b in zip(path, path[1:]))

    winner = max(product(range(len(A)), repeat=len(E)), key=score)  # BUG
    return list(winner), score(winner)
