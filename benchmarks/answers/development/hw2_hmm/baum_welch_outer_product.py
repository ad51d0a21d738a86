# module=untagged.py exercise=baum_welch_step bugs=1 kind=idea ta=0.55 bug=expected transitions are the product of two neighbouring posteriors, as if the tags were independent
def baum_welch_step(hmm, sentences):
    L, V = hmm.log_emit.shape
    start, stop = np.zeros(L), np.zeros(L)
    trans, emit = np.zeros((L, L)), np.zeros((L, V))
    for words in sentences:
        gamma = posteriors(hmm, words)
        start += gamma[0]
        stop += gamma[-1]
        trans += gamma[:-1].T @ gamma[1:]  # BUG
        for row, w in zip(gamma, words):
            emit[:, hmm.word_index.get(w, V - 1)] += row
    visits = emit.sum(axis=1)
    with np.errstate(divide="ignore"):
        return HMM(hmm.tags, hmm.words, np.log(start / len(sentences)), np.log(trans / visits[:, None]),
                   np.log(stop / visits), np.log(emit / visits[:, None]))
