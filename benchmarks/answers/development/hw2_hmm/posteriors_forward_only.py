# module=untagged.py exercise=posteriors bugs=1 kind=idea ta=0.25 bug=normalises the forward trellis, so later words and the stop are ignored
def posteriors(hmm, words):
    alpha, _ = value_recursion(hmm, words, log_sum_exp)
    norm = log_sum_exp(alpha, axis=1)  # BUG
    return np.exp(alpha - norm[:, None])  # BUG
