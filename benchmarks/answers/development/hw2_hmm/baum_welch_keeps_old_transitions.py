# module=untagged.py exercise=baum_welch_step bugs=1 kind=partial ta=0.4 bug=re-estimates starts and emissions only, and hands back the old transitions and stops
def baum_welch_step(hmm, sentences):
    first = np.zeros(len(hmm.tags))
    emitted = np.zeros(hmm.log_emit.shape)
    for words in sentences:
        post = posteriors(hmm, words)
        first += post[0]
        for t in range(len(words)):
            emitted[:, hmm.word_index.get(words[t], -1)] += post[t]
    log_start = np.log(first / first.sum())
    log_emit = np.log(emitted / emitted.sum(1, keepdims=True))
    log_trans = hmm.log_trans.copy()  # BUG
    log_stop = hmm.log_stop.copy()  # BUG
    return HMM(hmm.tags, hmm.words, log_start, log_trans, log_stop, log_emit)
