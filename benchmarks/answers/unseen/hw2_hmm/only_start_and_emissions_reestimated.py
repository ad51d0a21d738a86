# module=untagged.py exercise=baum_welch_step bugs=1 kind=partial ta=0.35 bug=Re-estimates the start and the emissions, and hands back the old transitions and stop.
def baum_welch_step(hmm, sentences):
    first = np.zeros(len(hmm.tags))
    counts = np.zeros((len(hmm.tags), len(hmm.words)))
    for sentence in sentences:
        post = posteriors(hmm, sentence)
        first = first + post[0]
        for row, word in zip(post, sentence):
            if word not in hmm.word_index:
                word = UNK
            counts[:, hmm.word_index[word]] += row
    new_start = np.log(first / first.sum())
    new_emit = np.log(counts / counts.sum(axis=1, keepdims=True))
    new_trans = hmm.log_trans.copy()  # BUG
    new_stop = hmm.log_stop.copy()  # BUG
    return HMM(hmm.tags, hmm.words, new_start, new_trans, new_stop, new_emit)
