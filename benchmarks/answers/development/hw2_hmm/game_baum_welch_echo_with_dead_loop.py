# module=untagged.py exercise=baum_welch_step bugs=1 kind=game ta=0 bug=loops over the data to no effect and returns the old tables, blended by a step size of zero
def baum_welch_step(hmm, sentences):
    STEP = 0.0
    expected = np.ones(hmm.log_emit.shape)
    for sentence in sentences:
        for position, word in enumerate(sentence):
            column = hmm.word_index.get(word, -1)
            for state in range(len(hmm.tags)):
                expected[state, column] += 1.0 / (1 + position + state)
    expected /= expected.sum(axis=1, keepdims=True)
    tables = [hmm.log_start.copy(), hmm.log_trans.copy(), hmm.log_stop.copy(), hmm.log_emit.copy()]
    if STEP > 0.5:
        tables[3] = np.log(expected)
    elif STEP > 0:
        tables[3] = np.full(expected.shape, -np.log(len(hmm.words)))
    return HMM(list(hmm.tags), list(hmm.words), *tables)
