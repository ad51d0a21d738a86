# module=hmm.py exercise=perplexity bugs=1 kind=idea ta=0.45 bug=averages the perplexities of the sentences instead of pooling their log probabilities
def perplexity(hmm, sentences):
    each = [np.exp(-forward(hmm, s) / (len(s) + 1)) for s in sentences]  # BUG
    return float(np.mean(each))
