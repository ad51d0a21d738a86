# module=hmm.py exercise=perplexity bugs=1 kind=slip ta=0.75 bug=N counts one stop in all rather than one for each sentence.
def perplexity(hmm, sentences):
    logp = sum(forward(hmm, s) for s in sentences)
    N = sum(len(s) for s in sentences) + 1  # BUG
    return float(np.exp(-logp / N))
