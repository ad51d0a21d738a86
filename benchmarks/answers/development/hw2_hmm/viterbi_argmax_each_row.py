# module=hmm.py exercise=viterbi bugs=1 kind=idea ta=0.4 bug=takes the best cell of each trellis row instead of following back-pointers
def viterbi(hmm, words):
    trellis, best = value_recursion(hmm, words, np.max)
    trellis[-1] += hmm.log_stop
    path = trellis.argmax(axis=1)  # BUG
    return [hmm.tags[j] for j in path], float(best)
