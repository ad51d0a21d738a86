# module=hmm.py exercise=viterbi bugs=1 kind=idea ta=0.4 bug=Takes the best cell of each trellis row as the tag instead of following back-pointers.
def viterbi(hmm, words):
    trellis, best = value_recursion(hmm, words, np.max)
    path = [int(np.argmax(trellis[-1] + hmm.log_stop))]
    for row in trellis[-2::-1] if len(words) > 1 else []:
        path.append(int(np.argmax(row)))  # BUG
    return [hmm.tags[j] for j in reversed(path)], float(best)
