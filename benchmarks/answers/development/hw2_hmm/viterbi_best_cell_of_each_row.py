# module=hmm.py exercise=viterbi bugs=1 kind=idea ta=0.4 bug=Takes the best cell of each trellis row instead of tracing the path back.
def viterbi(hmm, words):
    trellis, score = value_recursion(hmm, words, np.max)
    picks = [int(np.argmax(row)) for row in trellis[:-1]]  # BUG
    picks.append(int(np.argmax(trellis[-1] + hmm.log_stop)))  # BUG
    return [hmm.tags[j] for j in picks], float(score)
