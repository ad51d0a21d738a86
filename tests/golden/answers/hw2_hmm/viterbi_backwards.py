# module=hmm.py exercise=viterbi bugs=1 kind=slip bug=the path is collected from the end and never turned round
def viterbi(hmm, words):
    cols = [hmm.word_index.get(w, hmm.word_index[UNK]) for w in words]
    row = hmm.log_start + hmm.log_emit[:, cols[0]]
    back = []
    for col in cols[1:]:
        options = row[:, None] + hmm.log_trans
        back.append(options.argmax(0))
        row = options.max(0) + hmm.log_emit[:, col]
    row = row + hmm.log_stop
    state = int(row.argmax())
    names = [hmm.tags[state]]
    while back:
        state = back.pop()[state]
        names.append(hmm.tags[state])  # BUG
    return names, float(row.max())  # BUG
