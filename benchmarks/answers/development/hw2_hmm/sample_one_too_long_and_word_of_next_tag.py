# module=hmm.py exercise=sample bugs=2 kind=slip ta=0.6 bug=Sentences may reach max_length + 1 tokens, and every word after the first is drawn from the previous tag.
def sample(hmm, n, max_length, rng):
    def draw(logp):
        p = np.exp(np.asarray(logp, dtype=float))
        return int(rng.choice(len(p), p=p / p.sum()))

    STOP = len(hmm.tags)
    corpus = []
    for _ in range(n):
        cur = draw(hmm.log_start)
        sent = [(hmm.words[draw(hmm.log_emit[cur])], hmm.tags[cur])]
        while len(sent) <= max_length:  # BUG
            nxt = draw(np.append(hmm.log_trans[cur], hmm.log_stop[cur]))
            if nxt == STOP:
                break
            sent.append((hmm.words[draw(hmm.log_emit[cur])], hmm.tags[nxt]))  # BUG
            cur = nxt
        corpus.append(sent)
    return corpus
