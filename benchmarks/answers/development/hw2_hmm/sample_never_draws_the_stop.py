# module=hmm.py exercise=sample bugs=1 kind=partial ta=0.55 bug=Draws tags and words, but the stop is not handled yet, so every sentence has max_length tokens.
def sample(hmm, n, max_length, rng):
    start = np.exp(hmm.log_start)
    emit = np.exp(hmm.log_emit)
    trans = np.exp(hmm.log_trans)
    sentences = []
    for _ in range(n):
        sentence = []
        probs = start
        for _ in range(max_length):
            tag = rng.choice(len(hmm.tags), p=probs / probs.sum())
            word = rng.choice(len(hmm.words), p=emit[tag] / emit[tag].sum())
            sentence.append((hmm.words[word], hmm.tags[tag]))  # BUG
            # ran out of time here
            probs = trans[tag]  # BUG
        sentences.append(sentence)
    return sentences
