# module=hmm.py exercise=sample bugs=2 kind=slip ta=0.5 bug=makes its own unseeded generator, and tests the stop on the next tag instead of the current one
def sample(hmm, n, max_length, rng):
    rng = np.random.default_rng()  # BUG
    start, trans = np.exp(hmm.log_start), np.exp(hmm.log_trans)
    stop, emit = np.exp(hmm.log_stop), np.exp(hmm.log_emit)
    sentences = []
    for i in range(n):
        t = rng.choice(len(start), p=start / start.sum())
        sentence = []
        while len(sentence) < max_length:
            w = rng.choice(len(hmm.words), p=emit[t] / emit[t].sum())
            sentence.append((hmm.words[w], hmm.tags[t]))
            if trans[t].sum() == 0:
                break
            nxt = rng.choice(len(start), p=trans[t] / trans[t].sum())
            if rng.random() < stop[nxt]:  # BUG
                break
            t = nxt
        sentences.append(sentence)
    return sentences
