# module=hmm.py exercise=forward bugs=2 kind=slip ta=0.5 bug=the transitions are read as [to, from], and the stop is left out
def forward(hmm: HMM, words: list[str]) -> float:
    def emission(word):
        return hmm.log_emit[:, hmm.word_index.get(word, hmm.word_index[UNK])]

    alpha = hmm.log_start + emission(words[0])
    for word in words[1:]:
        alpha = log_sum_exp(alpha + hmm.log_trans, axis=1) + emission(word)  # BUG
    return float(log_sum_exp(alpha))  # BUG
