# module=hmm.py exercise=forward bugs=1 kind=idea bug=it lists every tag sequence, which takes exponential time
from itertools import product


def forward(hmm, words):
    total = -np.inf
    for tags in product(hmm.tags, repeat=len(words)):  # BUG
        total = np.logaddexp(total, log_joint(hmm, words, list(tags)))
    return float(total)
