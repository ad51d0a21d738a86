# module=hmm.py exercise=viterbi bugs=1 kind=partial ta=0.3 bug=gives the right score, but the backtrace was never written
def viterbi(hmm, words):
    trellis, total = value_recursion(hmm, words, np.max)
    last = int(np.argmax(trellis[-1] + hmm.log_stop))
    tags = [hmm.tags[last]]  # BUG
    return tags, total  # BUG
