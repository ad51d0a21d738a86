# module=untagged.py exercise=posteriors bugs=1 kind=slip ta=0.7 bug=the backward step uses the emission of word t instead of word t + 1
def backward(hmm, words):
    beta = np.zeros((len(words), len(hmm.tags)))
    beta[-1] = hmm.log_stop
    for t in reversed(range(len(words) - 1)):
        v = hmm.word_index.get(words[t], hmm.word_index[UNK])  # BUG
        beta[t] = log_sum_exp(hmm.log_trans + hmm.log_emit[:, v] + beta[t + 1], axis=1)
    return beta

def posteriors(hmm, words):
    joint = value_recursion(hmm, words, log_sum_exp)[0] + backward(hmm, words)
    return np.exp(joint - log_sum_exp(joint, axis=1)[:, None])
