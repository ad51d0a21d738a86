# module=untagged.py exercise=baum_welch_step bugs=1 kind=partial ta=0.4 bug=Re-estimates the start and the emissions, but hands back the old transitions and stop.
def baum_welch_step(hmm, sentences):
    start = np.zeros(len(hmm.tags))
    emit = np.zeros(hmm.log_emit.shape)
    for words in sentences:
        post = posteriors(hmm, words)
        start += post[0]
        for word, row in zip(words, post):
            emit[:, hmm.word_index.get(word, hmm.word_index[UNK])] += row
    log_start = np.log(start / len(sentences))
    log_emit = np.log(emit / emit.sum(axis=1)[:, None])
    # could not work out the rest
    log_trans = hmm.log_trans.copy()  # BUG
    log_stop = hmm.log_stop.copy()  # BUG
    return HMM(hmm.tags, hmm.words, log_start, log_trans, log_stop, log_emit)
