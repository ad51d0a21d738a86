# module=hmm.py exercise=forward bugs=1 kind=idea ta=0.3 bug=Multiplies each word's probability under the prior tag distribution, never conditioning the tags on the words seen.
def forward(hmm, words):
    unk = hmm.word_index[UNK]
    state = hmm.log_start
    total = 0.0
    for pos, w in enumerate(words):
        if pos:
            state = log_sum_exp(state[:, None] + hmm.log_trans, axis=0)
        column = hmm.log_emit[:, hmm.word_index.get(w, unk)]
        total += log_sum_exp(state + column)  # BUG
    return float(total + log_sum_exp(state + hmm.log_stop))
