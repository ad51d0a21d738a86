# module=hmm.py exercise=sample bugs=1 kind=idea ta=0.65 bug=sentences that reach max_length without stopping are thrown away and redrawn
def sample(hmm, n, max_length, rng):
    def pick(logp):
        return int(np.argmax(logp + rng.gumbel(size=len(logp))))

    L = len(hmm.tags)
    out = []
    while len(out) < n:
        tag = pick(hmm.log_start)
        tokens = []
        for _ in range(max_length):
            tokens.append((hmm.words[pick(hmm.log_emit[tag])], hmm.tags[tag]))
            tag = pick(np.append(hmm.log_trans[tag], hmm.log_stop[tag]))
            if tag == L:
                break
        if tag == L:  # BUG
            out.append(tokens)
    return out
