# module=hmm.py exercise=viterbi bugs=1 kind=idea bug=each word takes the tag most likely to emit it
def viterbi(hmm, words):
    chosen = []
    for word in words:
        column = hmm.word_index.get(word, hmm.word_index[UNK])
        chosen.append(hmm.tags[int(np.argmax(hmm.log_emit[:, column]))])  # BUG
    return chosen, log_joint(hmm, words, chosen)
