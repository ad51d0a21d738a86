# module=hmm.py exercise=viterbi bugs=1 kind=partial ta=0.5 bug=Fills the trellis and its pointers and gets the score, but has no backtrace and returns only the last tag.
def viterbi(hmm, words):
    def emission(word):
        return hmm.log_emit[:, hmm.word_index.get(word, -1)]

    scores = hmm.log_start + emission(words[0])
    pointers = []
    for word in words[1:]:
        m = scores[:, np.newaxis] + hmm.log_trans
        pointers.append(np.argmax(m, axis=0))
        scores = np.max(m, axis=0) + emission(word)
    scores = scores + hmm.log_stop
    path = [int(np.argmax(scores))]  # BUG
    return [hmm.tags[i] for i in path], float(np.max(scores))  # BUG
