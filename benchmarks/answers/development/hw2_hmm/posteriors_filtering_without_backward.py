# module=untagged.py exercise=posteriors bugs=1 kind=idea ta=0.25 bug=Normalises the forward rows only, so later words have no say.
def posteriors(hmm, words):
    alpha, _ = value_recursion(hmm, words, log_sum_exp)
    scores = alpha.copy()
    scores[-1] += hmm.log_stop  # BUG
    # each row is a distribution over the tags
    return np.exp(scores - log_sum_exp(scores, axis=1)[:, None])
