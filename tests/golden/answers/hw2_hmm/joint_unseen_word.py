# module=hmm.py exercise=log_joint bugs=1 kind=edge bug=a word that the model has not seen raises KeyError
def log_joint(hmm, words, tags):
    states = [hmm.tag_index[tag] for tag in tags]
    score = hmm.log_start[states[0]] + hmm.log_stop[states[-1]]
    for t, word in enumerate(words):
        score += hmm.log_emit[states[t], hmm.word_index[word]]  # BUG
        if t > 0:
            score += hmm.log_trans[states[t - 1], states[t]]
    return float(score)
