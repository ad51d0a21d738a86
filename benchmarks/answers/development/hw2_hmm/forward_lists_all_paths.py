# module=hmm.py exercise=forward bugs=1 kind=idea ta=0.25 bug=sums over every tag sequence, which takes exponential time
import itertools

def forward(hmm, words):
    scores = []
    for tags in itertools.product(hmm.tags, repeat=len(words)):  # BUG
        scores.append(log_joint(hmm, words, list(tags)))  # BUG
    return float(log_sum_exp(scores))
