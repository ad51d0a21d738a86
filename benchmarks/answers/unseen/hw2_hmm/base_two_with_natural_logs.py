# module=hmm.py exercise=perplexity bugs=1 kind=slip ta=0.65 bug=Raises 2 to a cross-entropy that is in natural logs.
def perplexity(hmm, sentences):
    log_prob = sum(forward(hmm, s) for s in sentences)
    N = sum(len(s) + 1 for s in sentences)
    cross_entropy = -log_prob / N
    return 2 ** cross_entropy  # BUG
