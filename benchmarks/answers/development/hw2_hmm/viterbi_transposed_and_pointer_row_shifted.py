# module=hmm.py exercise=viterbi bugs=2 kind=slip ta=0.55 bug=Reads the transitions as [to, from], and follows the pointers of the wrong row.
def viterbi(hmm: HMM, words: list[str]) -> tuple[list[str], float]:
    n, m = len(words), len(hmm.tags)
    best = np.zeros((n, m))
    bp = np.zeros((n, m), dtype=int)
    for t in range(n):
        w = hmm.word_index.get(words[t], -1)
        for s in range(m):
            if t == 0:
                best[t][s] = hmm.log_start[s] + hmm.log_emit[s][w]
                continue
            options = best[t - 1] + hmm.log_trans[s]  # BUG
            bp[t][s] = np.argmax(options)
            best[t][s] = options[bp[t][s]] + hmm.log_emit[s][w]
    ending = best[n - 1] + hmm.log_stop
    seq = [0] * n
    seq[n - 1] = int(np.argmax(ending))
    for t in range(n - 2, -1, -1):
        seq[t] = bp[t][seq[t + 1]]  # BUG
    return [hmm.tags[s] for s in seq], float(np.max(ending))
