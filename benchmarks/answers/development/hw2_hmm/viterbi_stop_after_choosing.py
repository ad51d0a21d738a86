# module=hmm.py exercise=viterbi bugs=1 kind=slip ta=0.75 bug=the last tag is chosen before the stop is added
def viterbi(hmm, words):
    L = len(hmm.tags)
    columns = [hmm.word_index.get(w, -1) for w in words]
    # for each tag: (score, path) of the best way to get there
    best = [(hmm.log_start[j] + hmm.log_emit[j, columns[0]], [j]) for j in range(L)]
    for c in columns[1:]:
        new = []
        for j in range(L):
            i = max(range(L), key=lambda k: best[k][0] + hmm.log_trans[k, j])
            new.append((best[i][0] + hmm.log_trans[i, j] + hmm.log_emit[j, c], best[i][1] + [j]))
        best = new
    winner = max(range(L), key=lambda j: best[j][0])  # BUG
    score, path = best[winner]
    return [hmm.tags[j] for j in path], float(score + hmm.log_stop[winner])
