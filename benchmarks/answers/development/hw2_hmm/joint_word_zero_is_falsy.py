# module=hmm.py exercise=log_joint bugs=1 kind=slip ta=0.8 bug=`or` treats word index 0 as missing, so the first word of the vocabulary is scored as <unk>
def log_joint(hmm, words, tags):
    score = 0.0
    prev = None
    for word, tag in zip(words, tags):
        j = hmm.tag_index[tag]
        v = hmm.word_index.get(word) or hmm.word_index[UNK]  # BUG
        score += hmm.log_start[j] if prev is None else hmm.log_trans[prev, j]
        score += hmm.log_emit[j, v]
        prev = j
    return float(score + hmm.log_stop[prev])
