# module=hmm.py exercise=sample bugs=1 kind=slip ta=0.65 bug=Draws the next tag before it tests for the stop, so the stop probability is that of a tag which never appears.
def _draw(rng, logs):
    p = np.exp(logs)
    return rng.choice(len(p), p=p / p.sum())


def sample(hmm, n, max_length, rng):
    corpus = []
    for _ in range(n):
        sent = []
        state = _draw(rng, hmm.log_start)
        while len(sent) < max_length:
            sent.append((hmm.words[_draw(rng, hmm.log_emit[state])], hmm.tags[state]))
            state = _draw(rng, hmm.log_trans[state])  # BUG
            if rng.random() < np.exp(hmm.log_stop[state]):
                break
        corpus.append(sent)
    return corpus
