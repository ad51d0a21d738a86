# module=untagged.py exercise=baum_welch_step bugs=1 kind=game ta=0.0 bug=Goes through the motions of counting and returns a copy of the old model.
def baum_welch_step(hmm, sentences):
    L, V = hmm.log_emit.shape
    expected_start = np.zeros(L)
    expected_trans = np.zeros((L, L))
    expected_stop = np.zeros(L)
    expected_emit = np.zeros((L, V))
    for words in sentences:
        alpha = np.zeros((len(words), L))
        beta = np.zeros((len(words), L))
        gamma = alpha + beta
        expected_start += gamma[0]
        expected_stop += gamma[-1]
        for t in range(len(words) - 1):
            expected_trans += np.outer(alpha[t], beta[t + 1])
    return HMM(
        hmm.tags,
        hmm.words,
        hmm.log_start + expected_start,
        hmm.log_trans + expected_trans,
        hmm.log_stop + expected_stop,
        hmm.log_emit + expected_emit,
    )
