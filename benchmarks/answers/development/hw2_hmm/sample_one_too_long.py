# module=hmm.py exercise=sample bugs=1 kind=slip ta=0.85 bug=a sentence may reach max_length + 1 tokens
def _draw(rng, logs):
    p = np.exp(logs)
    return int(rng.choice(len(p), p=p / p.sum()))

def sample(hmm, n, max_length, rng):
    stop = len(hmm.tags)
    follow = np.column_stack([hmm.log_trans, hmm.log_stop])
    corpus = []
    for _ in range(n):
        sent = []
        state = _draw(rng, hmm.log_start)
        while state != stop and len(sent) <= max_length:  # BUG
            sent.append((hmm.words[_draw(rng, hmm.log_emit[state])], hmm.tags[state]))
            state = _draw(rng, follow[state])
        corpus.append(sent)
    return corpus
