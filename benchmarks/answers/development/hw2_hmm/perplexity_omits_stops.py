# module=hmm.py exercise=perplexity bugs=1 kind=slip ta=0.7 bug=N counts only the words, not the stops
import math

def perplexity(hmm, sentences):
    log_prob, count = 0.0, 0
    for words in sentences:
        log_prob += forward(hmm, words)
        count += len(words)  # BUG
    return math.exp(-log_prob / count)
