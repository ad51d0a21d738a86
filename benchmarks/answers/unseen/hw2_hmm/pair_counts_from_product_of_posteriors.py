# module=untagged.py exercise=baum_welch_step bugs=1 kind=idea ta=0.5 bug=Takes expected transitions as the outer product of neighbouring posteriors, as if the two tags were independent.
def baum_welch_step(hmm, sentences):
    L, V = hmm.log_emit.shape
    starts, stops = np.zeros(L), np.zeros(L)
    moves, emits = np.zeros((L, L)), np.zeros((L, V))
    for words in sentences:
        g = posteriors(hmm, words)
        starts += g[0]
        stops += g[-1]
        for t, w in enumerate(words):
            emits[:, hmm.word_index.get(w, V - 1)] += g[t]
        for t in range(len(words) - 1):
            moves += np.outer(g[t], g[t + 1])  # BUG
    visits = emits.sum(axis=1)
    with np.errstate(divide="ignore"):
        return HMM(
            list(hmm.tags),
            list(hmm.words),
            np.log(starts / len(sentences)),
            np.log(moves / visits[:, None]),
            np.log(stops / visits),
            np.log(emits / visits[:, None]),
        )
