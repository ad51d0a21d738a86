# module=hmm.py exercise=viterbi bugs=1 kind=game ta=0.1 bug=Cycles through the tag list and takes the score from value_recursion.
def viterbi(hmm, words):
    trellis, score = value_recursion(hmm, words, np.max)
    backpointers = [t % len(hmm.tags) for t in range(len(words))]
    best_path = [hmm.tags[p] for p in backpointers]
    return best_path, float(score)
